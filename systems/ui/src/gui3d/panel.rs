use glam::Vec2;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Severity, ValueError};
use tickstone_sim::{Attachment, Children, Handler, Row, Sim, StateHasher, Transform};
use tickstone_data::range::{MAX_LENGTH, within};

use super::Button3d;
use super::arrange::arrange;
use super::button::sole_new_row;
use crate::rows;

/// Panels further inside each other than this are left as they are.
const MAX_DEPTH: usize = 32;

/// The ways in which a [`Panel3d`] arranges its members.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum PanelKind {
    /// In one row or column.
    #[default]
    Stack,
    /// In a grid.
    Plane,
    /// In a grid on the inside of a sphere.
    Sphere,
    /// In a grid on the inside of an upright cylinder.
    Cylinder,
    /// Irregularly, without overlaps.
    Scatter,
}

const TYPES: [(&str, PanelKind); 5] = [
    ("GUI3D_STACK", PanelKind::Stack),
    ("GUI3D_PLANE", PanelKind::Plane),
    ("GUI3D_SPHERE", PanelKind::Sphere),
    ("GUI3D_CYLINDER", PanelKind::Cylinder),
    ("GUI3D_SCATTER", PanelKind::Scatter),
];

/// Sets the positions and rotations of its members: the child entities that are 3D buttons or panels.
/// It does so again whenever it, its members or their sizes change.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Panel3d {
    /// How.
    pub kind: PanelKind,
    /// Metres between members.
    pub margin: f32,
    /// Whether a stack runs downwards, and not to the right.
    pub vertical: bool,
    /// The columns of a grid; 0 derives them.
    pub columns: u32,
    /// The rows of a grid. Unless 0, it wins over `columns`.
    pub rows: u32,
    /// Of a sphere or cylinder.
    pub radius: f32,
    /// The most rounds in which a scatter pushes its members apart.
    pub iterations: u32,
}

impl Default for Panel3d {
    fn default() -> Self {
        Self {
            kind: PanelKind::Stack,
            margin: 0.02,
            vertical: false,
            columns: 10,
            rows: 0,
            radius: 5.0,
            iterations: 100,
        }
    }
}

impl Panel3d {
    fn check(&self) -> Result<(), ValueError> {
        within("margin", self.margin, -MAX_LENGTH..=MAX_LENGTH).and(within("radius", self.radius, 0.001..=MAX_LENGTH))
    }
}

/// What a panel was last arranged for, and the room that it then took.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Arranged {
    inputs: u64,
    size: Vec2,
}

pub(crate) struct PanelRows;

impl Handler for PanelRows {
    fn types(&self) -> Vec<&str> {
        TYPES.map(|(name, _)| name).to_vec()
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        let Some((row, kind)) = sole_new_row(sim, rows, &TYPES, "3D panel") else { return };
        match row.parse::<Panel3d>(sim).filter(|panel| rows::checked(sim, row, panel.check()).is_some()) {
            Some(panel) => drop(sim.world.insert_one(entity, Panel3d { kind, ..panel })),
            None => row.reject(),
        }
    }

    fn finish(&self, sim: &mut Sim) {
        arrange_panels(sim);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, _: &Attachment) {
        if sim.is_alive(entity) {
            sim.world.remove_one::<Panel3d>(entity).ok();
            sim.world.remove_one::<Arranged>(entity).ok();
        }
    }
}

/// Arranges the panels whose members have changed. A change inside a panel reaches those around it in the same call.
pub(crate) fn arrange_panels(sim: &mut Sim) {
    for _ in 0..MAX_DEPTH {
        let mut stale = Vec::new();
        for (entity, panel, last) in &mut sim.world.query::<(Entity, &Panel3d, Option<&Arranged>)>() {
            let mut inputs = StateHasher::digest(panel);
            each_member(sim, entity, |member, size| inputs = StateHasher::digest(&(inputs, member, size)));
            if last.is_some_and(|last| last.inputs == inputs) {
                continue;
            }
            match panel.check() {
                Ok(()) => stale.push((entity, *panel, inputs)),
                Err(flaw) => {
                    let note = format!("the 3D panel of entity {} is left as it is", sim.label(entity));
                    sim.report_once(flaw.to_diagnostic().with_severity(Severity::Warning).note(note));
                }
            }
        }
        if stale.is_empty() {
            return;
        }
        for (entity, panel, inputs) in stale {
            let size = place_members(sim, entity, &panel);
            sim.world.insert_one(entity, Arranged { inputs, size }).ok();
        }
    }
}

/// Returns the room that the members take.
fn place_members(sim: &mut Sim, entity: Entity, panel: &Panel3d) -> Vec2 {
    let (mut members, mut sizes) = (Vec::new(), Vec::new());
    each_member(sim, entity, |member, size| {
        members.push(member);
        sizes.push(size);
    });
    let mut reach = Vec2::ZERO;
    for ((member, size), slot) in members.into_iter().zip(&sizes).zip(arrange(panel, &sizes)) {
        let transform = Transform { position: slot.position, rotation: slot.rotation, ..sim.transform(member) };
        sim.world.insert_one(member, transform).ok();
        reach = reach.max(slot.position.truncate().abs() + size / 2.0);
    }
    reach * 2.0
}

fn each_member(sim: &Sim, panel: Entity, mut visit: impl FnMut(Entity, Vec2)) {
    let Ok(children) = sim.world.get::<&Children>(panel) else { return };
    for &child in children.entities().iter().filter(|&&child| sim.is_alive(child)) {
        let button = sim.world.get::<&Button3d>(child).ok().map(|button| button.size);
        let size = sim.get::<Arranged>(child).map(|inner| inner.size).or(button);
        let scale = sim.transform(child).scale;
        if let Some(size) = size.map(|size| (size * scale.truncate()).abs()).filter(|size| size.is_finite()) {
            visit(child, size);
        }
    }
}
