//! How many operations one call of a hook has used, and the interpreter's periodic look at its variables.

use std::cell::Cell;

use rhai::EvalContext;

use crate::limits::Limits;
use crate::meter::{self, Exceeded, INTERPRETED_OPERATION, Metered, Reclaimer};
use crate::stack;
use crate::value::{Captures, ValueSize};

/// The fewest operations between two looks at the variables. A prime, so that a loop is not always caught at one point.
const MIN_AUDIT_INTERVAL: u64 = 4093;

/// The most. A chain of closures can grow for so long, and must still be shallow enough to drop.
const MAX_AUDIT_INTERVAL: u64 = 65_537;

/// What a call of a hook has used.
#[derive(Clone, Copy)]
pub(crate) struct Usage {
    pub operations: u64,
    pub max_operations: u64,
    /// Which limit `max_operations` comes from.
    pub limit: Exceeded,
    /// What `operations` will be when the variables are next measured.
    next_audit: u64,
}

thread_local! {
    /// That of the call which the interpreter is running. Rhai's own count starts again inside `map` and `filter`.
    static USAGE: Cell<Usage> = const {
        Cell::new(Usage { operations: 0, max_operations: 0, limit: Exceeded::Operations, next_audit: 0 })
    };
    /// That of the innermost function.
    static RECLAIMER: Cell<Reclaimer> = const { Cell::new(Reclaimer::NEVER) };
}

impl Usage {
    /// `price` is the work of one operation.
    #[inline]
    pub fn start(limits: &Limits, price: u64) -> Self {
        let affordable = meter::tick_work_left() / price;
        let limit = if affordable < limits.operations { Exceeded::TickWork } else { Exceeded::Operations };
        Self { operations: 0, max_operations: affordable.min(limits.operations), limit, next_audit: MIN_AUDIT_INTERVAL }
    }

    /// Adds the operations that the interpreter counts during `evaluate`.
    pub(super) fn count<R>(&mut self, evaluate: impl FnOnce() -> R) -> R {
        let outer = USAGE.replace(*self);
        let result = in_function(evaluate);
        let before = std::mem::replace(self, USAGE.replace(outer));
        meter::add_work(self.operations.saturating_sub(before.operations) * INTERPRETED_OPERATION);
        result
    }
}

/// Counts one operation of the interpreter, and returns the limit that ends the call, if any.
#[inline]
pub(super) fn count_operation() -> Option<Exceeded> {
    let usage = USAGE.with(|cell| {
        let mut usage = cell.get();
        usage.operations += 1;
        cell.set(usage);
        usage
    });
    if usage.operations > usage.max_operations {
        Some(meter::trip(usage.limit))
    } else if stack::is_full() {
        Some(meter::trip(Exceeded::Stack))
    } else {
        meter::exceeded()
    }
}

/// How many operations the interpreter has counted for the running call.
pub(super) fn operations() -> u64 {
    USAGE.get().operations
}

/// Takes back what the interpreter counted for nodes of ours, which are no part of the script.
#[inline]
pub(crate) fn refund_operations(count: u64) {
    USAGE.with(|cell| {
        let mut usage = cell.get();
        usage.operations = usage.operations.saturating_sub(count);
        cell.set(usage);
    });
}

/// Runs `body`, which has a scope of its own, and so cannot see its callers' variables.
#[inline]
pub(crate) fn in_function<R>(body: impl FnOnce() -> R) -> R {
    let outer = RECLAIMER.replace(Reclaimer::start());
    let result = body();
    RECLAIMER.set(outer);
    result
}

/// Now and then measures the variables, to learn what has been freed, and how deeply closures hold one another.
#[inline]
pub(crate) fn audit_if_due(context: &EvalContext) -> Metered {
    let usage = USAGE.get();
    if usage.operations >= usage.next_audit || RECLAIMER.get().is_due() { audit(context) } else { Ok(()) }
}

#[cold]
fn audit(context: &EvalContext) -> Metered {
    let live = size_of_variables(context);
    if live.is_too_deep() {
        return Err(meter::trip(Exceeded::Nesting));
    }
    let mut usage = USAGE.get();
    usage.next_audit = usage.operations + live.scan_work().clamp(MIN_AUDIT_INTERVAL, MAX_AUDIT_INTERVAL);
    USAGE.set(usage);

    let mut reclaimer = RECLAIMER.get();
    reclaimer.reclaim(&live)?;
    RECLAIMER.set(reclaimer);
    for (.., variable) in context.scope().iter_raw() {
        meter::watch_captured(variable)?;
    }
    Ok(())
}

/// The size of all that the running function can reach.
pub(crate) fn size_of_variables(context: &EvalContext) -> ValueSize {
    let mut size = ValueSize::default();
    let mut captures = Captures::once();
    for value in context.scope().iter_raw().map(|(.., value)| value).chain(context.this_ptr()) {
        size.add_variable(value, &mut captures);
    }
    size
}
