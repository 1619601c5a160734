//! What the player's side holds. An edit here is in no journal, so it works in network play and in a replay too.

use egui::{CollapsingHeader, Ui};
use hecs::Entity;
use tickstone_script::Scripts;
use tickstone_sim::Sim;
use tickstone_ui::Guis;

use super::details::{section, show_read_only, show_scripts};
use super::edits::{EditTarget, Edits};
use crate::runtime::dump::oldest_first;

/// `own` is the player's own `Sim`. The entities that its values name are those of `game`.
pub(super) fn show(ui: &mut Ui, game: &Sim, own: &Sim, edits: &mut Edits) {
    section(ui, "Local resources", |ui| {
        for name in own.registry().resource_names() {
            if let Ok(value) = own.resource_value(name) {
                edits.show(ui, game, name, EditTarget::Resource(name.into()), value);
            }
        }
    });
    section(ui, "Local values", |ui| {
        for (name, value) in own.resource::<Scripts>().shared_values() {
            show_read_only(ui, game, name, value.to_exact_value());
        }
    });
    section(ui, "Local scripts and GUIs", |ui| {
        let mut holders = oldest_first(own);
        holders.retain(|&holder| own.world.satisfies::<&Guis>(holder) || !own.attachments(holder).rows().is_empty());
        for holder in holders {
            let header = CollapsingHeader::new(own.label(holder).replace('"', "")).id_salt(holder);
            header.show(ui, |ui| show_holder(ui, game, own, holder, edits));
        }
    });
}

fn show_holder(ui: &mut Ui, game: &Sim, own: &Sim, holder: Entity, edits: &mut Edits) {
    show_scripts(ui, game, own.resource(), Some(holder), edits);
    // A GUI may have thousands of controls, so it is converted only while it is open.
    if own.world.satisfies::<&Guis>(holder) {
        ui.collapsing("GUIs", |ui| {
            if let Ok(Some(value)) = own.component_value(holder, "Guis") {
                show_read_only(ui, game, "Guis", value);
            }
        });
    }
}
