//! Times script hooks beside Rhai's own interpreter and GDScript, and attaching, copying and hashing instances.
//!
//! `cargo bench --bench scripts -- [hooks] [godot] [attach] [state] [growth] [--check]`; `godot` needs `godot3-server`.

mod heap_growth;
#[path = "../measure/mod.rs"]
mod measure;

use std::process::{Command, ExitCode};
use std::time::Duration;

use heap_growth::heap_growth;
use hecs::Entity;
use measure::report::{Limit, Report, Target};
use measure::{race, run_groups, time};
use tickstone_data::Value;
use tickstone_script::{self as script, Mode};
use tickstone_sim::{Row, Sim, Transform};

const INSTANCES: usize = 10_000;
/// The length of a round of the comparison with Godot.
const GODOT_TICKS: usize = 60;

const PATROL: &str = include_str!("patrol.rhai");
const SCRIPTS: [(&str, &str); 5] = [
    ("patrol.rhai", PATROL),
    ("steering.rhai", include_str!("steering.rhai")),
    ("states.rhai", include_str!("states.rhai")),
    ("loops.rhai", include_str!("loops.rhai")),
    ("idle.rhai", "fn fields() { #{ speed: 2.0, route: [1, 2, 3, 4, 5, 6, 7, 8], title: \"Guard\" } }"),
];

fn main() -> ExitCode {
    run_groups(&[("hooks", hooks), ("godot", godot), ("attach", attach), ("state", state), ("growth", growth)])
}

/// The whole engine, with nothing loaded.
fn empty_sim(mode: Mode) -> Sim {
    let files = SCRIPTS.map(|(name, source)| (name, source.as_bytes()));
    let game = tickstone::Game::new().embed(files).script_settings(|settings| settings.mode = mode);
    let session = game.start().unwrap();
    Sim::new(session.sim().registry().clone(), 0)
}

fn spawn_entities(sim: &mut Sim, count: usize) -> Vec<Entity> {
    let mut entities = Vec::new();
    for _ in 0..count {
        entities.push(sim.world.spawn((Transform::IDENTITY,)));
    }
    entities
}

/// Attaches a script to each entity, and starts the instances.
fn attach_all(sim: &mut Sim, entities: &[Entity], name: &str) {
    for &entity in entities {
        script::attach(sim, Some(entity), name, Value::Null).unwrap();
    }
    script::run_pipeline(sim);
}

fn sim_with_instances(mode: Mode, name: &str, count: usize) -> Sim {
    let mut sim = empty_sim(mode);
    let entities = spawn_entities(&mut sim, count);
    attach_all(&mut sim, &entities, name);
    sim
}

/// Times a whole tick, with every system of the engine.
fn time_tick(sim: &mut Sim) -> Duration {
    time(|| sim.step(&[]))
}

/// Ten ticks take the state machine through all of its states.
fn mean_of_ten_ticks(sim: &mut Sim) -> Duration {
    let mut total = Duration::ZERO;
    for _ in 0..10 {
        total += time_tick(sim);
    }
    total / 10
}

fn hooks(report: &mut Report) {
    for (name, count) in [("patrol", INSTANCES), ("steering", INSTANCES), ("states", INSTANCES), ("loops", 1000)] {
        let mut fast = sim_with_instances(Mode::Fast, name, count);
        let mut plain = sim_with_instances(Mode::Plain, name, count);
        let [ours, theirs] = race(8, [&mut || mean_of_ten_ticks(&mut fast), &mut || mean_of_ten_ticks(&mut plain)]);
        assert_eq!(fast.hash(), plain.hash());
        assert_eq!(fast.take_diagnostics(), []);

        let work = format!("`{name}.rhai`, a tick of {count}");
        report.compare(&work, ours, "`--scripts plain`", theirs, Target::Faster(4.0));
    }
}

/// Runs the patrols and returns the best time of a tick. `final_x` is set to where the last of them ends.
fn patrol_in_tickstone(final_x: &mut f32) -> Duration {
    let mut sim = sim_with_instances(Mode::Fast, "patrol", INSTANCES);
    let mut best = Duration::MAX;
    for _ in 0..GODOT_TICKS {
        best = best.min(time_tick(&mut sim));
    }
    *final_x = sim.world.query_mut::<&Transform>().into_iter().last().unwrap().position.x;
    best
}

/// The same in Godot, whose script prints `result MICROSECONDS X`.
fn patrol_in_godot(final_x: &mut f32) -> Duration {
    let mut godot = Command::new("godot3-server");
    godot.args(["--path", concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/godot"), "--script", "bench.gd"]);
    godot.env("INSTANCES", INSTANCES.to_string()).env("TICKS", GODOT_TICKS.to_string());
    let output = String::from_utf8(godot.output().expect("godot3-server is installed").stdout).unwrap();

    let result = output.lines().find_map(|line| line.strip_prefix("result ")).expect(&output);
    let (microseconds, x) = result.split_once(' ').expect(&output);
    *final_x = x.parse().unwrap();
    Duration::from_micros(microseconds.parse().unwrap())
}

fn godot(report: &mut Report) {
    let mut our_x = 0.0;
    let mut their_x = 0.0;
    let [ours, theirs] = race(5, [&mut || patrol_in_tickstone(&mut our_x), &mut || patrol_in_godot(&mut their_x)]);
    // GDScript calculates in doubles, so the two are not exactly equal.
    assert!(f32::abs(our_x - their_x) < 1e-4, "{our_x} and {their_x}");

    let work = format!("`patrol.rhai`, a tick of {INSTANCES}");
    report.compare(&work, ours, "Godot 3's GDScript", theirs, Target::Faster(1.0));
}

/// A game with entities that have no script yet. One instance exists already, so that compiling is not timed.
fn ready_to_attach() -> (Sim, Vec<Entity>) {
    let mut sim = sim_with_instances(Mode::Fast, "patrol", 1);
    let entities = spawn_entities(&mut sim, INSTANCES);
    (sim, entities)
}

fn time_attaching() -> Duration {
    let (mut sim, entities) = ready_to_attach();
    time(|| attach_all(&mut sim, &entities, "patrol"))
}

fn time_attaching_from_rows() -> Duration {
    let (mut sim, entities) = ready_to_attach();
    let vars = Value::map([("speed", 4.into())]);
    let row = Row::new("SCRIPT", Value::map([("script", "patrol".into()), ("vars", vars)]));
    let rows: Vec<_> = entities.iter().map(|&entity| (entity, vec![row.clone()])).collect();
    time(|| {
        sim.apply_rows(rows);
        script::run_pipeline(&mut sim);
    })
}

/// The least that any engine must do to make the instances: call `fields()` for each.
fn time_calling_fields(engine: &rhai::Engine, ast: &rhai::AST) -> Duration {
    time(|| {
        let mut instances: Vec<rhai::Map> = Vec::with_capacity(INSTANCES);
        for _ in 0..INSTANCES {
            instances.push(engine.call_fn(&mut rhai::Scope::new(), ast, "fields", ()).unwrap());
        }
        instances
    })
}

fn attach(report: &mut Report) {
    let engine = rhai::Engine::new();
    let ast = engine.compile(PATROL).unwrap();
    let beside = "`call_fn` of `fields()`";

    let [ours, theirs] = race(15, [&mut time_attaching, &mut || time_calling_fields(&engine, &ast)]);
    report.compare(&format!("Attaching {INSTANCES} instances"), ours, beside, theirs, Target::AtMost(3.0));

    let [from_rows] = race(5, [&mut time_attaching_from_rows]);
    report.compare("The same from a level's rows, with `vars`", from_rows, beside, theirs, Target::None);

    let (mut sim, entities) = ready_to_attach();
    let bytes = heap_growth(|| attach_all(&mut sim, &entities, "patrol")) as f64 / INSTANCES as f64;
    report.amount("Memory of an instance, with its row", bytes, "bytes", Limit::Under(1024.0));
}

/// The best times of a snapshot and of a hash, each taken just after a tick.
fn time_snapshot_and_hash(sim: &mut Sim) -> (Duration, Duration) {
    let mut snapshot = sim.snapshot().unwrap();
    let mut best_snapshot = Duration::MAX;
    let mut best_hash = Duration::MAX;
    for _ in 0..20 {
        sim.step(&[]);
        best_snapshot = best_snapshot.min(time(|| sim.snapshot_into(&mut snapshot)));
        best_hash = best_hash.min(time(|| sim.hash()));
    }
    (best_snapshot, best_hash)
}

fn state(report: &mut Report) {
    for name in ["idle", "patrol", "steering"] {
        let mut scripted = sim_with_instances(Mode::Fast, name, INSTANCES);
        let mut bare = empty_sim(Mode::Fast);
        spawn_entities(&mut bare, INSTANCES);
        let (snapshot, hash) = time_snapshot_and_hash(&mut scripted);
        let (bare_snapshot, bare_hash) = time_snapshot_and_hash(&mut bare);

        let instances = format!("{INSTANCES} with `{name}.rhai`");
        let beside = "The same with no scripts";
        report.compare(&format!("Snapshot of {instances}"), snapshot, beside, bare_snapshot, Target::None);
        report.compare(&format!("Hash of {instances}"), hash, beside, bare_hash, Target::None);
    }
}

fn growth(report: &mut Report) {
    let mut few = sim_with_instances(Mode::Fast, "patrol", INSTANCES / 10);
    let mut many = sim_with_instances(Mode::Fast, "patrol", INSTANCES);
    let [many_time, few_time] = race(60, [&mut || time_tick(&mut many), &mut || time_tick(&mut few)]);

    let work = format!("A tick of {INSTANCES} patrols");
    report.compare(&work, many_time, "A tenth as many", few_time, Target::AtMost(13.0));
}
