//! Changes on their way to the journal.

use std::sync::Arc;

use egui::Ui;
use hecs::Entity;
use tickstone_script::Val;
use tickstone_data::Value;
use tickstone_sim::{Command, Sim};

use super::value::Editor;
use crate::Session;

/// A value that one command replaces whole.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Place {
    Component(Entity, Arc<str>),
    Resource(Arc<str>),
    /// An entity's attachment row, by its index.
    Row(Entity, usize),
    /// A script's owner, its name and the field's.
    Field(Option<Entity>, Arc<str>, Arc<str>),
}

#[derive(Default)]
pub(super) struct Edits {
    /// Why none may be made, if none may.
    pub read_only: Option<&'static str>,
    /// Shown in place of the game's own values until they are sent.
    waiting: Vec<(Place, Value)>,
}

impl Edits {
    /// Shows the value at `place` under a name, and keeps any change to it.
    pub fn show(&mut self, ui: &mut Ui, sim: &Sim, name: &str, place: Place, current: Value) {
        let index = self.waiting.iter().position(|(waiting, _)| *waiting == place);
        let mut value = index.map_or(current, |index| self.waiting[index].1.clone());
        let editor = Editor::new(sim, self.read_only.is_none());
        let show = if matches!(place, Place::Row(..)) { Editor::row } else { Editor::entry };
        if show(editor, ui, name, &mut value) {
            self.waiting.retain(|(waiting, _)| *waiting != place);
            self.waiting.push((place, value));
        }
    }

    /// Whether a row is waiting. Its live object is rebuilt, which should happen once and not all through a drag.
    pub fn has_row(&self) -> bool {
        self.waiting.iter().any(|(place, _)| matches!(place, Place::Row(..)))
    }

    /// Queues what has been changed for the next tick, and says whether there was anything.
    pub fn send(&mut self, session: &mut Session) -> bool {
        let commands = self.waiting.drain(..).filter(|_| self.read_only.is_none()).map(|(place, value)| match place {
            Place::Row(entity, index) => Command::edit_row(entity, index, value),
            Place::Component(entity, name) => Command::edit_component(entity, &name, value),
            Place::Resource(name) => Command::edit_resource(&name, value),
            Place::Field(owner, script, field) => {
                tickstone_script::edit_field_command(owner, &script, &field, &Val::from_value(&value))
            }
        });
        commands.map(|command| session.queue(command)).count() > 0
    }
}
