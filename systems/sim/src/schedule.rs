use std::any::Any;
use std::fmt;

use hecs::Entity;

use crate::{Command, Registry, Sim};

/// The parts of a tick, in order. Within one, systems run in the order added.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Stage {
    /// After the tick's commands: scripts load and start.
    Start,
    /// The game's rules. Skipped while paused.
    Update,
    /// Bodies move and touch. Skipped while paused.
    Physics,
    /// Whatever follows the final poses, such as cameras.
    Late,
    /// Destroyed entities are removed.
    Cleanup,
}

pub(crate) struct System {
    stage: Stage,
    pub(crate) name: String,
    run: Box<dyn Fn(&mut Sim)>,
}

impl Registry {
    /// Adds a system at the end of `stage`. Whatever it must remember belongs in a component or a resource.
    pub fn system(&mut self, stage: Stage, name: &str, run: impl Fn(&mut Sim) + 'static) -> &mut Self {
        let place = self.systems.partition_point(|system| system.stage <= stage);
        self.systems.insert(place, System { stage, name: name.to_owned(), run: Box::new(run) });
        self
    }

    /// Every system, in the order that a tick runs them.
    #[doc(hidden)]
    pub fn systems(&self) -> impl Iterator<Item = (Stage, &str)> {
        self.systems.iter().map(|system| (system.stage, system.name.as_str()))
    }
}

/// A stretch of a tick that a [`Probe`] is told of. Script hooks lie inside the system that calls them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Span<'a> {
    /// The tick's commands.
    Commands,
    /// One system, by name.
    System(&'a str),
    /// One call of a script's hook.
    Hook {
        /// The script's name.
        script: &'a str,
        /// The function's name.
        hook: &'a str,
        /// The entity, unless the script is attached to the game.
        entity: Option<Entity>,
    },
}

impl fmt::Display for Span<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Commands => f.write_str("the tick's commands"),
            Self::System(name) => write!(f, "system `{name}`"),
            Self::Hook { script, hook, .. } => write!(f, "hook `{hook}` of script \"{script}\""),
        }
    }
}

/// Watches a tick from outside, to time it or to find who wrote a field.
pub trait Probe: Any {
    /// Called before a span.
    fn enter(&mut self, _sim: &Sim, _span: Span) {}

    /// Called after it, with all of its writes in the `Sim`.
    fn exit(&mut self, sim: &Sim, span: Span);
}

impl Sim {
    /// Runs one tick: the commands in order, then every system.
    pub fn step(&mut self, commands: &[Command]) {
        let registry = self.registry.clone();
        self.input.begin_tick();
        self.span(Span::Commands, |sim| commands.iter().for_each(|command| sim.apply_command(command)));
        self.note_new_archetypes();
        // Read once, so that a tick is either whole or paused.
        let paused = self.time.paused;
        for (place, system) in (1..).zip(&registry.systems) {
            if !(paused && matches!(system.stage, Stage::Update | Stage::Physics)) {
                self.running = place;
                self.span(Span::System(&system.name), &system.run);
                self.note_new_archetypes();
            }
        }
        // After the last system, so that each sees in the next tick what a handler emits here.
        self.running = registry.systems.len() as u32 + 1;
        self.remove_destroyed();
        self.running = 0;
        self.world.flush();
        for slot in &mut self.resources.slots {
            if let Some(expire) = slot.expire {
                expire(&mut *slot.value as &mut dyn Any, self.time.tick);
            }
        }
        self.report_unknown_actions();
        self.time.tick += 1;
    }

    /// Runs `work`, and tells the probe of it if there is one.
    #[inline]
    #[doc(hidden)]
    pub fn span<R>(&mut self, span: Span, work: impl FnOnce(&mut Sim) -> R) -> R {
        self.tell_probe(|probe, sim| probe.enter(sim, span));
        let result = work(self);
        self.tell_probe(|probe, sim| probe.exit(sim, span));
        result
    }

    /// Whether a probe is watching.
    #[inline]
    #[doc(hidden)]
    pub fn is_probed(&self) -> bool {
        self.probe.is_some()
    }

    /// Runs `work` with `probe` watching, and gives the probe back.
    #[doc(hidden)]
    pub fn probed<P: Probe>(&mut self, probe: P, work: impl FnOnce(&mut Sim)) -> P {
        let outer = self.probe.replace(Box::new(probe));
        work(self);
        let probe: Box<dyn Any> = std::mem::replace(&mut self.probe, outer).expect("only this method removes a probe");
        *probe.downcast().expect("nested probes are removed in order")
    }

    #[inline]
    fn tell_probe(&mut self, tell: impl FnOnce(&mut dyn Probe, &Sim)) {
        if let Some(mut probe) = self.probe.take() {
            tell(&mut *probe, self);
            self.probe = Some(probe);
        }
    }

    /// Remembers which system first made each combination of components, to blame it for an unregistered one.
    fn note_new_archetypes(&mut self) {
        self.archetype_makers.resize(self.world.archetypes().len(), self.running);
    }
}
