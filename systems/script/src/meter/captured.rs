//! Frees closures that have captured themselves.
//!
//! Rhai counts the references to a captured variable, so `let f; f = || f;` would never be freed. Only a write can close
//! such a cycle, and only a function that has the variable in scope can write to it. So those variables are watched,
//! and emptied when the hook ends. No closure outlasts its hook, so nothing can tell.

use rhai::Dynamic;

use super::watched::{CaptureMark, empty, watch};
use super::{Exceeded, Metered, hold, spend, trip};
use crate::value::{Captures, ValueSize, address_of_captured};

/// The work of watching one variable, and the bytes that it takes besides its value.
const WATCH_WORK: u64 = 100;
const WATCH_BYTES: u64 = 96;

/// Call it for each captured variable that comes into a function's scope. Any other value is ignored.
pub(crate) fn watch_captured(variable: &Dynamic) -> Metered {
    // One that has no address is being changed by a caller, which watches it already.
    let Some(address) = address_of_captured(variable) else { return Ok(()) };
    if watch(address, variable) { hold(WATCH_WORK, WATCH_BYTES) } else { Ok(()) }
}

impl CaptureMark {
    /// Lets go of its variables, except for those that close a cycle, and returns the bytes that these hold on to.
    pub fn keep_only_cycles(self) -> Metered<u64> {
        let variables = self.take();
        let mut size = ValueSize::default();
        let mut captures = Captures::once();
        for variable in &variables {
            size.add_variable(variable, &mut captures);
        }
        if size.is_too_deep() {
            // The search has not seen everything.
            empty(variables);
            return Err(trip(Exceeded::Nesting));
        }

        let cycles = captures.into_cycles();
        let mut kept = ValueSize::default();
        let mut captures = Captures::once();
        for variable in &cycles {
            kept.add_variable(variable, &mut captures);
            // All must be watched, even once the hook has run out. The charge below then fails too.
            let _ = watch_captured(variable);
        }
        spend(size.scan_work() + kept.scan_work())?;
        Ok(kept.memory() + cycles.len() as u64 * WATCH_BYTES)
    }
}
