//! Systems, the order in which they run, and watching them from outside.

use std::any::Any;
use std::fmt;

use hecs::Entity;

use crate::{Registry, Sim};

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
    pub(crate) stage: Stage,
    pub(crate) name: String,
    pub(crate) run: Box<dyn Fn(&mut Sim)>,
    /// See [`Registry::added_system`].
    pub(crate) is_added: bool,
}

impl Registry {
    /// Adds a system at the end of `stage`. Whatever it must remember belongs in a component or a resource.
    pub fn system(&mut self, stage: Stage, name: &str, run: impl Fn(&mut Sim) + 'static) -> &mut Self {
        self.insert_system(System { stage, name: name.to_owned(), run: Box::new(run), is_added: false })
    }

    /// Like [`system`](Self::system), for one of the engine's that is newer than release 1.
    ///
    /// A saved event holds the number of the system that emitted it. This kind takes no number, so the others keep
    /// theirs, and each still sees the events of an older save exactly once. Once released, an added system keeps
    /// its place: list newer ones after it.
    #[doc(hidden)]
    pub fn added_system(&mut self, stage: Stage, name: &str, run: fn(&mut Sim)) -> &mut Self {
        self.insert_system(System { stage, name: name.to_owned(), run: Box::new(run), is_added: true })
    }

    fn insert_system(&mut self, system: System) -> &mut Self {
        let index = self.systems.partition_point(|earlier| earlier.stage <= system.stage);
        self.systems.insert(index, system);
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
