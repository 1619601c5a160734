//! What a verification and its worker processes say to each other, over standard input and output.
//!
//! The worker speaks first, with the place of the call that it has reached. From then on it gives one [`Reply`] to each
//! request that asks for something.

use std::io::{self, BufRead, Read, Write};

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Command;

use crate::runtime::setup::Setup;

/// The line before each message. Whatever else the game or the test harness prints is skipped.
const MARKER: &[u8] = b"\0tickstone verify\n";
/// A longer line of other output is skipped in pieces.
const MAX_LINE_BYTES: u64 = 1 << 16;

pub(super) type Reply<T> = Result<T, SentDiagnostic>;

/// What a worker is to do at a call of `verify` that it has reached.
#[derive(Serialize, Deserialize)]
pub(super) enum CallOrder {
    /// This is the call that it was started for.
    Serve,
    /// It is an earlier one, which gave this.
    Return(Reply<u64>),
    /// The parent knows no result of it, so it is made within the worker.
    Make,
}

/// What a worker is to do with its game.
#[derive(Serialize, Deserialize)]
pub(super) enum Request {
    /// Replies with the hash.
    Start(Start),
    /// Replies with the hash.
    Step(Vec<Command>),
    /// Replies with the game as a save holds it.
    State,
    /// Replies with the names of the game's systems, components and resources.
    Registrations,
    // The rest run the last tick again, as the methods of `Rerun` do.
    Trace,
    StateAfterSpan(usize),
    FirstToWrite(Option<Entity>, String),
}

/// The game that a worker is to play.
#[derive(Serialize, Deserialize)]
pub(super) struct Start {
    /// Its paths are absolute.
    pub(super) setup: Setup,
    pub(super) saved: Option<Value>,
    /// How many ticks are undone and run again after each one.
    pub(super) rollback: usize,
}

/// The lines of an error that came from another process.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct SentDiagnostic(String);

impl From<Diagnostic> for SentDiagnostic {
    fn from(problem: Diagnostic) -> Self {
        Self(problem.to_string())
    }
}

impl From<SentDiagnostic> for Diagnostic {
    fn from(SentDiagnostic(text): SentDiagnostic) -> Self {
        let mut lines = text.lines();
        let first = lines.next().unwrap_or_default();
        let mut problem = Diagnostic::error(first.strip_prefix("error: ").unwrap_or(first));
        for line in lines {
            problem = if let Some(place) = line.strip_prefix("  --> ") {
                problem.context(place)
            } else if let Some(help) = line.strip_prefix("help: ") {
                problem.help(help)
            } else {
                problem.note(line.strip_prefix("note: ").unwrap_or(line))
            };
        }
        problem
    }
}

/// Sends a message in one write, so that no other thread's output lands inside it.
pub(super) fn write(output: &mut dyn Write, message: &Value) -> io::Result<()> {
    let body = message.to_bytes();
    output.write_all(&[b"\n", MARKER, &(body.len() as u64).to_le_bytes(), &body].concat())?;
    output.flush()
}

/// The next message, or `None` if the stream ends or is damaged.
pub(super) fn read(input: &mut dyn BufRead) -> Option<Value> {
    let mut line = Vec::new();
    while line != MARKER {
        line.clear();
        if (&mut *input).take(MAX_LINE_BYTES).read_until(b'\n', &mut line).ok()? == 0 {
            return None;
        }
    }
    let mut length = [0; 8];
    input.read_exact(&mut length).ok()?;
    let mut body = Vec::new();
    input.take(u64::from_le_bytes(length)).read_to_end(&mut body).ok()?;
    Value::from_bytes(&body).ok()
}
