//! The hooks by which other crates take part in a load.

use tickstone_appearance::Drawing;
use tickstone_level::{add_source_rows, hide_meshes_when, load_level, reload_command, tolerate_errors};
use tickstone_sim::{Handler, Row, Sim};

use crate::support::{Game, LEVEL, assert_says, entity, manifest};

/// Keeps MAP rows as they are written.
struct MapRows;

impl Handler for MapRows {
    fn types(&self) -> Vec<&str> {
        vec!["MAP"]
    }

    fn apply(&self, _: &mut Sim, _: hecs::Entity, _: &mut [Row]) {}
}

#[test]
fn a_hook_hides_the_meshes_of_the_entities_whose_rows_it_accepts() {
    let entities =
        [entity("hidden", "", r#"{"type": "MODEL"}, {"type": "MAP"}"#), entity("shown", "", r#"{"type": "MODEL"}"#)];
    let mut game = Game::with(&[(LEVEL, &manifest("", &entities))], |registry| {
        registry.handler(MapRows);
        hide_meshes_when(registry, |rows| rows.of_type("MAP").next().is_some());
    });
    load_level(&mut game.sim, LEVEL).unwrap();

    assert!(!Drawing::of(&game.sim.world, game.find("hidden")).drawn);
    assert!(Drawing::of(&game.sim.world, game.find("shown")).drawn);
}

#[test]
fn a_tolerated_error_is_reported_and_the_level_loads() {
    let level = manifest("", &[entity("a", "", r#"{"type": "MODEL", "roughness": 2}"#)]);
    let mut game = Game::with(&[(LEVEL, &level)], |registry| {
        tolerate_errors(registry, |error| error.message().contains("roughness"));
    });
    load_level(&mut game.sim, LEVEL).unwrap();

    assert_eq!(game.ids(), ["a"]);
    assert_says(&game.problems(), &["error", "roughness cannot be 2"]);
}

#[test]
fn saving_the_file_of_a_row_restarts_the_scene_only_if_its_type_is_a_source() {
    let level = manifest("", &[entity("a", "", r#"{"type": "MAP", "file": "a.map"}"#)]);
    for is_source in [false, true] {
        let mut game = Game::with(&[(LEVEL, &level), ("a.map", "")], |registry| {
            registry.handler(MapRows);
            if is_source {
                add_source_rows(registry, "MAP");
            }
        });
        load_level(&mut game.sim, LEVEL).unwrap();
        assert_eq!(reload_command(&game.sim, "a.map").unwrap().is_some(), is_source);
    }
}
