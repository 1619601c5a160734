//! Stretches an image over a box, while its corners keep their size and its edges their thickness.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use super::control::Control;
use super::style::Edges;
use crate::canvas::Canvas;
use crate::rect::Rect;

/// One of the three bands into which the box and the image are cut along an axis.
#[derive(Clone, Copy)]
struct Band {
    /// Its start and end on the canvas.
    place: [f32; 2],
    /// The texture coordinates there.
    uv: [f32; 2],
}

/// Paints the control's `image`, of `image_size` pixels, by its `slice`.
pub(super) fn paint_nine_patch(
    canvas: &mut Canvas,
    control: &Control,
    image_size: Vec2,
    rect: Rect,
    radius: f32,
    tint: Color,
) {
    let (Some(path), Some(Edges([top, right, bottom, left]))) = (&control.image, control.slice) else { return };
    // Corners that the box has no room for shrink, and keep their proportions.
    let corners = vec2(left + right, top + bottom).min(image_size);
    let scale = control.slice_scale.unwrap_or(1.0).min((rect.size() / corners).min_element());

    let columns = bands([rect.min.x, rect.max.x], image_size.x, [left, right], scale);
    for row in bands([rect.min.y, rect.max.y], image_size.y, [top, bottom], scale) {
        for column in columns {
            let cell = Rect { min: vec2(column.place[0], row.place[0]), max: vec2(column.place[1], row.place[1]) };
            if cell.size().cmpgt(Vec2::splat(1e-3)).all() {
                // Each patch is the whole box, clipped to its cell. So patches meet with no soft edge to show a seam.
                let uv_at = |point: Vec2| vec2(column.uv_at(point.x), row.uv_at(point.y));
                let uv = Rect { min: uv_at(rect.min), max: uv_at(rect.max) };
                canvas.clipped(cell, |canvas| canvas.image_part(rect, radius, path.clone(), uv, tint));
            }
        }
    }
}

/// `edges` are the image's pixels at either end that do not stretch, and `scale` the units that each covers.
fn bands([start, end]: [f32; 2], pixels: f32, edges: [f32; 2], scale: f32) -> [Band; 3] {
    let fit = (pixels / (edges[0] + edges[1])).min(1.0);
    let [first, last] = edges.map(|edge| edge * fit);
    let place = [start + first * scale, end - last * scale];
    // The stretched band runs between the middles of its outer pixels, or its neighbours would smear into it.
    let inset = ((pixels - first - last) / 2.0).min(0.5);
    [
        Band { place: [start, place[0]], uv: [0.0, first / pixels] },
        Band { place, uv: [(first + inset) / pixels, 1.0 - (last + inset) / pixels] },
        Band { place: [place[1], end], uv: [1.0 - last / pixels, 1.0] },
    ]
}

impl Band {
    /// The texture coordinate at any place, within the band or beyond it.
    fn uv_at(self, place: f32) -> f32 {
        self.uv[0] + (self.uv[1] - self.uv[0]) * (place - self.place[0]) / (self.place[1] - self.place[0])
    }
}
