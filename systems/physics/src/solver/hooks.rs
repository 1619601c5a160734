//! What Rapier asks and tells us during a step.

use std::sync::Mutex;

use rapier3d::prelude::*;

use super::Owner;
use crate::{
    terrain::{Blocks, only_grazes, remove_hidden_contacts},
    touches::{Doubt, Pair},
};

/// Rapier calls these only for boxes of blocks, which have no body, and for colliders that roam or have a carrier.
pub(super) struct Hooks<'a> {
    pub blocks: Option<Blocks<'a>>,
}

impl PhysicsHooks for Hooks<'_> {
    fn filter_contact_pair(&self, pair: &PairFilterContext) -> Option<SolverFlags> {
        let (first, second) = (&pair.colliders[pair.collider1], &pair.colliders[pair.collider2]);
        let grazes = match (pair.rigid_body1, pair.rigid_body2) {
            (Some(body), None) => only_grazes(&pair.bodies[body], first, second),
            _ => false,
        };
        let is_fixed = |body: Option<RigidBodyHandle>| body.is_none_or(|body| pair.bodies[body].is_fixed());
        let is_idle = is_fixed(pair.rigid_body1) && is_fixed(pair.rigid_body2);
        (!grazes && !is_idle && self.filter_intersection_pair(pair)).then(SolverFlags::default)
    }

    fn filter_intersection_pair(&self, pair: &PairFilterContext) -> bool {
        Owner::of(&pair.colliders[pair.collider1]).can_meet(Owner::of(&pair.colliders[pair.collider2]))
    }

    fn modify_solver_contacts(&self, pair: &mut ContactModificationContext) {
        let blocks_first = pair.rigid_body1.is_none();
        let other = &pair.colliders[if blocks_first { pair.collider2 } else { pair.collider1 }];
        if let (Some(blocks), Some(manifold)) = (self.blocks, pair.rigid_mut()) {
            remove_hidden_contacts(blocks, manifold, other, blocks_first);
        }
    }
}

/// Notes which entities may have met or parted. The order does not matter: the notes are sorted before use.
pub(super) struct Listener<'a> {
    pub doubts: Mutex<&'a mut Vec<Doubt>>,
}

impl EventHandler for Listener<'_> {
    fn handle_collision_event(
        &self,
        _: &RigidBodySet,
        colliders: &ColliderSet,
        event: CollisionEvent,
        _: Option<&ContactPair>,
    ) {
        // A removed collider's pairs were noted when it was removed.
        if let (Some(first), Some(second)) = (colliders.get(event.collider1()), colliders.get(event.collider2())) {
            let doubt = Doubt { pair: Pair::of(first, second), began: event.started() };
            self.doubts.lock().expect("nothing panics while holding the lock").push(doubt);
        }
    }

    fn handle_contact_force_event(&self, _: Real, _: &RigidBodySet, _: &ColliderSet, _: &ContactPair, _: Real) {}

    fn handle_soft_body_tear_event(&self, _: &SoftBodySet, _: &SoftBodyTearEvent) {}
}
