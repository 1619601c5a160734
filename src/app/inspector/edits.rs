//! The user's edits, which wait here until they are queued as commands.

use std::sync::Arc;

use egui::Ui;
use hecs::Entity;
use tickstone_data::Value;
use tickstone_script::Val;
use tickstone_sim::{Command, Sim};

use super::value::Editor;
use crate::runtime::session::Session;

/// A value that one command replaces whole.
#[derive(PartialEq)]
pub(super) enum EditTarget {
    Component(Entity, Arc<str>),
    Resource(Arc<str>),
    /// An entity's attachment row, by its index.
    Row(Entity, usize),
    /// A field of a script. One that is attached to the game has no owner.
    Field {
        owner: Option<Entity>,
        script: Arc<str>,
        field: Arc<str>,
    },
}

#[derive(Default)]
pub(super) struct Edits {
    /// Why the game cannot be edited, if it cannot.
    pub read_only_reason: Option<&'static str>,
    /// Shown in place of the game's own values until they are sent.
    waiting: Vec<(EditTarget, Value)>,
}

impl Edits {
    /// Shows the value of `target` under a name, and keeps any change to it.
    pub fn show(&mut self, ui: &mut Ui, sim: &Sim, name: &str, target: EditTarget, current: Value) {
        let mut value = match self.waiting.iter().find(|(waiting, _)| *waiting == target) {
            Some((_, edited)) => edited.clone(),
            None => current,
        };

        let editor = Editor::new(sim, self.read_only_reason.is_none());
        let is_changed = match target {
            EditTarget::Row(..) => editor.show_row(ui, name, &mut value),
            _ => editor.show(ui, name, &mut value),
        };
        if is_changed {
            self.waiting.retain(|(waiting, _)| *waiting != target);
            self.waiting.push((target, value));
        }
    }

    /// Whether a row is waiting. Its live object is rebuilt, which should happen once and not all through a drag.
    pub fn has_row(&self) -> bool {
        self.waiting.iter().any(|(target, _)| matches!(target, EditTarget::Row(..)))
    }

    /// Queues what has been changed for the next tick, and says whether there was anything.
    pub fn send(&mut self, session: &mut Session) -> bool {
        let edits = std::mem::take(&mut self.waiting);
        if edits.is_empty() || self.read_only_reason.is_some() {
            return false;
        }
        for (target, value) in edits {
            session.queue(target.into_command(value));
        }
        true
    }

    /// Like [`send`](Self::send), for edits of the player's side.
    pub fn send_local(&mut self, session: &mut Session) {
        for (target, value) in self.waiting.drain(..) {
            session.side.queue_own(target.into_command(value));
        }
    }
}

impl EditTarget {
    fn into_command(self, value: Value) -> Command {
        match self {
            Self::Row(entity, index) => Command::edit_row(entity, index, value),
            Self::Component(entity, name) => Command::edit_component(entity, &name, value),
            Self::Resource(name) => Command::edit_resource(&name, value),
            Self::Field { owner, script, field } => {
                tickstone_script::edit_field_command(owner, &script, &field, &Val::from_value(&value))
            }
        }
    }
}
