//! Joins characters to the solver: what is near them, what carries them and what they push.

use glam::Vec3;
use rapier3d::{
    dynamics::RigidBodyHandle,
    math::Pose,
    parry::{bounding_volume::Aabb, shape::TypedShape},
    pipeline::QueryFilter,
};

use super::{
    obstacle::{Gap, Obstacle, Piece, Source},
    surroundings::{Surroundings, capsule_bounds},
    walker::{Footing, deepest_drop},
};
use crate::{
    Character,
    solver::{Owner, Solver},
    state::PhysicsState,
    terrain::Blocks,
};

/// Ground that moves faster than this, in metres a second, has been teleported, and leaves its riders behind.
const FASTEST_LIFT: f32 = 60.0;
/// Room around a character's path for stepping out of overlaps and probing for steps, in metres.
const MARGIN: f32 = 0.15;

/// Moves every character, once all other bodies have reached their places for this tick.
pub(crate) fn drive(state: &mut PhysicsState, blocks: Option<Blocks>, dt: f32) {
    let PhysicsState { bodies, walkers, solver, terrain, scratch, gravity, .. } = state;
    for (entity, walker) in walkers {
        let body = &bodies[entity];
        let Some(character) = &body.blueprint.plan.character else { continue };
        let pose_of = |solver: &Solver, entity| bodies.get(&entity).map(|body| *solver.bodies[body.handle].position());
        let pose = *solver.bodies[body.handle].position();
        let (start, intent) = (pose.translation, walker.intent());
        let carry = walker.footing.and_then(|footing| Some(carry(&footing, pose_of(solver, footing.entity)?, start)));
        let carry = carry.filter(|carry| carry.length() <= FASTEST_LIFT * dt).unwrap_or_default();

        let travel = carry.length() + intent.length() * dt + MARGIN;
        let reach = Vec3::splat(travel) + Vec3::Y * deepest_drop(character.step_height, intent.with_y(0.0) * dt);
        let region = capsule_bounds(character, start - reach, start + reach);
        if let Some(blocks) = blocks {
            terrain.cover(solver, blocks, region);
        }
        gather(solver, body.handle, character, region, &mut scratch.obstacles);

        let around = Surroundings::new(character, &scratch.obstacles);
        let stride = walker.advance(around, start, carry, gravity.y * character.gravity_scale, dt);
        walker.footing = stride.support.map(|support| {
            let entity = support.source.entity;
            let (position, rotation) = pose_of(solver, entity).unwrap_or_default().into();
            Footing { entity, position, rotation, height: support.point.y - stride.center.y }
        });
        if stride.center != start {
            solver.place(body.handle, Pose::from_parts(stride.center, pose.rotation));
        }
        if let Some(gap) = stride.pushed {
            push(solver, &gap, intent, character.push_force * dt);
        }
        scratch.obstacles.clear();
    }
}

/// How far the ground under a character has moved, now that its body is at `pose`.
fn carry(footing: &Footing, pose: Pose, center: Vec3) -> Vec3 {
    let arm = center + Vec3::Y * footing.height - footing.position;
    let turned = if pose.rotation == footing.rotation { arm } else { pose.rotation * footing.rotation.inverse() * arm };
    pose.translation - footing.position + (turned - arm)
}

/// Collects the convex pieces of whatever can stop the character in a region.
fn gather(solver: &Solver, own: RigidBodyHandle, character: &Character, region: Aabb, found: &mut Vec<Obstacle>) {
    let Some(capsule) = solver.bodies[own].colliders().first().map(|&handle| &solver.colliders[handle]) else { return };
    let near = solver.queries(QueryFilter::new().exclude_sensors().groups(capsule.collision_groups()));
    for (_, collider) in near.intersect_aabb_conservative(region) {
        let owner = Owner::of(collider);
        if !owner.can_meet(Owner::of(capsule)) {
            continue;
        }
        let body = collider.parent().filter(|&body| solver.bodies[body].is_dynamic());
        // Sliding a body takes about five newtons a kilogram; it is loose if that is at most half of a push.
        let is_loose = body.is_some_and(|body| solver.bodies[body].mass() * 10.0 <= character.push_force);
        let source = Source { entity: owner.entity, body, is_loose, is_blocks: collider.parent().is_none() };
        let pose = *collider.position();
        let local_region = region.transform_by(&pose.inverse());
        match collider.shape().as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                let triangles = mesh.bvh().intersect_aabb(&local_region).map(|index| mesh.triangle(index));
                found.extend(triangles.map(|triangle| Obstacle::new(source, pose, Piece::Triangle(triangle))));
            }
            TypedShape::Compound(compound) => {
                let parts =
                    compound.bvh().intersect_aabb(&local_region).map(|index| &compound.shapes()[index as usize]);
                found.extend(parts.map(|(at, part)| Obstacle::new(source, pose * *at, Piece::Convex(part.clone()))));
            }
            _ => found.push(Obstacle::new(source, pose, Piece::Convex(collider.shared_shape().clone()))),
        }
    }
}

/// Brings a body up to the speed at which the character walks into it, as far as its strength allows.
fn push(solver: &mut Solver, gap: &Gap, intent: Vec3, strongest_impulse: f32) {
    let Some(handle) = gap.source.body else { return };
    let (body, direction) = (&solver.bodies[handle], -gap.normal.with_y(0.0).normalize_or_zero());
    // A free body is pushed through its middle, so that a crate goes straight. A door is pushed where it is touched.
    let center = body.center_of_mass();
    let is_jointed = solver.joints.attached_joints(handle).next().is_some();
    let point = if is_jointed { gap.point.with_y(center.y) } else { center };

    let lacking = (intent - body.velocity_at_point(point)).dot(direction);
    let lever = (point - center).cross(direction);
    let ease = body.mass().recip() + lever.dot(body.mass_properties().effective_world_inv_inertia * lever);
    if lacking > 0.0 {
        let impulse = direction * (lacking / ease).min(strongest_impulse);
        solver.body_mut(handle).apply_impulse_at_point(impulse, point, true);
    }
}
