//! The size and the camera of the picture in which the UI is shown.

use glam::{Mat4, Vec2, Vec3, vec2};
use tickstone_appearance::Ray;

use crate::gui::DESIGN_SIZE;
use crate::rect::Rect;

/// The picture that the player is looking at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct View {
    /// Its size, in the pixels that pointer events use.
    pub size: Vec2,
    /// The part of it that the camera fills, from (0, 0) at the top left to (1, 1).
    pub area: Rect,
    /// From the world to clip space, with depth from -1 to 1.
    pub view_projection: Mat4,
    /// The camera's layer mask.
    pub layer_mask: u32,
}

impl Default for View {
    fn default() -> Self {
        Self { size: DESIGN_SIZE, area: Rect::UNIT, view_projection: Mat4::IDENTITY, layer_mask: u32::MAX }
    }
}

impl View {
    /// From the near plane through a pixel, with distances in metres.
    pub(super) fn ray_through(&self, pixel: Vec2) -> Ray {
        // Inverting a projection loses precision, so it is done in `f64`.
        let clip_to_world = self.view_projection.as_dmat4().inverse();
        let clip = (pixel / self.size - self.area.center()) / self.area.size() * vec2(2.0, -2.0);

        // The second point stops short of the far plane, which may be at infinity.
        let near = clip_to_world.project_point3(clip.extend(-1.0).as_dvec3());
        let further = clip_to_world.project_point3(clip.extend(0.5).as_dvec3());
        Ray { origin: near.as_vec3(), direction: (further - near).normalize().as_vec3() }
    }

    /// Where a point of the world is, counted as `area` is. It may be outside the picture, but not behind the camera
    /// or beyond its range.
    pub(super) fn project(&self, point: Vec3) -> Option<Vec2> {
        let clip = self.view_projection * point.extend(1.0);
        let normalized = clip.truncate() / clip.w;
        if clip.w > 0.0 && normalized.z.abs() <= 1.0 && normalized.is_finite() {
            Some(self.area.min + (normalized.truncate() * vec2(0.5, -0.5) + 0.5) * self.area.size())
        } else {
            None
        }
    }
}
