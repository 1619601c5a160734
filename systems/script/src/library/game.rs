//! Script functions for the game as a whole: shared state, time, random numbers, saving and quitting.

use std::rc::Rc;

use glam::Vec3;
use tickstone_sim::{Output, Sim, Work};

use crate::api::{Api, with_game};
use crate::data_files::read_for_script;
use crate::fault::{Fault, Outcome};
use crate::handles::Game;
use crate::state::Scripts;
use crate::suggest::did_you_mean;
use crate::value::{Text, Val, ValueSize};

/// The shared state, as a map.
pub(super) fn shared(sim: &Sim) -> Val {
    Val::Map(sim.resource::<Scripts>().shared.clone())
}

pub(super) fn bind(api: &mut Api) {
    bind_shared_state(api);
    bind_time(api);
    bind_random(api);

    api.section("Data and checks");
    let doc = "A JSON file of the game, as maps and arrays. It is parsed once, and reloads when it is saved.";
    api.function("read_data(path)", doc, read_for_script).added().either_side();
    api.function("assert(condition, message)", "An error with this message, unless the condition holds.", assert)
        .added();

    api.section("Saving and quitting");
    api.function(
        "save_game(slot)",
        "Saves under a name, once the tick is over.",
        |sim: &mut Sim, slot: Text| -> Outcome<()> {
            charge_whole_game(sim)?;
            sim.output(Output::Save(slot_name(&slot)?));
            Ok(())
        },
    )
    .either_side();
    let doc = "The same, with a label that `save_slots` gives back.";
    api.function("save_game(slot, label)", doc, save_with_label).added().either_side();
    api.function(
        "load_game(slot)",
        "Loads that save, once the tick is over.",
        |sim: &mut Sim, slot: Text| -> Outcome<()> {
            charge_whole_game(sim)?;
            sim.output(Output::Load(slot_name(&slot)?));
            Ok(())
        },
    )
    .either_side();
    api.function("quit()", "Ends the game, once the tick is over.", |sim: &mut Sim| sim.output(Output::Quit))
        .either_side();
}

fn save_with_label(sim: &mut Sim, slot: Text, label: Text) -> Outcome<()> {
    charge_whole_game(sim)?;
    if label.len() > Output::MAX_LABEL_BYTES {
        return Err(format!("a save's label may have {} bytes, not {}", Output::MAX_LABEL_BYTES, label.len()).into());
    }
    sim.output(Output::SaveWithLabel { slot: slot_name(&slot)?, label: label.to_string() });
    Ok(())
}

fn assert(condition: bool, message: Text) -> Outcome<()> {
    if condition { Ok(()) } else { Err(format!("assertion failed: {message}").into()) }
}

/// Charges for the save or load that follows the tick. One or two of even the largest game are within the budget.
fn charge_whole_game(sim: &Sim) -> Outcome<()> {
    sim.charge(Work::Build, 2_000 + (with_game(sim, |game| game.world.len()) as usize).min(40_000));
    Ok(sim.check_budget()?)
}

/// The name becomes that of a file, so it must not be able to spell a path.
fn slot_name(slot: &str) -> Outcome<String> {
    let is_allowed = |c: char| c.is_alphanumeric() || matches!(c, '-' | '_' | ' ');
    if slot.is_empty() || slot.len() > 64 || !slot.chars().all(is_allowed) {
        let fault = Fault::new(format!("{slot:?} cannot name a save"));
        return Err(fault.help("use up to 64 letters, digits, spaces, `-` and `_`"));
    }
    Ok(slot.to_owned())
}

fn bind_shared_state(api: &mut Api) {
    api.section("Shared state");
    let doc = "`game.score`, in any function: state that all scripts share, and that outlasts a level.";
    api.indexer(doc, get_shared).set(set_shared);
    api.method(
        "get(name, fallback)",
        "A value, or `fallback` if it is not set.",
        |sim: &Sim, _: Game, name: Text, fallback: Val| {
            sim.resource::<Scripts>().shared(&name).cloned().unwrap_or(fallback)
        },
    );
    api.method("contains(name)", "Whether it is set: `\"score\" in game`.", |sim: &Sim, _: Game, name: Text| {
        sim.resource::<Scripts>().shared(&name).is_some()
    });
    api.method("remove(name)", "Unsets it, and gives its value.", |sim: &mut Sim, _: Game, name: Text| {
        Rc::make_mut(&mut sim.resource_mut::<Scripts>().shared).remove(&name).unwrap_or_default()
    });
}

pub(super) fn set_shared(sim: &mut Sim, _: Game, name: Text, value: Val) {
    let entry_bytes = |value: &Val| {
        let mut size = ValueSize::default();
        size.add_entry(&name, value);
        size.memory()
    };
    let before = sim.resource::<Scripts>().shared(&name).map_or(0, entry_bytes);
    sim.charge_memory(entry_bytes(&value).saturating_sub(before) as usize);
    sim.resource_mut::<Scripts>().set_shared(&name, value);
}

fn get_shared(sim: &Sim, _: Game, name: Text) -> Outcome<Val> {
    let shared = &sim.resource::<Scripts>().shared;
    if let Some(value) = shared.get(&name) {
        return Ok(value.clone());
    }
    sim.charge_suggestion(&name, shared.len());
    let help = did_you_mean(&name, shared.keys().map(Text::as_str))
        .unwrap_or_else(|| format!("set it first, or read it as `game.get({name:?}, fallback)`"));
    Err(Fault::new(format!("`game.{name}` has not been set")).help(help))
}

fn bind_time(api: &mut Api) {
    api.section("Time");
    api.function("tick()", "The number of this tick, from 0.", |sim: &Sim| sim.time.tick);
    api.function("time()", "Seconds of game time since the first tick.", |sim: &Sim| sim.time.seconds());
    api.function("paused()", "Whether the game is paused.", |sim: &Sim| sim.time.paused);
    let doc =
        "From the next tick, stops or resumes updates, timers and physics. Messages, such as clicks, still arrive.";
    api.function("set_paused(on)", doc, |sim: &mut Sim, on: bool| sim.time.paused = on);
    api.function("time_scale()", "Game seconds in a real second.", |sim: &Sim| sim.time.scale);
    let doc = "Runs more or fewer ticks a second; `dt` stays the same.";
    api.function("set_time_scale(scale)", doc, |sim: &mut Sim, scale: f32| -> Outcome<()> {
        if !(0.01..=100.0).contains(&scale) {
            let fault = Fault::new(format!("the time scale must be from 0.01 to 100, not {scale}"));
            return Err(fault.help("to stop time, use `set_paused(true)`"));
        }
        sim.time.scale = scale;
        Ok(())
    });
}

fn bind_random(api: &mut Api) {
    api.section("Chance");
    api.function("random()", "A number from 0 up to, but never, 1. It follows from the seed.", |sim: &mut Sim| {
        sim.rng.float()
    })
    .either_side();
    api.function("random(low, high)", "A float between two numbers.", |sim: &mut Sim, low: f32, high: f32| {
        sim.rng.range(low..high)
    })
    .either_side();
    api.function(
        "random_int(low, high)",
        "An integer from `low` to `high`, both included.",
        |sim: &mut Sim, low: i64, high: i64| {
            if low > high {
                return Err(format!("`low` of `random_int` is above `high`: {low} and {high}"));
            }
            let count = high.abs_diff(low).saturating_add(1);
            Ok(low.wrapping_add_unsigned(sim.rng.below(count)))
        },
    )
    .either_side();
    api.function(
        "random_item(items)",
        "One item of an array, or `()` if it is empty.",
        |sim: &mut Sim, items: Vec<Val>| sim.rng.pick(&items).cloned().unwrap_or_default(),
    )
    .either_side();
    api.function("random_direction()", "A vector of length 1.", |sim: &mut Sim| {
        // A uniform height and a uniform angle give a uniform point on the sphere.
        let y = sim.rng.range(-1.0..1.0);
        let angle = sim.rng.range(0.0..std::f32::consts::TAU);
        let radius = (1.0 - y * y).sqrt();
        Vec3::new(radius * libm::cosf(angle), y, radius * libm::sinf(angle))
    })
    .either_side();
}
