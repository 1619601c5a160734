//! Bodies, joints, characters and queries.
//!
//! Start with [`SimPhysics`], which is in the prelude: it gives [`Sim`](crate::Sim) its methods for all of these.
//!
//! - An entity's [`Collider`]s, with a [`RigidBody`] or a [`Character`], make one body, and a [`Constraint`] joins two.
//!   Each is a level's row as a Rust value: pass it to the trait's `add_` method, since it is not a component.
//! - [`CollisionEnter`], [`CollisionExit`], [`TriggerEnter`] and [`TriggerExit`] are events, for
//!   [`Sim::events`](crate::Sim::events). [`CollisionLayers`] says what passes through what.
//! - A [`ShapeQuery`] casts rays and [`Volume`]s, and finds what lies in one.
//!
//! Units are metres, kilograms and seconds. The manual's page is `docs/physics.md`, which has each number's range.

pub use tickstone_physics::{
    AxisMode, AxisRule, BodyType, Character, Collider, ColliderShape, CollisionEnter, CollisionExit, CollisionLayer,
    CollisionLayers, Constraint, ConstraintKind, Contact, EventMessage, Hit, JointAxis, RigidBody, ShapeQuery,
    SimPhysics, TriggerEnter, TriggerExit, Volume, When,
};
