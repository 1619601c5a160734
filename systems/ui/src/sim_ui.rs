use std::sync::Arc;

use hecs::Entity;
use tickstone_level::Scene;
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Sealed, Sim};

use crate::particles::ParticleClock;
use crate::rows::position_by_name;
use crate::{Caption, Control, ControlId, Emitter, Emitters, Label, Labels};

/// What systems do with text, controls and particles.
///
/// A particle call's `name` is an emitter's name or file stem, or a part of either; `""` means all of the entity's.
/// Such a call fails with a warning if the entity has no such emitter, as when its file did not load.
pub trait SimUi: Sealed {
    /// Puts a line on the screen in place of the last, for some seconds or until the next. Empty text clears it.
    fn show_text(&mut self, text: &str, seconds: Option<f32>);

    /// A copy of the first control of this name, in any GUI.
    fn control(&self, name: &str) -> Option<Control>;

    /// Changes the first control of this name, in any GUI. A change that is out of range is refused whole.
    fn edit_control(&mut self, name: &str, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic>;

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
        let until = seconds.map(|seconds| self.time.tick.saturating_add((seconds / self.time.dt).round() as u64));
        let scene = Some(self.resource::<Scene>().generation);
        let caption = self.resource_mut::<Caption>();
        (caption.until, caption.scene) = (until, scene);
        rewrite(&mut caption.text, text);
    }

    fn control(&self, name: &str) -> Option<Control> {
        ControlId::try_find(self, None, name)?.get(self)
    }

    fn edit_control(&mut self, name: &str, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic> {
        ControlId::find(self, None, name)?.edit(self, change)
    }

    fn set_label(&mut self, entity: Entity, text: &str) {
        match self.world.query_one_mut::<&mut Labels>(entity).ok().and_then(|labels| labels.0.first_mut()) {
            Some(label) => rewrite(&mut label.text, text),
            None => drop(self.world.insert_one(entity, Labels::from(Label::new(text)))),
        }
    }

    fn start_particles(&mut self, entity: Entity, name: &str) -> Result<(), Diagnostic> {
        tell_emitters(self, entity, name, Emitter::start)
    }

    fn stop_particles(&mut self, entity: Entity, name: &str) -> Result<(), Diagnostic> {
        tell_emitters(self, entity, name, Emitter::stop)
    }

    fn burst_particles(&mut self, entity: Entity, name: &str, count: u32) -> Result<(), Diagnostic> {
        tell_emitters(self, entity, name, |emitter, now| emitter.burst(now, count))
    }
}

/// Games set the same text on every tick, and that should allocate nothing.
fn rewrite(old: &mut Arc<str>, new: &str) {
    if **old != *new {
        *old = new.into();
    }
}

/// An emitter whose file did not load has no row. Its game goes on, so a call that finds none only warns.
fn tell_emitters(
    sim: &mut Sim,
    entity: Entity,
    name: &str,
    order: impl Fn(&mut Emitter, ParticleClock),
) -> Result<(), Diagnostic> {
    let now = *sim.resource();
    let all = sim.world.query_one_mut::<&mut Emitters>(entity).map(|all| &mut all.0[..]).unwrap_or_default();
    let Some(index) = position_by_name(all.iter().map(|emitter| (&*emitter.name, &*emitter.file)), name) else {
        let help = suggestion(name, "emitters", all.iter().map(|emitter| &emitter.name));
        let problem = Diagnostic::warning(format!("entity {} has no emitter \"{name}\"", sim.label(entity))).help(help);
        return if sim.is_alive(entity) { Err(problem) } else { Ok(()) };
    };
    let chosen = if name.is_empty() { all } else { &mut all[index..=index] };
    chosen.iter_mut().for_each(|emitter| order(emitter, now));
    Ok(())
}
