//! Times a system beside bare hecs, and snapshots beside `memcpy`.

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
use crate::measure::report::{Report, Target};
use crate::measure::{race, time};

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

fn game_with_crowd(count: usize, system: fn(&mut Sim)) -> Sim {
    let mut sim = game(system);
    sim.world.extend(crowd(count).map(|member| components(&member)));
    sim
}

fn moving_crowd(count: usize) -> Sim {
    game_with_crowd(count, |sim| advance(&mut sim.world, sim.time.dt))
}

fn transforms(world: &mut World) -> Vec<Transform> {
    world.query_mut::<&Transform>().into_iter().copied().collect()
}

pub fn run(report: &mut Report) {
    one_system(report);
    parallel_system(report);
    snapshots(report);
    growth(report);
}

/// For ticks that are too short to time one by one.
fn mean_of_1000_ticks(sim: &mut Sim) -> Duration {
    let total = time(|| {
        for _ in 0..1000 {
            sim.step(&[]);
        }
    });
    total / 1000
}

fn one_system(report: &mut Report) {
    let mut sim = moving_crowd(COUNT);
    let mut bare: World = crowd(COUNT).map(|member| components(&member)).collect();
    let mut time_ours = || time(|| sim.step(&[]));
    let mut time_bare = || time(|| advance(&mut bare, black_box(DT)));
    let [ours, theirs] = race(ROUNDS, [&mut time_ours, &mut time_bare]);
    assert_eq!(transforms(&mut sim.world), transforms(&mut bare));
    let work = "A tick with one system, 100,000 entities";
    report.compare(work, ours, "its loop on bare hecs", theirs, Target::AtMost(1.05));

    let mut still = game_with_crowd(COUNT, |_| {});
    let mut empty = game_with_crowd(0, |_| {});
    let [ours, theirs] = race(ROUNDS, [&mut || mean_of_1000_ticks(&mut still), &mut || mean_of_1000_ticks(&mut empty)]);
    report.compare("A tick in which none of 100,000 moves", ours, "no entities", theirs, Target::None);

    let mut snapshot = sim.snapshot().expect("every component is registered");
    let mut rollback = || {
        sim.snapshot_into(&mut snapshot).expect("every component is registered");
        sim.step(&[]);
        black_box(sim.hash());
        sim.restore(&snapshot);
    };
    // The first rollback may grow buffers.
    rollback();
    let before = allocations();
    for _ in 0..100 {
        rollback();
    }
    let count = allocations() - before;
    let work = "Allocations in 100 ticks, each with a snapshot, a hash and a restore (the thread pool makes a few)";
    report.note(work, &count.to_string());
}

fn steer((transform, velocity): (&mut Transform, &Velocity)) {
    let heading = Quat::from_rotation_arc(Vec3::NEG_Z, (velocity.0 - transform.position).normalize_or(Vec3::X));
    transform.rotation = transform.rotation.slerp(heading, 0.01);
    transform.position += transform.forward() * DT;
}

fn steer_in_parallel(sim: &mut Sim) {
    sim.world.query_mut::<(&mut Transform, &Velocity)>().par_for_each(steer);
}

fn steer_in_a_loop(sim: &mut Sim) {
    for member in sim.world.query_mut::<(&mut Transform, &Velocity)>() {
        steer(member);
    }
}

fn parallel_system(report: &mut Report) {
    let mut parallel = game_with_crowd(COUNT, steer_in_parallel);
    let mut plain = game_with_crowd(COUNT, steer_in_a_loop);
    let [ours, theirs] = race(50, [&mut || time(|| parallel.step(&[])), &mut || time(|| plain.step(&[]))]);
    assert_eq!(parallel.hash(), plain.hash());
    report.compare("Steering 100,000 entities with `par_for_each`", ours, "a plain loop", theirs, Target::None);
}

struct SnapshotTimes {
    snapshot: Duration,
    restore: Duration,
    hash: Duration,
    /// A plain copy of the same bytes.
    memcpy: Duration,
}

fn drift(sim: &mut Sim) {
    for pose in sim.world.query_mut::<&mut Pose>() {
        pose.0.position.x += 1.0;
    }
}

/// `registry` must have `Pose` and `Velocity`.
fn race_snapshots(mut registry: Registry) -> SnapshotTimes {
    let members = || crowd(COUNT).map(|member| components(&member));
    registry.system(Stage::Update, "drift", drift);
    let mut sim = Sim::new(registry, 0);
    sim.world.extend(members().map(|(transform, velocity)| (Pose(transform), velocity)));
    let first_hash = sim.hash();

    // Three contenders share the game and its snapshot.
    let snapshot = RefCell::new(sim.snapshot().expect("every component is registered"));
    let sim = RefCell::new(sim);
    let mut time_snapshot = || time(|| sim.borrow().snapshot_into(&mut snapshot.borrow_mut()));
    let mut time_restore = || time(|| sim.borrow_mut().restore(&snapshot.borrow()));
    let mut time_hash = || time(|| sim.borrow().hash());

    let source: (Vec<Transform>, Vec<Velocity>) = members().unzip();
    let mut copy = source.clone();
    let mut time_memcpy = || {
        let mut memcpy = || {
            black_box(&mut copy.0).copy_from_slice(&source.0);
            black_box(&mut copy.1).copy_from_slice(&source.1);
        };
        // Only the second copy is timed, so that `memcpy` has the caches as warm as they can be.
        memcpy();
        time(memcpy)
    };
    let times = race(ROUNDS, [&mut time_snapshot, &mut time_restore, &mut time_hash, &mut time_memcpy]);

    // Check that the snapshot and the hash really cover the components.
    let mut sim = sim.into_inner();
    sim.step(&[]);
    assert_ne!(sim.hash(), first_hash);
    sim.restore(&snapshot.borrow());
    assert_eq!(sim.hash(), first_hash);

    let [snapshot, restore, hash, memcpy] = times;
    SnapshotTimes { snapshot, restore, hash, memcpy }
}

/// The best time of a restore that undoes one spawn.
///
/// hecs never forgets an id, so undoing a spawn that took a new id means building the world again.
fn time_undoing_a_spawn(has_free_id: bool) -> Duration {
    let mut sim = moving_crowd(COUNT);
    let newcomer = (Transform::IDENTITY, Velocity(Vec3::X));
    if has_free_id {
        let entity = sim.world.spawn(newcomer);
        sim.world.despawn(entity).expect("it was just spawned");
    }
    let snapshot = sim.snapshot().expect("every component is registered");

    let mut best = Duration::MAX;
    for _ in 0..ROUNDS {
        sim.world.spawn(newcomer);
        best = best.min(time(|| sim.restore(&snapshot)));
    }
    best
}

fn snapshots(report: &mut Report) {
    let mut plain_data = Registry::new();
    plain_data.plain_component::<Pose>("Pose").plain_component::<Velocity>("Velocity");
    let SnapshotTimes { snapshot, restore, hash, memcpy } = race_snapshots(plain_data);
    report.compare("A snapshot of 100,000 plain-data entities", snapshot, "`memcpy`", memcpy, Target::AtMost(3.0));
    report.compare("Restoring it", restore, "`memcpy`", memcpy, Target::AtMost(4.0));
    report.compare("Hashing them", hash, "`memcpy`", memcpy, Target::AtMost(8.0));

    for (label, has_free_id) in [("reused an id", true), ("took a new id", false)] {
        let work = format!("Restoring it after a spawn that {label}");
        report.compare(&work, time_undoing_a_spawn(has_free_id), "`memcpy`", memcpy, Target::AtMost(4.0));
    }

    let mut serde_only = Registry::new();
    serde_only.component::<Pose>("Pose").component::<Velocity>("Velocity");
    let SnapshotTimes { snapshot, restore, hash, memcpy } = race_snapshots(serde_only);
    for (work, ours) in [("The snapshot", snapshot), ("The restore", restore), ("The hash", hash)] {
        let work = format!("{work}, with components that have only serde");
        report.compare(&work, ours, "`memcpy`", memcpy, Target::None);
    }
}

/// A contender that times a tick, a snapshot and a hash of `count` entities.
fn tick_snapshot_and_hash(count: usize) -> impl FnMut() -> Duration {
    let mut sim = moving_crowd(count);
    let mut snapshot = sim.snapshot().expect("every component is registered");
    move || {
        time(|| {
            sim.step(&[]);
            sim.snapshot_into(&mut snapshot).expect("every component is registered");
            sim.hash()
        })
    }
}

/// The best time of a copy of as many bytes as `count` entities have.
fn best_memcpy_time(count: usize) -> Duration {
    let source = vec![1_u8; count * size_of::<(Transform, Velocity)>()];
    let mut copy = source.clone();
    let [best] = race(30, [&mut || time(|| black_box(&mut copy).copy_from_slice(&source))]);
    best
}

fn growth(report: &mut Report) {
    for (count, label) in [(COUNT, "100,000"), (10 * COUNT, "1,000,000")] {
        let rounds = ROUNDS * COUNT / count;
        let [large, small] =
            race(rounds, [&mut tick_snapshot_and_hash(count), &mut tick_snapshot_and_hash(count / 10)]);
        let work = format!("A tick, a snapshot and a hash of {label}");
        report.compare(&work, large, "a tenth as many", small, Target::AtMost(13.0));
    }

    // A million entities outgrow the processor's caches, and this shows how much of the growth that explains.
    let large = best_memcpy_time(10 * COUNT);
    let small = best_memcpy_time(COUNT);
    report.compare("`memcpy` of 1,000,000", large, "a tenth as many", small, Target::None);
}
