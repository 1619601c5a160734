//! The engine has grown only in ways that leave release 1's games as they were.

use tickstone::prelude::*;

use crate::support::{Project, unseal};

fn resource_names(save: &[u8]) -> Vec<String> {
    fn find_resources(value: &Value) -> Option<&Value> {
        value.get("resources").or_else(|| value.as_map()?.values().find_map(find_resources))
    }
    let saved = unseal(save);
    let names = find_resources(&saved).unwrap().as_map().unwrap().keys();
    names.filter(|name| name.starts_with("tickstone.")).map(|name| name.to_string()).collect()
}

/// One more would be a resource that changes by itself, and one fewer a release 1 resource that is no longer hashed.
#[test]
fn a_game_that_does_nothing_saves_exactly_the_resources_of_release_1() {
    let project = Project::new();
    let mut session = Game::new().start().unwrap();
    session.run(10).unwrap();
    session.save(project.path("idle.save")).unwrap();

    let released = std::fs::read("tests/fixtures/v1/game.save").unwrap();
    assert_eq!(resource_names(&std::fs::read(project.path("idle.save")).unwrap()), resource_names(&released));
}
