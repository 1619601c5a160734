//! Times a tick that moves a crowd and computes every world transform, beside Bevy in a process of its own.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use glam::Affine3;
use hecs::Entity;
use tickstone_sim::{ParallelQuery, Sim, Transform};

use crate::crowd::crowd;
use crate::entities::{COUNT, Velocity, advance, components, game};
use crate::measure::report::{Report, Target};
use crate::measure::{race, time};

const ROUNDS: usize = 200;

/// Tickstone keeps no world transforms, so for equal work this asks for all of them in each tick, and stores them.
struct Ours {
    sim: Sim,
    matrices: Vec<(Entity, Affine3)>,
}

impl Ours {
    fn new(count: usize, system: fn(&mut Sim)) -> Self {
        let mut sim = game(system);
        let mut entities = Vec::new();
        for member in crowd(count) {
            let entity = sim.world.spawn(components(&member));
            let parent = member.parent.map(|index| entities[index]);
            sim.set_parent(entity, parent).expect("there is no cycle");
            entities.push(entity);
        }
        Self { sim, matrices: Vec::new() }
    }

    fn tick(&mut self) -> Duration {
        time(|| {
            self.sim.step(&[]);
            self.sim.world_matrices(&mut self.matrices);
        })
    }
}

/// The program in `bevy/`. Its `main.rs` describes the requests that it answers.
struct Bevy(Child);

impl Bevy {
    /// Builds it if need be, and waits until it has run its first tick.
    fn start(options: &[&str]) -> Self {
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/bevy/Cargo.toml");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["run", "--release", "--quiet", "--manifest-path", manifest, "--"]);
        cargo.arg(COUNT.to_string()).args(options).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut bevy = Self(cargo.spawn().expect("cargo starts"));
        bevy.tick();
        bevy
    }

    fn ask(&mut self, request: u8, answer: &mut [u8]) {
        self.0.stdin.as_mut().expect("it is piped").write_all(&[request]).expect("Bevy's program is running");
        self.0.stdout.as_mut().expect("it is piped").read_exact(answer).expect("Bevy's program answers");
    }

    fn tick(&mut self) -> Duration {
        let mut nanoseconds = [0; 8];
        self.ask(b't', &mut nanoseconds);
        Duration::from_nanos(u64::from_ne_bytes(nanoseconds))
    }

    fn finish(mut self) -> Vec<Affine3> {
        let mut matrices = vec![[0.0; 12]; COUNT];
        self.ask(b'm', bytemuck::cast_slice_mut(&mut matrices));
        assert!(self.0.wait().is_ok_and(|status| status.success()));
        matrices.iter().map(Affine3::from_cols_array).collect()
    }
}

fn advance_in_a_loop(sim: &mut Sim) {
    advance(&mut sim.world, sim.time.dt);
}

fn advance_in_parallel(sim: &mut Sim) {
    let dt = sim.time.dt;
    let movers = sim.world.query_mut::<(&mut Transform, &Velocity)>();
    movers.par_for_each(|(transform, velocity)| transform.position += velocity.0 * dt);
}

pub fn run(report: &mut Report) {
    let mut serial = Ours::new(COUNT, advance_in_a_loop);
    let mut parallel = Ours::new(COUNT, advance_in_parallel);
    let mut tenth = Ours::new(COUNT / 10, advance_in_a_loop);
    // Bevy runs one tick as it starts, so ours do too.
    serial.tick();
    parallel.tick();
    let mut bevy_plain = Bevy::start(&[]);
    let mut bevy_parallel = Bevy::start(&["parallel"]);
    let mut bevy_dirty_trees = Bevy::start(&["dirty-trees"]);
    let mut bevy_both = Bevy::start(&["parallel", "dirty-trees"]);

    let [serial_time, parallel_time, tenth_time, bevy_times @ ..] = race(
        ROUNDS,
        [
            &mut || serial.tick(),
            &mut || parallel.tick(),
            &mut || tenth.tick(),
            &mut || bevy_plain.tick(),
            &mut || bevy_parallel.tick(),
            &mut || bevy_dirty_trees.tick(),
            &mut || bevy_both.tick(),
        ],
    );

    assert_eq!(serial.matrices, parallel.matrices);
    // Bevy answers in the order of the crowd, which is also the order of our ids.
    serial.matrices.sort_by_key(|(entity, _)| entity.id());
    assert_eq!(serial.matrices.len(), COUNT);
    for bevy in [bevy_plain, bevy_parallel, bevy_dirty_trees, bevy_both] {
        for (theirs, (_, ours)) in bevy.finish().iter().zip(&serial.matrices) {
            // SIMD and scalar code round differently.
            assert!(theirs.abs_diff_eq(*ours, 1e-4));
        }
    }

    let work = "Moving 100,000 entities, a tenth of them children, and every world transform";
    let bevy_time = bevy_times.into_iter().min().expect("there are four");
    report.compare(work, serial_time, "Bevy 0.20, at the best of four settings", bevy_time, Target::Faster(1.0));
    let in_parallel = "The same, moving them with `par_for_each`";
    report.compare(in_parallel, parallel_time, "the same", bevy_time, Target::Faster(1.0));
    report.compare(work, serial_time, "a tenth as many", tenth_time, Target::AtMost(13.0));
}
