use std::collections::BTreeSet;

use tickstone_data::Diagnostic;

use crate::{Sim, StateHasher};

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
}

#[derive(Default)]
pub(crate) struct Outbox {
    waiting: Vec<Output>,
    reported_once: BTreeSet<u64>,
    errors: u64,
}

impl Sim {
    /// Queues something for the program around the simulation.
    pub fn output(&self, output: Output) {
        let mut outbox = self.outbox.borrow_mut();
        outbox.errors += u64::from(matches!(&output, Output::Diagnostic(diagnostic) if diagnostic.is_error()));
        outbox.waiting.push(output);
    }

    /// Prints a line, once however often rollback repeats the tick.
    pub fn print(&self, line: impl Into<String>) {
        self.output(Output::Print(line.into()));
    }

    /// Reports a warning or an error.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.output(Output::Diagnostic(diagnostic));
    }

    /// Reports a problem unless the very same one has been reported this way before.
    pub fn report_once(&self, diagnostic: Diagnostic) {
        let is_new = self.outbox.borrow_mut().reported_once.insert(StateHasher::digest(&diagnostic.to_string()));
        if is_new {
            self.report(diagnostic);
        }
    }

    /// How many errors have been reported, taken or not. Compare two readings to learn whether a step failed.
    #[doc(hidden)]
    pub fn error_count(&self) -> u64 {
        self.outbox.borrow().errors
    }

    /// Removes and returns all that is waiting, oldest first.
    pub fn take_output(&self) -> Vec<Output> {
        std::mem::take(&mut self.outbox.borrow_mut().waiting)
    }

    /// Removes and returns only the waiting warnings and errors.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        let waiting = &mut self.outbox.borrow_mut().waiting;
        let taken = waiting.extract_if(.., |output| matches!(output, Output::Diagnostic(_)));
        taken
            .filter_map(|output| if let Output::Diagnostic(diagnostic) = output { Some(diagnostic) } else { None })
            .collect()
    }

    /// Runs `work`. If it reports errors, the first is taken back and returned; all else stays reported.
    #[doc(hidden)]
    pub fn attempt<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Result<R, Diagnostic> {
        self.attempt_except(|_| false, work)
    }

    /// Like [`attempt`](Self::attempt), but an error that `is_tolerated` stays reported, and does not fail it.
    #[doc(hidden)]
    pub fn attempt_except<R>(
        &mut self,
        is_tolerated: impl Fn(&Diagnostic) -> bool,
        work: impl FnOnce(&mut Self) -> R,
    ) -> Result<R, Diagnostic> {
        let mark = self.output_mark();
        let result = work(self);
        let outbox = self.outbox.get_mut();
        let is_error =
            |output: &mut Output| matches!(output, Output::Diagnostic(it) if it.is_error() && !is_tolerated(it));
        let first = outbox.waiting.extract_if(mark.min(outbox.waiting.len()).., is_error).next();
        let Some(Output::Diagnostic(error)) = first else { return Ok(result) };
        outbox.errors -= 1;
        Err(error)
    }

    pub(crate) fn output_mark(&self) -> usize {
        self.outbox.borrow().waiting.len()
    }

    /// Takes back the last diagnostic reported since `mark`, as if it never had been.
    pub(crate) fn withdraw_diagnostic_since(&self, mark: usize) -> Option<Diagnostic> {
        let mut outbox = self.outbox.borrow_mut();
        let index = outbox.waiting.get(mark..)?.iter().rposition(|output| matches!(output, Output::Diagnostic(_)))?;
        let Output::Diagnostic(diagnostic) = outbox.waiting.remove(mark + index) else { return None };
        outbox.errors -= u64::from(diagnostic.is_error());
        Some(diagnostic)
    }
}
