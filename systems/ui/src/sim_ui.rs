//! The calls that a game's systems make on the simulation.

use std::sync::Arc;

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_sim::{Sealed, Sim};

use crate::caption::Caption;
use crate::gui::{Control, ControlId, Easing};
use crate::label::{Label, Labels};

/// What systems do with text, controls and particles.
///
/// A particle call's `name` is an emitter's name or file stem, or a part of either; `""` means all of the entity's.
/// Such a call fails with a warning if the entity has no such emitter, as when its file did not load.
pub trait SimUi: Sealed {
    /// Puts a line on the screen in place of the last, for some seconds or until the next. Empty text clears it.
    fn show_text(&mut self, text: &str, seconds: Option<f32>);

    /// A copy of the first control of this name, in any GUI.
    fn control(&self, name: &str) -> Option<Control>;

    /// Changes the first control of this name, in any GUI. If a value is out of range, nothing changes.
    fn edit_control(&mut self, name: &str, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic>;

    /// Gives the first control named `parent` a last child, at a cost that does not grow with the others.
    fn add_control(&mut self, parent: &str, child: Control) -> Result<(), Diagnostic>;

    /// Takes the first control of this name out of its GUI.
    fn remove_control(&mut self, name: &str) -> Result<(), Diagnostic>;

    /// [`ControlId::tween`], for the first control of this name.
    fn tween_control(
        &mut self,
        name: &str,
        seconds: f32,
        easing: Easing,
        change: impl FnOnce(&mut Control),
    ) -> Result<(), Diagnostic>;

    /// Whether the first control of this name, if there is one, has a field on its way.
    fn is_control_tweening(&self, name: &str) -> bool;

    /// [`ControlId::stop_tweens`], for the first control of this name.
    fn stop_control_tweens(&mut self, name: &str) -> Result<(), Diagnostic>;

    /// [`ControlId::scroll_into_view`], for the first control of this name.
    fn scroll_into_view(&mut self, name: &str) -> Result<(), Diagnostic>;

    /// [`ControlId::focus`], for the first control of this name.
    fn focus_control(&mut self, name: &str) -> Result<(), Diagnostic>;

    /// Changes what the entity's first label says. An entity with none gets one.
    fn set_label(&mut self, entity: Entity, text: &str);

    /// Starts an emitter from the beginning of its effect.
    fn start_particles(&mut self, entity: Entity, name: &str) -> Result<(), Diagnostic>;

    /// Stops an emitter. Its particles live on.
    fn stop_particles(&mut self, entity: Entity, name: &str) -> Result<(), Diagnostic>;

    /// Emits `count` particles at once, whether or not the emitter is started.
    fn burst_particles(&mut self, entity: Entity, name: &str, count: u32) -> Result<(), Diagnostic>;
}

impl SimUi for Sim {
    fn show_text(&mut self, text: &str, seconds: Option<f32>) {
        let ticks = seconds.map(|seconds| (seconds / self.time.dt).round() as u64);
        let until = ticks.map(|ticks| self.time.tick.saturating_add(ticks));
        let scene = self.scene_status().generation;

        let caption = self.resource_mut::<Caption>();
        caption.until = until;
        caption.scene = Some(scene);
        set_if_changed(&mut caption.text, text);
    }

    fn control(&self, name: &str) -> Option<Control> {
        ControlId::try_find(self, None, name)?.get(self)
    }

    fn edit_control(&mut self, name: &str, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.edit(self, change)
    }

    fn add_control(&mut self, parent: &str, child: Control) -> Result<(), Diagnostic> {
        ControlId::find(self, None, parent)?.add(self, child)
    }

    fn remove_control(&mut self, name: &str) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.remove(self)
    }

    fn tween_control(
        &mut self,
        name: &str,
        seconds: f32,
        easing: Easing,
        change: impl FnOnce(&mut Control),
    ) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.tween(self, seconds, easing, change)
    }

    fn is_control_tweening(&self, name: &str) -> bool {
        ControlId::try_find(self, None, name).is_some_and(|id| id.is_tweening(self))
    }

    fn stop_control_tweens(&mut self, name: &str) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.stop_tweens(self);
        Ok(())
    }

    fn scroll_into_view(&mut self, name: &str) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.scroll_into_view(self)
    }

    fn focus_control(&mut self, name: &str) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.focus(self)
    }

    fn set_label(&mut self, entity: Entity, text: &str) {
        if let Ok(labels) = self.world.query_one_mut::<&mut Labels>(entity)
            && let Some(label) = labels.0.first_mut()
        {
            set_if_changed(&mut label.text, text);
            return;
        }
        let _ = self.world.insert_one(entity, Labels::from(Label::new(text)));
    }

    fn start_particles(&mut self, entity: Entity, name: &str) -> Result<(), Diagnostic> {
        tickstone_particles::start_emitters(self, entity, name)
    }

    fn stop_particles(&mut self, entity: Entity, name: &str) -> Result<(), Diagnostic> {
        tickstone_particles::stop_emitters(self, entity, name)
    }

    fn burst_particles(&mut self, entity: Entity, name: &str, count: u32) -> Result<(), Diagnostic> {
        tickstone_particles::burst_emitters(self, entity, name, count)
    }
}

/// Games set the same text on every tick, and that should allocate nothing.
fn set_if_changed(text: &mut Arc<str>, new_text: &str) {
    if **text != *new_text {
        *text = new_text.into();
    }
}
