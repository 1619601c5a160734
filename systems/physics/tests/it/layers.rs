//! Collision layers.

use glam::Vec3;
use serde_json::{Value as Json, json};
use tickstone_data::Value;
use tickstone_physics::{CollisionLayer, SimPhysics};
use tickstone_sim::Sim;

use crate::support::*;

/// Ghosts pass through the grate.
pub fn scene() -> Json {
    let matrix = [[true, true, true], [true, true, false], [true, false, true]];
    json!({"collisionLayers": {"layers": ["Default", "Grate", "Ghost"], "matrix": matrix}})
}

pub fn on(layer: &str, entity: Json) -> Json {
    with_row(entity, json!({"type": "COLLISION_LAYER", "layer": layer}))
}

fn ball(id: &str, x: f32) -> Json {
    body(id, "SPHERE", [x, 1.0, 0.0], json!({}))
}

fn fallen<const N: usize>(sim: &mut Sim, ids: [&str; N]) -> [bool; N] {
    sim.run(45);
    ids.map(|id| sim.at(id).y < 0.0)
}

#[test]
fn layers_that_the_matrix_separates_pass_through_each_other_and_others_meet() {
    let ghostly_hero = on("Ghost", hero([9.0, 0.0, 0.0]));
    let entities = json!([
        on("Grate", floor()),
        on("Ghost", ball("a", 0.0)),
        on("Default", ball("b", 3.0)),
        ball("c", 6.0),
        ghostly_hero
    ]);
    assert_eq!(fallen(&mut load(scene(), entities), ["a", "b", "c", "hero"]), [true, false, false, true]);
}

#[test]
fn a_shape_on_no_layer_meets_even_a_layer_that_meets_no_other() {
    for count in [1, 32] {
        let names: Vec<_> = (0..count).map(|index| format!("L{index}")).collect();
        let scene = json!({"collisionLayers": {"layers": names, "matrix": vec![vec![false; count]; count]}});
        let mut sim = load(scene, json!([floor(), on("L0", ball("a", 0.0))]));
        assert_eq!(fallen(&mut sim, ["a"]), [false], "with {count} layers");
    }
}

#[test]
fn a_layer_is_inherited_until_a_descendant_has_its_own() {
    let layer = |layer, own, children| json!({"type": "COLLISION_LAYER", "layer": layer, "applyOwnedColliders": own, "applyChildEntities": children});
    let under = |parent: &str, entity| with(entity, "parent", parent.into());
    let mut sim = load(
        scene(),
        json!([
            on("Grate", floor()),
            {"id": "root", "rows": [layer("Ghost", false, true), layer("Default", true, true)]},
            {"id": "middle", "parent": "root"},
            under("middle", ball("grandchild", 0.0)),
            {"id": "stop", "parent": "root", "rows": [layer("Ghost", true, false)]},
            under("stop", ball("shielded", 3.0)),
            under("root", with_row(ball("exempt", 6.0), layer("Ghost", false, false))),
        ]),
    );
    assert_eq!(fallen(&mut sim, ["grandchild", "shielded", "exempt"]), [true, false, false]);
}

#[test]
fn filtering_suppresses_triggers() {
    let zone =
        json!({"id": "zone", "scale": [20, 20, 20], "mesh": "BOX", "rows": [{"type": "COLLIDER", "isTrigger": true}]});
    let mut sim = load(scene(), json!([on("Grate", zone), on("Ghost", ball("a", 0.0)), ball("b", 3.0)]));
    sim.run(2);
    assert_eq!(["a", "b"].map(|id| sim.overlaps(sim.entity(id), sim.entity("zone"))), [false, true]);
}

#[test]
fn a_change_of_layer_counts_for_shapes_that_already_overlap() {
    let zone =
        json!({"id": "zone", "scale": [20, 20, 20], "mesh": "BOX", "rows": [{"type": "COLLIDER", "isTrigger": true}]});
    let mut sim = load(scene(), json!([floor(), on("Grate", zone), on("Ghost", ball("a", 0.0))]));
    let (a, zone) = (sim.entity("a"), sim.entity("zone"));
    for (layer, meets) in [("Ghost", false), ("Default", true), ("Ghost", false), ("Default", true)] {
        sim.set_collision_layer(a, CollisionLayer::new(layer)).unwrap();
        sim.run(1);
        assert_eq!(sim.overlaps(a, zone), meets);
        sim.run(100);
    }
}

#[test]
fn with_no_layers_or_too_many_everything_meets() {
    let many: Vec<_> =
        ["Grate".into(), "Ghost".into()].into_iter().chain((2..33).map(|index| index.to_string())).collect();
    for names in [Vec::new(), many] {
        let scene =
            json!({"collisionLayers": {"matrix": vec![vec![false; names.len()]; names.len()], "layers": names}});
        let mut sim = load(scene, json!([on("Grate", floor()), on("Ghost", ball("a", 0.0))]));
        assert_eq!(fallen(&mut sim, ["a"]), [false]);
    }
}

#[test]
fn an_unknown_layer_warns_with_the_nearest_name() {
    let sim = load(scene(), json!([on("Gost", floor())]));
    assert_mentions(
        &sim.problems(),
        &["warning: unknown collision layer \"Gost\"", "COLLISION_LAYER.layer", "mean \"Ghost\""],
    );
}

#[test]
fn a_layer_row_is_refused_in_play_but_the_layer_can_be_changed() {
    let mut sim = load(scene(), json!([on("Grate", floor()), ball("a", 0.0)]));
    let a = sim.entity("a");
    sim.run(240);
    assert!(sim.is_asleep(a) && sim.attach(a, "COLLISION_LAYER", Value::Null).is_err());
    sim.set_collision_layer(a, CollisionLayer::new("Ghost")).unwrap();
    assert_eq!(fallen(&mut sim, ["a"]), [true]);
}

#[test]
fn queries_choose_and_skip_layers() {
    let shelf = |id, y| slab(id, [0.0, y, 0.0], [1.0; 3]);
    let sim =
        load(scene(), json!([on("Ghost", shelf("top", 6.0)), shelf("plain", 4.0), on("Grate", shelf("low", 2.0))]));
    let first = |query: Result<tickstone_physics::ShapeQuery, _>| {
        query.map(|query| query.raycast(Vec3::Y * 9.0, Vec3::NEG_Y, 20.0).unwrap().entity)
    };
    assert_eq!(first(sim.shapes().on_layers(["Grate"])), Ok(sim.entity("low")));
    assert_eq!(first(sim.shapes().skipping_layers(["Ghost"])), Ok(sim.entity("plain")));
    assert_eq!(first(sim.shapes().on_layers(["Default"])), Ok(sim.entity("plain")));
    assert!(first(sim.shapes().on_layers(["Great"])).is_err());
}
