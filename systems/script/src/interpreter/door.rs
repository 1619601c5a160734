//! How native functions reach the simulation from inside Rhai, whose callbacks must be `'static`.

use std::cell::Cell;
use std::ptr::NonNull;

use tickstone_sim::Sim;

thread_local! {
    static BEHIND: Cell<Option<NonNull<Sim>>> = const { Cell::new(None) };
}

/// Runs `inside` with `sim` behind the door.
pub(super) fn open<R>(sim: Option<&mut Sim>, inside: impl FnOnce() -> R) -> R {
    let _restore = Restore(BEHIND.replace(sim.map(NonNull::from)));
    inside()
}

/// Runs `borrower` with the simulation, or with `None` if the door is shut or it is already lent.
pub(super) fn borrow<R>(borrower: impl FnOnce(Option<&mut Sim>) -> R) -> R {
    let restore = Restore(BEHIND.take());
    // SAFETY: the pointer came from the `&mut Sim` of an `open` on this thread that has not returned, because `open`
    // withdraws it on return and on unwind. It is out of the cell until `borrower` ends, so this reference is the only
    // one, and `borrower` cannot keep it, having to accept any lifetime.
    borrower(restore.0.map(|mut sim| unsafe { sim.as_mut() }))
}

struct Restore(Option<NonNull<Sim>>);

impl Drop for Restore {
    fn drop(&mut self) {
        BEHIND.set(self.0);
    }
}
