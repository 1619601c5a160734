//! A tick of bodies beside bare Rapier, its growth, and the cost of a rollback.
//!
//! `cargo bench --bench physics [-- bodies growth rollback]`

#[allow(dead_code, reason = "other benchmarks use the rest")]
mod measure;
mod scenes;

use std::time::Duration;

use measure::{Target, row, run_groups, time};
use rapier3d::prelude as rapier;
use tickstone::Row;
use tickstone::prelude::*;

const ROUNDS: usize = 3;
/// Ticks that are played before any is timed, and then the ticks that are timed.
const TICKS: [usize; 2] = [30, 90];
const FLOOR: Vec3 = vec3(400.0, 1.0, 400.0);

fn main() {
    run_groups(&[("bodies", bodies), ("growth", growth), ("rollback", rollback)]);
}

/// Towers of 1,000 tilted boxes, which fall into heaps.
fn boxes(count: u32) -> impl Iterator<Item = (Vec3, Quat)> {
    (0..count).map(|index| {
        let [x, z, y, tower] = [index % 10, index / 10 % 10, index / 100 % 10, index / 1000].map(|part| part as f32);
        let position = vec3(1.5 * x + 0.2 * y + 35.0 * tower - 170.0, 1.5 * y + 1.0, 1.5 * z);
        (position, Quat::from_rotation_x(0.05 * (index % 7) as f32))
    })
}

fn our_scene(count: u32) -> Session {
    let build = move |sim: &mut Sim| {
        let collider = |size| Row::new("COLLIDER", Value::of(&Collider::cuboid(size)).unwrap());
        let mut rows = vec![(sim.spawn("Floor", (Transform::at(Vec3::Y * -0.5),)), vec![collider(FLOOR)])];
        for (position, rotation) in boxes(count) {
            let entity = sim.spawn("Box", (Transform { position, rotation, scale: Vec3::ONE },));
            rows.push((entity, vec![collider(Vec3::ONE), Row::new("RIGIDBODY", Value::Null)]));
        }
        sim.apply_rows(rows);
    };
    Game::new().on_start(build).start().unwrap()
}

/// The same numbers, in a pool of its own as ours is, with no events asked for and nothing read back.
fn bare_scene(count: u32) -> rapier::PhysicsWorld {
    let cuboid = |half: Vec3| rapier::ColliderBuilder::cuboid(half.x, half.y, half.z).friction(0.5).restitution(0.2);
    let mut world = rapier::PhysicsWorld::new();
    world.physics_pipeline.configure_thread_pool(0).unwrap();
    // Ours takes an empty step first too, and the two must end with the same bits.
    world.step();
    world.insert(rapier::RigidBodyBuilder::fixed().translation(Vec3::Y * -0.5), cuboid(FLOOR / 2.0));
    for (position, rotation) in boxes(count) {
        let body = rapier::RigidBodyBuilder::dynamic().pose(rapier::Pose::from_parts(position, rotation));
        world.insert(body, cuboid(Vec3::splat(0.5)));
    }
    world
}

/// The mean of each timed tick's best time over all rounds. A scene does the same work in each round.
fn mean_ticks<S, const N: usize>(start: impl Fn() -> S, ticks: [fn(&mut S); N], check: impl Fn(&S)) -> [Duration; N] {
    let mut best = [[Duration::MAX; TICKS[1]]; N];
    for round in 0..ROUNDS {
        let mut scene = start();
        for tick in 0..TICKS[0] + TICKS[1] {
            for side in (0..N).map(|turn| (round + tick + turn) % N) {
                let spent = time(|| ticks[side](&mut scene));
                if let Some(timed) = tick.checked_sub(TICKS[0]) {
                    best[side][timed] = best[side][timed].min(spent);
                }
            }
        }
        check(&scene);
    }
    best.map(|times| times.iter().sum::<Duration>() / TICKS[1] as u32)
}

fn awake_positions(sim: &Sim) -> Vec<Vec3> {
    let mut entities: Vec<Entity> = sim.world.query::<Entity>().iter().collect();
    entities.sort_unstable();
    entities.retain(|&entity| sim.has_body(entity) && sim.find("Floor") != Some(entity));
    assert!(entities.iter().all(|&entity| !sim.is_asleep(entity)), "a body fell asleep");
    entities.into_iter().map(|entity| sim.world_position(entity)).collect()
}

fn bodies() {
    let check = |(ours, bare): &(Session, rapier::PhysicsWorld)| {
        let theirs = bare.bodies.iter().filter(|(_, body)| body.is_dynamic()).map(|(_, body)| body.translation());
        assert!(theirs.eq(awake_positions(ours.sim())), "the two scenes ended differently");
    };
    let start = || (our_scene(1000), bare_scene(1000));
    let [ours, bare] = mean_ticks(start, [|both| both.0.step().unwrap(), |both| both.1.step()], check);
    row("A tick with 1,000 awake bodies", ours, "Bare Rapier", bare, Target::AtMost(1.15));
}

fn growth() {
    let check = |both: &[Session; 2]| assert_eq!(awake_positions(both[1].sim()).len(), 10_000);
    let ticks: [fn(&mut [Session; 2]); 2] = [|both| both[0].step().unwrap(), |both| both[1].step().unwrap()];
    let [few, many] = mean_ticks(|| [1000, 10_000].map(our_scene), ticks, check);
    row("A tick with 10,000 awake bodies", many, "1,000 bodies", few, Target::AtMost(13.0));
}

/// A game that keeps a snapshot and a hash of each tick, and goes back eight ticks and plays them again every time.
struct Rewinder {
    session: Session,
    snapshots: Vec<tickstone::Snapshot>,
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
        sim.restore(&self.snapshots[goal.saturating_sub(Self::DEPTH) % (Self::DEPTH + 1)]);
        while (sim.time.tick as usize) < goal {
            sim.step(&[]);
            sim.snapshot_into(&mut self.snapshots[sim.time.tick as usize % (Self::DEPTH + 1)]).unwrap();
            self.hash = sim.hash();
        }
    }
}

fn rollback() {
    let arena = || Session::start(&Game::new(), &Launch::level(scenes::level("arena"))).unwrap();
    let check = |(rewinder, plain): &(Rewinder, Session)| assert_eq!(rewinder.hash, plain.sim().hash());
    let start = || (Rewinder::new(arena()), arena());
    let [rolled, plain] = mean_ticks(start, [|both| both.0.roll_back(), |both| both.1.step().unwrap()], check);
    let work = "An 8-tick rollback of the arena, with its snapshots and hashes";
    row(work, rolled, "One plain tick", plain, Target::AtMost(14.0));
}
