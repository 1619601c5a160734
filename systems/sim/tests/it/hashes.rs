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
