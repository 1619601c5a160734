//! Playback, cross-fades and animators, on a model of two nodes.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_appearance::MorphWeights;
use tickstone_assets::Assets;
use tickstone_data::{Document, ValuePath};
use tickstone_sim::{Registry, Row, Sim, Stage, Transform, Work};

use crate::{
    ANIMATOR, AnimationFinished, Animator, Play, animate, animation_clips, apply_animation_block, bind_nodes,
    play_animation,
};

/// Nodes `arm` and, resting at y = 1, `hand`. Every clip lasts a second:
/// "Slide" takes the arm's x from 0 to 6; "Lift" its y from 0 to 2; "Wave" turns the hand a quarter about Y;
/// "Smile" takes the hand's morph weight from 0 to 1; "Both" slides the arm and turns the hand.
const MODEL: &str = r#"{
    "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}],
    "nodes": [{"children": [1]}, {"translation": [0, 1, 0], "mesh": 0}],
    "meshes": [{"primitives": [{"attributes": {"POSITION": 4}, "targets": [{"POSITION": 4}]}]}],
    "buffers": [{"uri": "keys.bin", "byteLength": 88}], "bufferViews": [{"buffer": 0, "byteLength": 88}],
    "accessors": [
        {"bufferView": 0, "componentType": 5126, "type": "SCALAR", "count": 2, "min": [0], "max": [1]},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2, "byteOffset": 8},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 2, "byteOffset": 32},
        {"bufferView": 0, "componentType": 5126, "type": "VEC4", "count": 2, "byteOffset": 56},
        {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 3, "min": [0, 0, 0], "max": [6, 1, 6]}],
    "animations": [
        {"name": "Slide", "samplers": [{"input": 0, "output": 1}],
         "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]},
        {"name": "Lift", "samplers": [{"input": 0, "output": 2}],
         "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]},
        {"name": "Rig|Wave", "samplers": [{"input": 0, "output": 3}],
         "channels": [{"sampler": 0, "target": {"node": 1, "path": "rotation"}}]},
        {"name": "Smile", "samplers": [{"input": 0, "output": 0}],
         "channels": [{"sampler": 0, "target": {"node": 1, "path": "weights"}}]},
        {"name": "Both", "samplers": [{"input": 0, "output": 1}, {"input": 0, "output": 3}],
         "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}},
                      {"sampler": 1, "target": {"node": 1, "path": "rotation"}}]}]}"#;

fn game() -> Sim {
    let half = std::f32::consts::FRAC_1_SQRT_2;
    let keys: [&[f32]; 4] =
        [&[0., 1.], &[0., 0., 0., 6., 0., 0.], &[0., 0., 0., 0., 2., 0.], &[0., 0., 0., 1., 0., half, 0., half]];
    let keys: Vec<u8> = keys.concat().into_iter().flat_map(f32::to_le_bytes).collect();
    let mut registry = Registry::new();
    crate::register(&mut registry);
    tickstone_appearance::register(&mut registry);
    registry.service(Assets::memory([("arm.gltf", MODEL.as_bytes().to_vec()), ("keys.bin", keys)]));
    registry.system(Stage::Update, "animation", animate);
    Sim::new(registry, 0)
}

/// Spawns a holder, the arm under it, and the hand under that.
fn spawn_model(sim: &mut Sim) -> [Entity; 3] {
    let model = sim.service::<Assets>().model("arm.gltf").unwrap();
    let holder = sim.spawn("holder", (Transform::IDENTITY,));
    let arm = sim.spawn("arm", (Transform::IDENTITY,));
    let hand = sim.spawn("hand", (model.nodes[1].transform, MorphWeights::default().with_weights(vec![0.0])));
    sim.set_parent(arm, Some(holder)).unwrap();
    sim.set_parent(hand, Some(arm)).unwrap();
    bind_nodes(sim, &"arm.gltf".into(), &model, &[Some(arm), Some(hand)]);
    [holder, arm, hand]
}

fn apply_block(sim: &mut Sim, entity: Entity, json: &str) {
    let document = Arc::new(Document::parse("test.scene.json", json.as_bytes()).unwrap());
    apply_animation_block(sim, entity, Row::in_document(&document, ValuePath::default()));
}

fn run(sim: &mut Sim, ticks: u32) {
    for _ in 0..ticks {
        sim.step(&[]);
    }
}

#[track_caller]
fn assert_at(sim: &Sim, entity: Entity, expected: [f32; 3]) {
    let found = sim.transform(entity).position;
    assert!(found.distance(expected.into()) < 1e-3, "{found} is not {expected:?}");
}

#[track_caller]
fn assert_turned(sim: &Sim, entity: Entity, degrees: f32) {
    let found = sim.transform(entity).rotation;
    assert!(found.abs_diff_eq(Quat::from_rotation_y(degrees.to_radians()), 1e-4), "{found} is not {degrees}°");
}

#[test]
fn a_clip_belongs_to_the_nodes_that_it_moves_and_those_above() {
    let mut sim = game();
    let [holder, _, hand] = spawn_model(&mut sim);
    assert_eq!(animation_clips(&sim, holder).join(" "), "Slide Lift Rig|Wave Smile Both");
    assert_eq!(animation_clips(&sim, hand).join(" "), "Rig|Wave Smile Both");
    let error = play_animation(&mut sim, hand, "Smil3", Play::default()).unwrap_err();
    assert!(error.remedy().unwrap().contains("did you mean \"Smile\""), "{error}");
}

#[test]
fn autoplay_loops_the_first_clip_at_its_speed_in_its_own_instance() {
    let mut sim = game();
    let [holder, arm, _] = spawn_model(&mut sim);
    let [other, other_arm, _] = spawn_model(&mut sim);
    apply_block(&mut sim, holder, r#"{"autoPlay": true, "clip": "", "speed": 2, "clips": ["Slide"]}"#);
    apply_block(&mut sim, other, r#"{"clip": "Lift"}"#);
    run(&mut sim, 45);
    assert_at(&sim, arm, [3.0, 0.0, 0.0]);
    assert_at(&sim, other_arm, [0.0; 3]);
    play_animation(&mut sim, other, "", Play::default()).unwrap();
    run(&mut sim, 15);
    assert_at(&sim, other_arm, [0.0, 0.5, 0.0]);
    assert_eq!(sim.take_diagnostics(), []);
}

#[test]
fn a_missing_clip_in_a_level_only_warns() {
    let mut sim = game();
    let [holder, ..] = spawn_model(&mut sim);
    apply_block(&mut sim, holder, r#"{"autoPlay": true, "clip": "Jump"}"#);
    assert!(matches!(&sim.take_diagnostics()[..], [only] if !only.is_error() && only.message().contains("Jump")));
}

#[test]
fn a_clip_played_once_ends_on_its_last_tick_and_stops_posing_its_nodes() {
    for (speed, end) in [(1.0, 6.0), (-1.0, 0.0)] {
        let mut sim = game();
        let [holder, arm, _] = spawn_model(&mut sim);
        play_animation(&mut sim, holder, "Slide", Play::default().once().with_speed(speed)).unwrap();
        run(&mut sim, 59);
        assert_eq!(sim.events::<AnimationFinished>(), []);
        run(&mut sim, 1);
        assert_eq!(sim.events::<AnimationFinished>(), [AnimationFinished { entity: holder, clip: "Slide".into() }]);
        assert_eq!(sim.transform(arm).position.x, end);
        sim.set_world_pose(arm, Vec3::Z, Quat::IDENTITY);
        run(&mut sim, 2);
        assert_at(&sim, arm, [0.0, 0.0, 1.0]);
        assert_eq!(sim.events::<AnimationFinished>(), []);
    }
}

#[test]
fn a_cross_fade_mixes_two_running_clips() {
    let mut sim = game();
    let [holder, arm, _] = spawn_model(&mut sim);
    play_animation(&mut sim, holder, "Slide", Play::default()).unwrap();
    run(&mut sim, 15);
    play_animation(&mut sim, holder, "Lift", Play::fade(1.0)).unwrap();
    run(&mut sim, 15);
    assert_at(&sim, arm, [3.0 * 0.75, 0.5 * 0.25, 0.0]);
    run(&mut sim, 75);
    assert_at(&sim, arm, [0.0, 1.0, 0.0]);
}

#[test]
fn what_only_one_side_of_a_fade_moves_mixes_with_the_rest_pose() {
    let mut sim = game();
    let [holder, _, hand] = spawn_model(&mut sim);
    play_animation(&mut sim, holder, "wave", Play::default()).unwrap();
    play_animation(&mut sim, holder, "Smile", Play::fade(2.0)).unwrap();
    run(&mut sim, 30);
    assert_turned(&sim, hand, 45.0 * 0.75);
    assert!((sim.get::<MorphWeights>(hand).unwrap().weights[0] - 0.5 * 0.25).abs() < 1e-4);
    run(&mut sim, 105);
    assert_eq!(sim.transform(hand), Transform::at(Vec3::Y));
    assert!((sim.get::<MorphWeights>(hand).unwrap().weights[0] - 0.25).abs() < 1e-4);
}

#[test]
fn a_clip_plays_whole_and_outlives_its_nodes() {
    let mut sim = game();
    let [_, arm, hand] = spawn_model(&mut sim);
    let [holder, other_arm, other_hand] = spawn_model(&mut sim);
    play_animation(&mut sim, hand, "Both", Play::default()).unwrap();
    run(&mut sim, 30);
    assert_at(&sim, arm, [3.0, 0.0, 0.0]);
    assert_turned(&sim, hand, 45.0);
    assert_at(&sim, other_arm, [0.0; 3]);
    play_animation(&mut sim, holder, "Both", Play::fade(0.1)).unwrap();
    sim.destroy(other_hand);
    run(&mut sim, 15);
    assert_at(&sim, other_arm, [1.5, 0.0, 0.0]);
}

#[test]
fn a_script_pays_for_each_node_that_the_search_for_a_whole_clip_passes() {
    thread_local!(static WORK: Cell<u64> = const { Cell::new(0) });
    let work_among = |other_models: u64| {
        let mut sim = game();
        let [_, _, hand] = spawn_model(&mut sim);
        for _ in 0..other_models {
            spawn_model(&mut sim);
        }
        sim.set_meter(Some(|work, _| {
            WORK.set(WORK.get() + work);
            true
        }));
        play_animation(&mut sim, hand, "Both", Play::default()).unwrap();
        WORK.take()
    };
    // Each model has two animated nodes.
    assert!(work_among(100) >= work_among(0) + 200 * Work::Scan as u64);
}

#[test]
fn a_save_in_the_middle_of_a_fade_continues_to_the_same_hash() {
    let mut sim = game();
    let [holder, ..] = spawn_model(&mut sim);
    for clip in ["Both", "Lift", "Smile", "Slide", "Wave"] {
        play_animation(&mut sim, holder, clip, Play::fade(0.7)).unwrap();
        run(&mut sim, 7);
    }
    let mut loaded = game();
    loaded.load(&sim.save().unwrap()).unwrap();
    run(&mut sim, 20);
    run(&mut loaded, 20);
    assert_eq!(sim.hash(), loaded.hash());
}

/// A game whose holder has an ANIMATOR with the states Slide, Lift and hop, and these transitions.
fn with_animator(transitions: &str) -> (Sim, [Entity; 3]) {
    let json = format!(
        r#"{{"parameters": [{{"name": "pace", "type": "float", "default": 9}}, {{"name": "leap", "type": "trigger"}}],
            "vars": {{"pace": 0.5}}, "defaultState": "Slide", "transitions": [{transitions}],
            "states": [{{"id": "Lift"}}, {{"id": "Slide"}}, {{"id": "hop", "clip": "Wave", "loop": false, "speed": 2}}]}}"#
    );
    let mut sim = game();
    let entities = spawn_model(&mut sim);
    let fields = Document::parse("test.scene.json", json.as_bytes()).unwrap().value().clone();
    sim.apply_rows([(entities[0], vec![Row::new(ANIMATOR, fields)])]);
    (sim, entities)
}

fn state_after(sim: &mut Sim, ticks: u32) -> String {
    run(sim, ticks);
    sim.world.query_mut::<&Animator>().into_iter().next().unwrap().state().to_owned()
}

#[test]
fn an_animator_leaves_a_state_when_all_of_a_transitions_conditions_hold() {
    let (mut sim, [holder, arm, _]) = with_animator(
        r#"{"from": "Slide", "to": "Lift", "duration": 1, "conditions": [
               {"kind": "param", "param": "pace", "op": "GT", "value": 1}, {"kind": "afterSeconds", "seconds": 0.25}]},
           {"from": "Lift", "to": "Slide", "conditions": [{"kind": "message", "message": "back"}]},
           {"from": "Slide", "to": "hop", "conditions": [{"kind": "input", "action": "Jump", "phase": "pressed"}]}"#,
    );
    assert_eq!(sim.get::<Animator>(holder).unwrap().parameter("pace"), Ok(0.5));
    sim.world.get::<&mut Animator>(holder).unwrap().set_parameter("pace", 2.0).unwrap();
    assert_eq!(state_after(&mut sim, 15), "Slide");
    assert_eq!(state_after(&mut sim, 15), "Lift");
    assert_at(&sim, arm, [3.0 * 0.75, 0.5 * 0.25, 0.0]);
    sim.emit(tickstone_sim::Message::new(holder, "back"));
    assert_eq!(state_after(&mut sim, 1), "Slide");
    sim.step(&[tickstone_sim::Command::input("Jump", glam::Vec2::X)]);
    assert_eq!(state_after(&mut sim, 0), "hop");
    assert_eq!(sim.take_diagnostics(), []);
}

#[test]
fn a_trigger_is_used_once_and_a_clip_finishes_when_it_has_run_through() {
    let (mut sim, [holder, ..]) = with_animator(
        r#"{"from": "*", "to": "hop", "conditions": [{"kind": "param", "param": "leap"}]},
           {"from": "hop", "to": "Lift", "conditions": [{"kind": "clipFinished"}]},
           {"from": "Lift", "to": "Slide", "conditions": [{"kind": "clipFinished"}]}"#,
    );
    sim.world.get::<&mut Animator>(holder).unwrap().set_parameter("leap", 1.0).unwrap();
    for (ticks, state) in [(30, "hop"), (1, "Lift"), (58, "Lift"), (3, "Slide"), (99, "Slide")] {
        assert_eq!(state_after(&mut sim, ticks), state, "after {ticks} more ticks");
    }
}

#[test]
fn an_animator_that_names_an_unknown_state_warns_and_leaves_no_row() {
    let (sim, [holder, ..]) = with_animator(r#"{"from": "Slide", "to": "Lifd"}"#);
    let warning = &sim.take_diagnostics()[0];
    assert!(!warning.is_error() && warning.to_string().contains("transitions[0].to"), "{warning}");
    assert!(warning.remedy().unwrap().contains("did you mean \"Lift\""));
    assert!(sim.attachments(holder).rows().is_empty());
}

#[test]
fn a_value_for_an_unknown_parameter_warns_and_the_animator_stays() {
    let mut sim = game();
    let [holder, ..] = spawn_model(&mut sim);
    let json = r#"{"parameters": [{"name": "pace"}], "vars": {"pase": 2}, "states": [{"id": "Lift"}]}"#;
    let fields = Document::parse("test.scene.json", json.as_bytes()).unwrap().value().clone();
    sim.apply_rows([(holder, vec![Row::new(ANIMATOR, fields)])]);
    assert!(sim.take_diagnostics()[0].remedy().unwrap().contains("did you mean \"pace\""));
    assert_eq!(state_after(&mut sim, 1), "Lift");
}
