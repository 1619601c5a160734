//! The COLLIDER row.

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;
use tickstone_sim::Attachments;

use crate::limits::{self, InvalidValue};

pub(crate) const COLLIDER: &str = "COLLIDER";

/// A COLLIDER row: one shape of an entity's body. With no [`RigidBody`](crate::RigidBody), the body is static.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Collider {
    /// The kind of shape.
    pub shape: ColliderShape,
    /// A trigger reports what enters it, and stops nothing.
    #[doc(alias = "sensor")]
    pub is_trigger: bool,
    /// Hides the entity's meshes when its level loads.
    pub make_invisible: bool,
    /// Fits the shape to the entity's meshes, ignoring `size`, `radius`, `height`, `center` and `rotation`.
    pub auto_fit: bool,
    /// Multiplies the shape by the entity's scale, its parents' included.
    pub apply_object_scale: bool,
    /// A box's full extents, in metres.
    pub size: Vec3,
    /// The radius of a sphere, capsule or cylinder, in metres.
    pub radius: f32,
    /// The height of a capsule or cylinder, along Y and with its caps, in metres.
    pub height: f32,
    /// The shape's centre, in the entity's own space.
    pub center: Vec3,
    /// The shape's rotation, in the entity's own space.
    pub rotation: Quat,
    /// Sent when anything meets or leaves any of the entity's colliders.
    pub event_messages: Vec<EventMessage>,
}

/// The kinds of [`Collider`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ColliderShape {
    /// A cuboid.
    #[default]
    Box,
    /// A ball.
    Sphere,
    /// A cylinder along Y with round ends.
    Capsule,
    /// A cylinder along Y.
    Cylinder,
    /// The convex hull of the entity's meshes.
    Convex,
    /// The triangles of the entity's meshes. On a dynamic body or a trigger, convex parts that approximate them.
    Mesh,
}

/// A message that a [`Collider`] sends. Its source is the entity that was met, not the collider's owner.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct EventMessage {
    /// The event that sends it.
    pub when: When,
    /// The entity that receives it, or its id.
    pub target: Value,
    /// The message's name.
    pub message: String,
    /// Unless this is empty, only entities with this tag count.
    pub filter_tag: String,
}

/// The events that can send an [`EventMessage`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
#[doc(alias = "ContactEventKind")]
pub enum When {
    /// A trigger and another shape begin to overlap.
    #[default]
    TriggerEnter,
    /// A trigger and another shape stop overlapping.
    TriggerExit,
    /// Two solid shapes begin to touch.
    CollisionEnter,
    /// Two solid shapes stop touching.
    CollisionExit,
}

impl Default for Collider {
    fn default() -> Self {
        Self {
            shape: ColliderShape::Box,
            is_trigger: false,
            make_invisible: false,
            auto_fit: true,
            apply_object_scale: true,
            size: Vec3::ONE,
            radius: 0.5,
            height: 2.0,
            center: Vec3::ZERO,
            rotation: Quat::IDENTITY,
            event_messages: Vec::new(),
        }
    }
}

impl Collider {
    /// A shape fitted to the entity's meshes.
    pub fn fitted(shape: ColliderShape) -> Self {
        Self { shape, ..Self::default() }
    }

    /// A box with these full extents.
    pub fn cuboid(size: Vec3) -> Self {
        Self { size, auto_fit: false, ..Self::default() }
    }

    /// A ball.
    pub fn sphere(radius: f32) -> Self {
        Self { radius, auto_fit: false, ..Self::fitted(ColliderShape::Sphere) }
    }

    /// An upright capsule. The height includes the caps.
    pub fn capsule(radius: f32, height: f32) -> Self {
        Self { radius, height, auto_fit: false, ..Self::fitted(ColliderShape::Capsule) }
    }

    /// An upright cylinder.
    pub fn cylinder(radius: f32, height: f32) -> Self {
        Self { radius, height, auto_fit: false, ..Self::fitted(ColliderShape::Cylinder) }
    }

    /// The same shape as a trigger.
    #[must_use]
    pub fn trigger(self) -> Self {
        Self { is_trigger: true, ..self }
    }

    /// The same shape, centred on a point of the entity's own space.
    #[must_use]
    pub fn at(self, center: Vec3) -> Self {
        Self { center, ..self }
    }

    /// The same shape, which also sends `target` a message about whatever it meets.
    #[must_use]
    pub fn sending(mut self, when: When, target: Entity, message: impl Into<String>) -> Self {
        self.event_messages.push(EventMessage {
            when,
            target: target.into(),
            message: message.into(),
            filter_tag: String::new(),
        });
        self
    }

    pub(crate) fn needs_triangles(&self) -> bool {
        matches!(self.shape, ColliderShape::Convex | ColliderShape::Mesh)
    }

    pub(crate) fn needs_meshes(&self) -> bool {
        self.auto_fit || self.needs_triangles()
    }

    /// Finds a size that no shape could have, even if this shape does not use it. Zero passes, because exporters write
    /// it for a flat mesh.
    pub(crate) fn check_unused(&self) -> Result<(), InvalidValue> {
        for extent in self.size.to_array() {
            limits::non_negative("size", extent)?;
        }
        limits::non_negative("radius", self.radius)?;
        limits::non_negative("height", self.height)
    }

    /// Checks only the numbers that this shape uses: exporters write the others too.
    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        if self.needs_meshes() {
            return Ok(());
        }
        match self.shape {
            ColliderShape::Box => limits::extents("size", self.size)?,
            ColliderShape::Sphere => limits::length("radius", self.radius)?,
            _ => {
                limits::length("radius", self.radius)?;
                limits::length("height", self.height)?;
            }
        }
        limits::point("center", self.center)?;
        limits::rotation("rotation", self.rotation)?;
        Ok(())
    }
}

/// Whether any of an entity's COLLIDER rows asks for its meshes to be hidden.
pub fn has_invisible_collider(rows: &Attachments) -> bool {
    rows.of_type(COLLIDER).any(|row| row.data.get("makeInvisible").and_then(Value::as_bool) == Some(true))
}
