use std::sync::Arc;

use glam::{Mat4, Vec2};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, Bounds};
use tickstone_data::Diagnostic;
use tickstone_sim::{Attachment, Handler, Identity, Row, Sim};

use super::BUTTON_SIZE;
use crate::rows;

/// The kinds of [`Button3d`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum ButtonKind {
    /// A solid slab.
    #[default]
    Plain,
    /// A translucent plate with a glowing rim and a tooltip.
    Holographic,
    /// A holographic button that acts as soon as it is pressed, and not on release.
    Touch,
    /// The entity's own meshes.
    Mesh,
}

const TYPES: [(&str, ButtonKind); 4] = [
    ("GUI3D_BUTTON", ButtonKind::Plain),
    ("GUI3D_HOLO", ButtonKind::Holographic),
    ("GUI3D_TOUCH_HOLO", ButtonKind::Touch),
    ("GUI3D_MESH", ButtonKind::Mesh),
];

/// A button in the world. Unless it is a mesh, it is a metre square and faces its entity's +Z.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Button3d {
    /// What it looks like.
    pub kind: ButtonKind,
    /// Its row's `name`, or else its entity's.
    pub name: Arc<str>,
    /// The words on it.
    pub text: Arc<str>,
    /// The path of its picture, from the game's root.
    pub image: Option<Arc<str>>,
    /// The words below it while it is pointed at.
    pub tooltip: Arc<str>,
    /// A disabled button is dimmed, and ignores the player.
    pub enabled: bool,
    /// What a click sends. The source is the button's entity.
    pub events: Vec<ClickMessage>,
    /// The room that it takes in a panel, before its entity's scale.
    pub size: Vec2,
}

impl Default for Button3d {
    fn default() -> Self {
        let (name, text, tooltip) = Default::default();
        Self {
            kind: ButtonKind::Plain,
            name,
            text,
            image: None,
            tooltip,
            enabled: true,
            events: Vec::new(),
            size: BUTTON_SIZE.truncate(),
        }
    }
}

/// One message of a [`Button3d`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ClickMessage {
    /// Who gets it.
    pub target: Entity,
    /// What it says.
    pub message: Arc<str>,
}

impl ClickMessage {
    /// Sends `message` to the scripts of `target`.
    pub fn new(target: Entity, message: &str) -> Self {
        Self { target, message: message.into() }
    }
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ButtonRow {
    name: Option<Arc<str>>,
    text: Option<Arc<str>>,
    image: Option<String>,
    tooltip: Option<Arc<str>>,
    events: Vec<EventRow>,
    /// Faces are drawn from outlines, so they have no resolution.
    #[serde(rename = "contentResolution")]
    _content_resolution: f32,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct EventRow {
    target: Option<String>,
    message: Arc<str>,
}

pub(crate) struct ButtonRows;

impl Handler for ButtonRows {
    fn types(&self) -> Vec<&str> {
        TYPES.map(|(name, _)| name).to_vec()
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        if let Some((row, kind)) = sole_new_row(sim, rows, &TYPES, "3D button") {
            match build(sim, entity, row, kind) {
                Some(button) => drop(sim.world.insert_one(entity, button)),
                None => row.reject(),
            }
        }
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            sim.world.remove_one::<Button3d>(entity).ok();
        }
    }

    fn files(&self, row: &Row) -> Vec<String> {
        rows::named_files(row, &["image"])
    }
}

/// The first row and the kind that its type stands for, unless it has been applied before. Further rows are refused.
pub(super) fn sole_new_row<'a, K: Copy>(
    sim: &Sim,
    rows: &'a mut [Row],
    types: &[(&str, K)],
    what: &str,
) -> Option<(&'a mut Row, K)> {
    let (first, others) = rows.split_first_mut()?;
    for row in others {
        row.fail(
            sim,
            "type",
            Diagnostic::warning(format!("this entity is already a {what}")).help("give this row an entity of its own"),
        );
    }
    let &(_, kind) = types.iter().find(|(name, _)| *name == first.kind())?;
    first.is_new().then_some((first, kind))
}

fn build(sim: &Sim, entity: Entity, row: &mut Row, kind: ButtonKind) -> Option<Button3d> {
    let fields: ButtonRow = row.parse(sim)?;
    let mut size = BUTTON_SIZE.truncate();
    if kind == ButtonKind::Mesh {
        let missing =
            || Diagnostic::warning("this entity has no mesh to be a button").help("give it one, or use GUI3D_BUTTON");
        size = rows::or_warn(sim, row, "type", mesh_size(sim, entity).ok_or_else(missing))?;
    }
    let events = fields.events.into_iter().enumerate().filter_map(|(index, EventRow { target, message })| {
        Some(ClickMessage {
            target: row.reference(sim, format!("events[{index}].target").as_str(), &target?)?,
            message,
        })
    });
    let loads = |image: &Arc<str>| rows::or_warn(sim, row, "image", sim.service::<Assets>().image(image)).is_some();
    let entity_name = || sim.get::<Identity>(entity).map(|identity| identity.name().clone());
    Some(Button3d {
        kind,
        name: fields.name.filter(|name| !name.is_empty()).or_else(entity_name).unwrap_or_default(),
        text: fields.text.unwrap_or_default(),
        image: rows::file_in(row, &fields.image).filter(loads),
        tooltip: fields.tooltip.unwrap_or_default(),
        enabled: true,
        events: events.collect(),
        size,
    })
}

/// The width and height of the smallest box, centred on the entity, that holds its meshes.
fn mesh_size(sim: &Sim, entity: Entity) -> Option<Vec2> {
    let bounds =
        crate::meshes::owned(sim, entity).into_iter().filter_map(|(holder, mesh)| {
            let chain = std::iter::once(holder).chain(sim.ancestors(holder)).take_while(|&link| link != entity);
            Some(mesh.bounds?.transformed(
                chain.fold(Mat4::IDENTITY, |below, link| Mat4::from(sim.transform(link).matrix()) * below),
            ))
        });
    bounds.reduce(Bounds::union).map(|bounds| bounds.min.abs().max(bounds.max.abs()).truncate() * 2.0)
}
