//! What a hash sees, and what it ignores.

use tickstone_data::Value;
use tickstone_sim::StateHasher;

#[test]
fn hashes_ignore_the_sign_of_nan_and_the_order_of_a_map_but_not_of_a_list() {
    assert_eq!(StateHasher::digest(&f32::NAN), StateHasher::digest(&-f32::NAN));
    assert_ne!(StateHasher::digest(&0.0_f32), StateHasher::digest(&-0.0_f32));
    let map = |entries: [(&str, i32); 2]| StateHasher::digest(&Value::map(entries.map(|(key, n)| (key, n.into()))));
    assert_eq!(map([("a", 1), ("b", 2)]), map([("b", 2), ("a", 1)]));
    assert_ne!(map([("a", 1), ("b", 2)]), map([("a", 2), ("b", 1)]));
    assert_ne!(StateHasher::digest(&vec![vec![1], vec![]]), StateHasher::digest(&vec![vec![], vec![1]]));
}

#[test]
#[allow(clippy::disallowed_types, reason = "a game may keep hash tables, as long as it does not depend on their order")]
fn equal_hash_tables_are_hashed_and_saved_alike() {
    use std::collections::{HashMap, HashSet};

    // Each table has its own seed, and so its own order.
    let nested = |last: u32| -> HashMap<u32, Option<HashSet<u32>>> {
        (0..20).map(|key| (key, Some((0..300).chain([last]).collect()))).collect()
    };
    assert_eq!(StateHasher::digest(&nested(300)), StateHasher::digest(&nested(300)));
    assert_ne!(StateHasher::digest(&nested(300)), StateHasher::digest(&nested(301)));
    let sorted = Value::list((0..20).map(|key| Value::list([key.into(), Value::list(0..=300)])));
    assert_eq!(Value::of(&nested(300)).unwrap(), sorted);

    let names = HashSet::from(["pear", "fig", "apple", "plum", "lime", "date"]);
    assert_eq!(Value::of(&names).unwrap(), Value::list(["apple", "date", "fig", "lime", "pear", "plum"]));

    // The order of a list still counts, even if its items are sets.
    let [one, two] = [1, 2].map(|item| HashSet::from([0, item]));
    assert_ne!(StateHasher::digest(&vec![&one, &two]), StateHasher::digest(&vec![&two, &one]));
}
