//! What the simulation tells the program around it.

use std::collections::BTreeSet;

use tickstone_data::Diagnostic;

use crate::StateHasher;

/// Something that the simulation tells the program around it. It is not state: no hash or snapshot covers it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Output {
    /// A line for standard output.
    Print(String),
    /// A line for standard error that tells what the engine chose, and is no problem.
    Log(String),
    /// A warning or an error.
    Diagnostic(Diagnostic),
    /// Asks for the game to be saved in the slot of this name, once the tick is over.
    Save(String),
    /// Asks for the slot of this name to be loaded, once the tick is over.
    Load(String),
    /// Asks for the game to end.
    Quit,
    /// Like [`Save`](Self::Save), with a line of text that a list of the slots shows.
    SaveWithLabel {
        /// The slot's name.
        slot: String,
        /// Any text of up to [`MAX_LABEL_BYTES`](Self::MAX_LABEL_BYTES).
        label: String,
    },
}

impl Output {
    /// The longest label of a save.
    pub const MAX_LABEL_BYTES: usize = 1024;
}

/// A player's commands can cause a new warning in every tick, which must not fill a server's memory and disk.
const MAX_DIFFERENT_WARNINGS: usize = 10_000;

/// The output that has not been taken yet.
#[derive(Default)]
pub(crate) struct Outbox {
    pub(crate) waiting: Vec<Output>,
    /// How many errors have been reported and not withdrawn.
    pub(crate) errors: u64,
    /// The hashes of the problems that are reported only once.
    reported_once: BTreeSet<u64>,
}

impl Outbox {
    pub(crate) fn push(&mut self, output: Output) {
        if matches!(&output, Output::Diagnostic(diagnostic) if diagnostic.is_error()) {
            self.errors += 1;
        }
        self.waiting.push(output);
    }

    pub(crate) fn push_once(&mut self, diagnostic: Diagnostic) {
        let mut diagnostic = diagnostic;
        if self.reported_once.len() >= MAX_DIFFERENT_WARNINGS && !diagnostic.is_error() {
            let problem = format!("there have been {MAX_DIFFERENT_WARNINGS} different warnings, and no more are shown");
            diagnostic = Diagnostic::warning(problem);
        }
        if self.reported_once.insert(StateHasher::digest(&diagnostic.to_string())) {
            self.push(Output::Diagnostic(diagnostic));
        }
    }

    pub(crate) fn take_diagnostics(&mut self) -> Vec<Diagnostic> {
        let mut diagnostics = Vec::new();
        for output in std::mem::take(&mut self.waiting) {
            match output {
                Output::Diagnostic(diagnostic) => diagnostics.push(diagnostic),
                other => self.waiting.push(other),
            }
        }
        diagnostics
    }

    /// The present end of the queue, for withdrawing what comes after it.
    pub(crate) fn mark(&self) -> usize {
        self.waiting.len()
    }

    /// Takes back the last diagnostic since `mark`.
    pub(crate) fn withdraw_last_diagnostic(&mut self, mark: usize) -> Option<Diagnostic> {
        let index = self.waiting.get(mark..)?.iter().rposition(|output| matches!(output, Output::Diagnostic(_)))?;
        self.withdraw(mark + index)
    }

    /// Takes back the first error since `mark` that is not tolerated.
    pub(crate) fn withdraw_first_error(
        &mut self,
        mark: usize,
        is_tolerated: &dyn Fn(&Diagnostic) -> bool,
    ) -> Option<Diagnostic> {
        let is_fatal = |output: &Output| matches!(output, Output::Diagnostic(it) if it.is_error() && !is_tolerated(it));
        let index = self.waiting.get(mark..)?.iter().position(is_fatal)?;
        self.withdraw(mark + index)
    }

    fn withdraw(&mut self, index: usize) -> Option<Diagnostic> {
        let Output::Diagnostic(diagnostic) = self.waiting.remove(index) else { return None };
        if diagnostic.is_error() {
            self.errors -= 1;
        }
        Some(diagnostic)
    }
}
