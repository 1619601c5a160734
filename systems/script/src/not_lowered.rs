//! Lists the functions that could not be lowered, for `tickstone bench`.

use std::collections::BTreeSet;
use std::fmt;

use tickstone_sim::Sim;

use crate::program::Program;
use crate::runtime::Runtime;

/// A function that runs in Rhai's interpreter even in [`Mode::Fast`](crate::Mode::Fast).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[non_exhaustive]
pub struct NotLowered {
    /// The name of the script or module.
    pub script: String,
    /// The line, from 1, of the construct that has no lowered form.
    pub line: usize,
    /// The hook or helper.
    pub function: String,
    /// What it does there, such as "uses `try`".
    pub reason: String,
}

impl fmt::Display for NotLowered {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.rhai:{}: `{}` {}", self.script, self.line, self.function, self.reason)
    }
}

/// The functions that were not lowered, of all the scripts and modules compiled so far.
pub fn not_lowered(sim: &Sim) -> Vec<NotLowered> {
    // A set, because a module may be imported by several scripts.
    let mut found = BTreeSet::new();
    for script in sim.service::<Runtime>().known_scripts() {
        let Some(program) = script.compiled() else { continue };
        for file in program.with_imports() {
            add_functions(file, &mut found);
        }
    }
    found.into_iter().collect()
}

fn add_functions(program: &Program, found: &mut BTreeSet<NotLowered>) {
    for function in &program.functions {
        // Rhai always calls closures itself, and `fields()` runs only once.
        if function.is_closure() || function.is("fields", 0) {
            continue;
        }
        if let Err(unsupported) = &function.lowered {
            found.insert(NotLowered {
                script: program.stem().into(),
                line: unsupported.position.or_else(function.position).line().unwrap_or(1),
                function: function.name.to_string(),
                reason: unsupported.reason.clone(),
            });
        }
    }
}
