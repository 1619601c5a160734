//! The RIGIDBODY row.

use glam::Vec3;
use serde::{Deserialize, Serialize};

use crate::limits::{self, InvalidValue, MAX_QUANTITY, MIN_MASS};

pub(crate) const RIGID_BODY: &str = "RIGIDBODY";

/// A RIGIDBODY row: how an entity's colliders move. With no [`Collider`](crate::Collider), it gets a fitted box.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct RigidBody {
    /// What moves it.
    pub body_type: BodyType,
    /// In kilograms; only a dynamic body has any.
    pub mass: f32,
    /// Where two bodies touch, the lower friction counts.
    pub friction: f32,
    /// The share of its speed that a bounce keeps. Where two bodies meet, the higher counts.
    pub restitution: f32,
    /// Speed decays at this rate, per second.
    pub linear_damping: f32,
    /// Spin decays at this rate, per second.
    pub angular_damping: f32,
    /// Stays where it is, even in the air, until something disturbs it.
    pub start_asleep: bool,
    /// True puts the centre of mass in the middle of the bounds, false at `center_of_mass`, and none where the shapes
    /// balance.
    pub center_of_mass_auto_fit: Option<bool>,
    /// The centre of mass, in the entity's own space.
    pub center_of_mass: Vec3,
    /// Multiplies gravity for this body.
    pub gravity_scale: f32,
    /// Contacts and forces never turn it.
    pub lock_rotation: bool,
    /// Keeps it from passing through moving bodies at high speed. Static ones stop every body.
    #[doc(alias = "ccd")]
    pub bullet: bool,
}

/// What moves a [`RigidBody`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum BodyType {
    /// Gravity, forces and contacts move it. Changing its transform teleports it.
    #[default]
    Dynamic,
    /// Nothing moves it. Changing its transform teleports it.
    Static,
    /// It follows its transform. It pushes and carries other bodies, and nothing pushes it. A level may also call it
    /// KINEMATIC.
    #[serde(alias = "KINEMATIC")]
    #[doc(alias = "Kinematic")]
    Animated,
}

impl Default for RigidBody {
    fn default() -> Self {
        Self {
            body_type: BodyType::Dynamic,
            mass: 1.0,
            friction: 0.5,
            restitution: 0.2,
            linear_damping: 0.0,
            angular_damping: 0.0,
            start_asleep: false,
            center_of_mass_auto_fit: None,
            center_of_mass: Vec3::ZERO,
            gravity_scale: 1.0,
            lock_rotation: false,
            bullet: false,
        }
    }
}

impl RigidBody {
    /// A body of this many kilograms, moved by gravity, forces and contacts.
    pub fn dynamic(mass: f32) -> Self {
        Self { mass, ..Self::default() }
    }

    /// A body that follows its transform: a lift, a door, a paddle.
    pub fn animated() -> Self {
        Self { body_type: BodyType::Animated, ..Self::default() }
    }

    /// A body that stays put. Needed only to change friction or restitution.
    pub fn fixed() -> Self {
        Self { body_type: BodyType::Static, ..Self::default() }
    }

    /// The same body with another friction.
    #[must_use]
    pub fn with_friction(self, friction: f32) -> Self {
        Self { friction, ..self }
    }

    /// The same body with another restitution.
    #[must_use]
    pub fn with_restitution(self, restitution: f32) -> Self {
        Self { restitution, ..self }
    }

    pub(crate) fn validate(&self) -> Result<(), InvalidValue> {
        if self.body_type == BodyType::Dynamic {
            limits::within("mass", self.mass, MIN_MASS, MAX_QUANTITY)?;
        }
        limits::within("friction", self.friction, 0.0, 1e3)?;
        limits::within("restitution", self.restitution, 0.0, 10.0)?;
        limits::non_negative("linearDamping", self.linear_damping)?;
        limits::non_negative("angularDamping", self.angular_damping)?;
        limits::point("centerOfMass", self.center_of_mass)?;
        limits::within("gravityScale", self.gravity_scale, -1e3, 1e3)
    }
}
