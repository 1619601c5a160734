//! The tick of physics, from top to bottom.

use hecs::Entity;
use rapier3d::{dynamics::RigidBodyHandle, parry::bounding_volume::BoundingVolume};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;
use tickstone_voxel::Voxels;

use crate::{character, handlers::layer_of, shapes::Kind, state::PhysicsState, sync, terrain::Blocks, touches};

/// How often the boxes of blocks that no body is near any more are dropped, in ticks.
const TIDY_EVERY: u64 = 64;
/// How far beyond its path a body is given boxes, in metres: room for being knocked during the step.
const REACH: f32 = 0.75;

/// The system that advances physics by one tick, and raises collision and trigger events.
pub fn step(sim: &mut Sim) {
    sync::read_transforms(sim);
    drop_loose_joints(sim);

    let voxels = sim.resource::<Voxels>().clone();
    let blocks = Blocks::of(&voxels);
    let layer = blocks.and_then(|blocks| layer_of(sim, blocks.entity));
    let (tick, dt) = (sim.time.tick, sim.time.dt);
    let state = sim.resource_mut::<PhysicsState>();
    let restyled = state.terrain.follow(&mut state.solver, blocks, state.layers.groups(layer.as_deref()));
    if let Some(blocks) = blocks {
        state.surround_with(blocks, dt, restyled || tick.is_multiple_of(TIDY_EVERY));
    }
    state.prepare_joints();
    let overflowed = state.solve(blocks, dt);
    if let Some(blocks) = blocks {
        state.dig_out_of(blocks);
    }
    character::drive(state, blocks, dt);

    sync::write_transforms(sim);
    touches::raise_events(sim);
    for entity in overflowed {
        let problem = format!("the motion of entity {} has overflowed, and its body is stopped", sim.label(entity));
        sim.report(Diagnostic::error(problem).help("use forces and stiffnesses in proportion to its mass"));
    }
}

/// Forgets the joints of entities that no longer exist.
fn drop_loose_joints(sim: &mut Sim) {
    let exists = |entity| sim.world.contains(entity);
    // Their bodies have gone, and take the solver's joints with them.
    let joints = &mut sim.resources.get_mut::<PhysicsState>().joints;
    joints.retain(|&(owner, _), joint| exists(owner) && exists(joint.plan.target));
}

impl PhysicsState {
    /// Gives the solver the blocks that bodies can reach in this tick.
    fn surround_with(&mut self, blocks: Blocks, dt: f32, tidy: bool) {
        if tidy {
            self.terrain.mark_unwanted();
        }
        for body in self.bodies.values().filter(|body| body.blueprint.meets_blocks()) {
            let live = &self.solver.bodies[body.handle];
            if tidy || body.is_fresh || !live.is_sleeping() {
                let travel = live.linvel().length() * dt;
                let Some(bounds) = self.solver.bounds(body.handle) else { continue };
                self.terrain.cover(&mut self.solver, blocks, bounds.loosened(travel + REACH));
            }
        }
        if tidy {
            self.terrain.drop_unwanted(&mut self.solver);
        }
    }

    fn prepare_joints(&mut self) {
        for (&(owner, _), joint) in &mut self.joints {
            if let (Some(owner), Some(target)) = (self.bodies.get(&owner), self.bodies.get(&joint.plan.target)) {
                joint.prepare(&mut self.solver, owner.handle, target.handle);
            }
        }
    }

    /// Returns the entities whose motion overflowed.
    fn solve(&mut self, blocks: Option<Blocks>, dt: f32) -> Vec<Entity> {
        if self.solver.is_at_rest() {
            return Vec::new();
        }
        let solver = &mut *self.solver;
        let mut sleepers: Vec<RigidBodyHandle> = Vec::new();
        for body in self.bodies.values_mut().filter(|body| body.is_fresh) {
            body.is_fresh = false;
            sleepers.extend(body.motion(solver).asleep.then_some(body.handle));
        }
        // A new contact wakes a body, so those that start asleep find their contacts first and then go back to sleep.
        if !sleepers.is_empty() {
            solver.step(&mut self.workspace, self.gravity, 0.0, blocks);
            sleepers.iter().for_each(|&body| solver.body_mut(body).sleep());
        }
        solver.step(&mut self.workspace, self.gravity, dt, blocks);
        if !sleepers.is_empty() {
            solver.wake_sleepwalkers();
        }

        let owner = |&handle| self.bodies.iter().find(|(_, body)| body.handle == handle).map(|(&entity, _)| entity);
        self.workspace.overflowed().iter().filter_map(owner).collect()
    }

    /// Frees bodies that a block has been put on top of. Inside the ground no face is open, so nothing else would.
    fn dig_out_of(&mut self, blocks: Blocks) {
        for body in self.bodies.values().filter(|body| body.kind == Kind::Dynamic) {
            let live = &self.solver.bodies[body.handle];
            let center = live.center_of_mass();
            let Some(way) = (!live.is_sleeping()).then(|| blocks.way_out(center)).flatten() else { continue };
            // The middle of a ring may well be inside a block, and a layer may pass through them.
            let is_buried = live.colliders().iter().map(|&handle| &self.solver.colliders[handle]).any(|part| {
                !part.is_sensor() && self.terrain.stops(part) && part.shape().contains_point(part.position(), center)
            });
            if is_buried {
                let (pose, outwards) = (live.position().append_translation(way), way.normalize());
                let velocity = live.linvel() - outwards * live.linvel().dot(outwards).min(0.0);
                self.solver.place(body.handle, pose);
                self.solver.body_mut(body.handle).set_linvel(velocity, true);
            }
        }
    }
}
