//! Hooks beside Rhai's own interpreter and GDScript, and the cost of attaching, copying and hashing instances.
//!
//! `cargo bench --bench scripts [hooks] [godot] [attach] [state] [growth]`; `godot` needs `godot3-server`.

#[path = "../measure/mod.rs"]
mod measure;

use std::alloc::{GlobalAlloc, Layout, System};
use std::process::Command;
use std::sync::atomic::{AtomicBool, AtomicIsize, Ordering::Relaxed};
use std::time::Duration;

use hecs::Entity;
use measure::{Target, figure, race, row, time};
use tickstone_script::{self as script, Mode};
use tickstone_data::Value;
use tickstone_sim::{Row, Sim, Transform};

const INSTANCES: usize = 10_000;

const SCRIPTS: [(&str, &str); 5] = [
    ("patrol.rhai", include_str!("patrol.rhai")),
    ("steering.rhai", include_str!("steering.rhai")),
    ("states.rhai", include_str!("states.rhai")),
    ("loops.rhai", include_str!("loops.rhai")),
    ("idle.rhai", "fn fields() { #{ speed: 2.0, route: [1, 2, 3, 4, 5, 6, 7, 8], title: \"Guard\" } }"),
];

fn main() {
    measure::run_groups(&[
        ("hooks", hooks),
        ("godot", godot),
        ("attach", attach),
        ("state", state),
        ("growth", growth),
    ]);
}

/// The whole engine, with nothing loaded.
fn engine(mode: Mode) -> Sim {
    let game = tickstone::Game::new().embed(SCRIPTS.map(|(name, source)| (name, source.as_bytes())));
    Sim::new(game.script_settings(|settings| settings.mode = mode).start().unwrap().sim().registry().clone(), 0)
}

fn crowd(sim: &mut Sim, count: usize) -> Vec<Entity> {
    (0..count).map(|_| sim.world.spawn((Transform::IDENTITY,))).collect()
}

fn attach_all(sim: &mut Sim, entities: &[Entity], name: &str) {
    entities.iter().for_each(|&entity| script::attach(sim, Some(entity), name, Value::Null).unwrap());
    script::run_pipeline(sim);
}

fn running(mode: Mode, name: &str, count: usize) -> Sim {
    let mut sim = engine(mode);
    let entities = crowd(&mut sim, count);
    attach_all(&mut sim, &entities, name);
    sim
}

/// A whole tick, with every system of the engine.
fn tick(sim: &mut Sim) -> Duration {
    time(|| sim.step(&[]))
}

fn hooks() {
    for (name, count) in [("patrol", INSTANCES), ("steering", INSTANCES), ("states", INSTANCES), ("loops", 1000)] {
        let [mut fast, mut plain] = [Mode::Fast, Mode::Plain].map(|mode| running(mode, name, count));
        // Ten ticks a round take the state machine through all of its states.
        let ten = |sim: &mut Sim| (0..10).map(|_| tick(sim)).sum::<Duration>() / 10;
        let [ours, theirs] = race(8, [&mut || ten(&mut fast), &mut || ten(&mut plain)]);
        assert_eq!((fast.hash(), fast.take_diagnostics()), (plain.hash(), vec![]));
        row(format!("`{name}.rhai`, a tick of {count}"), ours, "`--scripts plain`", theirs, Target::Faster(4.0));
    }
}

fn godot() {
    const TICKS: usize = 60;
    let mut godot = Command::new("godot3-server");
    godot.args(["--path", concat!(env!("CARGO_MANIFEST_DIR"), "/benches/peers/godot"), "--script", "bench.gd"]);
    godot.env("INSTANCES", INSTANCES.to_string()).env("TICKS", TICKS.to_string());
    let (mut our_x, mut their_x) = (0.0, 0.0);
    let mut ours = || {
        let mut sim = running(Mode::Fast, "patrol", INSTANCES);
        let best = (0..TICKS).map(|_| tick(&mut sim)).min().unwrap();
        our_x = sim.world.query_mut::<&Transform>().into_iter().last().unwrap().position.x;
        best
    };
    let mut theirs = || {
        let output = String::from_utf8(godot.output().expect("godot3-server is installed").stdout).unwrap();
        let (micros, x) = output.lines().find_map(|line| line.strip_prefix("result ")?.split_once(' ')).expect(&output);
        their_x = x.parse().unwrap();
        Duration::from_micros(micros.parse().unwrap())
    };
    let [ours, theirs] = race(5, [&mut ours, &mut theirs]);
    // GDScript calculates in doubles.
    assert!(f32::abs(our_x - their_x) < 1e-4, "{our_x} and {their_x}");
    row(format!("`patrol.rhai`, a tick of {INSTANCES}"), ours, "Godot 3's GDScript", theirs, Target::Faster(1.0));
}

fn attach() {
    let rhai = rhai::Engine::new();
    let ast = rhai.compile(SCRIPTS[0].1).unwrap();
    let ready = || {
        // One instance has had the file compiled, as it is for the peer.
        let mut sim = running(Mode::Fast, "patrol", 1);
        (crowd(&mut sim, INSTANCES), sim)
    };
    let mut ours = || {
        let (entities, mut sim) = ready();
        time(|| attach_all(&mut sim, &entities, "patrol"))
    };
    let fields = |_| rhai.call_fn::<rhai::Map>(&mut rhai::Scope::new(), &ast, "fields", ()).unwrap();
    let [ours, theirs] = race(15, [&mut ours, &mut || time(|| (0..INSTANCES).map(fields).collect::<Vec<_>>())]);
    row(format!("Attaching {INSTANCES} instances"), ours, "`call_fn` of `fields()`", theirs, Target::AtMost(3.0));

    let mut by_rows = || {
        let (entities, mut sim) = ready();
        let row =
            Row::new("SCRIPT", Value::map([("script", "patrol".into()), ("vars", Value::map([("speed", 4.into())]))]));
        let rows: Vec<_> = entities.iter().map(|&entity| (entity, vec![row.clone()])).collect();
        time(|| {
            sim.apply_rows(rows);
            script::run_pipeline(&mut sim);
        })
    };
    let [by_rows] = race(5, [&mut by_rows]);
    row("The same from a level's rows, with `vars`", by_rows, "`call_fn` of `fields()`", theirs, Target::None);

    let (entities, mut sim) = ready();
    let bytes = heap_growth(|| attach_all(&mut sim, &entities, "patrol")) / INSTANCES as isize;
    figure("Memory of an instance, with its row", format!("{bytes} bytes"), "under 1 KiB");
}

fn state() {
    for name in ["idle", "patrol", "steering"] {
        let (mut sim, mut bare) = (running(Mode::Fast, name, INSTANCES), engine(Mode::Fast));
        crowd(&mut bare, INSTANCES);
        let cost = |sim: &mut Sim| {
            let mut snapshot = sim.snapshot().unwrap();
            let rounds = (0..20).map(|_| {
                tick(sim);
                [time(|| sim.snapshot_into(&mut snapshot)), time(|| sim.hash())]
            });
            rounds.reduce(|best, next| [best[0].min(next[0]), best[1].min(next[1])]).unwrap()
        };
        for (work, (ours, theirs)) in ["Snapshot", "Hash"].iter().zip(cost(&mut sim).into_iter().zip(cost(&mut bare))) {
            row(
                format!("{work} of {INSTANCES} with `{name}.rhai`"),
                ours,
                "The same with no scripts",
                theirs,
                Target::None,
            );
        }
    }
}

fn growth() {
    let [mut few, mut many] = [INSTANCES / 10, INSTANCES].map(|count| running(Mode::Fast, "patrol", count));
    let [many, few] = race(60, [&mut || tick(&mut many), &mut || tick(&mut few)]);
    row(format!("A tick of {INSTANCES} patrols"), many, "A tenth as many", few, Target::AtMost(13.0));
}

static IS_COUNTING: AtomicBool = AtomicBool::new(false);
static GROWTH: AtomicIsize = AtomicIsize::new(0);

fn heap_growth(work: impl FnOnce()) -> isize {
    IS_COUNTING.store(true, Relaxed);
    work();
    IS_COUNTING.store(false, Relaxed);
    GROWTH.swap(0, Relaxed)
}

struct Counting;

#[global_allocator]
static HEAP: Counting = Counting;

fn count(bytes: isize) {
    if IS_COUNTING.load(Relaxed) {
        GROWTH.fetch_add(bytes, Relaxed);
    }
}

// SAFETY: every call goes on to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(layout.size() as isize);
        // SAFETY: the caller's promises hold for this call too.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(-(layout.size() as isize));
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, size: usize) -> *mut u8 {
        count(size as isize - layout.size() as isize);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, size) }
    }
}
