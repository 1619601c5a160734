//! What one entity holds, and what the game as a whole does.

use egui::{CollapsingHeader, Ui};
use hecs::Entity;
use tickstone_data::Value;
use tickstone_script::Scripts;
use tickstone_sim::Sim;

use super::edits::{EditTarget, Edits};
use super::value::Editor;

/// Components that the tree, the heading and the rows show already.
const SHOWN_ELSEWHERE: [&str; 4] = ["Attachments", "Children", "Identity", "Parent"];

pub(super) fn show_entity(ui: &mut Ui, sim: &Sim, entity: Entity, edits: &mut Edits) {
    ui.strong(sim.label(entity).replace('"', ""));
    show_scripts(ui, sim, sim.resource(), Some(entity), edits);

    let mut components = sim.components_of(entity);
    components.retain(|(name, _)| !SHOWN_ELSEWHERE.contains(&&**name));
    // The transform comes first, then the others that can be edited.
    components.sort_by_key(|(name, is_writable)| (&**name != "Transform", !is_writable));
    section(ui, "Components", |ui| {
        for (name, is_writable) in components {
            let Ok(Some(value)) = sim.component_value(entity, &name) else { continue };
            if is_writable {
                edits.show(ui, sim, &name, EditTarget::Component(entity, name.clone()), value);
            } else {
                show_read_only(ui, sim, &name, value);
            }
        }
    });

    let attachments = sim.attachments(entity);
    if !attachments.rows().is_empty() {
        section(ui, "Attachment rows", |ui| {
            for (index, row) in attachments.rows().iter().enumerate() {
                ui.push_id(index, |ui| {
                    edits.show(ui, sim, &row.kind, EditTarget::Row(entity, index), row.data.clone());
                });
            }
        });
    }
}

pub(super) fn show_game(ui: &mut Ui, sim: &Sim, edits: &mut Edits) {
    show_scripts(ui, sim, sim.resource(), None, edits);
    section(ui, "Resources", |ui| {
        for name in sim.registry().resource_names() {
            if let Ok(value) = sim.resource_value(name) {
                edits.show(ui, sim, name, EditTarget::Resource(name.into()), value);
            }
        }
    });
    section(ui, "Kept by the engine", |ui| {
        for name in ["Scene", "Scripts"] {
            if let Ok(value) = sim.resource_value(name) {
                show_read_only(ui, sim, name, value);
            }
        }
    });
}

pub(super) fn show_scripts(ui: &mut Ui, sim: &Sim, scripts: &Scripts, owner: Option<Entity>, edits: &mut Edits) {
    let mut seen = Vec::new();
    for (script, fields) in scripts.attached(owner) {
        // An edit names its script, and so reaches only the first instance. Later ones are shown read-only.
        let earlier = seen.iter().filter(|&&name| name == script).count();
        seen.push(script);
        let title = if earlier == 0 { format!("Script {script}") } else { format!("Script {script}#{}", earlier + 1) };
        section(ui, &title, |ui| {
            for (field, value) in fields.iter() {
                let value = value.to_exact_value();
                if earlier == 0 {
                    let target = EditTarget::Field { owner, script: script.into(), field: field.as_str().into() };
                    edits.show(ui, sim, field, target, value);
                } else {
                    show_read_only(ui, sim, field, value);
                }
            }
        });
    }
}

pub(super) fn section(ui: &mut Ui, title: &str, contents: impl FnOnce(&mut Ui)) {
    CollapsingHeader::new(egui::RichText::new(title).strong()).default_open(true).show_unindented(ui, contents);
}

pub(super) fn show_read_only(ui: &mut Ui, sim: &Sim, name: &str, mut value: Value) {
    Editor::new(sim, false).show(ui, name, &mut value);
}
