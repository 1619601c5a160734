//! Colliders and joints as lines, for debug drawing.

use glam::Vec3;
use rapier3d::{
    geometry::Collider,
    math::Pose,
    parry::shape::{Shape, TypedShape},
};
use tickstone_sim::Sim;

use crate::{solver::Owner, state::PhysicsState};

/// Lines in a full circle.
const ROUNDNESS: u32 = 24;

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
    let state = sim.resource::<PhysicsState>();
    for (_, collider) in state.solver.colliders.iter() {
        let color = color(state, collider);
        outline(collider.shape(), collider.position(), &mut |from, to| line(from, to, color));
    }
    let pose = |entity| state.bodies.get(&entity).map(|body| state.solver.bodies[body.handle].position());
    for (&(owner, _), joint) in &state.joints {
        let Some((owner, target)) = pose(owner).zip(pose(joint.plan.target)) else { continue };
        let [first, second] = joint.plan.anchors(owner, target);
        for (from, to) in [(owner.translation, first), (first, second), (second, target.translation)] {
            line(from, to, JOINT);
        }
    }
}

fn color(state: &PhysicsState, collider: &Collider) -> Vec3 {
    match collider.parent().map(|body| &state.solver.bodies[body]) {
        None => BLOCKS,
        Some(_) if collider.is_sensor() => TRIGGER,
        Some(_) if state.walkers.contains_key(&Owner::of(collider).entity) => CHARACTER,
        Some(body) if body.is_fixed() => STATIC,
        Some(body) if body.is_kinematic() => ANIMATED,
        Some(body) if body.is_sleeping() => ASLEEP,
        Some(_) => AWAKE,
    }
}

fn outline(shape: &dyn Shape, pose: &Pose, line: &mut dyn FnMut(Vec3, Vec3)) {
    let mut draw = |points: &[Vec3], edges: &mut dyn Iterator<Item = [u32; 2]>| {
        edges.for_each(|[from, to]| line(pose * points[from as usize], pose * points[to as usize]));
    };
    let (points, edges) = match shape.as_typed_shape() {
        TypedShape::Ball(ball) => ball.to_outline(ROUNDNESS),
        TypedShape::Cuboid(cuboid) => cuboid.to_outline(),
        TypedShape::Capsule(capsule) => capsule.to_outline(ROUNDNESS),
        TypedShape::Cylinder(cylinder) => cylinder.to_outline(ROUNDNESS),
        TypedShape::ConvexPolyhedron(hull) => {
            let edges = hull.edges_adj_to_face().iter().map(|&edge| hull.edges()[edge as usize].vertices);
            return draw(hull.points(), &mut edges.into_iter());
        }
        TypedShape::TriMesh(mesh) => {
            let mut edges = mesh.indices().iter().flat_map(|&[a, b, c]| [[a, b], [b, c], [c, a]]);
            return draw(mesh.vertices(), &mut edges);
        }
        TypedShape::Compound(compound) => {
            return compound.shapes().iter().for_each(|(at, part)| outline(&**part, &(pose * at), line));
        }
        _ => return,
    };
    draw(&points, &mut edges.into_iter());
}
