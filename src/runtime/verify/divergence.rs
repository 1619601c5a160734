//! How two runs of a game came to differ, and the error that says so.

use tickstone_data::{Diagnostic, Step, Value, ValuePath};
use tickstone_sim::{Difference, Sim, StateHasher};

use crate::runtime::differences::with_differences;

/// The first state in which a run differs from the reference.
pub(crate) struct Divergence {
    /// The tick that made them differ, or the one that was next if they differ as they start.
    pub(crate) tick: u64,
    pub(crate) is_at_start: bool,
    /// Causes come before their effects, once a writer is known.
    pub(crate) differences: Vec<Difference>,
    /// The system or script hook.
    pub(crate) writer: Option<String>,
    /// A list that holds the same items in both, in another order.
    reordered_list: Option<String>,
}

impl Divergence {
    /// Compares two games that have just started, or else have just run a tick.
    pub(super) fn between(expected: &Sim, actual: &Sim, is_at_start: bool) -> Self {
        let differences = expected.diff(actual);
        Self {
            tick: expected.time.tick - u64::from(!is_at_start),
            is_at_start,
            reordered_list: differences.first().and_then(|first| find_reordered_list(expected, actual, first)),
            differences,
            writer: None,
        }
    }

    /// `when` completes the sentence "the game diverged at tick 7 ...", and `help` gives the usual causes.
    pub(crate) fn to_diagnostic(&self, when: &str, help: &str) -> Diagnostic {
        let preposition = if self.is_at_start { "before" } else { "at" };
        self.explain(Diagnostic::error(format!("the game diverged {preposition} tick {} {when}", self.tick)).help(help))
    }

    /// Adds the fields and their writer to `problem`, and a more exact remedy if there is one.
    pub(super) fn explain(&self, problem: Diagnostic) -> Diagnostic {
        let mut problem = with_differences(problem, &self.differences);
        if self.differences.is_empty() {
            problem = problem.note("the hashes differ, though a save of each holds the same values");
        }
        if let Some(writer) = &self.writer {
            problem = problem.note(format!("written by {writer}"));
        }
        if let Some(list) = &self.reordered_list {
            problem = problem
                .note(format!("{list} has the same items in another order"))
                .help("if they come from a HashSet or a HashMap, sort them, or use a BTreeSet or a BTreeMap");
        }
        problem
    }
}

/// Names the outermost list around `difference` that only needs sorting.
fn find_reordered_list(expected: &Sim, actual: &Sim, difference: &Difference) -> Option<String> {
    let owner_in = |sim: &Sim| match difference.entity {
        Some(entity) => sim.component_value(entity, &difference.owner).ok()?,
        None => sim.resource_value(&difference.owner).ok(),
    };
    let (left, right) = (owner_in(expected)?, owner_in(actual)?);

    let mut path = ValuePath::default();
    for step in difference.field.steps() {
        if let Step::Index(_) = step
            && sorted_digests(left.at(&path)?)? == sorted_digests(right.at(&path)?)?
        {
            return Some(ValuePath::default().then(difference.owner.as_str()).join(&path).to_string());
        }
        path = path.then(step.clone());
    }
    None
}

fn sorted_digests(list: &Value) -> Option<Vec<u64>> {
    let mut digests: Vec<_> = list.as_list()?.iter().map(StateHasher::digest).collect();
    digests.sort_unstable();
    Some(digests)
}
