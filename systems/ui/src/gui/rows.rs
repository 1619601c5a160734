//! Turns `GUI` rows into GUIs.

use std::sync::Arc;

use glam::{UVec2, uvec2};
use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::file_rows;
use tickstone_data::range::within;
use tickstone_data::{Diagnostic, ValueError};
use tickstone_sim::{Attachment, Handler, Row, Sim};

use super::component::{DEFAULT_TEXTURE_SIDE, Gui, GuiMode, MAX_TEXTURE_SIDE};
use super::follow::Follow;
use super::versions::file_in_force;
use crate::meshes::owned_meshes;

/// The handler of `GUI` rows.
pub struct GuiRows;

#[derive(Deserialize)]
struct GuiRow {
    #[serde(default, deserialize_with = "tickstone_data::file_path")]
    file: Option<String>,
    #[serde(default)]
    mode: GuiMode,
    foreground: Option<bool>,
    width: Option<u32>,
    height: Option<u32>,
    /// The game never hands such a row to this handler, and the player's side has no other kind.
    #[serde(default, rename = "local")]
    _local: bool,
}

impl Handler for GuiRows {
    fn types(&self) -> Vec<&str> {
        vec!["GUI"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        file_rows::attach_new_rows(sim, entity, rows, |gui: &Gui| gui.row, build_gui);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        file_rows::detach_row(sim, entity, row, |gui: &Gui| gui.row);
    }

    fn can_be_local(&self) -> bool {
        true
    }

    fn files(&self, row: &Row) -> Vec<String> {
        file_rows::named_files(row, &["file"])
    }
}

fn build_gui(sim: &Sim, entity: Entity, row: &mut Row, handle: u32) -> Option<Gui> {
    let fields: GuiRow = row.parse(sim)?;
    let resolution = uvec2(fields.width.unwrap_or(DEFAULT_TEXTURE_SIDE), fields.height.unwrap_or(DEFAULT_TEXTURE_SIDE));
    if fields.mode == GuiMode::Mesh {
        if let Err(error) = check_resolution(resolution) {
            file_rows::report_invalid(sim, row, &error);
            return None;
        }
        if owned_meshes(sim, entity).is_empty() {
            let warning = Diagnostic::warning("this GUI has no mesh to be shown on")
                .help("give the entity a mesh with texture coordinates, such as a MODEL of shape PLANE");
            row.report(sim, "mode", warning);
        }
    }

    let file = file_rows::load_file(sim, row, fields.file.as_deref(), file_in_force)?;
    let root = Arc::new(file.contents.root());

    // A target is looked up again on each click. This lookup reports a wrong one while the level loads.
    root.walk(&mut |control| {
        if let Some(target) = &control.target {
            row.reference(sim, "file", target);
        }
        // A followed entity is the game's, which the player's own `Sim` cannot look up.
        if let Some(Follow::Named(name)) = &control.follow
            && !sim.registry().is_local()
        {
            row.reference(sim, "file", name);
        }
    });

    Some(Gui {
        name: file.name,
        file: file.path,
        mode: fields.mode,
        foreground: fields.foreground.unwrap_or(true),
        resolution,
        design_size: file.contents.design_size,
        root,
        row: handle,
        ..Gui::default()
    })
}

fn check_resolution(resolution: UVec2) -> Result<(), ValueError> {
    within("width", resolution.x as f32, 1.0..=MAX_TEXTURE_SIDE as f32)?;
    within("height", resolution.y as f32, 1.0..=MAX_TEXTURE_SIDE as f32)
}
