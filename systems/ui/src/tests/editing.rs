//! Finding, adding, changing and hashing controls, in GUIs of any size.

use std::collections::BTreeSet;
use std::sync::Arc;
use std::time::Duration;

use tickstone_data::Value;
use tickstone_sim::{Rng, StateHasher};

use super::Game;
use crate::{Control, ControlId, ControlKind, Gui, Guis, Overflow, SimUi};

fn guis_of(game: &Game) -> Guis {
    game.sim.get::<Guis>(game.sim.find("Hud").unwrap()).unwrap()
}

fn digest(guis: &Guis) -> u64 {
    StateHasher::digest_of(|hasher| crate::gui::hash_guis(std::slice::from_ref(guis), hasher))
}

/// The rule for names, applied to the whole tree as plainly as it can be.
fn name_everything(control: &mut Control, taken: &mut BTreeSet<String>) {
    if control.name.is_empty() && control.kind == ControlKind::Button {
        control.name = control.text.clone();
    }
    if !control.name.is_empty() {
        if taken.contains(&control.name) && control.message.is_none() {
            control.message = Some(control.name.clone());
        }
        while taken.contains(&control.name) {
            control.name = format!("{}#{}", control.name, taken.len());
        }
        taken.insert(control.name.clone());
    }
    for child in &mut control.children {
        name_everything(Arc::make_mut(child), taken);
    }
}

fn remove_named(control: &mut Control, name: &str) {
    control.children.retain(|child| child.name != name);
    for child in &mut control.children {
        remove_named(Arc::make_mut(child), name);
    }
}

/// Names come from a small set, so that they often clash.
fn random_control(rng: &mut Rng, depth: u32) -> Control {
    let name = match rng.below(4) {
        0 => String::new(),
        1 => format!("c{}#{}", rng.below(3), rng.below(12)),
        _ => format!("c{}", rng.below(30)),
    };
    let kind = if rng.below(2) == 0 { ControlKind::Button } else { ControlKind::Panel };
    let children: Vec<_> = (0..rng.below(3) * u64::from(depth)).map(|_| random_control(rng, depth - 1)).collect();
    Control::new(kind, name).with_text("Buy").with_children(children)
}

#[test]
fn random_edits_and_rollbacks_give_the_tree_and_the_hash_that_a_plain_walk_gives() {
    let mut game = Game::with_controls(r#"{"name": "List", "overflow": "scroll"}"#);
    let mut rng = Rng::new(3);
    let mut expected = Control::clone(&guis_of(&game).0[0].root);
    let mut earlier = (game.sim.snapshot().unwrap(), expected.clone());
    let mut most_controls = 0;
    for round in 0..600 {
        let mut names = vec![String::new()];
        expected.walk(&mut |control| names.extend(control.name.starts_with('c').then(|| control.name.clone())));
        most_controls = most_controls.max(names.len());
        let name = names.swap_remove(rng.below(names.len() as u64) as usize);
        let id = ControlId::find(&game.sim, None, &name).unwrap();
        let new = random_control(&mut rng, 1);

        match rng.below(10) {
            0..=3 => {
                id.add(&mut game.sim, new.clone()).unwrap();
                expected.find_mut(&name).unwrap().children.push(new.into());
            }
            4 if !name.is_empty() => {
                id.remove(&mut game.sim).unwrap();
                remove_named(&mut expected, &name);
            }
            5 if !name.is_empty() => {
                id.edit(&mut game.sim, |control| *control = new.clone()).unwrap();
                *expected.find_mut(&name).unwrap() = new;
            }
            6 => earlier = (game.sim.snapshot().unwrap(), expected.clone()),
            7 if round % 3 == 0 => {
                game.sim.restore(&earlier.0);
                expected = earlier.1.clone();
            }
            _ => {
                id.edit(&mut game.sim, |control| control.gap = round as f32).unwrap();
                expected.find_mut(&name).unwrap().gap = round as f32;
            }
        }
        name_everything(&mut expected, &mut BTreeSet::new());

        let guis = guis_of(&game);
        assert!(*guis.0[0].root == expected, "round {round}");
        let mut fresh = guis.0[0].clone();
        fresh.index = Default::default();
        assert_eq!(digest(&guis), digest(&fresh.into()), "round {round}");
    }
    assert!(most_controls > 50, "the tree never grew beyond {most_controls} controls");
}

#[test]
fn a_tree_that_is_changed_in_place_is_still_searched_and_hashed_as_it_is() {
    let mut game = Game::with_controls(r#"{"name": "List", "overflow": "scroll", "children": [{"name": "A"}]}"#);
    let hud = game.sim.find("Hud").unwrap();
    let mut hashes = BTreeSet::from([game.sim.hash()]);
    let changes: [fn(&mut Control); 3] = [
        |row| row.text.push('x'),
        |row| row.name = "B".into(),
        |row| row.children.push(Control::new(ControlKind::Text, "B").into()),
    ];
    for change in changes {
        let guis = game.sim.world.query_one_mut::<&mut Guis>(hud).unwrap();
        let list = Arc::make_mut(&mut Arc::make_mut(&mut guis.0[0].root).children[0]);
        change(Arc::make_mut(&mut list.children[0]));
        assert!(hashes.insert(game.sim.hash()));
    }
    assert_eq!(game.sim.control("A"), None);
    assert_eq!(game.sim.control("B").unwrap().text, "x", "of two with one name, the first is found");
}

#[test]
fn a_gui_that_uses_nothing_new_is_hashed_and_saved_as_in_release_1() {
    let guis = guis_of(&Game::with_controls(r#"{"type": "button", "name": "Go"}"#));
    assert_eq!(digest(&guis), StateHasher::digest(&guis));
    let saved = Value::of(&guis.0[0]).unwrap();
    assert_eq!(saved.as_map().unwrap().len(), 8);
    assert_eq!(saved.get("root").unwrap().as_map().unwrap().len(), 37);
}

#[test]
fn a_gui_holds_100_000_controls_and_refuses_one_more() {
    let mut game = Game::new(&[]);
    let row = Arc::new(Control::default());
    let list = Control { children: vec![row; 99_998], ..Control::new(ControlKind::Panel, "List") };
    game.sim.spawn("Hud", (Guis::from(Gui::new("hud", [list])),));

    game.sim.add_control("List", Control::new(ControlKind::Text, "Last")).unwrap();
    let error = game.sim.add_control("List", Control::new(ControlKind::Text, "Extra")).unwrap_err();
    assert!(error.to_string().contains("more than 100000 controls"), "{error}");
    assert!(game.sim.control("Last").is_some() && game.sim.control("Extra").is_none());
}

#[test]
fn controls_nest_24_deep_and_no_deeper() {
    let mut game = Game::with_controls(r#"{"name": "1"}"#);
    for depth in 2..=25 {
        let added = game.sim.add_control(&(depth - 1).to_string(), Control::new(ControlKind::Panel, depth.to_string()));
        assert_eq!(added.is_ok(), depth <= 24, "{depth}");
    }
}

#[test]
fn fields_that_cannot_take_effect_are_refused() {
    let mut game = Game::with_controls(r#"{"type": "text", "name": "Words"}"#);
    let mut refusal = |change: fn(&mut Control)| game.sim.edit_control("Words", change).unwrap_err().to_string();
    assert!(refusal(|text| text.overflow = Overflow::Scroll).contains("put this control in a panel"));
    assert!(refusal(|text| text.options = ["A".to_owned()].into()).contains("dropdown"));
    assert!(refusal(|text| text.columns = 257).contains("256"));
}

/// The least time, of a few tries, that it takes to add rows, change and hash each, and remove them again.
#[expect(clippy::disallowed_methods, reason = "it times the work")]
fn time_for_rows(count: usize) -> Duration {
    let time_once = |_| {
        let mut game = Game::with_controls(r#"{"name": "List", "overflow": "scroll"}"#);
        let start = std::time::Instant::now();
        for index in 0..count {
            // Every button but the first has to be given another name.
            let button = Control::new(ControlKind::Button, "").with_text("Buy");
            let row = Control::new(ControlKind::Panel, format!("Row {index}")).with_children([button]);
            game.sim.add_control("List", row).unwrap();
        }
        for index in 0..count {
            game.sim.edit_control(&format!("Row {index}"), |row| row.gap = 1.0).unwrap();
        }
        for _ in 0..count {
            game.sim.hash();
        }
        for index in 0..count {
            game.sim.remove_control(&format!("Row {index}")).unwrap();
        }
        start.elapsed()
    };
    (0..3).map(time_once).min().unwrap()
}

#[test]
fn twenty_times_the_rows_cost_about_twenty_times_as_much() {
    // Any step that went through all the rows would make it 400 times. The margin is for a busy machine.
    let ratio = time_for_rows(10_000).div_duration_f32(time_for_rows(500));
    assert!(ratio < 70.0, "{ratio}");
}
