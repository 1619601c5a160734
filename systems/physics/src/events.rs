//! What physics tells the game. Each meeting raises its event twice, once for each of the two entities.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

/// Where and how hard two solid bodies touch, as one of them feels it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Contact {
    /// In the world.
    pub point: Vec3,
    /// Away from the other entity: up, for a crate on a floor.
    pub normal: Vec3,
    /// What kept them apart in the last tick, in newton seconds. Zero unless one of them is dynamic.
    pub impulse: f32,
    /// The gap, in metres: negative where they overlap. Bodies touch from about two centimetres.
    pub distance: f32,
}

/// Two solid bodies have begun to touch.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CollisionEnter {
    /// Whom this copy of the event is for.
    pub entity: Entity,
    /// What it met.
    pub other: Entity,
    /// As `entity` feels it.
    pub contact: Contact,
}

/// Two solid bodies have parted, or one has gone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CollisionExit {
    /// Whom this copy of the event is for.
    pub entity: Entity,
    /// What it left. It may no longer exist.
    pub other: Entity,
}

/// Two entities have begun to overlap, by a trigger of either.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TriggerEnter {
    /// Whom this copy of the event is for.
    pub entity: Entity,
    /// What it met.
    pub other: Entity,
}

/// Two entities no longer overlap by a trigger, or one has gone.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct TriggerExit {
    /// Whom this copy of the event is for.
    pub entity: Entity,
    /// What it left. It may no longer exist.
    pub other: Entity,
}

impl Contact {
    /// The same contact, as the other entity feels it.
    pub(crate) fn reversed(self) -> Self {
        Self { normal: Vec3::ZERO - self.normal, ..self }
    }
}
