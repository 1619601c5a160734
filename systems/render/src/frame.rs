//! Everything that features share during one frame.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use glam::{Mat4, UVec2, Vec3};
use hecs::Entity;
use tickstone_appearance::{PoseHistory, SceneSettings};
use tickstone_assets::Assets;
use tickstone_sim::Sim;

use crate::debug_line::LineEnd;
use crate::lights::Lights;
use crate::local_scene::{LocalScene, Side};
use crate::probe_volume::ProbeVolume;
use crate::view_job::ViewJob;
use crate::{Gpu, Item, Settings, Uniform, Viewpoint};

/// A picture that is shown, unlit, in place of a mesh's material, as on a monitor.
#[derive(Clone)]
pub(crate) struct MeshTexture {
    /// It holds what a pass draws: sRGB in a plain texture, bottom row first, with premultiplied alpha.
    pub texture: Uniform,
    /// Whether its alpha lets the background through.
    pub translucent: bool,
}

/// A view on the screen, or one eye of it.
pub(crate) struct ScreenEye {
    pub viewpoint: Viewpoint,
    /// The pixels that it fills, counted from the bottom left.
    pub area: glium::Rect,
    pub layer_mask: u32,
}

/// The frame being drawn.
pub struct Frame<'a> {
    /// The GPU.
    pub gpu: &'a Gpu,
    /// The game, which drawing cannot change.
    pub sim: &'a Sim,
    /// The game's files.
    pub assets: &'a Assets,
    /// What the level asks for.
    pub scene: &'a SceneSettings,
    /// What the player's machine allows.
    pub settings: &'a Settings,
    /// Changes whenever a scene starts.
    pub scene_generation: u64,
    /// How far the frame is from the tick before (0) to the simulation's own state (1).
    pub blend: f32,
    /// Seconds of game time, with `blend` counted in.
    pub seconds: f64,
    /// Pixels of the whole output.
    pub size: UVec2,
    /// The first view on the screen. Draw with [`Pass::eye`](crate::Pass::eye), which follows every view.
    pub camera: Viewpoint,
    /// Whether this is a single picture, which should wait for background work rather than leave something out.
    pub still: bool,
    /// The lights that are on. A feature may change them in its update.
    pub(crate) lights: Lights,
    /// The share of the scene's pixels that the frame budget allows.
    pub(crate) pixel_share: f32,
    /// In the order of drawing.
    pub(crate) screen_eyes: Vec<ScreenEye>,
    pub(crate) local: Option<LocalScene<'a>>,
    pub(crate) poses: &'a PoseHistory,
    pub(crate) items: Vec<Item>,
    /// The feature that is submitting now.
    pub(crate) current_feature: usize,
    /// Whether some geometry is still being prepared; see [`mark_incomplete`](Self::mark_incomplete).
    pub(crate) incomplete: bool,
    pub(crate) mesh_textures: HashMap<Entity, MeshTexture>,
    pub(crate) lines: Vec<LineEnd>,
    pub(crate) probes: Vec<Rc<ProbeVolume>>,
    /// The views of reflection probes, which are drawn before the game's own.
    pub(crate) captures: Vec<ViewJob>,
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Frame")
            .field("seconds", &self.seconds)
            .field("size", &self.size)
            .field("items", &self.items.len())
            .finish_non_exhaustive()
    }
}

impl<'a> Frame<'a> {
    /// Where an entity is drawn in this frame: its world transform, interpolated between ticks.
    pub fn pose(&self, entity: Entity) -> Mat4 {
        self.poses.get(self.sim, entity, self.blend)
    }

    /// The game, and then the player's own `Sim` if there is one.
    pub(crate) fn sims(&self) -> impl Iterator<Item = (Side, &'a Sim)> + use<'a> {
        std::iter::once((Side::Game, self.sim)).chain(self.local.map(|local| (Side::Local, local.own)))
    }

    /// Where an entity of either side is drawn. The player's own are placed in each frame, so they need no blending.
    pub(crate) fn pose_on(&self, side: Side, entity: Entity) -> Mat4 {
        match self.local {
            Some(local) if side == Side::Local => local.own.world_matrix(entity).into(),
            _ => self.pose(entity),
        }
    }

    /// Pixels of the scene for each pixel of the output, along a side: 1, or less under a low preset.
    pub fn scene_scale(&self) -> f32 {
        // Both limits are shares of an area, so their square roots apply to a side.
        let allowed_share = self.settings.max_scene_pixels as f32 / self.size.as_vec2().element_product();
        allowed_share.min(1.0).sqrt() * self.pixel_share.sqrt()
    }

    /// Draws a debug line of this linear colour in this frame. Call it while submitting, or from a before-frame hook.
    pub fn line(&mut self, from: Vec3, to: Vec3, color: Vec3) {
        self.lines.push(LineEnd::new(from, color));
        self.lines.push(LineEnd::new(to, color));
    }

    /// Adds an item, which the calling feature will be asked to draw, so call it from
    /// [`Feature::submit`](crate::Feature::submit) and not from a hook. One that is not drawn, or whose bounds are not
    /// finite, is ignored.
    pub fn submit(&mut self, mut item: Item) {
        if item.drawing.drawn && item.bounds.size().is_finite() {
            item.feature = self.current_feature;
            self.items.push(item);
        }
    }

    /// The items submitted so far.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// Says that geometry is still on its way, so that frozen shadows and probes are not kept from this frame.
    pub fn mark_incomplete(&mut self) {
        self.incomplete = true;
    }

    /// Shows a picture on an entity's own mesh in this frame. Call it while submitting, before the `meshes` feature.
    pub(crate) fn show_on_mesh(&mut self, entity: Entity, texture: MeshTexture) {
        self.mesh_textures.insert(entity, texture);
    }
}
