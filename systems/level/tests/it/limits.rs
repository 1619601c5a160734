//! The limits on the size of a load.

use tickstone_level::load_level;

use crate::support::{Game, LEVEL, assert_says, entity, gltf, manifest};

/// A manifest of `count` entities that each have these components.
fn many(count: usize, components: &str) -> String {
    manifest("", &(0..count).map(|id| entity(&id.to_string(), "", components)).collect::<Vec<_>>())
}

const HOLDS_PART: &str = r#"{"type": "ASSEMBLY", "file": "part.json"}"#;

#[track_caller]
fn assert_refused_whole(files: &[(&str, &str)], words: &[&str]) {
    let mut game = Game::new(files);
    assert_says(&load_level(&mut game.sim, LEVEL).unwrap_err().to_string(), words);
    assert_eq!((game.ids().len(), game.problems()), (0, String::new()));
}

#[test]
fn a_manifest_of_too_many_values_is_refused_before_it_is_parsed() {
    // Neither is valid JSON.
    assert_refused_whole(&[(LEVEL, &"0,".repeat(3_000_001))], &["more than 3000000 values", LEVEL]);
    assert_refused_whole(&[(LEVEL, &"[]".repeat(1_000_001))], &["more than 1000000 objects and lists"]);
}

#[test]
fn the_rows_of_every_instance_count_towards_a_limit() {
    let part = many(1, &[r#"{"type": "TAG"}"#; 2000].join(","));
    assert_refused_whole(&[(LEVEL, &many(300, HOLDS_PART)), ("part.json", &part)], &["more than 600000 components"]);
}

#[test]
fn the_data_of_every_instance_counts_towards_a_limit() {
    let numbers = format!("[{}]", ["0"; 10_000].join(","));
    for data in [numbers, format!("\"{}\"", "a".repeat(640_000))] {
        let part = many(1, &format!(r#"{{"type": "TAG", "tag": {data}}}"#));
        assert_refused_whole(&[(LEVEL, &many(300, HOLDS_PART)), ("part.json", &part)], &["3000000 values in"]);
    }
}

#[test]
fn models_that_multiply_are_refused_before_anything_is_spawned() {
    let roots = (0..1000).map(|node| node.to_string()).collect::<Vec<_>>().join(",");
    let model = gltf(&roots, &["{}"; 1000].join(","));
    let level = many(1000, r#"{"type": "MODEL", "file": "crowd.gltf"}"#);
    assert_refused_whole(&[(LEVEL, &level), ("crowd.gltf", &model)], &["more than 1000000 entities", LEVEL]);
}

#[test]
fn the_last_rows_of_a_large_assembly_keep_their_places_and_take_overrides() {
    let overrides = r#"{"498": {"components": [{"type": "TAG", "tag": "Odd"}]}}"#;
    let level = many(1, &format!(r#"{{"type": "ASSEMBLY", "file": "part.json", "overrides": {overrides}}}"#));
    let part = many(500, r#"{"type": "TAG", "tag": "Even", "tga": 1}"#);
    let game = Game::loaded(&[(LEVEL, &level), ("part.json", &part)]);
    assert_eq!((game.sim.find_tagged("Even").len(), game.sim.find_tagged("Odd")), (499, vec![game.find("498")]));
    assert_says(&game.problems(), &["part.json:501:"]);
}
