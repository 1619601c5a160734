//! Random play, on a GUI that the game keeps changing under the player's hands.

use std::collections::BTreeSet;

use glam::{Vec2, vec2};
use tickstone_sim::Rng;

use super::Game;
use crate::{Control, Direction, Justify, Length, Overflow, SimUi, UiEvent, UiKey};

const ROWS: u64 = 40;

fn choose<T: Clone>(rng: &mut Rng, items: &[T]) -> T {
    items[rng.below(items.len() as u64) as usize].clone()
}

fn controls() -> String {
    let kinds = [
        r#""type": "button", "message": "click", "drag": "a", "tooltip": "l""#,
        r#""type": "dropdown", "message": "choose", "options": ["", "", "", "", "", "", "", "", "", ""]"#,
        r#""accepts": ["a"], "message": "drop""#,
        r#""type": "slider", "message": "slide""#,
        r#""overflow": "scroll", "children": [{"type": "toggle", "message": "flip", "height": 99, "width": 400}]"#,
    ];
    let rows = (0..ROWS).zip(kinds.iter().cycle());
    let rows: Vec<_> = rows.map(|(name, kind)| format!(r#"{{"name": "{name}", "height": 40, {kind}}}"#)).collect();
    let rows = rows.join(",");
    format!(
        r#"{{"name": "List", "overflow": "scroll", "modal": true, "width": 300, "height": 300, "children": [{rows}]}}"#
    )
}

fn random_event(rng: &mut Rng) -> UiEvent {
    use UiKey::{Activate, Cancel, Down, End, Grab, Home, Left, Next, PageDown, PageUp, Previous, Right, Up};
    let wild = choose(rng, &[0.0, 1.0, -1.0, 7.5, 1e30, -1e30, f32::INFINITY, f32::NAN]);
    match rng.below(12) {
        0..=2 => UiEvent::PointerMoved(vec2(rng.below(310) as f32, rng.below(310) as f32)),
        3 => choose(rng, &[UiEvent::PointerLeft, UiEvent::PointerMoved(Vec2::splat(wild))]),
        4 => UiEvent::PointerDown,
        5 => UiEvent::PointerUp,
        6 => choose(rng, &[UiEvent::Wheel(Vec2::Y * wild), UiEvent::PadAxis(3, wild), UiEvent::PadAxis(1, wild)]),
        7 | 8 => UiEvent::Key(choose(rng, &[Activate, Grab])),
        _ => UiEvent::Key(choose(rng, &[Up, Down, Left, Right, Next, Previous, Cancel, PageUp, PageDown, Home, End])),
    }
}

fn random_change(rng: &mut Rng, control: &mut Control) {
    match rng.below(9) {
        0 => control.visible ^= true,
        1 => control.enabled ^= true,
        2 => control.height = choose(rng, &[Length::Auto, Length::Units(0.0), Length::Percent(300.0)]),
        3 => control.columns = rng.below(4) as u32,
        4 => control.direction = choose(rng, &[Direction::Row, Direction::Column]),
        5 => control.wrap ^= true,
        6 => control.justify = choose(rng, &[Justify::Start, Justify::End]),
        7 => control.overflow = choose(rng, &[Overflow::Visible, Overflow::Clip]),
        _ => control.children.truncate(rng.below(ROWS) as usize),
    }
}

#[test]
fn no_order_of_events_and_edits_panics_or_draws_at_a_place_that_is_no_number() {
    let mut messages = BTreeSet::new();
    for seed in 0..8 {
        let mut rng = Rng::new(seed);
        let mut game = Game::with_controls(&controls());
        let start = game.sim.snapshot().unwrap();
        for step in 0..400 {
            messages.extend(game.play([random_event(&mut rng)]));
            let row = rng.below(ROWS).to_string();
            // The control may have gone, which is refused.
            let _ = match rng.below(40) {
                0 => game.sim.edit_control("List", |list| random_change(&mut rng, list)),
                1..=3 => game.sim.edit_control(&row, |row| random_change(&mut rng, row)),
                4 => game.sim.remove_control(&row),
                5 => game.sim.scroll_into_view(&row),
                6 => game.sim.focus_control(&row),
                _ => Ok(()),
            };
            if step % 100 == 99 {
                game.sim.restore(&start);
            }
            assert!(game.draw().iter().all(|quad| !quad.rect.size().is_nan()), "seed {seed}, step {step}");
        }
    }
    assert_eq!(Vec::from_iter(messages), ["choose", "click", "drop", "flip", "slide"]);
}
