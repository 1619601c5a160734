//! What a camera sees, and which camera is in use.

use std::cmp::Reverse;

use glam::Mat4;
use glam::camera::rh::proj::opengl;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Identity, Sim};

use crate::{DEFAULT_LAYER_MASK, is_visible};

/// How a camera flattens the world.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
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
#[non_exhaustive]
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
    /// The visible camera with the highest priority is active. See
    /// [`activate_camera`](crate::SimLevel::activate_camera).
    pub priority: i32,
}

crate::with_fields!(Camera {
    with_projection(projection: Projection),
    with_fov(fov: f32),
    with_ortho_scale(ortho_scale: f32),
    with_clip_start(clip_start: f32),
    with_clip_end(clip_end: f32),
    with_layer_mask(layer_mask: u32),
    with_player(player: u8),
    with_priority(priority: i32),
});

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

/// See [`SimLevel::active_camera`](crate::SimLevel::active_camera).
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

/// See [`SimLevel::lens_of`](crate::SimLevel::lens_of).
pub fn lens_of(sim: &Sim, entity: Entity) -> Option<Entity> {
    crate::holder_of::<Camera>(sim, entity)
}

pub fn activate_camera(sim: &mut Sim, entity: Entity) -> Result<(), Diagnostic> {
    let lens = lens_of(sim, entity).ok_or_else(|| {
        Diagnostic::error(format!("entity {} has no camera", sim.label(entity)))
            .help("give it a `camera` block in the level")
    })?;
    let others = sim.world.query_mut::<(Entity, &Camera)>().into_iter().filter(|(other, _)| *other != lens);
    let highest = others.map(|(_, camera)| camera.priority).max().unwrap_or(0);
    if let Ok(camera) = sim.world.query_one_mut::<&mut Camera>(lens) {
        camera.priority = camera.priority.max(highest.saturating_add(1));
    }
    Ok(())
}
