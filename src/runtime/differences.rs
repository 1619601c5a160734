//! Listing the differences between two states in a diagnostic.

use tickstone_data::Diagnostic;
use tickstone_sim::Difference;

const MAX_SHOWN: usize = 8;

/// Adds the first few differences as notes.
pub(crate) fn with_differences(mut problem: Diagnostic, differences: &[Difference]) -> Diagnostic {
    for difference in differences.iter().take(MAX_SHOWN) {
        problem = problem.note(difference.to_string());
    }
    if differences.len() > MAX_SHOWN {
        problem = problem.note(format!("and {} more differences", differences.len() - MAX_SHOWN));
    }
    problem
}
