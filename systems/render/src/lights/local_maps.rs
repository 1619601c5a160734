//! The shadow maps of a point or spot light. `lamp_shadow` in `shadows.glsl` must agree with their layout.

use glam::camera::rh::{proj::opengl, view};
use glam::{UVec2, Vec3};

use super::list::LocalLight;
use crate::Viewpoint;

/// Radians from the axis. A wider spot gets a cube, as one map would stretch too far at its edge.
const WIDEST_SINGLE_MAP: f32 = 1.1;
/// Metres to the near plane, unless the light sets one.
const DEFAULT_NEAR: f32 = 0.05;

pub(crate) struct LocalLightMaps {
    position: Vec3,
    /// A spot's axis and the tangent of its cone, if one map is enough.
    single: Option<(Vec3, f32)>,
    pub near: f32,
    pub far: f32,
}

impl LocalLightMaps {
    pub fn new(light: &LocalLight) -> Self {
        let settings = light.component.shadow;
        let far = if settings.max_z > 0.0 { settings.max_z } else { light.range };
        let near = if settings.min_z > 0.0 { settings.min_z } else { DEFAULT_NEAR };
        let single = match light.cone() {
            Some((_, outer)) if outer <= WIDEST_SINGLE_MAP => Some((light.direction, outer.tan().max(0.01))),
            _ => None,
        };
        Self { position: light.position, single, near: near.min(far / 2.0), far }
    }

    /// The columns and rows of tiles. A cube has a column for each axis, with the negative face in the upper row.
    pub fn tiles(&self) -> UVec2 {
        if self.single.is_some() { UVec2::ONE } else { UVec2::new(3, 2) }
    }

    /// The tangent of half a map's field of view, with a border of a few texels for the filter.
    pub fn spread(&self, texels: u32) -> f32 {
        self.single.map_or(1.0, |(_, tangent)| tangent) * (1.0 + 8.0 / texels as f32)
    }

    pub fn viewpoint(&self, tile: UVec2, texels: u32) -> Viewpoint {
        let face = Vec3::AXES[tile.x as usize] * if tile.y == 0 { 1.0 } else { -1.0 };
        let forward = self.single.map_or(face, |(axis, _)| axis);
        let up = if forward.y.abs() > 0.9 { Vec3::Z } else { Vec3::Y };
        let view = view::look_to_mat4(self.position, forward, up);
        let projection = opengl::perspective(2.0 * self.spread(texels).atan(), 1.0, self.near, self.far);
        Viewpoint::new(view.inverse(), projection, self.near, self.far)
    }
}
