//! One tick of physics, from top to bottom.

use hecs::Entity;
use rapier3d::{dynamics::RigidBodyHandle, parry::bounding_volume::BoundingVolume};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;
use tickstone_voxel::Voxels;

use crate::{
    character, layer_lookup::layer_of, shapes::BodyKind, state::PhysicsState, sync, terrain::SolidBlocks, touches,
};

/// How often the boxes of blocks that no body is near any more are dropped, in ticks.
const PRUNE_INTERVAL: u64 = 64;
/// How far beyond its path a body is given boxes, in metres: room for being knocked during the step.
const TERRAIN_MARGIN: f32 = 0.75;

/// The system that advances physics by one tick, and raises collision and trigger events.
pub fn step(sim: &mut Sim) {
    sync::read_transforms(sim);
    drop_orphaned_joints(sim);

    // The clone is cheap, and lets the blocks be read while the physics resource is borrowed mutably.
    let voxels = sim.resource::<Voxels>().clone();
    let blocks = SolidBlocks::of(&voxels);
    let terrain_layer = blocks.and_then(|blocks| layer_of(sim, blocks.entity));
    let is_prune_tick = sim.time.tick.is_multiple_of(PRUNE_INTERVAL);
    let dt = sim.time.dt;

    let state = sim.resource_mut::<PhysicsState>();
    let terrain_groups = state.layers.groups(terrain_layer.as_deref());
    let dropped_all_tiles = state.terrain.apply_edits(&mut state.solver, blocks, terrain_groups);
    if let Some(blocks) = blocks {
        state.add_terrain_near_bodies(blocks, dt, dropped_all_tiles || is_prune_tick);
    }
    state.prepare_joints();
    let overflowed = state.solve(blocks, dt);
    if let Some(blocks) = blocks {
        state.free_buried_bodies(blocks);
    }
    character::move_characters(state, blocks, dt);

    if state.terrain.is_full() {
        let problem =
            Diagnostic::error("bodies reach over too much of the voxel world, so some do not meet its blocks");
        sim.report_once(problem.help("use fewer or smaller moving bodies"));
    }

    sync::write_transforms(sim);
    touches::raise_events(sim);
    for entity in overflowed {
        let problem = format!("the motion of entity {} has overflowed, and its body is stopped", sim.label(entity));
        sim.report(Diagnostic::error(problem).help("use forces and stiffnesses in proportion to its mass"));
    }
}

/// Forgets the joints of entities that no longer exist.
fn drop_orphaned_joints(sim: &mut Sim) {
    let exists = |entity| sim.world.contains(entity);
    // Their bodies have gone, and take the solver's joints with them.
    let joints = &mut sim.resources.get_mut::<PhysicsState>().joints;
    joints.retain(|&(owner, _), joint| exists(owner) && exists(joint.desc.target));
}

impl PhysicsState {
    /// Gives the solver the blocks that bodies can reach in this tick.
    ///
    /// With `prune`, every body is visited, even if it sleeps, and the tiles that none of them needs are dropped.
    fn add_terrain_near_bodies(&mut self, blocks: SolidBlocks, dt: f32, prune: bool) {
        if prune {
            self.terrain.mark_all_unused();
        }
        for body in self.bodies.values().filter(|body| body.template.collides_with_blocks()) {
            let solver_body = &self.solver.bodies[body.handle];
            if prune || body.is_new || !solver_body.is_sleeping() {
                let travel = solver_body.linvel().length() * dt;
                let Some(bounds) = self.solver.bounds(body.handle) else { continue };
                self.terrain.cover(&mut self.solver, blocks, bounds.loosened(travel + TERRAIN_MARGIN));
            }
        }
        if prune {
            self.terrain.drop_unused(&mut self.solver);
        }
    }

    fn prepare_joints(&mut self) {
        for (&(owner, _), joint) in &mut self.joints {
            if let (Some(owner), Some(target)) = (self.bodies.get(&owner), self.bodies.get(&joint.desc.target)) {
                joint.prepare(&mut self.solver, owner.handle, target.handle);
            }
        }
    }

    /// Steps the solver, and returns the entities whose motion overflowed.
    fn solve(&mut self, blocks: Option<SolidBlocks>, dt: f32) -> Vec<Entity> {
        // This comes before any mutable borrow, which would copy a solver that a snapshot shares.
        if self.solver.is_at_rest() {
            return Vec::new();
        }
        let solver = &mut *self.solver;

        let mut sleepers: Vec<RigidBodyHandle> = Vec::new();
        for body in self.bodies.values_mut().filter(|body| body.is_new) {
            body.is_new = false;
            if body.motion(solver).asleep {
                sleepers.push(body.handle);
            }
        }
        // A new contact wakes a body, so those that start asleep find their contacts first and then go back to sleep.
        if !sleepers.is_empty() {
            solver.step(&mut self.workspace, self.gravity, 0.0, blocks);
            for &body in &sleepers {
                solver.body_mut(body).sleep();
            }
        }
        solver.step(&mut self.workspace, self.gravity, dt, blocks);
        if !sleepers.is_empty() {
            solver.wake_sleepers_in_active_islands();
        }

        let mut overflowed = Vec::new();
        for &handle in self.workspace.overflowed() {
            if let Some((&entity, _)) = self.bodies.iter().find(|(_, body)| body.handle == handle) {
                overflowed.push(entity);
            }
        }
        overflowed
    }

    /// Moves bodies out of blocks that were placed on them. The solver cannot, because contacts with faces that are
    /// inside the ground are dropped.
    fn free_buried_bodies(&mut self, blocks: SolidBlocks) {
        for body in self.bodies.values().filter(|body| body.kind == BodyKind::Dynamic) {
            let solver_body = &self.solver.bodies[body.handle];
            if solver_body.is_sleeping() {
                continue;
            }
            let center = solver_body.center_of_mass();
            let Some(escape) = blocks.escape_offset(center) else { continue };

            // The centre of a ring can be inside a block while the ring is not, and a layer may pass through blocks.
            let is_buried = solver_body.colliders().iter().any(|&handle| {
                let collider = &self.solver.colliders[handle];
                !collider.is_sensor()
                    && self.terrain.collides_with(collider)
                    && collider.shape().contains_point(collider.position(), center)
            });
            if !is_buried {
                continue;
            }

            // The body loses the part of its velocity that would take it back in.
            let pose = solver_body.position().append_translation(escape);
            let outwards = escape.normalize();
            let velocity = solver_body.linvel() - outwards * solver_body.linvel().dot(outwards).min(0.0);
            self.solver.place(body.handle, pose);
            self.solver.body_mut(body.handle).set_linvel(velocity, true);
        }
    }
}
