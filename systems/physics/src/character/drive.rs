//! Connects characters to the solver: what is near them, what carries them and what they push.

use std::collections::BTreeMap;

use glam::Vec3;
use hecs::Entity;
use rapier3d::{
    dynamics::RigidBodyHandle,
    math::Pose,
    parry::{bounding_volume::Aabb, shape::TypedShape},
    pipeline::QueryFilter,
};

use super::{
    movement::ground_snap_distance,
    obstacle::{Obstacle, ObstacleOwner, ObstacleShape, Separation},
    state::Footing,
    surroundings::{Surroundings, capsule_bounds},
};
use crate::{
    Character,
    body::Body,
    solver::{ColliderOwner, Solver},
    state::PhysicsState,
    terrain::SolidBlocks,
};

/// Ground that moves faster than this, in metres a second, has been teleported, and leaves its riders behind.
const MAX_PLATFORM_SPEED: f32 = 60.0;
/// Room around a character's path for stepping out of overlaps and probing for steps, in metres.
const MARGIN: f32 = 0.15;

/// Moves every character. All other bodies must have reached their places for this tick.
pub(crate) fn move_characters(state: &mut PhysicsState, blocks: Option<SolidBlocks>, dt: f32) {
    let PhysicsState { bodies, characters, solver, terrain, scratch, gravity, .. } = state;
    for (entity, character) in characters {
        let body = &bodies[entity];
        let Some(settings) = &body.template.desc.character else { continue };
        let pose = *solver.bodies[body.handle].position();
        let start = pose.translation;
        let desired_velocity = character.desired_velocity();

        let mut platform_motion = Vec3::ZERO;
        if let Some(footing) = &character.footing
            && let Some(ground_pose) = pose_of(bodies, solver, footing.entity)
        {
            let motion = ground_motion(footing, ground_pose, start);
            if motion.length() <= MAX_PLATFORM_SPEED * dt {
                platform_motion = motion;
            }
        }

        // The broad phase is asked once, for all that the character could reach in this tick in any direction. The
        // dozens of sweeps that follow look only at that short list.
        let travel = platform_motion.length() + desired_velocity.length() * dt + MARGIN;
        let snap_distance = ground_snap_distance(settings.step_height, desired_velocity.with_y(0.0) * dt);
        let reach = Vec3::splat(travel) + Vec3::Y * snap_distance;
        let region = capsule_bounds(settings, start - reach, start + reach);
        if let Some(blocks) = blocks {
            terrain.cover(solver, blocks, region);
        }
        collect_obstacles(solver, body.handle, settings, region, &mut scratch.obstacles);

        let surroundings = Surroundings::new(settings, &scratch.obstacles);
        let moved = character.advance(surroundings, start, platform_motion, gravity.y * settings.gravity_scale, dt);

        character.footing = moved.support.map(|support| {
            let entity = support.owner.entity;
            // Blocks have no body. They never move, so the identity serves as their pose.
            let ground_pose = pose_of(bodies, solver, entity).unwrap_or_default();
            let height = support.point.y - moved.center.y;
            Footing { entity, position: ground_pose.translation, rotation: ground_pose.rotation, height }
        });
        // Placing a body wakes its neighbours and copies a shared solver, so a character at rest is left alone.
        if moved.center != start {
            solver.place(body.handle, Pose::from_parts(moved.center, pose.rotation));
        }
        if let Some(contact) = moved.pushed {
            push_body(solver, &contact, desired_velocity, settings.push_force * dt);
        }
        scratch.obstacles.clear();
    }
}

fn pose_of(bodies: &BTreeMap<Entity, Body>, solver: &Solver, entity: Entity) -> Option<Pose> {
    let body = bodies.get(&entity)?;
    Some(*solver.bodies[body.handle].position())
}

/// How far the point under a character's feet has moved, now that the ground's body is at `pose`.
fn ground_motion(footing: &Footing, pose: Pose, center: Vec3) -> Vec3 {
    let arm = center + Vec3::Y * footing.height - footing.position;
    // A rotation times its inverse is not exactly the identity, and the error would make a rider creep.
    let turned = if pose.rotation == footing.rotation { arm } else { pose.rotation * footing.rotation.inverse() * arm };
    pose.translation - footing.position + (turned - arm)
}

/// Collects the convex pieces of whatever can stop the character in a region.
fn collect_obstacles(
    solver: &Solver,
    own_body: RigidBodyHandle,
    character: &Character,
    region: Aabb,
    obstacles: &mut Vec<Obstacle>,
) {
    let Some(&capsule_handle) = solver.bodies[own_body].colliders().first() else { return };
    let capsule = &solver.colliders[capsule_handle];
    let nearby = solver.queries(QueryFilter::new().exclude_sensors().groups(capsule.collision_groups()));

    for (_, collider) in nearby.intersect_aabb_conservative(region) {
        let collider_owner = ColliderOwner::of(collider);
        if !collider_owner.can_collide(ColliderOwner::of(capsule)) {
            continue;
        }
        let dynamic_body = collider.parent().filter(|&body| solver.bodies[body].is_dynamic());
        // Sliding a body takes about five newtons a kilogram. It counts as pushable if that is at most half of a push.
        let is_pushable = dynamic_body.is_some_and(|body| solver.bodies[body].mass() * 10.0 <= character.push_force);
        let is_terrain = collider.parent().is_none();
        let owner = ObstacleOwner { entity: collider_owner.entity, dynamic_body, is_pushable, is_terrain };

        // Sweeps work only on convex shapes, so meshes and compounds are taken apart.
        let pose = *collider.position();
        let local_region = region.transform_by(&pose.inverse());
        match collider.shape().as_typed_shape() {
            TypedShape::TriMesh(mesh) => {
                for index in mesh.bvh().intersect_aabb(&local_region) {
                    obstacles.push(Obstacle::new(owner, pose, ObstacleShape::Triangle(mesh.triangle(index))));
                }
            }
            TypedShape::Compound(compound) => {
                for index in compound.bvh().intersect_aabb(&local_region) {
                    let (part_pose, part) = &compound.shapes()[index as usize];
                    obstacles.push(Obstacle::new(owner, pose * *part_pose, ObstacleShape::Convex(part.clone())));
                }
            }
            _ => obstacles.push(Obstacle::new(owner, pose, ObstacleShape::Convex(collider.shared_shape().clone()))),
        }
    }
}

/// Brings a body up to the speed at which the character walks into it, with an impulse of at most `max_impulse`.
fn push_body(solver: &mut Solver, contact: &Separation, desired_velocity: Vec3, max_impulse: f32) {
    let Some(handle) = contact.owner.dynamic_body else { return };
    let body = &solver.bodies[handle];
    let direction = -contact.normal.with_y(0.0).normalize_or_zero();

    // A free body is pushed through its middle, so that a crate goes straight. A door is pushed where it is touched.
    let center = body.center_of_mass();
    let is_jointed = solver.joints.attached_joints(handle).next().is_some();
    let point = if is_jointed { contact.point.with_y(center.y) } else { center };

    let missing_speed = (desired_velocity - body.velocity_at_point(point)).dot(direction);
    if missing_speed > 0.0 {
        // The speed that a unit impulse gives this point, by moving the body and by turning it.
        let lever = (point - center).cross(direction);
        let inverse_mass = body.mass().recip() + lever.dot(body.mass_properties().effective_world_inv_inertia * lever);
        let impulse = direction * (missing_speed / inverse_mass).min(max_impulse);
        solver.body_mut(handle).apply_impulse_at_point(impulse, point, true);
    }
}
