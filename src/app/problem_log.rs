//! The errors and warnings reported so far, which the inspector lists.

use tickstone_data::Diagnostic;

const MAX_KEPT: usize = 200;

#[derive(Default)]
pub(super) struct ProblemLog {
    /// Oldest first, each with the number of times that it was reported.
    pub(super) entries: Vec<(Diagnostic, u64)>,
}

impl ProblemLog {
    pub(super) fn add(&mut self, problem: &Diagnostic) {
        if let Some((_, count)) = self.entries.iter_mut().find(|(known, _)| known == problem) {
            *count += 1;
            return;
        }
        if self.entries.len() == MAX_KEPT {
            drop(self.entries.remove(0));
        }
        self.entries.push((problem.clone(), 1));
    }
}
