use std::{mem, sync::Mutex};

use glam::Vec3;
use rapier3d::prelude::*;
use serde::{Deserialize, Serialize};

use super::{
    Owner,
    hooks::{Hooks, Listener},
};
use crate::{
    limits::MAX_SPEED,
    terrain::Blocks,
    touches::{Doubt, Pair},
};

/// All of Rapier's state. Queries see a collider as soon as it is added or placed, without waiting for a step.
///
/// Rapier does not serialise changes to joints that it has yet to take in. So joints are changed, and bodies that may
/// have joints are removed, only just before a step.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Solver {
    pub bodies: RigidBodySet,
    pub colliders: ColliderSet,
    pub joints: ImpulseJointSet,
    pub narrow_phase: NarrowPhase,
    /// Pairs of entities that may have met or parted since events were last raised.
    pub doubts: Vec<Doubt>,
    islands: IslandManager,
    broad_phase: BroadPhaseBvh,
    multibodies: MultibodyJointSet,
    soft_bodies: SoftBodySet,
    retired_bodies: Vec<RigidBodyHandle>,
    retired_joints: Vec<ImpulseJointHandle>,
    /// Whether anything has been changed since the last step.
    disturbed: bool,
}

/// A game that keeps snapshots lets go of a copy in each tick, and each contact has several blocks of memory to free.
impl Drop for Solver {
    fn drop(&mut self) {
        if super::threads::is_worth_sharing(self.islands.num_active_bodies()) {
            let parts =
                (mem::take(&mut self.narrow_phase), mem::take(&mut self.colliders), mem::take(&mut self.bodies));
            rapier3d::rayon::spawn(move || drop(parts));
        }
    }
}

/// Rapier's buffers and caches. They describe one history, so a copy starts empty.
#[derive(Default)]
pub(crate) struct Workspace(Option<Box<(PhysicsPipeline, CCDSolver)>>);

impl Clone for Workspace {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Workspace {
    /// The bodies that the last step stopped for good, because their motion overflowed.
    pub fn overflowed(&self) -> &[RigidBodyHandle] {
        self.0.as_ref().map_or(&[], |parts| parts.0.quarantine().bodies())
    }
}

impl Solver {
    /// Whether a step would change nothing.
    pub fn is_at_rest(&self) -> bool {
        !self.disturbed && self.islands.num_active_bodies() == 0
    }

    /// With a `dt` of zero, only finds contacts.
    pub fn step(&mut self, workspace: &mut Workspace, gravity: Vec3, dt: f32, blocks: Option<Blocks>) {
        for joint in self.retired_joints.drain(..) {
            self.joints.remove(joint, true);
        }
        for body in self.retired_bodies.drain(..) {
            let Self { bodies, islands, colliders, joints, multibodies, soft_bodies, .. } = self;
            bodies.remove(body, islands, colliders, joints, multibodies, soft_bodies, true);
        }
        self.disturbed = false;

        let (pipeline, continuous) = &mut **workspace.0.get_or_insert_default();
        pipeline.set_thread_pool(super::threads::pool_for(self.islands.num_active_bodies()));
        pipeline.step(
            gravity,
            &IntegrationParameters { dt, normalized_max_linear_velocity: MAX_SPEED, ..Default::default() },
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut self.joints,
            &mut self.multibodies,
            &mut self.soft_bodies,
            continuous,
            &Hooks { blocks },
            &Listener { doubts: Mutex::new(&mut self.doubts) },
        );
    }

    pub fn queries<'a>(&'a self, filter: QueryFilter<'a>) -> QueryPipeline<'a> {
        self.broad_phase.as_query_pipeline(self.narrow_phase.query_dispatcher(), &self.bodies, &self.colliders, filter)
    }

    /// A body that was put to sleep among others that are awake moves with them, and so must be awake too.
    pub fn wake_sleepwalkers(&mut self) {
        let moving: Vec<_> = self.islands.active_bodies().filter(|&body| self.bodies[body].is_sleeping()).collect();
        moving.into_iter().for_each(|body| self.body_mut(body).wake_up(true));
    }

    pub fn body_mut(&mut self, body: RigidBodyHandle) -> &mut RigidBody {
        self.disturbed = true;
        &mut self.bodies[body]
    }

    pub fn add_body(&mut self, body: RigidBodyBuilder) -> RigidBodyHandle {
        if self.bodies.is_empty() && self.colliders.is_empty() {
            // Rapier's first step rebuilds its islands, in a way that wakes bodies that start asleep and touch.
            self.step(&mut Workspace::default(), Vec3::ZERO, 1.0, None);
        }
        self.disturbed = true;
        self.bodies.insert(body)
    }

    /// Its colliders go at once; it and its joints go at the next step.
    pub fn remove_body(&mut self, body: RigidBodyHandle) {
        while let Some(&collider) = self.bodies[body].colliders().last() {
            self.remove_collider(collider);
        }
        self.retired_bodies.push(body);
        self.disturbed = true;
    }

    pub fn add_collider(&mut self, collider: ColliderBuilder, body: Option<RigidBodyHandle>) -> ColliderHandle {
        let collider = collider.active_events(ActiveEvents::COLLISION_EVENTS);
        let handle = match body {
            Some(body) => self.colliders.insert_with_parent(collider, body, &mut self.bodies),
            None => self.colliders.insert(collider),
        };
        self.publish(handle);
        handle
    }

    pub fn remove_collider(&mut self, handle: ColliderHandle) {
        let mut doubts = mem::take(&mut self.doubts);
        doubts.extend(self.pairs_of(handle).map(|pair| Doubt { pair, began: false }));
        self.doubts = doubts;
        self.colliders.remove(handle, &mut self.islands, &mut self.bodies, &mut self.soft_bodies, true);
        self.disturbed = true;
    }

    pub fn remove_joint(&mut self, joint: ImpulseJointHandle) {
        self.retired_joints.push(joint);
        self.disturbed = true;
    }

    /// Only just before a step.
    pub fn joints_mut(&mut self) -> &mut ImpulseJointSet {
        self.disturbed = true;
        &mut self.joints
    }

    /// Teleports a body, which keeps its velocity.
    pub fn place(&mut self, body: RigidBodyHandle, pose: Pose) {
        self.body_mut(body).set_position(pose, true);
        for index in 0..self.bodies[body].colliders().len() {
            let handle = self.bodies[body].colliders()[index];
            let collider = &mut self.colliders[handle];
            collider.set_position(pose * collider.position_wrt_parent().copied().unwrap_or_default());
            self.publish(handle);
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
        self.disturbed = true;
    }

    pub fn set_owner(&mut self, body: RigidBodyHandle, owner: Owner) {
        if self.bodies[body].colliders().iter().all(|&handle| Owner::of(&self.colliders[handle]) == owner) {
            return;
        }
        let filters = ActiveHooks::FILTER_CONTACT_PAIRS | ActiveHooks::FILTER_INTERSECTION_PAIR;
        self.edit_colliders(body, |collider| {
            collider.user_data = owner.to_bits();
            collider.set_active_hooks(filters);
        });
    }

    pub fn wake_within(&mut self, region: Aabb) {
        let near = self.queries(QueryFilter::only_dynamic());
        let bodies: Vec<_> = near.intersect_aabb_conservative(region).filter_map(|(_, it)| it.parent()).collect();
        for body in bodies {
            self.body_mut(body).wake_up(true);
        }
    }

    /// The box around all of a body's colliders.
    pub fn bounds(&self, body: RigidBodyHandle) -> Option<Aabb> {
        let boxes = self.bodies[body].colliders().iter().map(|&handle| self.colliders[handle].compute_aabb());
        boxes.reduce(|a, b| Aabb::new(a.mins.min(b.mins), a.maxs.max(b.maxs)))
    }

    /// The pairs of entities that this collider holds in touch, as of the last step.
    pub fn pairs_of(&self, handle: ColliderHandle) -> impl Iterator<Item = Pair> {
        let contacts = self.narrow_phase.contact_pairs_with(handle).filter(|pair| pair.has_any_active_contact());
        let overlaps = self.narrow_phase.intersection_pairs_with(handle).filter(|&(_, _, overlapping)| overlapping);
        let handles = contacts.map(|pair| (pair.collider1, pair.collider2)).chain(overlaps.map(|(a, b, _)| (a, b)));
        handles.filter_map(|(a, b)| Some(Pair::of(self.colliders.get(a)?, self.colliders.get(b)?)))
    }

    fn publish(&mut self, handle: ColliderHandle) {
        let parameters = IntegrationParameters::default();
        let bounds = self.colliders[handle].compute_broad_phase_aabb(&parameters, &self.bodies);
        self.broad_phase.set_aabb(&parameters, handle, bounds);
        self.disturbed = true;
    }
}
