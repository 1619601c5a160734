//! The limits that end a hook, and what the user is told about each.

use rhai::{Dynamic, EvalAltResult, Position};

use crate::limits::NESTING_LIMIT_NAME;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Exceeded {
    Operations,
    Work,
    TickWork,
    Memory,
    /// What scripts have added to the game over many ticks.
    GameSize,
    CallDepth,
    /// The native stack. Only a game that has raised `Limits::call_depth` gets here before that limit.
    Stack,
    Nesting,
    Size,
}

impl Exceeded {
    /// The limit that `error` is about, if any.
    pub fn of_error(error: &EvalAltResult) -> Option<Self> {
        match error {
            EvalAltResult::ErrorTerminated(limit, _) => limit.read_lock::<Self>().map(|limit| *limit),
            EvalAltResult::ErrorStackOverflow(_) => Some(Self::CallDepth),
            EvalAltResult::ErrorDataTooLarge(what, _) if what == NESTING_LIMIT_NAME => Some(Self::Nesting),
            EvalAltResult::ErrorDataTooLarge(..) => Some(Self::Size),
            _ => None,
        }
    }

    #[cold]
    pub fn at(self, position: Position) -> Box<EvalAltResult> {
        Box::new(EvalAltResult::ErrorTerminated(Dynamic::from(self), position))
    }

    /// The message, and the remedy.
    pub fn describe(self) -> (&'static str, &'static str) {
        let endless_loop = "look for a loop that never ends, or spread the work over several ticks";
        let endless_recursion = "look for a recursion that never ends";
        let growth = "look for something that only grows";
        match self {
            Self::Operations => ("too many operations in one call", endless_loop),
            Self::Work => (
                "too much work in one call",
                "look for a loop that copies or searches large values, or spread the work over several ticks",
            ),
            Self::TickWork => (
                "too much work in one tick",
                "all scripts share this limit, so look at earlier errors too; spread the work over several ticks",
            ),
            Self::Memory => (
                "too much memory in one tick",
                "look for a loop that keeps adding data, entities, messages or printed text",
            ),
            Self::GameSize => (
                "too much memory in the game's entities and shared state",
                "look for entities, rows, controls or `game` values that are added in every tick and never removed",
            ),
            Self::CallDepth => ("too many nested calls", endless_recursion),
            Self::Stack => ("too many nested calls and expressions", endless_recursion),
            Self::Nesting => ("nesting exceeds the limit", growth),
            Self::Size => ("size of a value exceeds the limit", growth),
        }
    }
}

impl From<Exceeded> for Box<EvalAltResult> {
    fn from(limit: Exceeded) -> Self {
        limit.at(Position::NONE)
    }
}
