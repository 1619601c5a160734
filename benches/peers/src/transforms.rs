//! A tick that moves a crowd and works out every world transform, beside Bevy in a process of its own.

use std::io::{Read, Write};
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use glam::Affine3;
use hecs::Entity;
use tickstone_sim::{ParallelQuery, Sim, Transform};

use crate::crowd::crowd;
use crate::entities::{COUNT, Velocity, advance, components, game};
use crate::measure::{Target, race, row, time};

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
        for (index, member) in crowd(count).enumerate() {
            entities.push(sim.world.spawn(components(&member)));
            sim.set_parent(entities[index], member.parent.map(|parent| entities[parent])).expect("there is no cycle");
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

struct Bevy(Child);

impl Bevy {
    /// Builds it if need be, and waits until it has run its first tick.
    fn start(options: &[&str]) -> Self {
        let manifest = concat!(env!("CARGO_MANIFEST_DIR"), "/bevy/Cargo.toml");
        let mut cargo = Command::new(env!("CARGO"));
        cargo
            .args(["run", "--release", "--quiet", "--manifest-path", manifest, "--", &COUNT.to_string()])
            .args(options);
        let mut bevy = Self(cargo.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().expect("cargo starts"));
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

fn in_turn(sim: &mut Sim) {
    advance(&mut sim.world, sim.time.dt);
}

fn in_parallel(sim: &mut Sim) {
    let dt = sim.time.dt;
    let movers = sim.world.query_mut::<(&mut Transform, &Velocity)>();
    movers.par_for_each(|(transform, velocity)| transform.position += velocity.0 * dt);
}

pub fn run() {
    let (mut ours, mut shared) = (Ours::new(COUNT, in_turn), Ours::new(COUNT, in_parallel));
    let mut tenth = Ours::new(COUNT / 10, in_turn);
    ours.tick();
    shared.tick();
    let mut peers = [&[][..], &["parallel"], &["dirty-trees"], &["parallel", "dirty-trees"]].map(Bevy::start);
    let [mut a, mut b, mut c, mut d] = peers.each_mut().map(|bevy| || bevy.tick());
    let [time, shared_time, small, theirs @ ..] = race(
        ROUNDS,
        [&mut || ours.tick(), &mut || shared.tick(), &mut || tenth.tick(), &mut a, &mut b, &mut c, &mut d],
    );
    assert_eq!(ours.matrices, shared.matrices);
    // Ids follow the order of the crowd.
    ours.matrices.sort_by_key(|(entity, _)| entity.id());
    assert_eq!(ours.matrices.len(), COUNT);
    for matrices in peers.map(Bevy::finish) {
        // SIMD and scalar code round differently.
        assert!(matrices.iter().zip(&ours.matrices).all(|(theirs, ours)| theirs.abs_diff_eq(ours.1, 1e-4)));
    }
    let work = "Moving 100,000 entities, a tenth of them children, and every world transform";
    let best = theirs.into_iter().min().expect("there are four");
    row(work, time, "Bevy 0.20, at the best of four settings", best, Target::Faster(1.0));
    row("The same, moving them with `par_for_each`", shared_time, "the same", best, Target::Faster(1.0));
    row(work, time, "a tenth as many", small, Target::AtMost(13.0));
}
