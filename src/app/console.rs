//! Printing results and diagnostics. All that a command writes to the terminal passes through here, and is escaped.

use std::cell::Cell;
use std::fmt::Display;
use std::io::{self, Write};
use std::sync::{Arc, Mutex};

use tickstone_data::{Diagnostic, Escaped};
use tickstone_platform::terminal;
use tickstone_sim::Output;

use super::problem_log::ProblemLog;
use super::{alert, recent_lines};
use crate::runtime::journal::CrashRecorder;
use crate::runtime::session::Session;

/// More would not fit on the screen.
const MAX_ALERT_BYTES: usize = 2000;

/// Standard output and standard error. A failed write to standard output makes the command fail.
#[derive(Default)]
pub(crate) struct Console {
    has_errors: bool,
    /// Why standard output could not be written. Nothing more is written after that, so the output has no gap.
    output_failure: Cell<Option<io::ErrorKind>>,
    pub(super) problems: ProblemLog,
    /// The name of a packed game that is meant for a window. Its player may have no terminal.
    pub(crate) alert_title: Option<String>,
    /// A packed game's, for the session that is played.
    pub(crate) crash_recorder: Option<Arc<Mutex<CrashRecorder>>>,
}

impl Console {
    /// Prints one line of a result, on standard output. A line break inside it is escaped.
    pub(crate) fn print(&self, line: impl Display) {
        self.write_output(Escaped::line(&line));
    }

    /// Prints a text of several lines, such as JSON, on standard output.
    pub(crate) fn print_lines(&self, text: impl Display) {
        self.write_output(Escaped::lines(&text));
    }

    /// Prints one line of remark about the run, on standard error. A line break inside it is escaped.
    pub(crate) fn note(&self, line: impl Display) {
        write_error(Escaped::line(&line));
    }

    /// Prints a text of several lines on standard error.
    pub(crate) fn note_lines(&self, text: impl Display) {
        write_error(Escaped::lines(&text));
    }

    /// Tells a packed game's player, if they have no terminal, what has been printed about why it cannot be played.
    pub(crate) fn alert(&self, problem: impl Display) {
        if let Some(title) = &self.alert_title {
            let text = format!("Sorry, {title} cannot be played.\n\n{}", Escaped::lines(&problem));
            alert::show(title, &text[..text.floor_char_boundary(MAX_ALERT_BYTES)]);
        }
    }

    fn write_output(&self, text: Escaped) {
        if self.output_failure.get().is_some() {
            return;
        }
        let mut output = terminal::stdout();
        let line = format!("{text}\n");
        recent_lines::add(&line);
        let written = output.write_all(line.as_bytes()).and_then(|()| output.flush());
        let Err(error) = written else { return };

        self.output_failure.set(Some(error.kind()));
        // A reader such as `head` closes its pipe when it has had enough, which needs no remark.
        if error.kind() != io::ErrorKind::BrokenPipe {
            let problem = Diagnostic::error(format!("cannot write to standard output: {error}"));
            self.note_lines(problem.help("check where it is sent, and that the disk has room"));
        }
    }

    /// Fails once the reader of standard output has gone, to end a long run. The error is never shown.
    pub(crate) fn check_pipe(&self) -> Result<(), Diagnostic> {
        match self.output_failure.get() {
            Some(io::ErrorKind::BrokenPipe) => Err(closed_pipe()),
            _ => Ok(()),
        }
    }

    /// Prints a diagnostic. An error also makes the command fail when it ends.
    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        if diagnostic.is_error() {
            self.has_errors = true;
        }
        if cfg!(feature = "inspector") {
            self.problems.add(&diagnostic);
        }
        if diagnostic != closed_pipe() {
            // Its only line breaks are its own: it escapes those in names.
            self.note_lines(diagnostic);
        }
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
            // A game may print several lines at once.
            Output::Print(text) => self.print_lines(text),
            Output::Log(line) => self.note(line),
            Output::Diagnostic(diagnostic) => self.report(diagnostic),
            _ => {}
        }
    }

    /// Keeps the errors shown so far from failing the command.
    pub(super) fn clear_errors(&mut self) {
        self.has_errors = false;
    }

    /// Whether an error has been shown, or some output has been lost.
    pub(crate) fn has_errors(&self) -> bool {
        self.has_errors || self.output_failure.get().is_some()
    }
}

/// If standard error cannot be written, there is nowhere left to say so.
fn write_error(text: Escaped) {
    let line = format!("{text}\n");
    recent_lines::add(&line);
    let _ = terminal::stderr().write_all(line.as_bytes());
}

fn closed_pipe() -> Diagnostic {
    Diagnostic::error("standard output has been closed")
}
