//! Keeps bodies and transforms in step, in both directions.

use std::mem;

use glam::Vec3;
use hecs::{Entity, PreparedQuery, PreparedView};
use tickstone_data::Diagnostic;
use tickstone_sim::{Parent, Sim, Transform};

use crate::{
    limits::{self, Invalid, MAX_SPEED},
    shapes::Kind,
    solver::Owner,
    state::{Body, PhysicsState},
};

type Place<'a> = (Option<&'a mut Transform>, Option<&'a Parent>);
pub(crate) type Poses = PreparedQuery<Place<'static>>;

/// A scale that differs by less than this share is the same scale, and keeps its shapes.
const SAME_SCALE: f32 = 1e-4;

/// Before a step: brings in what systems, scripts and animations have done to entities since the last.
pub(crate) fn read_transforms(sim: &mut Sim) {
    let state = sim.resources.get_mut::<PhysicsState>();
    let mut moved = mem::take(&mut state.scratch.moved);
    let mut view = state.scratch.poses.view_mut(&mut sim.world);
    for (&entity, body) in &state.bodies {
        let now = world_transform(&mut view, entity);
        if body.is_fresh || now.is_none_or(|now| !is_identical(&now, &body.seen)) {
            moved.push((entity, now));
        }
    }
    // Leaving now, while the entity still exists, lets exit events say who left.
    moved.extend(sim.destroyed().map(|entity| (entity, None)));

    for (entity, now) in moved.drain(..) {
        match now {
            Some(now) => follow(sim, entity, now),
            None => sim.resource_mut::<PhysicsState>().remove(entity),
        }
    }
    sim.resource_mut::<PhysicsState>().scratch.moved = moved;
}

fn follow(sim: &mut Sim, entity: Entity, now: Transform) {
    let carrier = carrier(sim, entity);
    let longest_drive = MAX_SPEED * sim.time.dt;
    let state = sim.resource_mut::<PhysicsState>();
    let body = state.bodies.get_mut(&entity).expect("it was found among the bodies");
    let before = mem::replace(&mut body.seen, now);
    let (kind, was_fresh) = (body.kind, body.is_fresh);

    let scale = limits::scale("scale", now.scale);
    let is_same_scale = (now.scale - body.scale).abs().cmple(body.scale.abs() * SAME_SCALE).all();
    let is_rescaled = scale.is_ok() && !is_same_scale && !body.blueprint.ignores_scale();
    let is_roaming = body.is_roaming || kind == Kind::Static && !was_fresh && now.position != before.position;
    if is_rescaled || is_roaming != body.is_roaming {
        let scale = if is_rescaled { now.scale } else { body.scale };
        let (rebuilt, motion) = (Body { scale, is_roaming, ..body.clone() }, body.legacy(&state.solver));
        state.build(entity, rebuilt, motion);
    }
    let handle = state.bodies[&entity].handle;
    state.solver.set_owner(handle, Owner { entity, carrier: carrier.filter(|_| !kind.moves_itself()) });

    let pose = limits::pose(&now);
    let has_moved = (now.position, now.rotation) != (before.position, before.rotation);
    if let Some(&pose) = pose.as_ref().ok().filter(|_| has_moved) {
        let distance = pose.translation.distance(state.solver.bodies[handle].translation());
        if kind == Kind::Animated && !was_fresh && distance <= longest_drive {
            state.solver.body_mut(handle).set_next_kinematic_position(pose);
        } else {
            state.solver.place(handle, pose);
        }
        if let Some(walker) = state.walkers.get_mut(&entity) {
            walker.footing.take_if(|_| now.position != before.position);
            state.solver.keep_upright(handle);
        }
    }

    let ignores_scale = state.bodies[&entity].blueprint.ignores_scale();
    for invalid in [pose.err(), scale.err().filter(|_| !ignores_scale)].into_iter().flatten() {
        sim.report_once(refusal(sim, entity, invalid).note("its body stays as it was"));
    }
}

/// The nearest ancestor that has a moving body.
fn carrier(sim: &Sim, entity: Entity) -> Option<Entity> {
    let bodies = &sim.resource::<PhysicsState>().bodies;
    sim.ancestors(entity).find(|ancestor| bodies.get(ancestor).is_some_and(|body| body.kind != Kind::Static))
}

fn refusal(sim: &Sim, entity: Entity, invalid: Invalid) -> Diagnostic {
    Diagnostic::from(invalid).context(format!("entity {}", sim.label(entity)))
}

/// After a step: moves the entities of dynamic bodies and characters.
pub(crate) fn write_transforms(sim: &mut Sim) {
    let state = sim.resources.get_mut::<PhysicsState>();
    let mut nested = mem::take(&mut state.scratch.nested);
    let may_have_forces = mem::take(&mut state.may_have_forces);
    let mut view = state.scratch.poses.view_mut(&mut sim.world);
    for (&entity, body) in state.bodies.iter_mut().filter(|(_, body)| body.kind.moves_itself()) {
        let live = &state.solver.bodies[body.handle];
        match view.get_mut(entity) {
            Some((Some(transform), None)) => {
                (transform.position, transform.rotation) = (live.translation(), *live.rotation());
                body.seen = *transform;
            }
            Some((Some(_), Some(_))) => nested.push((0, entity)),
            _ => {}
        }
        if may_have_forces && (live.user_force() != Vec3::ZERO || live.user_torque() != Vec3::ZERO) {
            let live = state.solver.body_mut(body.handle);
            live.reset_forces(false);
            live.reset_torques(false);
        }
    }

    // A child's local transform depends on where its parent has just been put.
    nested.iter_mut().for_each(|(depth, entity)| *depth = sim.ancestors(*entity).count());
    nested.sort_unstable();
    for (_, entity) in nested.drain(..) {
        let state = sim.resource::<PhysicsState>();
        let pose = *state.solver.bodies[state.bodies[&entity].handle].position();
        sim.set_world_pose(entity, pose.translation, pose.rotation);
        let seen = sim.world_transform(entity);
        sim.resource_mut::<PhysicsState>().bodies.entry(entity).and_modify(|body| body.seen = seen);
    }
    sim.resource_mut::<PhysicsState>().scratch.nested = nested;
}

/// Gives the same bits as [`Sim::world_transform`], without a lookup by type at each link. `None` if it is gone.
fn world_transform(view: &mut PreparedView<Place<'static>>, entity: Entity) -> Option<Transform> {
    let mut link = |entity| {
        let (transform, parent) = view.get_mut(entity)?;
        Some((transform.map_or(Transform::IDENTITY, |transform| *transform), parent.map(Parent::entity)))
    };
    let (mut transform, mut parent) = link(entity)?;
    for _ in 0..1024 {
        let Some((outer, next)) = parent.and_then(&mut link) else { break };
        (transform, parent) = (outer.then(&transform), next);
    }
    Some(transform)
}

/// Compares bits, so that a NaN that has been reported is not seen as a change at every tick.
fn is_identical(a: &Transform, b: &Transform) -> bool {
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
}
