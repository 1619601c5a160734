//! Runaways that take several calls, or whose cost comes after the hook has returned. These have the real limits.

use tickstone::script::{Limits, Mode};
use tickstone_physics::SimPhysics;
use tickstone_sim::Output;

use super::runner::call_within_bounds;
use super::world::{Stage, World};
use crate::heap;
use crate::support::assert_says;

/// Runs `body` in one hook, within the bounds, and returns the game and its errors.
#[track_caller]
pub(super) fn run(body: &str) -> (Stage, String) {
    let script = format!("fn run() {{ {body} }}");
    let mut stage = Stage::with_limits(World::Furnished, Mode::Fast, &script, Limits::default());
    let output = call_within_bounds(&mut stage, "run", 1).unwrap();
    (stage, errors(output))
}

pub(super) fn errors(output: Vec<Output>) -> String {
    let mut errors = String::new();
    for output in output {
        if let Output::Diagnostic(problem) = output
            && problem.is_error()
        {
            errors += &problem.to_string();
        }
    }
    errors
}

fn bodies_named(stage: &Stage, tag: &str) -> usize {
    let sim = stage.session.sim();
    sim.find_tagged(tag).into_iter().filter(|&entity| sim.has_body(entity)).count()
}

#[test]
fn thousands_of_bodies_in_one_place_lose_their_bodies_and_the_others_keep_theirs() {
    let (stage, errors) = run(r#"for i in 0..2000 { let b = new_box(); b.tag = "heap"; }"#);
    assert_says(errors, &["too many shapes overlap", "2000 of the entities"]);
    assert_eq!(bodies_named(&stage, "heap"), 0);
    assert_eq!(bodies_named(&stage, "thing"), 1);
}

#[test]
fn a_tight_stack_is_not_a_heap_even_if_its_boxes_are_made_in_one_place() {
    let (stage, errors) = run(
        r#"for i in 0..1000 { let b = new_box(); b.tag = "stack"; b.position = vec3(50 + i % 10, i / 100, i / 10 % 10); }"#,
    );
    assert_eq!(errors, "");
    assert_eq!(bodies_named(&stage, "stack"), 1000);
}

#[test]
fn a_pool_of_static_shapes_may_wait_in_one_place() {
    let (stage, errors) = run(r#"for i in 0..1000 {
        let shape = create_entity("spare", vec3(0, -100, 0));
        shape.tag = "pool";
        shape.add_attachment("COLLIDER", #{ autoFit: false });
    }"#);
    assert_eq!(errors, "");
    assert_eq!(bodies_named(&stage, "pool"), 1000);
}

#[test]
fn one_call_that_would_take_minutes_is_cut_short() {
    for body in [
        r#"game.thing.add_attachment("VOXELS", #{ landscape: #{ size: [4096, 256, 4096] } });"#,
        "fill_blocks(-320, 704, -320, 319, 1311, 319, 1); cast_sphere(vec3(0, 1000, 0), 256, vec3(1, 0, 0), 65000);",
    ] {
        assert_says(run(body).1, &["too much", "is stopped"]);
    }
}

#[test]
fn arranging_a_large_panel_again_and_again_is_charged() {
    let (_, errors) = run(r#"let panel = create_entity("panel", vec3(0, 0, 0));
    panel.add_attachment("GUI3D_SCATTER");
    for i in 0..200 {
        let child = create_entity("child", vec3(0, 0, 0));
        child.parent = panel;
        if i == 0 { child.add_attachment("GUI3D_BUTTON", #{ text: "a" }); }
    }
    let button = panel.children[0];
    for i in 0..500 {
        button.scale = vec3(1 + i % 2, 1, 1);
        create_entity("other", vec3(0, 0, 0)).add_attachment("GUI3D_STACK");
    }"#);
    assert_says(errors, &["too much work", "is stopped"]);
}

#[test]
fn a_misspelling_is_not_looked_for_among_very_long_names() {
    let (_, errors) = run(r#"let name = long_text(); game[name + "a"] = 1; game[name + "b"];"#);
    assert!(!errors.is_empty() && !errors.contains("did you mean"));
}

#[test]
fn destroying_many_siblings_keeps_the_rest_in_order() {
    let (stage, errors) = run(r#"for i in 0..40000 {
        let child = create_entity(`c${i}`, vec3(0, 0, 0));
        child.parent = this.entity;
        if i % 10000 != 0 { child.destroy(); }
    }"#);
    assert_eq!(errors, "");
    let sim = stage.session.sim();
    let children = sim.get::<tickstone_sim::Children>(sim.find("runner").unwrap()).unwrap();
    assert_eq!(children.entities(), ["c0", "c10000", "c20000", "c30000"].map(|name| sim.find(name).unwrap()));
}

#[test]
fn growth_over_many_ticks_is_stopped_too() {
    for growth in [
        "create_entity(long_text(), vec3(0, 0, 0));",
        "create_entity(\"sign\", vec3(0, 0, 0)).set_text(long_text());",
        "game[`key ${tick()} ${i}`] = long_text();",
    ] {
        // Each tick adds less than 8 MiB, which is well within its own budget.
        let script = format!("fn grow() {{ for i in 0..8 {{ {growth} }} }}");
        let mut limits = Limits::default();
        limits.memory_bytes = 32 << 20;
        let mut stage = Stage::with_limits(World::Empty, Mode::Fast, &script, limits);
        let (errors, bytes) = heap::peak_during(|| errors((0..40).flat_map(|_| stage.call("grow")).collect()));
        assert_says(errors, &["too much memory in the game", "is stopped"]);
        assert!(bytes < 160 << 20, "{growth} took {} MiB", bytes >> 20);
    }
}

#[test]
fn a_closure_that_captures_itself_is_freed_when_its_hook_ends() {
    let (mut stage, _) = run("let bytes = blob(60000); let f; f = || [f, bytes];");
    let (errors, bytes) = heap::peak_during(|| errors((0..100).flat_map(|_| stage.call("run")).collect()));
    assert_eq!(errors, "");
    assert!(bytes < 1 << 20, "a hundred calls took {bytes} bytes");
}
