//! The callbacks that Rapier makes during a step.

use std::sync::Mutex;

use rapier3d::prelude::{
    ColliderSet, CollisionEvent, ContactModificationContext, ContactPair, EventHandler, PairFilterContext,
    PhysicsHooks, Real, RigidBodyHandle, RigidBodySet, SoftBodySet, SoftBodyTearEvent, SolverFlags,
};

use super::{ColliderOwner, EntityPair, PendingContact};
use crate::terrain::{SolidBlocks, only_grazes, remove_hidden_contacts};

/// Rapier calls these only for the colliders that ask: the boxes of voxel blocks, which have no body, those of static
/// bodies that have been moved, and those that have a moving ancestor.
pub(super) struct Hooks<'a> {
    pub blocks: Option<SolidBlocks<'a>>,
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        if let (Some(body), None) = (pair.rigid_body1, pair.rigid_body2)
            && only_grazes(&pair.bodies[body], &pair.colliders[pair.collider1], &pair.colliders[pair.collider2])
        {
            return None;
        }

        // A moved static body is paired with other static shapes only for the sake of triggers. It needs no contacts.
        let is_fixed = |body: Option<RigidBodyHandle>| body.is_none_or(|body| pair.bodies[body].is_fixed());
        if is_fixed(pair.rigid_body1) && is_fixed(pair.rigid_body2) {
            return None;
        }
        if self.filter_intersection_pair(pair) { Some(SolverFlags::default()) } else { None }
    }

    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        ColliderOwner::of(&pair.colliders[pair.collider1])
            .can_collide(ColliderOwner::of(&pair.colliders[pair.collider2]))
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let blocks_first = pair.rigid_body1.is_none();
        let other = &pair.colliders[if blocks_first { pair.collider2 } else { pair.collider1 }];
        if let (Some(blocks), Some(manifold)) = (self.blocks, pair.rigid_mut()) {
            remove_hidden_contacts(blocks, manifold, other, blocks_first);
        }
    }
}

/// Collects the pairs that may have started or stopped touching. Threads add them in any order, so they are sorted
/// before use.
pub(super) struct ContactListener<'a> {
    pub pending_contacts: Mutex<&'a mut Vec<PendingContact>>,
}

impl EventHandler for ContactListener<'_> {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        // A removed collider's pairs were collected when it was removed.
        if let (Some(first), Some(second)) = (colliders.get(event.collider1()), colliders.get(event.collider2())) {
            let pending = PendingContact { pair: EntityPair::of(first, second), began: event.started() };
            self.pending_contacts.lock().expect("nothing panics while holding the lock").push(pending);
        }
    }

    fn handle_contact_force_event(&self, _: Real, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: Real) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
