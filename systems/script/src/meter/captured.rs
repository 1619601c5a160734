//! Frees closures that have captured themselves.
//!
//! Rhai counts the references to a captured variable, so `let f; f = || f;` would never be freed. Only a write can close
//! such a cycle, and only a function that has the variable in scope can write to it. So those variables are watched,
//! and emptied when the hook ends. No closure outlasts its hook, so nothing can tell.

use std::cell::RefCell;
use std::collections::BTreeSet;

use rhai::Dynamic;

use super::{Exceeded, Metered, hold, spend, trip};
use crate::stack;
use crate::value::{Captures, ValueSize, address_of_captured};

/// The work of watching one variable, and the bytes that it takes besides its value.
const WATCH_WORK: u64 = 100;
const WATCH_BYTES: u64 = 96;

struct Watched {
    /// The oldest first, each with its address.
    variables: Vec<(usize, Dynamic)>,
    addresses: BTreeSet<usize>,
}

thread_local! {
    static WATCHED: RefCell<Watched> =
        const { RefCell::new(Watched { variables: Vec::new(), addresses: BTreeSet::new() }) };
}

/// Call it for each captured variable that comes into a function's scope. Any other value is ignored.
pub(crate) fn watch_captured(variable: &Dynamic) -> Metered {
    // One that has no address is being changed by a caller, which watches it already.
    let Some(address) = address_of_captured(variable) else { return Ok(()) };
    let is_new = WATCHED.with_borrow_mut(|watched| {
        let is_new = watched.addresses.insert(address);
        if is_new {
            watched.variables.push((address, variable.clone()));
        }
        is_new
    });
    if is_new { hold(WATCH_WORK, WATCH_BYTES) } else { Ok(()) }
}

/// A point in time: the variables that are watched from then on belong to whoever took it.
#[derive(Clone, Copy)]
pub(super) struct CaptureMark(usize);

impl CaptureMark {
    pub const NEVER: Self = Self(usize::MAX);

    #[inline]
    pub fn now() -> Self {
        Self(WATCHED.with_borrow(|watched| watched.variables.len()))
    }

    #[inline]
    pub fn has_variables(self) -> bool {
        Self::now().0 > self.0
    }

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

    /// Empties its variables, which breaks every cycle.
    #[inline]
    pub fn release(self) {
        if self.has_variables() {
            stack::run(|| empty(self.take()));
        }
    }

    fn take(self) -> Vec<Dynamic> {
        WATCHED.with_borrow_mut(|Watched { variables, addresses }| {
            let mut taken = Vec::new();
            for (address, variable) in variables.drain(self.0.min(variables.len())..) {
                addresses.remove(&address);
                taken.push(variable);
            }
            taken
        })
    }
}

fn empty(mut variables: Vec<Dynamic>) {
    for variable in &mut variables {
        if let Some(mut value) = variable.write_lock::<Dynamic>() {
            *value = Dynamic::UNIT;
        }
    }
}
