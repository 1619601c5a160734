//! Collision and trigger events. Each is raised twice, once for each of the two entities.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

/// Where and how hard two solid bodies touch, from the point of view of one of them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// In world space.
    pub point: Vec3,
    /// Points away from the other entity: up, for a crate on a floor.
    pub normal: Vec3,
    /// The impulse that kept them apart in the last tick, in newton seconds. Zero unless one of them is dynamic.
    pub impulse: f32,
    /// The gap, in metres: negative where they overlap. Bodies touch from about two centimetres.
    pub distance: f32,
}

/// Two solid bodies have begun to touch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CollisionEnter {
    /// The entity that this copy of the event is for.
    pub entity: Entity,
    /// The entity that it met.
    pub other: Entity,
    /// The contact, from the point of view of `entity`.
    pub contact: Contact,
}

/// Two solid bodies have parted, or one has been removed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CollisionExit {
    /// The entity that this copy of the event is for.
    pub entity: Entity,
    /// The entity that it left, which may no longer exist.
    pub other: Entity,
}

/// A trigger of one entity has begun to overlap another entity.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TriggerEnter {
    /// The entity that this copy of the event is for.
    pub entity: Entity,
    /// The entity that it met.
    pub other: Entity,
}

/// A trigger of one entity no longer overlaps the other entity, or one has been removed.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TriggerExit {
    /// The entity that this copy of the event is for.
    pub entity: Entity,
    /// The entity that it left, which may no longer exist.
    pub other: Entity,
}

impl Contact {
    /// The same contact, from the other entity's point of view.
    pub(crate) fn reversed(self) -> Self {
        // Negation would turn each zero into a negative zero, which hashes and prints differently.
        Self { normal: Vec3::ZERO - self.normal, ..self }
    }
}
