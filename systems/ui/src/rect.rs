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
}
