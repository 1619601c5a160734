//! Colliders and joints as lines, for debug drawing.

use glam::Vec3;
use rapier3d::{
    geometry::Collider,
    math::Pose,
    parry::shape::{Shape, TypedShape},
};
use tickstone_sim::Sim;

use crate::{solver::ColliderOwner, state::PhysicsState};

/// Lines in a full circle.
const CIRCLE_SEGMENTS: u32 = 24;

const BLOCKS: Vec3 = Vec3::new(0.25, 0.25, 0.25);
const STATIC: Vec3 = Vec3::new(0.8, 0.8, 0.8);
const ANIMATED: Vec3 = Vec3::new(0.1, 0.4, 1.0);
const AWAKE: Vec3 = Vec3::new(0.1, 1.0, 0.1);
const ASLEEP: Vec3 = Vec3::new(0.02, 0.25, 0.02);
const CHARACTER: Vec3 = Vec3::new(0.1, 1.0, 1.0);
const TRIGGER: Vec3 = Vec3::new(1.0, 0.7, 0.05);
const JOINT: Vec3 = Vec3::new(1.0, 0.1, 1.0);

/// Calls `line` with the two ends, in the world, and the linear colour of each line of every collider and joint.
///
/// Static shapes are white, blocks near bodies grey, animated bodies blue, dynamic ones green (dark when asleep),
/// characters cyan, triggers amber and joints magenta.
pub fn wireframe(sim: &Sim, mut line: impl FnMut(Vec3, Vec3, Vec3)) {
    draw_all(sim.resource(), &mut line);
}

fn draw_all(state: &PhysicsState, line: &mut dyn FnMut(Vec3, Vec3, Vec3)) {
    for (_, collider) in state.solver.colliders.iter() {
        let color = color(state, collider);
        outline(collider.shape(), collider.position(), &mut |from, to| line(from, to, color));
    }

    for (&(owner, _), joint) in &state.joints {
        let (Some(owner), Some(target)) = (state.bodies.get(&owner), state.bodies.get(&joint.desc.target)) else {
            continue;
        };
        let owner_pose = state.solver.bodies[owner.handle].position();
        let target_pose = state.solver.bodies[target.handle].position();
        let [on_owner, on_target] = joint.desc.anchors(owner_pose, target_pose);
        line(owner_pose.translation, on_owner, JOINT);
        line(on_owner, on_target, JOINT);
        line(on_target, target_pose.translation, JOINT);
    }
}

fn color(state: &PhysicsState, collider: &Collider) -> Vec3 {
    match collider.parent().map(|body| &state.solver.bodies[body]) {
        None => BLOCKS,
        Some(_) if collider.is_sensor() => TRIGGER,
        Some(_) if state.characters.contains_key(&ColliderOwner::of(collider).entity) => CHARACTER,
        Some(body) if body.is_fixed() => STATIC,
        Some(body) if body.is_kinematic() => ANIMATED,
        Some(body) if body.is_sleeping() => ASLEEP,
        Some(_) => AWAKE,
    }
}

fn outline(shape: &dyn Shape, pose: &Pose, line: &mut dyn FnMut(Vec3, Vec3)) {
    match shape.as_typed_shape() {
        TypedShape::Ball(ball) => draw_outline(ball.to_outline(CIRCLE_SEGMENTS), pose, line),
        TypedShape::Cuboid(cuboid) => draw_outline(cuboid.to_outline(), pose, line),
        TypedShape::Capsule(capsule) => draw_outline(capsule.to_outline(CIRCLE_SEGMENTS), pose, line),
        TypedShape::Cylinder(cylinder) => draw_outline(cylinder.to_outline(CIRCLE_SEGMENTS), pose, line),
        TypedShape::ConvexPolyhedron(hull) => {
            for &edge in hull.edges_adj_to_face() {
                draw_edges(hull.points(), &[hull.edges()[edge as usize].vertices], pose, line);
            }
        }
        TypedShape::TriMesh(mesh) => {
            for &[a, b, c] in mesh.indices() {
                draw_edges(mesh.vertices(), &[[a, b], [b, c], [c, a]], pose, line);
            }
        }
        TypedShape::Compound(compound) => {
            for (part_pose, part) in compound.shapes() {
                outline(&**part, &(pose * part_pose), line);
            }
        }
        _ => {}
    }
}

fn draw_outline((points, edges): (Vec<Vec3>, Vec<[u32; 2]>), pose: &Pose, line: &mut dyn FnMut(Vec3, Vec3)) {
    draw_edges(&points, &edges, pose, line);
}

fn draw_edges(points: &[Vec3], edges: &[[u32; 2]], pose: &Pose, line: &mut dyn FnMut(Vec3, Vec3)) {
    for &[from, to] in edges {
        line(pose * points[from as usize], pose * points[to as usize]);
    }
}
