//! The sounds that an entity's AUDIO rows give it, and finding one by name.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::path;
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Sim, Work};

use crate::Sound;

/// An entity's sounds, in the order of its rows.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct Sounds(pub Arc<Vec<Slot>>);

/// The sound of one row.
#[derive(Clone, Serialize, Deserialize)]
pub(crate) struct Slot {
    /// Unique within the entity; the handle of the attachment row.
    pub id: u32,
    pub label: Option<Arc<str>>,
    pub sound: Sound,
}

impl Slot {
    pub fn name(&self) -> &str {
        self.label.as_deref().unwrap_or(path::stem(&self.sound.file))
    }
}

/// The entity's sound with this label or file stem, or else the first whose name contains `name`.
pub(crate) fn find_slot(sim: &Sim, entity: Entity, name: &str) -> Result<Slot, Diagnostic> {
    let Sounds(slots) = sim.get(entity).unwrap_or_default();
    sim.charge(Work::Copy, slots.len());
    if let Some(slot) = slots.iter().find(|slot| slot.name() == name || path::stem(&slot.sound.file) == name) {
        return Ok(slot.clone());
    }
    if let Some(slot) = slots.iter().find(|slot| slot.name().contains(name)) {
        return Ok(slot.clone());
    }

    sim.charge_suggestion(name, slots.len());
    let help = if slots.is_empty() {
        "give it an AUDIO row, or play a file without an entity".to_owned()
    } else {
        suggestion(name, "sounds", slots.iter().map(Slot::name))
    };
    Err(Diagnostic::warning(format!("entity {} has no sound \"{name}\"", sim.label(entity))).help(help))
}
