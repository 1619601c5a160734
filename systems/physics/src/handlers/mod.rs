//! The handlers that turn manifest rows into bodies, joints and collision layers.

mod bodies;
mod constraints;
mod fields;
mod layers;

pub use bodies::BodyRows;
pub use constraints::ConstraintRows;
pub use layers::CollisionLayerRows;
