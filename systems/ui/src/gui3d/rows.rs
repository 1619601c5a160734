//! Turns `GUI3D_*` rows into 3D buttons and panels.

use std::sync::Arc;

use glam::{Mat4, Vec2};
use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::{Assets, Bounds, file_rows};
use tickstone_data::Diagnostic;
use tickstone_sim::{Attachment, Handler, Identity, Row, Sim};

use super::arrange::{Arranged, arrange_panels};
use super::button::{BUTTON_SIZE, Button3d, ButtonKind, ClickMessage};
use super::panel::{Panel3d, PanelKind};
use crate::meshes::owned_meshes;

/// How the row type of every 3D button and panel starts.
pub const GUI3D_PREFIX: &str = "GUI3D_";

const BUTTON_TYPES: [(&str, ButtonKind); 4] = [
    ("GUI3D_BUTTON", ButtonKind::Plain),
    ("GUI3D_HOLO", ButtonKind::Holographic),
    ("GUI3D_TOUCH_HOLO", ButtonKind::Touch),
    ("GUI3D_MESH", ButtonKind::Mesh),
];

const PANEL_TYPES: [(&str, PanelKind); 5] = [
    ("GUI3D_STACK", PanelKind::Stack),
    ("GUI3D_PLANE", PanelKind::Plane),
    ("GUI3D_SPHERE", PanelKind::Sphere),
    ("GUI3D_CYLINDER", PanelKind::Cylinder),
    ("GUI3D_SCATTER", PanelKind::Scatter),
];

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ButtonRow {
    name: Option<Arc<str>>,
    text: Option<Arc<str>>,
    #[serde(deserialize_with = "tickstone_data::file_path")]
    image: Option<String>,
    tooltip: Option<Arc<str>>,
    events: Vec<EventRow>,
    /// Accepted and ignored: a face is drawn as shapes, not into a texture.
    #[serde(rename = "contentResolution")]
    _content_resolution: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EventRow {
    target: Option<String>,
    message: Arc<str>,
}

/// The handler of the rows that make a [`Button3d`].
pub(crate) struct ButtonRows;

impl Handler for ButtonRows {
    fn types(&self) -> Vec<&str> {
        BUTTON_TYPES.iter().map(|&(name, _)| name).collect()
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let Some(row) = only_new_row(sim, rows, "3D button") else { return };
        let Some(&(_, kind)) = BUTTON_TYPES.iter().find(|(name, _)| *name == row.kind()) else { return };
        let Some(button) = build_button(sim, entity, row, kind) else {
            row.reject();
            return;
        };
        let _ = sim.world.insert_one(entity, button);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            let _ = sim.world.remove_one::<Button3d>(entity);
        }
    }

    fn files(&self, row: &Row) -> Vec<String> {
        file_rows::named_files(row, &["image"])
    }
}

/// The handler of the rows that make a 3D panel.
pub(crate) struct PanelRows;

impl Handler for PanelRows {
    fn types(&self) -> Vec<&str> {
        PANEL_TYPES.iter().map(|&(name, _)| name).collect()
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let Some(row) = only_new_row(sim, rows, "3D panel") else { return };
        let Some(&(_, kind)) = PANEL_TYPES.iter().find(|(name, _)| *name == row.kind()) else { return };
        let Some(panel) = build_panel(sim, row, kind) else {
            row.reject();
            return;
        };
        let _ = sim.world.insert_one(entity, panel);
    }

    fn finish(&self, sim: &mut Sim) {
        arrange_panels(sim);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            let _ = sim.world.remove_one::<Panel3d>(entity);
            let _ = sim.world.remove_one::<Arranged>(entity);
        }
    }
}

/// An entity can be only one button and one panel. Refuses every row but the first, and returns that one unless it has
/// been applied before.
fn only_new_row<'a>(sim: &Sim, rows: &'a mut [Row], what: &str) -> Option<&'a mut Row> {
    let (first, others) = rows.split_first_mut()?;
    for row in others {
        let warning = Diagnostic::warning(format!("this entity is already a {what}"));
        row.fail(sim, "type", warning.help("give this row an entity of its own"));
    }
    if first.is_new() { Some(first) } else { None }
}

fn build_panel(sim: &Sim, row: &mut Row, kind: PanelKind) -> Option<Panel3d> {
    let panel: Panel3d = row.parse(sim)?;
    if let Err(error) = panel.check() {
        file_rows::report_invalid(sim, row, &error);
        return None;
    }
    Some(Panel3d { kind, ..panel })
}

fn build_button(sim: &Sim, entity: Entity, row: &mut Row, kind: ButtonKind) -> Option<Button3d> {
    let fields: ButtonRow = row.parse(sim)?;

    let size = if kind == ButtonKind::Mesh { mesh_size(sim, entity) } else { Some(BUTTON_SIZE.truncate()) };
    let Some(size) = size else {
        let warning = Diagnostic::warning("this entity has no mesh to be a button");
        file_rows::report_warning(sim, row, "type", warning.help("give it one, or use GUI3D_BUTTON"));
        return None;
    };

    let name = match fields.name {
        Some(name) if !name.is_empty() => name,
        _ => sim.get::<Identity>(entity).map(|identity| identity.name().clone()).unwrap_or_default(),
    };

    // A button whose image does not load still works, without the image.
    let mut image = file_rows::resolve_path(row, fields.image.as_deref());
    if let Some(path) = &image
        && let Err(problem) = sim.service::<Assets>().image(path)
    {
        file_rows::report_warning(sim, row, "image", problem);
        image = None;
    }

    let mut events = Vec::new();
    for (index, event) in fields.events.into_iter().enumerate() {
        let Some(id) = &event.target else { continue };
        if let Some(target) = row.reference(sim, format!("events[{index}].target").as_str(), id) {
            events.push(ClickMessage { target, message: event.message });
        }
    }

    Some(Button3d {
        kind,
        name,
        text: fields.text.unwrap_or_default(),
        image,
        tooltip: fields.tooltip.unwrap_or_default(),
        enabled: true,
        events,
        size,
    })
}

/// The width and height of the smallest box, centred on the entity, that holds its meshes.
fn mesh_size(sim: &Sim, entity: Entity) -> Option<Vec2> {
    let mut total: Option<Bounds> = None;
    for (holder, mesh) in owned_meshes(sim, entity) {
        let Some(bounds) = mesh.bounds else { continue };
        let bounds = bounds.transformed(matrix_to_ancestor(sim, holder, entity));
        total = Some(total.map_or(bounds, |total| total.union(bounds)));
    }
    let total = total?;
    let half_size = total.min.abs().max(total.max.abs());
    Some(half_size.truncate() * 2.0)
}

/// From the space of `entity` to that of `ancestor`, which may be the entity itself.
fn matrix_to_ancestor(sim: &Sim, entity: Entity, ancestor: Entity) -> Mat4 {
    let mut matrix = Mat4::IDENTITY;
    for link in std::iter::once(entity).chain(sim.ancestors(entity)) {
        if link == ancestor {
            break;
        }
        matrix = Mat4::from(sim.transform(link).matrix()) * matrix;
    }
    matrix
}
