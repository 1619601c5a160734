//! The caps on what piles up in a subsystem, which no budget of a single hook bounds.

use glam::Vec3;
use serde_json::json;
use tickstone::Value;
use tickstone_audio::SimAudio;
use tickstone_level::{Assembly, SimLevel};
use tickstone_sim::{Output, Transform};

use super::runaways::{errors, run};
use crate::support::assert_says;

#[test]
fn an_action_takes_64_controls_and_no_more() {
    let rebind = |count: usize| run(&format!(r#"let keys = []; keys.pad({count}, "j"); rebind("Jump", keys);"#)).1;
    assert_eq!(rebind(64), "");
    assert_says(rebind(65), &["can have 64 controls, not 65"]);
}

#[test]
fn only_so_many_groups_have_a_volume_and_those_can_still_be_changed() {
    let (mut stage, _) = run("");
    let sim = stage.session.sim_mut();
    for group in 0..=4096 {
        sim.set_group_volume(&format!("g{group}"), 0.5);
    }
    sim.set_group_volume("g0", 0.25);
    assert_says(errors(sim.take_output()), &["at most 4096 groups"]);
    assert_eq!(["g0", "g4095", "g4096"].map(|group| sim.group_volume(group)), [0.25, 0.5, 1.0]);
}

#[test]
fn a_tick_warns_of_32_unknown_actions() {
    let (mut stage, _) = run("for i in 0..100 { this.input.pressed(`action ${tick()} ${i}`); }");
    let is_warning =
        |output: &&Output| matches!(output, Output::Diagnostic(problem) if problem.message().contains("unknown input"));
    assert_eq!(stage.call("run").iter().filter(is_warning).count(), 32);
}

#[test]
fn preloads_are_ignored_while_the_queue_is_full() {
    let (mut stage, first) = run("for i in 0..9000 { preload(`${tick()} ${i}.png`); }");
    assert_eq!(first + errors(stage.call("run")).as_str(), "");
    assert_eq!(stage.session.sim().background_loader().task_count(), 16_384);
}

#[test]
fn assemblies_that_arrive_together_are_spread_over_ticks() {
    let (mut stage, _) = run("");
    let entities: Vec<_> =
        (0..1000).map(|id| json!({"id": id.to_string(), "name": "part", "components": []})).collect();
    stage.project.write("crowd.scene.json", json!({"version": 5, "entities": entities}).to_string());
    let sim = stage.session.sim_mut();
    let roots: Vec<_> = (0..103).map(|_| sim.instantiate_later(&Assembly::new("crowd.scene.json")).unwrap()).collect();
    for awaited in [2, 0] {
        sim.step(&[]);
        assert_eq!(roots.iter().filter(|&&root| sim.is_awaited(root)).count(), awaited);
    }
    assert_eq!(errors(sim.take_output()), "");
}

#[test]
fn large_scatter_panels_are_spread_over_ticks() {
    let (mut stage, _) = run("");
    let sim = stage.session.sim_mut();
    let unplaced = Vec3::splat(9.0);
    // Adding a panel's row arranges every panel at once, so they get their members afterwards.
    let panels: Vec<_> = (0..20).map(|_| sim.spawn("panel", (Transform::IDENTITY,))).collect();
    for &panel in &panels {
        sim.attach(panel, "GUI3D_SCATTER", Value::map([("iterations", Value::of(&100).unwrap())])).unwrap();
    }
    let mut buttons = Vec::new();
    for panel in panels {
        for index in 0..200 {
            let child = sim.spawn("child", (Transform::at(unplaced),));
            sim.set_parent(child, Some(panel)).unwrap();
            if index == 0 {
                sim.attach(child, "GUI3D_BUTTON", Value::map([("text", "a".into())])).unwrap();
                buttons.push(child);
            }
        }
    }
    for waiting in [3, 0] {
        sim.step(&[]);
        assert_eq!(buttons.iter().filter(|&&button| sim.transform(button).position == unplaced).count(), waiting);
    }
}

#[test]
fn bodies_that_reach_over_too_many_cells_are_an_error() {
    let (_, errors) = run(r#"for i in 1..=26 {
        let body = new_box();
        body.position = vec3(200 * i, 500, 0);
        body.scale = vec3(112, 112, 112);
    }"#);
    assert_says(errors, &["reach over too much of the voxel world"]);
}
