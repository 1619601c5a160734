//! What authors write: one type for each kind of manifest row.

mod character;
mod collider;
mod constraint;
mod layer;
mod rigid_body;

pub use character::Character;
pub use collider::{Collider, ColliderShape, EventMessage, When};
pub use constraint::{AxisMode, AxisRule, Constraint, ConstraintKind, JointAxis};
pub(crate) use layer::DEFAULT_LAYER;
pub use layer::{CollisionLayer, CollisionLayers};
pub use rigid_body::{BodyType, RigidBody};
