//! A system beside bare hecs, and snapshots beside `memcpy`.

use std::cell::RefCell;
use std::hint::black_box;
use std::time::Duration;

use bytemuck::{Pod, Zeroable};
use glam::{Quat, Vec3};
use hecs::World;
use serde::{Deserialize, Serialize};
use tickstone_sim::{ParallelQuery, Registry, Sim, Stage, Transform};

use crate::crowd::{DT, Member, crowd};
use crate::heap::allocations;
use crate::measure::{Target, figure, race, row, time};

pub const COUNT: usize = 100_000;
const ROUNDS: usize = 300;

#[derive(Clone, Copy, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
pub struct Velocity(pub Vec3);

/// As large as a `Transform`, which the engine always registers as plain data.
#[derive(Clone, Copy, Serialize, Deserialize, Pod, Zeroable)]
#[repr(C)]
struct Pose(Transform);

pub fn components(member: &Member) -> (Transform, Velocity) {
    let &Member { position, rotation, scale, velocity, .. } = member;
    (Transform { position, rotation, scale }, Velocity(velocity))
}

pub fn advance(world: &mut World, dt: f32) {
    for (transform, velocity) in world.query_mut::<(&mut Transform, &Velocity)>() {
        transform.position += velocity.0 * dt;
    }
}

/// An empty game with one system.
pub fn game(system: fn(&mut Sim)) -> Sim {
    let mut registry = Registry::new();
    registry.begin_game().plain_component::<Velocity>("Velocity").system(Stage::Update, "system", system);
    Sim::new(registry, 0)
}

fn crowded(count: usize, system: fn(&mut Sim)) -> Sim {
    let mut sim = game(system);
    sim.world.extend(crowd(count).map(|member| components(&member)));
    sim
}

fn moving(count: usize) -> Sim {
    crowded(count, |sim| advance(&mut sim.world, sim.time.dt))
}

fn transforms(world: &mut World) -> Vec<Transform> {
    world.query_mut::<&Transform>().into_iter().copied().collect()
}

pub fn run() {
    system();
    parallel_system();
    snapshots();
    growth();
}

fn system() {
    let mut sim = moving(COUNT);
    let mut bare: World = crowd(COUNT).map(|member| components(&member)).collect();
    let [ours, theirs] =
        race(ROUNDS, [&mut || time(|| sim.step(&[])), &mut || time(|| advance(&mut bare, black_box(DT)))]);
    assert_eq!(transforms(&mut sim.world), transforms(&mut bare));
    row("A tick with one system, 100,000 entities", ours, "its loop on bare hecs", theirs, Target::AtMost(1.05));

    let [mut still, mut empty] = [COUNT, 0].map(|count| crowded(count, |_| {}));
    let ticks = |sim: &mut Sim| time(|| (0..1000).for_each(|_| sim.step(&[]))) / 1000;
    let [still, empty] = race(ROUNDS, [&mut || ticks(&mut still), &mut || ticks(&mut empty)]);
    row("A tick in which none of 100,000 moves", still, "no entities", empty, Target::None);

    let mut snapshot = sim.snapshot().expect("every component is registered");
    let mut rollback = || {
        sim.snapshot_into(&mut snapshot).expect("every component is registered");
        sim.step(&[]);
        black_box(sim.hash());
        sim.restore(&snapshot);
    };
    rollback();
    let before = allocations();
    (0..100).for_each(|_| rollback());
    let count = allocations() - before;
    figure("Allocations in 100 ticks, each with a snapshot, a hash and a restore", count, "none but the thread pool's");
}

fn parallel_system() {
    fn steer((transform, velocity): (&mut Transform, &Velocity)) {
        let heading = Quat::from_rotation_arc(Vec3::NEG_Z, (velocity.0 - transform.position).normalize_or(Vec3::X));
        transform.rotation = transform.rotation.slerp(heading, 0.01);
        transform.position += transform.forward() * DT;
    }
    type Steered<'a> = (&'a mut Transform, &'a Velocity);
    let mut shared = crowded(COUNT, |sim| sim.world.query_mut::<Steered>().par_for_each(steer));
    let mut plain = crowded(COUNT, |sim| sim.world.query_mut::<Steered>().into_iter().for_each(steer));
    let [ours, theirs] = race(50, [&mut || time(|| shared.step(&[])), &mut || time(|| plain.step(&[]))]);
    assert_eq!(shared.hash(), plain.hash());
    row("Steering 100,000 entities with `par_for_each`", ours, "a plain loop", theirs, Target::None);
}

/// Gives the times of a snapshot, a restore, a hash and a copy of the same bytes.
fn race_snapshots(mut registry: Registry, count: usize, rounds: usize) -> [Duration; 4] {
    let members = || crowd(count).map(|member| components(&member));
    registry.system(Stage::Update, "drift", |sim| {
        sim.world.query_mut::<&mut Pose>().into_iter().for_each(|pose| pose.0.position.x += 1.0);
    });
    let mut sim = Sim::new(registry, 0);
    sim.world.extend(members().map(|(transform, velocity)| (Pose(transform), velocity)));
    let (hash, snapshot) = (sim.hash(), RefCell::new(sim.snapshot().expect("every component is registered")));
    let source: (Vec<Transform>, Vec<Velocity>) = members().unzip();
    let (mut copy, sim) = (source.clone(), RefCell::new(sim));

    let times = race(
        rounds,
        [
            &mut || time(|| sim.borrow().snapshot_into(&mut snapshot.borrow_mut())),
            &mut || time(|| sim.borrow_mut().restore(&snapshot.borrow())),
            &mut || time(|| sim.borrow().hash()),
            &mut || {
                // The second of two is timed, which finds as much in the caches as it ever can.
                let mut memcpy = || {
                    black_box(&mut copy.0).copy_from_slice(&source.0);
                    black_box(&mut copy.1).copy_from_slice(&source.1);
                };
                memcpy();
                time(memcpy)
            },
        ],
    );
    let mut sim = sim.into_inner();
    sim.step(&[]);
    assert_ne!(sim.hash(), hash);
    sim.restore(&snapshot.borrow());
    assert_eq!(sim.hash(), hash);
    times
}

fn plain_data() -> Registry {
    let mut registry = Registry::new();
    registry.plain_component::<Pose>("Pose").plain_component::<Velocity>("Velocity");
    registry
}

fn snapshots() {
    let [snapshot, restore, hash, memcpy] = race_snapshots(plain_data(), COUNT, ROUNDS);
    row("A snapshot of 100,000 plain-data entities", snapshot, "`memcpy`", memcpy, Target::AtMost(3.0));
    row("Restoring it", restore, "`memcpy`", memcpy, Target::AtMost(4.0));
    row("Hashing them", hash, "`memcpy`", memcpy, Target::AtMost(8.0));

    // hecs never forgets an id, so to undo a spawn that took a new one is to build the world again.
    for (label, free_ids) in [("reused an id", 1), ("took a new id", 0)] {
        let mut sim = moving(COUNT);
        let spawn = |sim: &mut Sim| sim.world.spawn((Transform::IDENTITY, Velocity(Vec3::X)));
        for _ in 0..free_ids {
            let gone = spawn(&mut sim);
            sim.world.despawn(gone).expect("it was just spawned");
        }
        let snapshot = sim.snapshot().expect("every component is registered");
        let mut undo = || {
            spawn(&mut sim);
            time(|| sim.restore(&snapshot))
        };
        let [undo] = race(ROUNDS, [&mut undo]);
        row(format!("Restoring it after a spawn that {label}"), undo, "`memcpy`", memcpy, Target::AtMost(4.0));
    }

    let mut serde_path = Registry::new();
    serde_path.component::<Pose>("Pose").component::<Velocity>("Velocity");
    let [snapshot, restore, hash, memcpy] = race_snapshots(serde_path, COUNT, ROUNDS);
    for (work, ours) in [("The snapshot", snapshot), ("The restore", restore), ("The hash", hash)] {
        row(format!("{work}, with components that have only serde"), ours, "`memcpy`", memcpy, Target::None);
    }
}

fn growth() {
    for (count, label) in [(COUNT, "100,000"), (10 * COUNT, "1,000,000")] {
        let [mut large, mut small] = [count, count / 10].map(|count| {
            let mut sim = moving(count);
            let mut snapshot = sim.snapshot().expect("every component is registered");
            move || {
                time(|| {
                    sim.step(&[]);
                    (sim.snapshot_into(&mut snapshot), sim.hash())
                })
            }
        });
        let [large, small] = race(ROUNDS * COUNT / count, [&mut large, &mut small]);
        row(format!("A tick, a snapshot and a hash of {label}"), large, "a tenth as many", small, Target::AtMost(13.0));
    }

    // A million entities outgrow the processor's caches, and this shows how much of the growth that explains.
    let [mut large, mut small] = [10 * COUNT, COUNT].map(|count| {
        let source = vec![1_u8; count * size_of::<(Transform, Velocity)>()];
        let mut copy = source.clone();
        move || time(|| black_box(&mut copy).copy_from_slice(&source))
    });
    let [large, small] = [&mut large, &mut small].map(|copy| race(30, [copy])[0]);
    row("`memcpy` of 1,000,000", large, "a tenth as many", small, Target::None);
}
