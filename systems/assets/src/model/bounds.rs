//! Axis-aligned bounding boxes.

use glam::{Mat4, Vec3};
use serde::{Deserialize, Serialize};

/// A box aligned with the axes.
#[doc(alias = "AABB", alias = "bounding box")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Bounds {
    /// The corner with the least coordinates.
    pub min: Vec3,
    /// The corner with the greatest coordinates.
    pub max: Vec3,
}

impl Bounds {
    /// The smallest box that holds the points, if there are any.
    pub fn around(points: impl IntoIterator<Item = Vec3>) -> Option<Self> {
        points.into_iter().map(|point| Self { min: point, max: point }).reduce(Self::union)
    }

    /// The smallest box that holds both.
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// The middle.
    pub fn center(self) -> Vec3 {
        (self.min + self.max) * 0.5
    }

    /// The full extents.
    pub fn size(self) -> Vec3 {
        self.max - self.min
    }

    /// The smallest box that holds this one after an affine transform.
    pub fn transformed(self, matrix: Mat4) -> Self {
        let center = matrix.transform_point3(self.center());
        // Along each axis, the farthest corner is the one at which every term has the same sign.
        let half = matrix.abs().transform_vector3(self.size() * 0.5);
        Self { min: center - half, max: center + half }
    }
}

/// Grows `total` to hold `part`. `None` stands for an empty box.
pub(super) fn grow(total: &mut Option<Bounds>, part: Bounds) {
    *total = Some(match *total {
        Some(total) => total.union(part),
        None => part,
    });
}
