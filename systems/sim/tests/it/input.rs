//! Actions, from controls to what a system reads.

use glam::{Vec2, vec2};
use tickstone_sim::{Action, ActionEvent, ActionMap, ActionPhase, Binding, Command, Control, InputMapper, Sim};

use crate::{diagnostics, plain_game};

fn tick(sim: &mut Sim, mapper: &mut InputMapper) {
    let commands = sim.input.commands_for(0, &mapper.sample(&sim.input));
    sim.step(&commands);
}

#[test]
fn a_hundred_taps_between_ticks_count_a_hundred_at_any_frame_rate() {
    // Taps in a frame, and ticks after it.
    for (taps, ticks) in [(1, 1), (1, 4), (4, 4), (2, 1)] {
        let (mut sim, mut mapper, mut counted) = (plain_game(), InputMapper::default(), 0);
        for frame in 0..200 {
            for value in [1.0, 0.0].repeat(if frame < 100 / taps { taps } else { 0 }) {
                mapper.set(&sim.input, Control::key("Space"), value);
            }
            for _ in 0..ticks {
                tick(&mut sim, &mut mapper);
                counted += u32::from(sim.input.just_pressed("Jump"));
            }
        }
        assert_eq!((counted, sim.input.pressed("Jump")), (100, false));
    }
}

#[test]
fn a_diagonal_is_one_long_and_the_largest_binding_wins() {
    let (mut sim, mut mapper) = (plain_game(), InputMapper::default());
    mapper.set(&sim.input, Control::PadAxis(0), 0.1);
    mapper.set(&sim.input, Control::PadAxis(1), -0.5);
    tick(&mut sim, &mut mapper);
    assert_eq!(sim.input.vector("Move"), vec2(0.0, 0.5), "up is positive, and 0.1 is in the dead zone");
    mapper.set(&sim.input, Control::key("W"), 1.0);
    mapper.set(&sim.input, Control::key("a"), 1.0);
    tick(&mut sim, &mut mapper);
    assert!(sim.input.vector("player/move").abs_diff_eq(vec2(-1.0, 1.0).normalize(), 1e-6));
    assert!((sim.input.value("Move") - 1.0).abs() < 1e-6);
}

#[test]
fn switching_maps_and_rebinding_change_what_a_held_key_does() {
    let (mut sim, mut mapper) = (plain_game(), InputMapper::default());
    sim.input.add_map(ActionMap::new("Car", [Action::axis("Steer", [Binding::key_axis("a", "d")])]));
    sim.input.set_map_enabled("Player", false).unwrap();
    mapper.set(&sim.input, Control::key("a"), 1.0);
    tick(&mut sim, &mut mapper);
    assert_eq!((sim.input.value("Steer"), sim.input.vector("Move")), (-1.0, Vec2::ZERO));
    sim.input.rebind("Steer", vec![Binding::key_axis("d", "a")]).unwrap();
    tick(&mut sim, &mut mapper);
    assert_eq!(sim.input.value("Steer"), 1.0);
}

#[test]
fn a_value_action_is_started_performed_and_canceled() {
    use ActionPhase::{Canceled, Performed, Started};
    let mut sim = plain_game();
    sim.step(&[0.2, 0.7, 0.0].map(|x| Command::input("Move", [x, 0.0])));
    let phases: Vec<_> = sim.events::<ActionEvent>().iter().map(|event| event.phase).collect();
    assert_eq!(phases, [Started, Performed, Performed, Canceled]);
}

#[test]
fn an_unknown_action_warns_once() {
    let mut sim = plain_game();
    for _ in 0..3 {
        assert!(!sim.input.pressed("Jmp"));
        sim.step(&[]);
    }
    assert_eq!(diagnostics(&sim).matches("did you mean \"Jump\"").count(), 1);
}
