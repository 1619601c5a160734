//! What a camera sees, and which camera is in use.

use std::cmp::Reverse;

use glam::Mat4;
use glam::camera::rh::proj::opengl;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::{Identity, Player, Sim, Work};

use crate::builders::with_fields;
use crate::nodes::find_at_or_below;
use crate::visibility::{DEFAULT_LAYER_MASK, Hidden};

/// How a camera projects the world onto the picture.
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
    /// The player whose view this is, and whose input steers it. `None` serves every player, unless the camera is
    /// under a `Player` entity: see `SimLevel::active_camera`.
    pub player: Option<u8>,
    /// The visible camera with the highest priority is active. See `SimLevel::activate_camera`.
    pub priority: i32,
}

with_fields!(Camera {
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
                // `ortho_scale` spans the longer side, which is the width if `aspect` is above 1.
                let half_height = self.ortho_scale / 2.0 / aspect.max(1.0);
                let half_width = half_height * aspect;
                opengl::orthographic(-half_width, half_width, -half_height, half_height, self.clip_start, self.clip_end)
            }
        }
    }

    /// Whether it would give a picture from `pose`.
    #[doc(hidden)]
    pub fn can_see_from(&self, pose: Mat4) -> bool {
        let projection = self.projection_matrix(1.0);
        pose.is_finite() && projection.is_finite() && projection.x_axis.x > 0.0 && self.clip_start < self.clip_end
    }
}

#[doc(hidden)]
impl From<&tickstone_assets::Camera> for Camera {
    fn from(source: &tickstone_assets::Camera) -> Self {
        /// glTF allows an infinite far plane. It becomes at least this multiple of the near plane.
        const FAR_OVER_NEAR: f32 = 100_000.0;

        let default = Self::default();
        let clip_end = source.far.unwrap_or(default.clip_end.max(source.near * FAR_OVER_NEAR));
        let camera = Self { clip_start: source.near, clip_end, ..default };
        match source.projection {
            tickstone_assets::Projection::Perspective { fov } => Self { fov, ..camera },
            tickstone_assets::Projection::Orthographic { half_width, half_height } => {
                let ortho_scale = 2.0 * half_width.abs().max(half_height.abs());
                Self { projection: Projection::Orthographic, ortho_scale, ..camera }
            }
        }
    }
}

/// Whose a camera is, to one player. Each is preferred to those before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Ownership {
    UnderAnotherPlayer,
    Shared,
    Own,
}

/// A camera's claim to be the active one. The fields are compared in order, and the greatest rank wins.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct CameraRank {
    ownership: Ownership,
    priority: i32,
    /// Reversed, so that the oldest camera wins.
    serial: Reverse<u64>,
    /// Decides between cameras that have no serial number.
    entity: Reverse<Entity>,
}

/// The camera through which `player` sees the game: one of their own before a shared one, then the highest priority,
/// then the oldest. Hidden cameras are skipped.
///
/// Once a camera is under a `Player` entity other than player 0, each camera under one is that player's own.
pub fn active_camera(sim: &Sim, player: usize) -> Option<Entity> {
    let is_hidden = |entity: Entity| sim.world.satisfies::<&Hidden>(entity);
    // While only player 0 has cameras under them, those stay shared, so that a cutscene's camera can take over.
    let mut cameras = sim.world.query::<(Entity, &Camera, Option<&Identity>)>();
    let follows_parents = cameras.iter().any(|(entity, camera, _)| {
        camera.player.is_none() && player_above(sim, entity).is_some_and(|owner| owner != 0)
    });

    let mut best: Option<CameraRank> = None;
    for (entity, camera, identity) in cameras.iter() {
        sim.charge(Work::Lookup, 2);
        let serves_player = camera.player.is_none_or(|owner| usize::from(owner) == player);
        if !serves_player || is_hidden(entity) || sim.ancestors(entity).any(is_hidden) {
            continue;
        }
        let inherited = if follows_parents { player_above(sim, entity) } else { None };
        let ownership = match camera.player.or(inherited) {
            Some(owner) if usize::from(owner) == player => Ownership::Own,
            Some(_) => Ownership::UnderAnotherPlayer,
            None => Ownership::Shared,
        };
        let rank = CameraRank {
            ownership,
            priority: camera.priority,
            serial: Reverse(identity.map_or(u64::MAX, Identity::serial)),
            entity: Reverse(entity),
        };
        best = best.max(Some(rank));
    }
    best.map(|rank| rank.entity.0)
}

/// The index of the nearest `Player` at or above `entity`.
fn player_above(sim: &Sim, entity: Entity) -> Option<u8> {
    let mut lineage = std::iter::once(entity).chain(sim.ancestors(entity));
    lineage.find_map(|owner| sim.get::<Player>(owner)).map(|player| player.index)
}

/// The entity that has the [`Camera`]: `entity` itself, or else its first descendant with one.
#[doc(alias = "camera_of")]
pub fn lens_of(sim: &Sim, entity: Entity) -> Option<Entity> {
    find_at_or_below::<Camera>(sim, entity)
}

/// Like [`lens_of`], but an entity with no camera is an error.
pub fn require_lens(sim: &Sim, entity: Entity) -> Result<Entity, Diagnostic> {
    lens_of(sim, entity).ok_or_else(|| {
        Diagnostic::error(format!("entity {} has no camera", sim.label(entity)))
            .help("give it a `camera` block in the level")
    })
}

/// Gives the camera at or below `entity` a priority above that of every other camera.
pub fn activate_camera(sim: &mut Sim, entity: Entity) -> Result<(), Diagnostic> {
    let lens = require_lens(sim, entity)?;

    let mut highest = None;
    for (other, camera) in &mut sim.world.query::<(Entity, &Camera)>() {
        sim.charge(Work::Scan, 1);
        if other != lens {
            highest = highest.max(Some(camera.priority));
        }
    }
    let needed = highest.unwrap_or(0).saturating_add(1);

    if let Ok(camera) = sim.world.query_one_mut::<&mut Camera>(lens) {
        camera.priority = camera.priority.max(needed);
    }
    Ok(())
}
