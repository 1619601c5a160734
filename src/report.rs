//! Telling the user what happened.

use std::io::{IsTerminal, Write};

use tickstone_data::Diagnostic;
use tickstone_sim::{Difference, Output};

use crate::Session;

/// Adds the first few differences as notes.
pub(crate) fn with_differences(problem: Diagnostic, differences: &[Difference]) -> Diagnostic {
    const MOST_SHOWN: usize = 8;
    let problem = differences.iter().take(MOST_SHOWN).map(Difference::to_string).fold(problem, Diagnostic::note);
    match differences.len().saturating_sub(MOST_SHOWN) {
        0 => problem,
        rest => problem.note(format!("and {rest} more differences")),
    }
}

/// Standard output and standard error. A closed pipe is no reason to stop a game, so failures are ignored.
#[derive(Default)]
pub(crate) struct Console {
    errors: u64,
    #[cfg(feature = "inspector")]
    pub(crate) problems: crate::inspector::Problems,
}

impl Console {
    /// A result, on standard output.
    pub(crate) fn print(&self, line: impl std::fmt::Display) {
        let _ = writeln!(std::io::stdout(), "{line}");
    }

    /// A remark about the run, on standard error.
    pub(crate) fn note(&self, line: impl std::fmt::Display) {
        let _ = writeln!(std::io::stderr(), "{line}");
    }

    pub(crate) fn report(&mut self, diagnostic: Diagnostic) {
        self.errors += u64::from(diagnostic.is_error());
        #[cfg(feature = "inspector")]
        self.problems.add(&diagnostic);
        self.note(diagnostic);
    }

    pub(crate) fn report_all(&mut self, diagnostics: impl IntoIterator<Item = Diagnostic>) {
        diagnostics.into_iter().for_each(|diagnostic| self.report(diagnostic));
    }

    /// Shows what the game has printed and reported.
    pub(crate) fn drain(&mut self, session: &mut Session) {
        session.take_output().into_iter().for_each(|output| self.show(output));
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
    #[cfg(feature = "window")]
    pub(crate) fn forgive_errors(&mut self) {
        self.errors = 0;
    }

    pub(crate) fn has_errors(&self) -> bool {
        self.errors > 0
    }
}

/// A bar on standard error, which appears only on a terminal, and only once the work has proved long.
pub(crate) struct Progress {
    bar: indicatif::ProgressBar,
}

impl Progress {
    pub(crate) fn new(label: &'static str, total: u64) -> Self {
        let style =
            indicatif::ProgressStyle::with_template("{msg} {bar:40} {percent}%").expect("the template is valid");
        Self {
            bar: indicatif::ProgressBar::with_draw_target(Some(total), indicatif::ProgressDrawTarget::hidden())
                .with_style(style)
                .with_message(label),
        }
    }

    pub(crate) fn can_show() -> bool {
        std::io::stderr().is_terminal()
    }

    pub(crate) fn set(&self, done: u64) {
        if self.bar.is_hidden() && self.bar.elapsed().as_millis() > 500 && Self::can_show() {
            self.bar.set_draw_target(indicatif::ProgressDrawTarget::stderr());
        }
        self.bar.set_position(done);
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}

/// Runs a loader until its batch has ended, behind a bar.
pub(crate) fn finish_loading(loader: &tickstone_assets::Loader) {
    const STEPS: f32 = 1000.0;
    let progress = Progress::new("loading", STEPS as u64);
    while loader.is_loading() && !loader.run_frame() {
        progress.set((loader.progress() * STEPS) as u64);
        // A worker that ends wakes this thread.
        std::thread::park_timeout(std::time::Duration::from_millis(2));
    }
}
