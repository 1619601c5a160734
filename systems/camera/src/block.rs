//! Reading an entity's `camera` block.

use std::f32::consts::PI;

use hecs::Entity;
use serde::Deserialize;
use tickstone_appearance::{Camera, Projection, owned_nodes};
use tickstone_data::Diagnostic;
use tickstone_sim::{Row, Sim};

/// The priority of a manifest's first camera. A model's own cameras have 0.
const FIRST_PRIORITY: i32 = 1;
/// The priority of the first camera that is marked `active`.
const ACTIVE_PRIORITY: i32 = 2;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum ProjectionKind {
    #[serde(alias = "PERSPECTIVE")]
    Persp,
    #[serde(alias = "ORTHOGRAPHIC")]
    Ortho,
    Pano,
}

/// A field that is left out keeps the value of the model's camera, or else the default.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct CameraBlock {
    #[serde(rename = "type")]
    kind: Option<ProjectionKind>,
    clip_start: Option<f32>,
    clip_end: Option<f32>,
    fov: Option<f32>,
    ortho_scale: Option<f32>,
    active: bool,
    /// Blender's field is signed, so the top bit can arrive as a negative number.
    layer_mask: Option<i64>,
    player: Option<u8>,
}

impl CameraBlock {
    fn overwrite(&self, camera: &mut Camera) {
        camera.projection = match self.kind {
            Some(ProjectionKind::Persp | ProjectionKind::Pano) => Projection::Perspective,
            Some(ProjectionKind::Ortho) => Projection::Orthographic,
            None => camera.projection,
        };
        // A panorama's field of view is too wide for the perspective camera that replaces it.
        if self.kind != Some(ProjectionKind::Pano) {
            camera.fov = self.fov.unwrap_or(camera.fov);
        }
        camera.ortho_scale = self.ortho_scale.unwrap_or(camera.ortho_scale);
        camera.clip_start = self.clip_start.unwrap_or(camera.clip_start);
        camera.clip_end = self.clip_end.unwrap_or(camera.clip_end);
        camera.layer_mask = self.layer_mask.map_or(camera.layer_mask, |mask| mask as u32);
        camera.player = self.player.or(camera.player);
    }
}

/// Applies an entity's `camera` block to the camera among its own nodes. If there is none, the entity gets one.
pub fn apply_camera_block(sim: &mut Sim, entity: Entity, mut row: Row) {
    let Some(block) = row.parse::<CameraBlock>(sim) else { return };
    if block.kind == Some(ProjectionKind::Pano) {
        let warning = Diagnostic::warning("a panoramic camera is drawn as a perspective one");
        row.report(sim, "type", warning.help("make the camera's type PERSP or ORTHO"));
    }

    let existing = owned_nodes(sim, entity).into_iter().find(|&node| sim.world.satisfies::<&Camera>(node));
    let lens = existing.unwrap_or(entity);
    let mut camera: Camera = sim.get(lens).unwrap_or_default();
    block.overwrite(&mut camera);

    // Only the first camera to ask for each priority gets it, so a later one takes the view only if it is the first
    // that is marked `active`.
    let priority = if block.active { ACTIVE_PRIORITY } else { FIRST_PRIORITY };
    let is_taken = sim.world.query_mut::<&Camera>().into_iter().any(|other| other.priority >= priority);
    if !is_taken {
        camera.priority = priority;
    }

    if let Err((field, error)) = check_camera(&camera) {
        row.fail(sim, field, error);
        return;
    }
    let _ = sim.world.insert_one(lens, camera);
}

/// The name of a field, and what is wrong with it.
type FieldError = (&'static str, Diagnostic);

/// Refuses the first field that would give no picture. Fields that the projection does not use may hold anything.
fn check_camera(camera: &Camera) -> Result<(), FieldError> {
    let Camera { fov, ortho_scale, clip_start, clip_end, .. } = *camera;
    if camera.projection == Projection::Perspective {
        check_field("fov", fov, fov > 0.0 && fov < PI, "give radians, between 0 and 3.14; 60 degrees are 1.05")?;
        check_field("clipStart", clip_start, clip_start > 0.0, "give a distance above 0, such as 0.1")?;
    } else {
        check_field("orthoScale", ortho_scale, ortho_scale > 0.0, "give the metres seen across the picture, above 0")?;
        check_field("clipStart", clip_start, true, "give a distance, such as 0.1")?;
    }
    check_field("clipEnd", clip_end, clip_end > clip_start, "give a distance beyond clipStart")
}

fn check_field(field: &'static str, value: f32, is_in_range: bool, help: &str) -> Result<(), FieldError> {
    if is_in_range && value.is_finite() {
        return Ok(());
    }
    Err((field, Diagnostic::error(format!("the camera's {field} is {value}")).help(help)))
}
