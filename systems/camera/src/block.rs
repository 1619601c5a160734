//! Lenses from files: a model's camera, and an entity's `camera` block.

use std::f32::consts::PI;

use hecs::Entity;
use serde::Deserialize;
use tickstone_data::Diagnostic;
use tickstone_sim::{Row, Sim};
use tickstone_appearance::{Camera, Projection};

use crate::load::own_nodes;

/// The priorities of a manifest's first camera and of its first marked one. A model's own cameras have 0.
const FIRST: i32 = 1;
const MARKED: i32 = 2;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Kind {
    #[serde(alias = "PERSPECTIVE")]
    Persp,
    #[serde(alias = "ORTHOGRAPHIC")]
    Ortho,
    Pano,
}

/// What is left out keeps the value of the model's camera, or else the default.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Block {
    #[serde(rename = "type")]
    kind: Option<Kind>,
    clip_start: Option<f32>,
    clip_end: Option<f32>,
    fov: Option<f32>,
    ortho_scale: Option<f32>,
    active: bool,
    layer_mask: Option<i64>,
    player: Option<u8>,
}

#[doc(hidden)]
impl From<&tickstone_assets::Camera> for Camera {
    fn from(camera: &tickstone_assets::Camera) -> Self {
        /// Stands in for an unlimited far plane, as a multiple of the near one.
        const DEEPEST: f32 = 100_000.0;
        let default = Self::default();
        let clip_end = camera.far.unwrap_or(default.clip_end.max(camera.near * DEEPEST));
        let lens = Self { clip_start: camera.near, clip_end, ..default };
        match camera.projection {
            tickstone_assets::Projection::Perspective { fov } => Self { fov, ..lens },
            tickstone_assets::Projection::Orthographic { half_width, half_height } => {
                let ortho_scale = 2.0 * half_width.abs().max(half_height.abs());
                Self { projection: Projection::Orthographic, ortho_scale, ..lens }
            }
        }
    }
}

/// Applies an entity's `camera` block to the lens at or below it, which is made if there is none.
pub(crate) fn apply_camera(sim: &mut Sim, entity: Entity, mut row: Row) {
    let Some(block) = row.parse::<Block>(sim) else { return };
    let holder = own_nodes(sim, entity).into_iter().find(|&node| sim.world.satisfies::<&Camera>(node));
    let holder = holder.unwrap_or(entity);
    let before: Camera = sim.get(holder).unwrap_or_default();
    if block.kind == Some(Kind::Pano) {
        let warning = Diagnostic::warning("a panoramic camera is drawn as a perspective one");
        row.report(sim, "type", warning.help("make the camera's type PERSP or ORTHO"));
    }
    let rank = if block.active { MARKED } else { FIRST };
    let is_taken = sim.world.query_mut::<&Camera>().into_iter().any(|other| other.priority >= rank);
    let lens = Camera {
        projection: match block.kind {
            Some(Kind::Persp | Kind::Pano) => Projection::Perspective,
            Some(Kind::Ortho) => Projection::Orthographic,
            None => before.projection,
        },
        fov: block.fov.filter(|_| block.kind != Some(Kind::Pano)).unwrap_or(before.fov),
        ortho_scale: block.ortho_scale.unwrap_or(before.ortho_scale),
        clip_start: block.clip_start.unwrap_or(before.clip_start),
        clip_end: block.clip_end.unwrap_or(before.clip_end),
        layer_mask: block.layer_mask.map_or(before.layer_mask, |mask| mask as u32),
        player: block.player.or(before.player),
        priority: if is_taken { before.priority } else { rank },
    };
    match check(&lens) {
        Ok(()) => _ = sim.world.insert_one(holder, lens),
        Err((field, error)) => row.fail(sim, field, error),
    }
}

/// The first field that would give no picture. Those that the projection does not use may hold anything.
fn check(lens: &Camera) -> Result<(), (&'static str, Diagnostic)> {
    let require = |field: &'static str, value: f32, is_good: bool, help: &str| {
        let error = || (field, Diagnostic::error(format!("the camera's {field} is {value}")).help(help));
        (is_good && value.is_finite()).then_some(()).ok_or_else(error)
    };
    let Camera { fov, ortho_scale, clip_start, clip_end, .. } = *lens;
    if lens.projection == Projection::Perspective {
        require("fov", fov, fov > 0.0 && fov < PI, "give radians, between 0 and 3.14; 60 degrees are 1.05")?;
        require("clipStart", clip_start, clip_start > 0.0, "give a distance above 0, such as 0.1")?;
    } else {
        require("orthoScale", ortho_scale, ortho_scale > 0.0, "give the metres seen across the picture, above 0")?;
        require("clipStart", clip_start, true, "give a distance, such as 0.1")?;
    }
    require("clipEnd", clip_end, clip_end > clip_start, "give a distance beyond clipStart")
}
