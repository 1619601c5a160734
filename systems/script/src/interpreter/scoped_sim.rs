//! Lends the simulation to native functions while Rhai runs. Rhai's callbacks must be `'static`, so they cannot
//! capture a `&mut Sim`, and get it from a thread-local instead.

use std::cell::Cell;
use std::ptr::NonNull;

use tickstone_sim::Sim;

thread_local! {
    static CURRENT_SIM: Cell<Option<NonNull<Sim>>> = const { Cell::new(None) };
}

/// Makes `sim` available to [`borrow`] while `scope` runs.
pub(super) fn lend<R>(sim: Option<&mut Sim>, scope: impl FnOnce() -> R) -> R {
    let _restore = RestoreOnDrop(CURRENT_SIM.replace(sim.map(NonNull::from)));
    scope()
}

/// Runs `borrower` with the simulation, or with `None` if none is lent or it is already borrowed.
pub(super) fn borrow<R>(borrower: impl FnOnce(Option<&mut Sim>) -> R) -> R {
    let restore = RestoreOnDrop(CURRENT_SIM.take());
    // SAFETY: the pointer came from the `&mut Sim` of a `lend` on this thread that has not returned, because `lend`
    // withdraws it on return and on unwind. It is out of the cell until `borrower` ends, so this reference is the only
    // one, and `borrower` cannot keep it, having to accept any lifetime.
    borrower(restore.0.map(|mut sim| unsafe { sim.as_mut() }))
}

/// Puts the previous pointer back, also during a panic.
struct RestoreOnDrop(Option<NonNull<Sim>>);

impl Drop for RestoreOnDrop {
    fn drop(&mut self) {
        CURRENT_SIM.set(self.0);
    }
}
