//! Running one tick.

use std::any::Any;

use tickstone_data::{Diagnostic, Value, suggestion};

use crate::event_queue::SchedulePosition;
use crate::{Command, Probe, Sim, Span, Stage};

impl Sim {
    /// Runs one tick: the commands in order, then every system.
    pub fn step(&mut self, commands: &[Command]) {
        let _tick = tracing::info_span!("tick", tick = self.time.tick).entered();
        self.input.begin_tick();
        self.growth.take();
        self.command_quotas = Default::default();
        self.span(Span::Commands, |sim| {
            for command in commands {
                sim.apply_command(command);
            }
        });
        self.note_new_archetypes(None);
        self.run_systems();

        // This counts as one more system, so that every system sees in the next tick what a handler emits here.
        self.position = SchedulePosition { system: self.position.system + 1, added: 0 };
        self.remove_destroyed();
        self.position = SchedulePosition::default();

        // Entities that were only reserved become real now, since a snapshot would miss them.
        self.world.flush();
        for slot in &mut self.resources.slots {
            if let Some(queue) = slot.queue {
                (queue.expire)(&mut *slot.value as &mut dyn Any, self.time.tick);
            }
        }
        self.report_unknown_actions();
        self.time.tick += 1;
    }

    /// For the player's side, whose input goes by frames: forgets what was just pressed, and applies `changes`.
    #[doc(hidden)]
    pub fn begin_input_frame(&mut self, changes: &[Command]) {
        self.input.begin_tick();
        for change in changes {
            self.apply_command(change);
        }
    }

    fn apply_command(&mut self, command: &Command) {
        match command {
            Command::Input(change) => self.apply_input(change),
            Command::Custom { kind, data } => {
                if let Err(problem) = self.apply_custom_command(kind, data) {
                    self.report(problem);
                }
            }
        }
    }

    fn apply_custom_command(&mut self, kind: &str, data: &Value) -> Result<(), Diagnostic> {
        let registry = self.registry.clone();
        let Some(apply) = registry.commands.get(kind) else {
            let help = suggestion(kind, "commands", registry.commands.keys());
            return Err(Diagnostic::error(format!("unknown command \"{kind}\"")).help(help));
        };
        apply(self, data)
    }

    fn run_systems(&mut self) {
        let registry = self.registry.clone();
        // Read once, so that a tick is either whole or paused.
        let paused = self.time.paused;
        self.position = SchedulePosition::default();
        for (index, system) in registry.systems.iter().enumerate() {
            // A skipped system keeps its position, so that a pause does not change who has seen an event.
            if system.is_added {
                self.position.added += 1;
            } else {
                self.position = SchedulePosition { system: self.position.system + 1, added: 0 };
            }
            if paused && matches!(system.stage, Stage::Update | Stage::Physics) {
                continue;
            }
            let _system = tracing::info_span!("system", name = system.name).entered();
            self.span(Span::System(&system.name), &system.run);
            self.note_new_archetypes(Some(index));
        }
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

    /// For work that cannot be put into one call of [`probed`](Self::probed). Returns the probe that was watching.
    #[doc(hidden)]
    pub fn replace_probe(&mut self, probe: Option<Box<dyn Probe>>) -> Option<Box<dyn Probe>> {
        std::mem::replace(&mut self.probe, probe)
    }

    #[inline]
    fn tell_probe(&mut self, tell: impl FnOnce(&mut dyn Probe, &Sim)) {
        // Taken out for the call, since it reads the `Sim` that holds it.
        if let Some(mut probe) = self.probe.take() {
            tell(&mut *probe, self);
            self.probe = Some(probe);
        }
    }

    /// Remembers which system first made each combination of components, to blame it for an unregistered one.
    fn note_new_archetypes(&mut self, system: Option<usize>) {
        self.archetype_makers.resize(self.world.archetypes().len(), system);
    }
}
