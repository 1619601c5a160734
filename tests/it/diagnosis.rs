//! `verify` catches each planted source of nondeterminism, and names the tick, the field and the code that wrote it.

use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

use tickstone::prelude::*;

use crate::support::{Project, assert_says};

#[derive(Clone, Default, Serialize, Deserialize)]
struct Purse {
    coins: u64,
    #[serde(skip)]
    cached: u64,
}

fn spawn_miser(sim: &mut Sim) {
    sim.spawn("miser", (Transform::default(), Purse::default()));
}

fn game() -> Game {
    Game::new().component::<Purse>("Purse").on_start(spawn_miser)
}

#[allow(clippy::disallowed_methods, reason = "reading the clock is the planted fault")]
fn clock_nanoseconds() -> u64 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap().as_nanos() as u64
}

/// A number that depends on the order in which a hash map gives its values.
#[allow(clippy::disallowed_types, reason = "the order of a hash map is the planted fault")]
fn hash_map_order() -> u64 {
    let prices: std::collections::HashMap<u64, u64> = (0..15).map(|item| (item, item)).collect();
    let mut digits = 0;
    for price in prices.values() {
        digits = digits * 15 + price;
    }
    digits
}

/// Changes the purse on tick 12 only.
fn at_tick_12(sim: &mut Sim, change: impl Fn(&mut Purse)) {
    if sim.time.tick == 12 {
        for purse in sim.world.query_mut::<&mut Purse>() {
            change(purse);
        }
    }
}

/// Copies a difference into another component, so that `verify` must name the first system to write one, not the last.
fn spend(sim: &mut Sim) {
    for (transform, purse) in sim.world.query_mut::<(&mut Transform, &Purse)>() {
        transform.position.x = (purse.coins % 1000) as f32;
    }
}

#[track_caller]
fn assert_caught(game: Game, words: &[&str]) {
    assert_says(game.system(spend).verify(30).unwrap_err(), words);
}

#[test]
fn a_deterministic_game_passes_with_the_hash_of_a_plain_run() {
    let project = Project::playable();
    let hash = project.dump("run main.scene.json --ticks 40 --input input.json --seed 3")["hash"].clone();
    let result = project.run("verify main.scene.json --ticks 40 --input input.json --seed 3 --rollback 4").succeeds();
    assert_eq!(result.says(&[hash.as_str().unwrap()]).stdout.matches("jump 1").count(), 1);
}

#[test]
fn a_static_counter_is_caught() {
    fn count_visits(sim: &mut Sim) {
        static VISITS: AtomicU64 = AtomicU64::new(0);
        at_tick_12(sim, |purse| purse.coins = VISITS.fetch_add(1, Ordering::Relaxed));
    }
    assert_caught(game().system(count_visits), &["tick 12", "miser", "Purse.coins: 0 != 1", "system `count_visits`"]);
}

#[test]
fn the_order_of_a_hash_map_is_caught() {
    fn tally(sim: &mut Sim) {
        at_tick_12(sim, |purse| purse.coins = hash_map_order());
    }
    assert_caught(game().system(tally), &["tick 12", "miser", "Purse.coins", "system `tally`"]);
}

#[test]
fn the_wall_clock_is_caught() {
    fn read_clock(sim: &mut Sim) {
        at_tick_12(sim, |purse| purse.coins = clock_nanoseconds());
    }
    assert_caught(game().system(read_clock), &["tick 12", "miser", "Purse.coins", "system `read_clock`"]);
}

#[test]
fn an_unregistered_component_is_caught() {
    struct Curse;
    fn bewitch(sim: &mut Sim) {
        if sim.time.tick == 12 {
            sim.world.insert_one(sim.find("miser").unwrap(), Curse).unwrap();
        }
    }
    assert_caught(game().system(bewitch), &["tick 12", "miser", "bewitch", "registered"]);
}

#[test]
fn a_field_that_serde_skips_and_a_system_reads_is_caught() {
    fn earn(sim: &mut Sim) {
        for purse in sim.world.query_mut::<&mut Purse>() {
            purse.cached += 1;
            purse.coins += purse.cached;
        }
    }
    assert_caught(
        game().system(earn),
        &["tick 1 when saved and loaded", "miser", "Purse.coins: 3 != 2", "system `earn`", "serde skips"],
    );
}

#[test]
fn a_script_hook_is_named_as_the_writer() {
    static CALLS: AtomicU64 = AtomicU64::new(0);
    let project =
        Project::playable().with("hero.rhai", "fn on_update(dt) { if tick() == 4 { this.ticket = next_ticket(); } }");
    let game = Game::new().script_api(|api| {
        api.function("next_ticket()", "", || CALLS.fetch_add(1, Ordering::Relaxed) as i64);
    });
    let report = game.level(project.path("main.scene.json").to_str().unwrap()).verify(10).unwrap_err();
    assert_says(report, &["tick 4", "Hero", "hero.ticket: 0 != 1", "hook `on_update` of script \"hero\""]);
}
