//! `verify` catches each planted source of nondeterminism, and names the tick, the field and the code that wrote it.

use std::cell::OnceCell;
use std::sync::OnceLock;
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
    assert_eq!(result.stderr, "");
    assert_eq!(result.says(&[hash.as_str().unwrap(), "in fresh processes"]).stdout.matches("jump 1").count(), 1);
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

#[test]
#[allow(clippy::disallowed_types, reason = "the order of a hash map is the planted fault")]
fn a_static_hash_map_is_caught_in_a_fresh_process() {
    fn pick_prize(sim: &mut Sim) {
        static PRIZES: OnceLock<std::collections::HashMap<u64, ()>> = OnceLock::new();
        let prizes = PRIZES.get_or_init(|| (0..1000).map(|prize| (prize, ())).collect());
        at_tick_12(sim, |purse| purse.coins = *prizes.keys().next().unwrap());
    }
    let words = ["at tick 12 in a fresh process", "miser", "Purse.coins", "system `pick_prize`", "static"];
    assert_caught(game().system(pick_prize), &words);
}

#[test]
fn a_stale_static_cache_is_caught_in_a_resumed_process() {
    fn pay_old_price(sim: &mut Sim) {
        static PRICE: OnceLock<u64> = OnceLock::new();
        let price = *PRICE.get_or_init(|| 100 + sim.time.tick);
        at_tick_12(sim, |purse| purse.coins = price);
    }
    let when = "at tick 12 in a fresh process that resumed from a save of tick 1";
    assert_caught(game().system(pay_old_price), &[when, "Purse.coins: 100 != 101", "system `pay_old_price`", "cache"]);
}

#[test]
fn a_thread_local_cache_that_goes_stale_late_is_caught() {
    thread_local!(static RATE: OnceCell<u64> = const { OnceCell::new() });
    fn apply_rate(sim: &mut Sim) {
        let rate_now = if sim.time.tick < 25 { 5 } else { 7 };
        for purse in sim.world.query_mut::<&mut Purse>() {
            purse.coins = RATE.with(|rate| *rate.get_or_init(|| rate_now));
        }
    }
    assert_caught(game().system(apply_rate), &["at tick 29", "Purse.coins: 5 != 7", "system `apply_rate`"]);
}

#[test]
fn a_game_that_panics_only_when_resumed_is_caught() {
    static TAX: OnceLock<u64> = OnceLock::new();
    let game = game().on_start(|_| _ = TAX.set(3)).system(|_| _ = TAX.get().expect("the tax was set"));
    assert_caught(game, &["failed in a fresh process that resumed", "the tax was set", "this is at tick 1"]);
}

#[test]
#[cfg(unix)]
fn the_working_folder_is_caught_but_files_in_it_may_be_read() {
    fn measure_folder(sim: &mut Sim) {
        let folder = std::env::current_dir().unwrap();
        at_tick_12(sim, |purse| purse.coins = folder.to_str().unwrap().bytes().map(u64::from).sum());
    }
    assert_caught(game().system(measure_folder), &["tick 12 in a fresh process", "Purse.coins", "working folder"]);

    fn measure_file(sim: &mut Sim) {
        at_tick_12(sim, |purse| purse.coins = std::fs::read("LICENSE-MIT").unwrap().len() as u64);
    }
    game().system(measure_file).verify(13).unwrap();
}

#[test]
fn the_number_of_threads_is_caught() {
    fn share_out(sim: &mut Sim) {
        let threads = match std::env::var("RAYON_NUM_THREADS") {
            Ok(count) => count.parse().unwrap(),
            Err(_) => std::thread::available_parallelism().unwrap().get(),
        };
        at_tick_12(sim, |purse| purse.coins = threads as u64);
    }
    assert_caught(game().system(share_out), &["tick 12 in a fresh process", "Purse.coins", "system `share_out`"]);
}

#[test]
fn a_script_hook_is_named_as_the_writer_in_a_fresh_process() {
    // The fresh process makes a temporary project of its own, and must play this one.
    let project =
        Project::playable().with("hero.rhai", "fn on_update(dt) { if tick() == 4 { this.ticket = process_id(); } }");
    let game = Game::new().script_api(|api| {
        api.function("process_id()", "", || i64::from(std::process::id()));
    });
    let report = game.level(project.path("main.scene.json").to_str().unwrap()).verify(10).unwrap_err();
    let field = format!("hero.ticket: {} != ", std::process::id());
    assert_says(report, &["tick 4 in a fresh process", "Hero", &field, "hook `on_update` of script \"hero\""]);
}

#[test]
fn a_first_state_that_differs_between_processes_is_caught() {
    let game = game().resource::<u32>("Owner").on_start(|sim| *sim.resource_mut() = std::process::id());
    assert_caught(game, &["before tick 0 in a fresh process", "Owner: ", "on_start"]);
}

#[allow(clippy::disallowed_types, reason = "a game may keep a hash set, as long as it does not depend on its order")]
type Seen = std::collections::HashSet<u64>;

#[test]
fn a_hash_set_passes_until_its_order_is_read() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Memory {
        seen: Seen,
    }
    fn remember(sim: &mut Sim) {
        for memory in sim.world.query_mut::<&mut Memory>() {
            memory.seen.insert(1000 + sim.time.tick);
        }
    }
    fn recall(sim: &mut Sim) {
        let (_, memory) = sim.first::<Memory>().unwrap();
        at_tick_12(sim, |purse| purse.coins = *memory.seen.iter().next().unwrap());
    }
    let game = game().component::<Memory>("Memory").system(remember).on_start(|sim| {
        sim.spawn("elder", (Memory { seen: (0..500).collect() },));
    });
    game.verify(13).unwrap();
    assert_caught(game.system(recall), &["tick 12", "Purse.coins", "system `recall`"]);
}

#[test]
fn a_list_in_the_order_of_a_hash_set_is_named_with_its_remedy() {
    #[derive(Clone, Serialize, Deserialize)]
    struct Memory {
        seen: Vec<u64>,
    }
    let game = game().component::<Memory>("Memory").on_start(|sim| {
        sim.spawn("elder", (Memory { seen: Seen::from_iter(0..50).into_iter().collect() },));
    });
    assert_caught(game, &["elder", "Memory.seen has the same items in another order", "BTreeSet"]);
}
