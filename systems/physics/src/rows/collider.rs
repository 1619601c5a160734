use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;

use crate::limits::{self, Invalid};

/// A COLLIDER row: one shape of an entity's body. With no [`RigidBody`](crate::RigidBody), the body is static.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Collider {
    /// The kind of shape.
    pub shape: ColliderShape,
    /// A trigger reports what enters it, and stops nothing.
    pub is_trigger: bool,
    /// Hides the entity's meshes when its level loads.
    pub make_invisible: bool,
    /// Fits the shape to the entity's meshes, ignoring `size`, `radius`, `height`, `center` and `rotation`.
    pub auto_fit: bool,
    /// Multiplies the shape by the entity's scale, its parents' included.
    pub apply_object_scale: bool,
    /// A box's full extents, in metres.
    pub size: Vec3,
    /// Of a sphere, capsule or cylinder, in metres.
    pub radius: f32,
    /// Of a capsule or cylinder, along Y and with its caps, in metres.
    pub height: f32,
    /// In the entity's own space.
    pub center: Vec3,
    /// In the entity's own space.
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
    /// What sends it.
    pub when: When,
    /// The entity that receives it, or its id.
    pub target: Value,
    /// The message's name.
    pub message: String,
    /// Unless this is empty, only entities with this tag count.
    pub filter_tag: String,
}

/// The occasions for an [`EventMessage`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum When {
    /// A trigger and another shape begin to overlap.
    #[default]
    TriggerEnter,
    /// They stop overlapping.
    TriggerExit,
    /// Two solid shapes begin to touch.
    CollisionEnter,
    /// They part.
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
        let (target, message) = (target.into(), message.into());
        self.event_messages.push(EventMessage { when, target, message, filter_tag: String::new() });
        self
    }

    pub(crate) fn needs_triangles(&self) -> bool {
        matches!(self.shape, ColliderShape::Convex | ColliderShape::Mesh)
    }

    pub(crate) fn needs_meshes(&self) -> bool {
        self.auto_fit || self.needs_triangles()
    }

    /// A size that this shape does not use, and that no shape could have. Exporters write 0 for a flat mesh.
    pub(crate) fn check_unused(&self) -> Result<(), Invalid> {
        let sizes = self.size.to_array().map(|size| ("size", size));
        let mut sizes = sizes.into_iter().chain([("radius", self.radius), ("height", self.height)]);
        sizes.try_for_each(|(field, size)| limits::amount(field, size))
    }

    /// Checks only the numbers that this shape uses: exporters write the others too.
    pub(crate) fn validate(&self) -> Result<(), Invalid> {
        if self.needs_meshes() {
            return Ok(());
        }
        match self.shape {
            ColliderShape::Box => limits::extents("size", self.size)?,
            ColliderShape::Sphere => limits::length("radius", self.radius)?,
            _ => limits::length("radius", self.radius).and(limits::length("height", self.height))?,
        }
        limits::point("center", self.center)?;
        limits::rotation("rotation", self.rotation).map(drop)
    }
}
