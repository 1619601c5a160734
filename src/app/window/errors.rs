//! The errors that a game in development shows on its screen, each until one of the files that it names is saved.

use tickstone_data::Diagnostic;

/// More than fit on the screen. The console has them all.
const MAX_KEPT: usize = 64;

/// Oldest first, as the console shows them.
#[derive(Default)]
pub(super) struct ShownErrors(Vec<String>);

impl ShownErrors {
    /// Keeps an error that has a line in a file, and so can be mended there.
    pub(super) fn add(&mut self, problem: &Diagnostic) {
        if problem.is_error() && problem.file().is_some() && problem.position().is_some() && self.0.len() < MAX_KEPT {
            let text = problem.to_string();
            if !self.0.contains(&text) {
                self.0.push(text);
            }
        }
    }

    /// Drops the errors that are in `file`, or in what it called. One that is not mended is reported again.
    pub(super) fn forget_file(&mut self, file: &str) {
        let place = format!(" {file}:");
        self.0.retain(|text| !text.contains(&place));
    }

    pub(super) fn clear(&mut self) {
        self.0.clear();
    }

    pub(super) fn texts(&self) -> &[String] {
        &self.0
    }
}
