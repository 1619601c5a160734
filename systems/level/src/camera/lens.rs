//! What a camera sees, and which camera is in use.

use std::cmp::Reverse;

use glam::Mat4;
use glam::camera::rh::proj::opengl;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_sim::{Identity, Sim};

use crate::{DEFAULT_LAYER_MASK, is_visible};

/// How a camera flattens the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum Projection {
    /// Distant things are smaller.
    #[default]
    Perspective,
    /// Parallel lines stay parallel.
    Orthographic,
}

/// A view from this entity's world position, down its local -Z with +Y up. Its scale plays no part.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Camera {
    /// Perspective or orthographic.
    pub projection: Projection,
    /// The vertical field of view, in radians.
    pub fov: f32,
    /// Metres seen across the picture's longer side, when orthographic, as in Blender.
    pub ortho_scale: f32,
    /// Metres to the near plane.
    pub clip_start: f32,
    /// Metres to the far plane.
    pub clip_end: f32,
    /// It draws the meshes whose mask shares a bit with this one.
    pub layer_mask: u32,
    /// The player whose view this is, and whose input steers it. `None` serves every player.
    pub player: Option<u8>,
    /// The visible camera with the highest priority is active. See [`activate_camera`].
    pub priority: i32,
}

impl Default for Camera {
    fn default() -> Self {
        Self {
            projection: Projection::Perspective,
            fov: 0.8,
            ortho_scale: 10.0,
            clip_start: 0.1,
            clip_end: 1000.0,
            layer_mask: DEFAULT_LAYER_MASK,
            player: None,
            priority: 0,
        }
    }
}

impl Camera {
    /// The matrix from view space to OpenGL's clip space, for a picture `aspect` times as wide as it is high.
    pub fn projection_matrix(&self, aspect: f32) -> Mat4 {
        match self.projection {
            Projection::Perspective => opengl::perspective(self.fov, aspect, self.clip_start, self.clip_end),
            Projection::Orthographic => {
                let height = self.ortho_scale / 2.0 / aspect.max(1.0);
                let width = height * aspect;
                opengl::orthographic(-width, width, -height, height, self.clip_start, self.clip_end)
            }
        }
    }
}

/// The camera through which `player` sees the game: one of their own before a shared one, then by priority, then the
/// oldest. Hidden cameras are passed over. Pass 0 in a game for one.
pub fn active_camera(sim: &Sim, player: usize) -> Option<Entity> {
    let mut cameras = sim.world.query::<(Entity, &Camera, Option<&Identity>)>();
    let usable = cameras.iter().filter(|(entity, camera, _)| {
        camera.player.is_none_or(|own| usize::from(own) == player) && is_visible(&sim.world, *entity)
    });
    let best = usable.max_by_key(|(entity, camera, identity)| {
        let age = Reverse((identity.map_or(u64::MAX, Identity::serial), *entity));
        (camera.player.is_some(), camera.priority, age)
    });
    best.map(|(entity, ..)| entity)
}

/// The entity that holds the [`Camera`] of `entity`: itself, or else the first below it, where exporters may put it.
pub fn lens_of(sim: &Sim, entity: Entity) -> Option<Entity> {
    crate::holder_of::<Camera>(sim, entity)
}

/// Gives the camera of `entity` a priority above every other's. Returns whether it has a camera.
pub fn activate_camera(sim: &mut Sim, entity: Entity) -> bool {
    let Some(lens) = lens_of(sim, entity) else { return false };
    let others = sim.world.query_mut::<(Entity, &Camera)>().into_iter().filter(|(other, _)| *other != lens);
    let highest = others.map(|(_, camera)| camera.priority).max().unwrap_or(0);
    if let Ok(camera) = sim.world.query_one_mut::<&mut Camera>(lens) {
        camera.priority = camera.priority.max(highest.saturating_add(1));
    }
    true
}
