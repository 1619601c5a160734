//! Times a tick of rigid bodies beside bare Rapier, its growth with their number, and a rollback.
//!
//! `cargo bench --bench physics -- [bodies] [growth] [rollback] [--check]`

mod measure;
mod scenes;

use std::time::Duration;

use measure::report::{Report, Target};
use measure::{run_groups, time};
use rapier3d::prelude as rapier;
use tickstone::prelude::*;
use tickstone::{Row, Snapshot};

const ROUNDS: usize = 3;
/// Ticks that are played before any is timed.
const WARM_UP_TICKS: usize = 30;
const TIMED_TICKS: usize = 90;
const FLOOR: Vec3 = vec3(400.0, 1.0, 400.0);

fn main() -> ExitCode {
    run_groups(&[("bodies", bodies), ("growth", growth), ("rollback", rollback)])
}

/// The position and rotation of a box. Each 1,000 tilted boxes make a leaning tower, which falls into a heap.
fn box_pose(index: u32) -> (Vec3, Quat) {
    let x = (index % 10) as f32;
    let z = (index / 10 % 10) as f32;
    let y = (index / 100 % 10) as f32;
    let tower = (index / 1000) as f32;
    let position = vec3(1.5 * x + 0.2 * y + 35.0 * tower - 170.0, 1.5 * y + 1.0, 1.5 * z);
    (position, Quat::from_rotation_x(0.05 * (index % 7) as f32))
}

fn collider_row(size: Vec3) -> Row {
    Row::new("COLLIDER", Value::of(&Collider::cuboid(size)).unwrap())
}

fn spawn_boxes(sim: &mut Sim, count: u32) {
    let floor = sim.spawn("Floor", (Transform::at(Vec3::Y * -0.5),));
    let mut rows = vec![(floor, vec![collider_row(FLOOR)])];
    for index in 0..count {
        let (position, rotation) = box_pose(index);
        let entity = sim.spawn("Box", (Transform { position, rotation, scale: Vec3::ONE },));
        rows.push((entity, vec![collider_row(Vec3::ONE), Row::new("RIGIDBODY", Value::Null)]));
    }
    sim.apply_rows(rows);
}

fn our_scene(count: u32) -> Session {
    Game::new().on_start(move |sim| spawn_boxes(sim, count)).start().unwrap()
}

/// The same scene in Rapier alone. It has its own thread pool, as ours does, but collects no events and copies no
/// poses back.
fn bare_scene(count: u32) -> rapier::PhysicsWorld {
    let cuboid = |half: Vec3| rapier::ColliderBuilder::cuboid(half.x, half.y, half.z).friction(0.5).restitution(0.2);
    let mut world = rapier::PhysicsWorld::new();
    world.physics_pipeline.configure_thread_pool(0).unwrap();
    // Ours takes an empty step first too, and the two must end with the same bits.
    world.step();
    world.insert(rapier::RigidBodyBuilder::fixed().translation(Vec3::Y * -0.5), cuboid(FLOOR / 2.0));
    for index in 0..count {
        let (position, rotation) = box_pose(index);
        let body = rapier::RigidBodyBuilder::dynamic().pose(rapier::Pose::from_parts(position, rotation));
        world.insert(body, cuboid(Vec3::splat(0.5)));
    }
    world
}

/// Two scenes that are stepped side by side.
trait ScenePair {
    fn step_first(&mut self);
    fn step_second(&mut self);
    /// Panics unless both scenes did the work that they were meant to.
    fn check(&self);
}

/// The mean time of a tick in the first scene and in the second.
///
/// A tick does the same work in every round, so its best time over the rounds is its cost with the least noise.
fn mean_tick_times<Pair: ScenePair>(start: impl Fn() -> Pair) -> [Duration; 2] {
    let mut best = [[Duration::MAX; TIMED_TICKS]; 2];
    for round in 0..ROUNDS {
        let mut pair = start();
        for tick in 0..WARM_UP_TICKS + TIMED_TICKS {
            for turn in 0..2 {
                // The scenes take turns to go first.
                let side = (round + tick + turn) % 2;
                let spent = if side == 0 { time(|| pair.step_first()) } else { time(|| pair.step_second()) };
                if tick >= WARM_UP_TICKS {
                    let best_so_far = &mut best[side][tick - WARM_UP_TICKS];
                    *best_so_far = spent.min(*best_so_far);
                }
            }
        }
        pair.check();
    }
    best.map(|times| times.iter().sum::<Duration>() / TIMED_TICKS as u32)
}

/// The position of every box, in the order of spawning. All must be awake, since a sleeping body costs nothing.
fn awake_positions(sim: &Sim) -> Vec<Vec3> {
    let mut entities: Vec<Entity> = sim.world.query::<Entity>().iter().collect();
    entities.sort_unstable();
    entities.retain(|&entity| sim.has_body(entity) && sim.find("Floor") != Some(entity));
    assert!(entities.iter().all(|&entity| !sim.is_asleep(entity)), "a body fell asleep");
    entities.into_iter().map(|entity| sim.world_position(entity)).collect()
}

struct OursAndBare {
    ours: Session,
    bare: rapier::PhysicsWorld,
}

impl ScenePair for OursAndBare {
    fn step_first(&mut self) {
        self.ours.step().unwrap();
    }

    fn step_second(&mut self) {
        self.bare.step();
    }

    fn check(&self) {
        let mut bare_positions = Vec::new();
        for (_, body) in self.bare.bodies.iter() {
            if body.is_dynamic() {
                bare_positions.push(body.translation());
            }
        }
        assert!(bare_positions == awake_positions(self.ours.sim()), "the two scenes ended differently");
    }
}

fn bodies(report: &mut Report) {
    let [ours, bare] = mean_tick_times(|| OursAndBare { ours: our_scene(1000), bare: bare_scene(1000) });
    report.compare("A tick with 1,000 awake bodies", ours, "Bare Rapier", bare, Target::AtMost(1.15));
}

struct FewAndMany {
    few: Session,
    many: Session,
}

impl ScenePair for FewAndMany {
    fn step_first(&mut self) {
        self.few.step().unwrap();
    }

    fn step_second(&mut self) {
        self.many.step().unwrap();
    }

    fn check(&self) {
        assert_eq!(awake_positions(self.many.sim()).len(), 10_000);
    }
}

fn growth(report: &mut Report) {
    let [few, many] = mean_tick_times(|| FewAndMany { few: our_scene(1000), many: our_scene(10_000) });
    report.compare("A tick with 10,000 awake bodies", many, "1,000 bodies", few, Target::AtMost(13.0));
}

/// A game that keeps a snapshot and a hash of each tick, and goes back eight ticks and plays them again every time.
struct Rewinder {
    session: Session,
    /// A ring, indexed by tick.
    snapshots: Vec<Snapshot>,
    hash: u64,
}

impl Rewinder {
    const DEPTH: usize = 8;

    fn new(session: Session) -> Self {
        let snapshots = (0..=Self::DEPTH).map(|_| session.sim().snapshot().unwrap()).collect();
        Self { session, snapshots, hash: 0 }
    }

    /// Ends one tick later than it began: seven ticks are played again, and one for the first time.
    fn roll_back(&mut self) {
        let sim = self.session.sim_mut();
        let goal = sim.time.tick as usize + 1;
        let ring_size = self.snapshots.len();
        sim.restore(&self.snapshots[goal.saturating_sub(Self::DEPTH) % ring_size]);
        while (sim.time.tick as usize) < goal {
            sim.step(&[]);
            sim.snapshot_into(&mut self.snapshots[sim.time.tick as usize % ring_size]).unwrap();
            self.hash = sim.hash();
        }
    }
}

struct RollbackAndPlain {
    rewinder: Rewinder,
    plain: Session,
}

impl ScenePair for RollbackAndPlain {
    fn step_first(&mut self) {
        self.rewinder.roll_back();
    }

    fn step_second(&mut self) {
        self.plain.step().unwrap();
    }

    fn check(&self) {
        assert_eq!(self.rewinder.hash, self.plain.sim().hash());
    }
}

fn arena() -> Session {
    Session::start(&Game::new(), &Launch::level(scenes::level("arena"))).unwrap()
}

fn rollback(report: &mut Report) {
    let [rollback, plain] = mean_tick_times(|| RollbackAndPlain { rewinder: Rewinder::new(arena()), plain: arena() });
    let work = "An 8-tick rollback of the arena, with its snapshots and hashes";
    report.compare(work, rollback, "One plain tick", plain, Target::AtMost(14.0));
}
