//! Printing results and diagnostics.

use std::fmt::Display;
use std::io::Write;

use tickstone_data::Diagnostic;
use tickstone_sim::Output;

use super::problem_log::ProblemLog;
use crate::runtime::session::Session;

/// Standard output and standard error. A closed pipe is no reason to stop a game, so failed writes are ignored.
#[derive(Default)]
pub(crate) struct Console {
    has_errors: bool,
    pub(super) problems: ProblemLog,
}

impl Console {
    /// Prints a result, on standard output.
    pub(crate) fn print(&self, line: impl Display) {
        let _ = writeln!(std::io::stdout(), "{line}");
    }

    /// Prints a remark about the run, on standard error.
    pub(crate) fn note(&self, line: impl Display) {
        let _ = writeln!(std::io::stderr(), "{line}");
    }

    /// Prints a diagnostic. An error also makes the command fail when it ends.
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_error() {
            self.has_errors = true;
        }
        if cfg!(feature = "inspector") {
            self.problems.add(&diagnostic);
        }
        self.note(diagnostic);
    }

    pub(crate) fn report_all(&mut self, diagnostics: Vec<Diagnostic>) {
        for diagnostic in diagnostics {
            self.report(diagnostic);
        }
    }

    /// Shows what the game has printed and reported since the last call.
    pub(crate) fn drain(&mut self, session: &mut Session) {
        for output in session.take_output() {
            self.show(output);
        }
    }

    pub(crate) fn show(&mut self, output: Output) {
        match output {
            Output::Print(line) => self.print(line),
            Output::Log(line) => self.note(line),
            Output::Diagnostic(diagnostic) => self.report(diagnostic),
            _ => {}
        }
    }

    /// Keeps the errors shown so far from failing the command.
    pub(super) fn clear_errors(&mut self) {
        self.has_errors = false;
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.has_errors
    }
}
