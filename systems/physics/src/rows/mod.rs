//! The manifest rows of physics: one type for each kind of row.

mod builders;
mod character;
mod collider;
mod constraint;
mod layer;
mod rigid_body;

pub use builders::{animated_body_row, character_row, fitted_collider_row, trigger_box_row};
pub(crate) use character::CHARACTER;
pub use character::Character;
pub(crate) use collider::COLLIDER;
pub use collider::{Collider, ColliderShape, EventMessage, When, has_invisible_collider};
pub(crate) use constraint::CONSTRAINT;
pub use constraint::{AxisMode, AxisRule, Constraint, ConstraintKind, JointAxis};
pub(crate) use layer::{COLLISION_LAYER, DEFAULT_LAYER};
pub use layer::{CollisionLayer, CollisionLayers};
pub(crate) use rigid_body::RIGID_BODY;
pub use rigid_body::{BodyType, RigidBody};
