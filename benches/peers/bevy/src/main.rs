//! Moves a crowd and propagates its transforms in Bevy, when told to on standard input.
//!
//! `t` runs a tick, and answers with its nanoseconds as a `u64`. `m` answers with twelve `f32`s for each entity.

#[path = "../../src/crowd.rs"]
mod crowd;

use std::io::{BufWriter, Read, Write, stdin, stdout};
use std::time::Instant;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::SingleThreadedExecutor;
use bevy_tasks::{ComputeTaskPool, TaskPool};
use bevy_transform::components::{GlobalTransform, Transform};
use bevy_transform::systems::{
    StaticTransformOptimizations, mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms,
};
use crowd::{DT, Member, crowd};

#[derive(Component)]
struct Velocity(glam::Vec3);

#[allow(clippy::disallowed_methods, reason = "Bevy specialises `for_each`, so it is the fastest way to write this")]
fn advance(mut movers: Query<(&mut Transform, &Velocity)>) {
    movers.iter_mut().for_each(|(mut transform, velocity)| transform.translation += velocity.0 * DT);
}

fn advance_in_parallel(mut movers: Query<(&mut Transform, &Velocity)>) {
    movers.par_iter_mut().for_each(|(mut transform, velocity)| transform.translation += velocity.0 * DT);
}

#[allow(clippy::disallowed_methods, reason = "a benchmark reads the clock")]
fn now() -> Instant {
    Instant::now()
}

fn main() -> std::io::Result<()> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let has = |option: &str| arguments.iter().any(|argument| argument == option);
    let count = arguments[0].parse().expect("the first argument is the number of entities");

    ComputeTaskPool::get_or_init(TaskPool::new);
    let mut world = World::new();
    if has("dirty-trees") {
        world.insert_resource(StaticTransformOptimizations::Enabled);
    } else {
        world.insert_resource(StaticTransformOptimizations::Disabled);
    }

    let mut entities = Vec::new();
    for Member { position, rotation, scale, velocity, parent } in crowd(count) {
        let mut entity = world.spawn((Transform { translation: position, rotation, scale }, Velocity(velocity)));
        if let Some(parent) = parent {
            entity.insert(ChildOf(entities[parent]));
        }
        entities.push(entity.id());
    }

    // The systems of `TransformPlugin`, without the cost of an `App` around them.
    let propagate = (mark_dirty_trees, propagate_parent_transforms, sync_simple_transforms).chain();
    let mut schedule = Schedule::default();
    schedule.set_executor(SingleThreadedExecutor::new());
    if has("parallel") {
        schedule.add_systems((advance_in_parallel, propagate).chain());
    } else {
        schedule.add_systems((advance, propagate).chain());
    }

    let mut answers = BufWriter::new(stdout().lock());
    for request in stdin().lock().bytes() {
        if request? == b't' {
            let start = now();
            schedule.run(&mut world);
            world.clear_trackers();
            answers.write_all(&(start.elapsed().as_nanos() as u64).to_ne_bytes())?;
        } else {
            for &entity in &entities {
                let matrix = world.get::<GlobalTransform>(entity).expect("Bevy adds one with each `Transform`");
                for number in matrix.affine().to_cols_array() {
                    answers.write_all(&number.to_ne_bytes())?;
                }
            }
        }
        answers.flush()?;
    }
    Ok(())
}
