//! Keeps bodies and transforms in step, in both directions.

use std::mem;

use glam::Vec3;
use hecs::{Entity, PreparedView};
use rapier3d::math::Pose;
use tickstone_data::Diagnostic;
use tickstone_sim::{Parent, Sim, Transform};

use crate::{
    body::Body,
    crowding::remove_crowded_bodies,
    limits::{self, InvalidValue, MAX_SPEED},
    scratch::TransformQuery,
    shapes::BodyKind,
    solver::ColliderOwner,
    state::PhysicsState,
};

/// A scale that changes by less than this fraction counts as the same, and its body keeps its shapes.
const SCALE_TOLERANCE: f32 = 1e-4;
/// A walk up the hierarchy gives up after this many parents, so that a cycle cannot hang it.
const MAX_DEPTH: usize = 1024;

/// Before a step: applies to the bodies what systems, scripts and animations have done to their transforms.
pub(crate) fn read_transforms(sim: &mut Sim) {
    let state = sim.resources.get_mut::<PhysicsState>();
    let mut moved = mem::take(&mut state.scratch.moved);
    let mut view = state.scratch.transforms.view_mut(&mut sim.world);
    for (&entity, body) in &state.bodies {
        let transform = world_transform(&mut view, entity);
        if body.is_new || transform.is_none_or(|transform| !is_identical(&transform, &body.last_transform)) {
            moved.push((entity, transform));
        }
    }
    // A destroyed entity loses its body now, while it still exists, so that exit events can name it.
    for entity in sim.destroyed() {
        moved.push((entity, None));
    }

    for &(entity, transform) in &moved {
        match transform {
            Some(transform) => apply_transform(sim, entity, transform),
            None => sim.resource_mut::<PhysicsState>().remove(entity),
        }
    }
    remove_crowded_bodies(sim, moved.drain(..).map(|(entity, _)| entity));
    sim.resource_mut::<PhysicsState>().scratch.moved = moved;
}

/// Gives a body its entity's new world transform. Parts that are invalid are reported and left as they were.
fn apply_transform(sim: &mut Sim, entity: Entity, transform: Transform) {
    let moving_ancestor = find_moving_ancestor(sim, entity);
    let max_kinematic_move = MAX_SPEED * sim.time.dt;
    let state = sim.resource_mut::<PhysicsState>();
    let body = state.bodies.get_mut(&entity).expect("it was found among the bodies");
    let previous = mem::replace(&mut body.last_transform, transform);
    let kind = body.kind;
    let was_new = body.is_new;
    let uses_scale = !body.template.ignores_scale();
    let has_translated = transform.position != previous.position;

    // Rapier cannot scale a shape, so a new scale needs a new body. So does the first move of a static one.
    let scale_check = limits::scale("scale", transform.scale);
    let is_same_scale = (transform.scale - body.scale).abs().cmple(body.scale.abs() * SCALE_TOLERANCE).all();
    let is_rescaled = scale_check.is_ok() && !is_same_scale && uses_scale;
    let is_moved_static = body.is_moved_static || (kind == BodyKind::Static && !was_new && has_translated);
    if is_rescaled || is_moved_static != body.is_moved_static {
        let scale = if is_rescaled { transform.scale } else { body.scale };
        let rebuilt = Body { scale, is_moved_static, ..body.clone() };
        let motion = body.motion_after_rebuild(&state.solver);
        state.build(entity, rebuilt, motion);
    }

    // A body that physics moves does not follow its ancestors, and so may collide with them.
    let handle = state.bodies[&entity].handle;
    let moving_ancestor = if kind.moves_itself() { None } else { moving_ancestor };
    state.solver.set_owner(handle, ColliderOwner { entity, moving_ancestor });

    let pose_check = limits::pose(&transform);
    if let Ok(pose) = pose_check
        && (has_translated || transform.rotation != previous.rotation)
    {
        // An animated body travels to its new pose, pushing and carrying others, unless it is too far to reach.
        let distance = pose.translation.distance(state.solver.bodies[handle].translation());
        if kind == BodyKind::Animated && !was_new && distance <= max_kinematic_move {
            state.solver.body_mut(handle).set_next_kinematic_position(pose);
        } else {
            state.solver.place(handle, pose);
        }
        if let Some(character) = state.characters.get_mut(&entity) {
            // A teleported character has left its ground. One that only turned has not.
            if has_translated {
                character.footing = None;
            }
            state.solver.keep_upright(handle);
        }
    }

    if let Err(invalid) = pose_check {
        report_invalid_transform(sim, entity, invalid);
    }
    if uses_scale && let Err(invalid) = scale_check {
        report_invalid_transform(sim, entity, invalid);
    }
}

/// The nearest ancestor that has a body which is not static.
fn find_moving_ancestor(sim: &Sim, entity: Entity) -> Option<Entity> {
    let bodies = &sim.resource::<PhysicsState>().bodies;
    sim.ancestors(entity).find(|ancestor| bodies.get(ancestor).is_some_and(|body| body.kind != BodyKind::Static))
}

fn report_invalid_transform(sim: &Sim, entity: Entity, invalid: InvalidValue) {
    let problem = Diagnostic::from(invalid).context(format!("entity {}", sim.label(entity)));
    sim.report_once(problem.note("its body stays as it was"));
}

/// After a step: moves the entities of dynamic bodies and characters, and clears this tick's forces.
pub(crate) fn write_transforms(sim: &mut Sim) {
    let state = sim.resources.get_mut::<PhysicsState>();
    let mut children = mem::take(&mut state.scratch.children);
    let may_have_forces = mem::take(&mut state.may_have_forces);
    let mut view = state.scratch.transforms.view_mut(&mut sim.world);
    for (&entity, body) in state.bodies.iter_mut().filter(|(_, body)| body.kind.moves_itself()) {
        let solver_body = &state.solver.bodies[body.handle];
        if let Some((Some(transform), parent)) = view.get_mut(entity) {
            if parent.is_some() {
                children.push((0, entity));
            } else {
                transform.position = solver_body.translation();
                transform.rotation = *solver_body.rotation();
                body.last_transform = *transform;
            }
        }

        // Rapier keeps a force until it is reset, and ours last for one tick.
        if may_have_forces && (solver_body.user_force() != Vec3::ZERO || solver_body.user_torque() != Vec3::ZERO) {
            let solver_body = state.solver.body_mut(body.handle);
            solver_body.reset_forces(false);
            solver_body.reset_torques(false);
        }
    }

    // A child's local transform depends on where its parent has just been put, so parents go first.
    for (depth, entity) in &mut children {
        *depth = sim.ancestors(*entity).count();
    }
    children.sort_unstable();
    for (_, entity) in children.drain(..) {
        write_child_transform(sim, entity);
    }
    sim.resource_mut::<PhysicsState>().scratch.children = children;
}

fn write_child_transform(sim: &mut Sim, entity: Entity) {
    let state = sim.resource::<PhysicsState>();
    let pose: Pose = *state.solver.bodies[state.bodies[&entity].handle].position();
    sim.set_world_pose(entity, pose.translation, pose.rotation);

    // The trip through the parent's space rounds. Reading it back keeps that from looking like a teleport next tick.
    let transform = sim.world_transform(entity);
    if let Some(body) = sim.resource_mut::<PhysicsState>().bodies.get_mut(&entity) {
        body.last_transform = transform;
    }
}

/// Gives the same bits as [`Sim::world_transform`], without a lookup by type at each link. `None` if it is gone.
fn world_transform(view: &mut PreparedView<TransformQuery>, entity: Entity) -> Option<Transform> {
    let (mut transform, mut parent) = local_transform_and_parent(view, entity)?;
    for _ in 0..MAX_DEPTH {
        let Some(ancestor) = parent else { break };
        let Some((outer, next)) = local_transform_and_parent(view, ancestor) else { break };
        transform = outer.then(&transform);
        parent = next;
    }
    Some(transform)
}

#[inline]
fn local_transform_and_parent(
    view: &mut PreparedView<TransformQuery>,
    entity: Entity,
) -> Option<(Transform, Option<Entity>)> {
    let (transform, parent) = view.get_mut(entity)?;
    Some((transform.map_or(Transform::IDENTITY, |transform| *transform), parent.map(Parent::entity)))
}

/// Compares bits, so that a NaN that has been reported is not seen as a change at every tick.
fn is_identical(a: &Transform, b: &Transform) -> bool {
    bytemuck::bytes_of(a) == bytemuck::bytes_of(b)
}
