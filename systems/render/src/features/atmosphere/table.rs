//! Colours that are worked out once on a grid, and interpolated afterwards.

use glam::{UVec2, Vec2, Vec3};
use rayon::prelude::*;

/// Colours over the unit square, stored at the centres of cells. The default one is black everywhere.
#[derive(Default)]
pub(super) struct ColorTable {
    size: UVec2,
    colors: Vec<Vec3>,
}

impl ColorTable {
    pub fn new(size: UVec2, color_at: &(dyn Fn(Vec2) -> Vec3 + Sync)) -> Self {
        Self { size, colors: map_cells(size, color_at) }
    }

    /// The colour at `uv`, filtered bilinearly and clamped at the edges.
    pub fn sample(&self, uv: Vec2) -> Vec3 {
        if self.colors.is_empty() {
            return Vec3::ZERO;
        }
        // Stopping just short of the last cell leaves a neighbour to blend with.
        let size = self.size.as_vec2();
        let at = (uv * size - 0.5).clamp(Vec2::ZERO, size - 1.001);
        let row = |y: usize| {
            let left = y * self.size.x as usize + at.x as usize;
            self.colors[left].lerp(self.colors[left + 1], at.x.fract())
        };
        row(at.y as usize).lerp(row(at.y as usize + 1), at.y.fract())
    }
}

/// The value at the centre of each cell of a grid over the unit square, row by row. It uses every core.
pub(super) fn map_cells<T: Send>(size: UVec2, value_at: &(dyn Fn(Vec2) -> T + Sync)) -> Vec<T> {
    let center = |index: u32| (UVec2::new(index % size.x, index / size.x).as_vec2() + 0.5) / size.as_vec2();
    (0..size.element_product()).into_par_iter().map(|index| value_at(center(index))).collect()
}
