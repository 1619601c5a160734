//! Memory that ticks reuse, so that a steady tick allocates nothing.

use hecs::{Entity, PreparedQuery};
use rapier3d::geometry::{SharedShape, TypedShape};
use tickstone_sim::{Parent, Transform};

use crate::character::Obstacle;

pub(crate) type TransformQuery = (Option<&'static mut Transform>, Option<&'static Parent>);

/// Nothing in here affects a result, so a copy starts empty.
#[derive(Default)]
pub(crate) struct Scratch {
    pub transforms: PreparedQuery<TransformQuery>,
    /// The entities that the game has moved, with their world transforms; `None` for one that is gone.
    pub moved: Vec<(Entity, Option<Transform>)>,
    /// The moving bodies that have a parent, each after its depth in the hierarchy.
    pub children: Vec<(usize, Entity)>,
    pub obstacles: Vec<Obstacle>,
    last_shape: Option<SharedShape>,
}

impl Scratch {
    /// Returns the previous shape if it equals this one. Games create many equal bodies in a row, and when those share
    /// one shape the solver finds it in the processor's cache.
    pub fn share_shape(&mut self, shape: SharedShape) -> SharedShape {
        if let Some(last) = &self.last_shape
            && is_same_primitive(last, &shape)
        {
            return last.clone();
        }
        self.last_shape = Some(shape.clone());
        shape
    }
}

impl Clone for Scratch {
    fn clone(&self) -> Self {
        Self::default()
    }
}

fn is_same_primitive(a: &SharedShape, b: &SharedShape) -> bool {
    match (a.as_typed_shape(), b.as_typed_shape()) {
        (TypedShape::Cuboid(a), TypedShape::Cuboid(b)) => a == b,
        (TypedShape::Ball(a), TypedShape::Ball(b)) => a == b,
        _ => false,
    }
}
