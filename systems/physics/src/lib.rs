//! Bodies, joints, characters and queries for Tickstone, on Rapier.
//!
//! Levels make bodies with COLLIDER, RIGIDBODY, CHARACTER, CONSTRAINT and COLLISION_LAYER rows. Systems make, move
//! and ask about them through the [`SimPhysics`] methods of `Sim`, and hear of them through [`CollisionEnter`],
//! [`CollisionExit`], [`TriggerEnter`] and [`TriggerExit`] events. All of it is snapshotted, hashed and saved.
//!
//! ```
//! use glam::{Vec3, vec3};
//! use tickstone_physics::{Collider, SimPhysics, RigidBody};
//! use tickstone_sim::{Registry, Sim, Stage, Transform};
//!
//! let mut registry = Registry::new();
//! tickstone_voxel::register(&mut registry);
//! tickstone_physics::register(&mut registry);
//! registry.system(Stage::Physics, "physics", tickstone_physics::step);
//! let mut sim = Sim::new(registry, 0);
//!
//! let floor = sim.spawn("Floor", (Transform::at(vec3(0.0, -0.5, 0.0)),));
//! sim.add_collider(floor, Collider::cuboid(vec3(10.0, 1.0, 10.0)))?;
//! let ball = sim.spawn("Ball", (Transform::at(vec3(0.0, 3.0, 0.0)),));
//! sim.add_collider(ball, Collider::sphere(0.5))?;
//! sim.add_rigid_body(ball, RigidBody::dynamic(1.0))?;
//!
//! for _ in 0..120 {
//!     sim.step(&[]);
//! }
//! let hit = sim.raycast(vec3(0.0, 5.0, 0.0), Vec3::NEG_Y, 10.0).expect("the ball is below");
//! assert_eq!((hit.entity, hit.distance.round()), (ball, 4.0));
//! # Ok::<(), tickstone_data::Diagnostic>(())
//! ```

mod action;
mod body;
mod character;
mod contacts;
mod crowding;
mod events;
mod handlers;
mod joints;
mod layer_lookup;
mod limits;
mod query;
mod rows;
mod save;
mod scratch;
mod shapes;
mod sim_physics;
mod solver;
mod state;
mod step;
mod sync;
mod terrain;
mod touches;
mod wireframe;

pub use action::{BodyAction, act};
pub use events::{CollisionEnter, CollisionExit, Contact, TriggerEnter, TriggerExit};
pub use handlers::{BodyRows, CollisionLayerRows, ConstraintRows};
pub use limits::MAX_SPEED;
pub use query::{Hit, ShapeQuery, Volume};
pub use rows::{
    AxisMode, AxisRule, BodyType, Character, Collider, ColliderShape, CollisionLayer, CollisionLayers, Constraint,
    ConstraintKind, EventMessage, JointAxis, RigidBody, When, animated_body_row, character_row, fitted_collider_row,
    has_invisible_collider, trigger_box_row,
};
pub use sim_physics::SimPhysics;
pub use step::step;
pub use wireframe::wireframe;

/// Registers physics' state, events and manifest handlers. The voxel world must be registered too, and [`step`] added
/// as a system. Colliders that are fitted to meshes need the `Assets` service.
pub fn register(registry: &mut tickstone_sim::Registry) {
    registry
        .internal_resource::<state::PhysicsState>("Physics")
        .internal_component::<CollisionLayer>("CollisionLayer")
        .event::<CollisionEnter>("CollisionEnter")
        .event::<CollisionExit>("CollisionExit")
        .event::<TriggerEnter>("TriggerEnter")
        .event::<TriggerExit>("TriggerExit")
        .service(shapes::TriangleCache::default())
        .handler(CollisionLayerRows)
        .handler(BodyRows)
        .handler(ConstraintRows);
}
