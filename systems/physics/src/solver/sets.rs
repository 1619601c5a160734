//! Rapier's sets of bodies, colliders and joints, and the operations on them.

use std::{mem, sync::Mutex};

use glam::Vec3;
use rapier3d::prelude::{
    Aabb, ActiveEvents, ActiveHooks, BroadPhaseBvh, CCDSolver, Collider, ColliderBuilder, ColliderHandle, ColliderSet,
    ImpulseJointHandle, ImpulseJointSet, IntegrationParameters, IslandManager, MultibodyJointSet, NarrowPhase,
    PhysicsPipeline, Pose, QueryFilter, QueryPipeline, RigidBody, RigidBodyBuilder, RigidBodyHandle, RigidBodySet,
    SoftBodySet,
};
use serde::{Deserialize, Serialize};

use super::{
    ColliderOwner, EntityPair, PendingContact,
    hooks::{ContactListener, Hooks},
    threads,
    unused::Unused,
};
use crate::{limits::MAX_SPEED, terrain::SolidBlocks};

/// All of Rapier's state. Queries see a collider as soon as it is added or placed, without waiting for a step.
///
/// Rapier does not serialise changes to joints that no step has processed yet. So joints are changed, and bodies that
/// may have joints are removed, only just before a step.
///
/// The order of the fields is part of the save format.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Solver {
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub joints: ImpulseJointSet,
    pub narrow_phase: NarrowPhase,
    /// Pairs of entities that may have started or stopped touching since events were last raised.
    pub pending_contacts: Vec<PendingContact>,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    multibodies: Unused<MultibodyJointSet>,
    soft_bodies: Unused<SoftBodySet>,
    bodies_to_remove: Vec<RigidBodyHandle>,
    joints_to_remove: Vec<ImpulseJointHandle>,
    /// Whether anything has been changed since the last step.
    has_changed: bool,
}

/// A game that keeps snapshots drops one copy in each tick, and each contact has several allocations to free. In a
/// large scene, that work goes to another thread.
impl Drop for Solver {
    fn drop(&mut self) {
        if threads::should_run_in_parallel(self.islands.num_active_bodies()) {
            let parts =
                (mem::take(&mut self.narrow_phase), mem::take(&mut self.colliders), mem::take(&mut self.bodies));
            tickstone_platform::thread::spawn_in_pool(move || drop(parts));
        }
    }
}

/// Rapier's buffers and caches. They would be stale after a restore, so a copy starts empty.
#[derive(Default)]
pub(crate) struct Workspace(Option<Box<Pipeline>>);

#[derive(Default)]
struct Pipeline {
    physics: PhysicsPipeline,
    ccd: CCDSolver,
}

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Workspace {
    /// The bodies that the last step stopped for good, because their motion overflowed.
    pub fn overflowed(&self) -> &[RigidBodyHandle] {
        match &self.0 {
            Some(pipeline) => pipeline.physics.quarantine().bodies(),
            None => &[],
        }
    }
}

impl Solver {
    /// Whether a step would change nothing.
    pub fn is_at_rest(&self) -> bool {
        !self.has_changed && self.islands.num_active_bodies() == 0
    }

    /// How many pairs of colliders the last step kept track of.
    pub fn pair_count(&self) -> usize {
        self.narrow_phase.contact_graph().raw_graph().raw_edges().len()
            + self.narrow_phase.intersection_graph().raw_graph().raw_edges().len()
    }

    /// With a `dt` of zero, only finds contacts.
    pub fn step(&mut self, workspace: &mut Workspace, gravity: Vec3, dt: f32, blocks: Option<SolidBlocks>) {
        for joint in self.joints_to_remove.drain(..) {
            self.joints.remove(joint, true);
        }
        for body in self.bodies_to_remove.drain(..) {
            let Self { bodies, islands, colliders, joints, multibodies, soft_bodies, .. } = self;
            bodies.remove(body, islands, colliders, joints, &mut multibodies.0, &mut soft_bodies.0, true);
        }
        self.has_changed = false;

        let Pipeline { physics, ccd } = &mut **workspace.0.get_or_insert_default();
        let step_threads = threads::StepThreads::take(self.islands.num_active_bodies());
        physics.set_thread_pool(step_threads.pool());
        physics.step(
            gravity,
            &IntegrationParameters { dt, normalized_max_linear_velocity: MAX_SPEED, ..Default::default() },
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.joints,
            &mut self.multibodies.0,
            &mut self.soft_bodies.0,
            ccd,
            &Hooks { blocks },
            &ContactListener { pending_contacts: Mutex::new(&mut self.pending_contacts) },
        );
    }

    pub fn queries<'a>(&'a self, filter: QueryFilter<'a>) -> QueryPipeline<'a> {
        self.broad_phase.as_query_pipeline(self.narrow_phase.query_dispatcher(), &self.bodies, &self.colliders, filter)
    }

    /// Wakes the bodies that were put to sleep in an island that is awake. They move with it, so they cannot sleep.
    pub fn wake_sleepers_in_active_islands(&mut self) {
        let sleepers: Vec<_> = self.islands.active_bodies().filter(|&body| self.bodies[body].is_sleeping()).collect();
        for body in sleepers {
            self.body_mut(body).wake_up(true);
        }
    }

    pub fn body_mut(&mut self, body: RigidBodyHandle) -> &mut RigidBody {
        self.has_changed = true;
        &mut self.bodies[body]
    }

    pub fn add_body(&mut self, body: RigidBodyBuilder) -> RigidBodyHandle {
        if self.bodies.is_empty() && self.colliders.is_empty() {
            // Rapier's first step rebuilds its islands, in a way that wakes bodies that start asleep and touch.
            self.step(&mut Workspace::default(), Vec3::ZERO, 1.0, None);
        }
        self.has_changed = true;
        self.bodies.insert(body)
    }

    /// Removes a body's colliders at once. The body itself and its joints are removed at the next step.
    pub fn remove_body(&mut self, body: RigidBodyHandle) {
        while let Some(&collider) = self.bodies[body].colliders().last() {
            self.remove_collider(collider);
        }
        self.bodies_to_remove.push(body);
        self.has_changed = true;
    }

    pub fn add_collider(&mut self, collider: ColliderBuilder, body: Option<RigidBodyHandle>) -> ColliderHandle {
        let collider = collider.active_events(ActiveEvents::COLLISION_EVENTS);
        let handle = match body {
            Some(body) => self.colliders.insert_with_parent(collider, body, &mut self.bodies),
            None => self.colliders.insert(collider),
        };
        self.update_broad_phase(handle);
        handle
    }

    pub fn remove_collider(&mut self, handle: ColliderHandle) {
        // Rapier reports the end of these contacts only after the collider has gone, when its owner is unknown.
        let mut pending = mem::take(&mut self.pending_contacts);
        for pair in self.pairs_of(handle) {
            pending.push(PendingContact { pair, began: false });
        }
        self.pending_contacts = pending;

        self.colliders.remove(handle, &mut self.islands, &mut self.bodies, &mut self.soft_bodies.0, true);
        self.has_changed = true;
    }

    pub fn remove_joint(&mut self, joint: ImpulseJointHandle) {
        self.joints_to_remove.push(joint);
        self.has_changed = true;
    }

    /// Call this only just before a step; see [`Solver`].
    pub fn joints_mut(&mut self) -> &mut ImpulseJointSet {
        self.has_changed = true;
        &mut self.joints
    }

    /// Teleports a body, which keeps its velocity.
    pub fn place(&mut self, body: RigidBodyHandle, pose: Pose) {
        self.body_mut(body).set_position(pose, true);
        // Rapier would move the colliders only at the next step, and queries before then would miss them.
        for index in 0..self.bodies[body].colliders().len() {
            let handle = self.bodies[body].colliders()[index];
            let collider = &mut self.colliders[handle];
            collider.set_position(pose * collider.position_wrt_parent().copied().unwrap_or_default());
            self.update_broad_phase(handle);
        }
    }

    /// Turns a character's capsule against any tilt of its body.
    pub fn keep_upright(&mut self, body: RigidBodyHandle) {
        let pose = *self.bodies[body].position();
        let Some(&handle) = self.bodies[body].colliders().first() else { return };
        if (self.colliders[handle].rotation() * Vec3::Y).y < 0.9999 {
            self.colliders[handle].set_position_wrt_parent(Pose::from_rotation(pose.rotation.inverse()));
            self.place(body, pose);
        }
    }

    pub fn edit_colliders(&mut self, body: RigidBodyHandle, mut edit: impl FnMut(&mut Collider)) {
        for &handle in self.bodies[body].colliders() {
            edit(&mut self.colliders[handle]);
        }
        self.has_changed = true;
    }

    pub fn set_owner(&mut self, body: RigidBodyHandle, owner: ColliderOwner) {
        if self.bodies[body].colliders().iter().all(|&handle| ColliderOwner::of(&self.colliders[handle]) == owner) {
            return;
        }
        // The hooks are what keeps these colliders from colliding with their moving ancestor.
        let filters = ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::FILTER_INTERSECTION_PAIR;
        self.edit_colliders(body, |collider| {
            collider.user_data = owner.to_bits();
            collider.set_active_hooks(filters);
        });
    }

    pub fn wake_within(&mut self, region: Aabb) {
        let near = self.queries(QueryFilter::only_dynamic());
        let bodies: Vec<_> =
            near.intersect_aabb_conservative(region).filter_map(|(_, collider)| collider.parent()).collect();
        for body in bodies {
            self.body_mut(body).wake_up(true);
        }
    }

    /// The box around all of a body's colliders.
    pub fn bounds(&self, body: RigidBodyHandle) -> Option<Aabb> {
        let boxes = self.bodies[body].colliders().iter().map(|&handle| self.colliders[handle].compute_aabb());
        boxes.reduce(|a, b| Aabb::new(a.mins.min(b.mins), a.maxs.max(b.maxs)))
    }

    /// The pairs of entities that touch or overlap through this collider, as of the last step.
    pub fn pairs_of(&self, handle: ColliderHandle) -> impl Iterator<Item = EntityPair> {
        let contacts = self.narrow_phase.contact_pairs_with(handle).filter(|pair| pair.has_any_active_contact());
        let overlaps = self.narrow_phase.intersection_pairs_with(handle).filter(|&(_, _, overlapping)| overlapping);
        let handles = contacts.map(|pair| (pair.collider1, pair.collider2)).chain(overlaps.map(|(a, b, _)| (a, b)));
        handles.filter_map(|(a, b)| Some(EntityPair::of(self.colliders.get(a)?, self.colliders.get(b)?)))
    }

    /// Tells the broad phase where a collider is, so that queries find it before the next step.
    fn update_broad_phase(&mut self, handle: ColliderHandle) {
        let parameters = IntegrationParameters::default();
        let bounds = self.colliders[handle].compute_broad_phase_aabb(&parameters, &self.bodies);
        self.broad_phase.set_aabb(&parameters, handle, bounds);
        self.has_changed = true;
    }
}
