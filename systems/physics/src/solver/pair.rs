//! Pairs of entities that touch, or that may have started or stopped touching.

use hecs::Entity;
use rapier3d::geometry::Collider;
use serde::{Deserialize, Serialize};

use super::ColliderOwner;

/// Two entities that touch, or that overlap by a trigger. The lower entity comes first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct EntityPair {
    pub entities: [Entity; 2],
    pub trigger: bool,
}

/// A pair that must be checked after the step, because two of its colliders started or stopped touching.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) struct PendingContact {
    pub pair: EntityPair,
    /// Whether the two colliders started touching, however briefly.
    pub began: bool,
}

impl EntityPair {
    pub fn new(a: Entity, b: Entity, trigger: bool) -> Self {
        Self { entities: [a.min(b), a.max(b)], trigger }
    }

    pub fn of(a: &Collider, b: &Collider) -> Self {
        Self::new(ColliderOwner::of(a).entity, ColliderOwner::of(b).entity, a.is_sensor() || b.is_sensor())
    }
}
