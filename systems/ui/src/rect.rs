//! The rectangle in which layouts and canvases are measured.

use glam::Vec2;

/// An axis-aligned rectangle. Y grows downwards.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Rect {
    /// The top left corner.
    pub min: Vec2,
    /// The bottom right corner.
    pub max: Vec2,
}

impl Rect {
    /// The whole of a texture.
    pub(crate) const UNIT: Self = Self { min: Vec2::ZERO, max: Vec2::ONE };

    /// Larger than any picture.
    pub(crate) const EVERYWHERE: Self = Self { min: Vec2::splat(-1e30), max: Vec2::splat(1e30) };

    /// A rectangle from its top left corner.
    pub fn new(min: Vec2, size: Vec2) -> Self {
        Self { min, max: min + size }
    }

    /// A rectangle from its middle.
    pub fn around(center: Vec2, size: Vec2) -> Self {
        Self::new(center - size / 2.0, size)
    }

    /// Width and height.
    pub fn size(self) -> Vec2 {
        self.max - self.min
    }

    /// The middle.
    pub fn center(self) -> Vec2 {
        (self.min + self.max) / 2.0
    }

    /// Whether the point is inside. The right and bottom edges are outside.
    pub fn contains(self, point: Vec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// This rectangle with every edge moved outwards by `margin`.
    pub fn grown(self, margin: f32) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    /// The left `fraction` of this rectangle.
    pub fn left_part(self, fraction: f32) -> Self {
        Self::new(self.min, self.size() * Vec2::new(fraction, 1.0))
    }

    /// The largest rectangle of the proportions of `size` that is centred in this one.
    pub fn fitting(self, size: Vec2) -> Self {
        let scale = (self.size() / size).min_element();
        Self::around(self.center(), size * scale)
    }

    pub(crate) fn moved(self, by: Vec2) -> Self {
        Self { min: self.min + by, max: self.max + by }
    }

    pub(crate) fn scaled(self, factors: Vec2) -> Self {
        Self { min: self.min * factors, max: self.max * factors }
    }

    /// The part that is in both. If there is none, it contains no point.
    pub(crate) fn intersection(self, other: Self) -> Self {
        Self { min: self.min.max(other.min), max: self.max.min(other.max) }
    }

    /// The smallest rectangle around both.
    pub(crate) fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    /// Whether the two have any area in common.
    pub(crate) fn overlaps(self, other: Self) -> bool {
        self.intersection(other).size().min_element() > 0.0
    }
}
