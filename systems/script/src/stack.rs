//! The native stack that scripts are compiled and run on.
//!
//! Parsing, evaluating and dropping all recurse as deeply as the script nests, and a thread's own stack may be as small
//! as 1 MiB. So each thread gets a second, large one, of which only the pages that are used take memory. The limits
//! that stop a recursion can then count calls, which is the same everywhere, and not bytes.

use std::cell::Cell;

thread_local! {
    /// The address below which the stack counts as full, or 0 outside [`run`]. Stacks grow downwards.
    static FLOOR: Cell<usize> = const { Cell::new(0) };
}

/// Runs `job` on the large stack. A switch takes a few nanoseconds.
#[inline]
pub(crate) fn run<R>(job: impl FnOnce() -> R) -> R {
    if FLOOR.get() != 0 {
        return job();
    }
    platform::switch(|usable_bytes| {
        let usable_bytes = usable_bytes.unwrap_or_else(own_stack_bytes);
        FLOOR.set(position().saturating_sub(usable_bytes).max(1));
        let _leave = LeaveOnDrop;
        job()
    })
}

/// The last resort, for a game whose call depth is more than even the large stack holds.
#[inline(always)]
pub(crate) fn is_full() -> bool {
    position() < FLOOR.get()
}

#[inline(always)]
fn position() -> usize {
    let marker = 0_u8;
    std::ptr::from_ref(&marker).addr()
}

struct LeaveOnDrop;

impl Drop for LeaveOnDrop {
    #[inline]
    fn drop(&mut self) {
        FLOOR.set(0);
    }
}

/// What scripts may use of a thread's own stack, where there is no other.
fn own_stack_bytes() -> usize {
    // WebAssembly's stack comes first in its memory, so an address is also the number of bytes that are left.
    if cfg!(target_family = "wasm") { position() / 8 * 7 } else { 640 << 10 }
}

// These are the targets for which Cargo.toml names `corosensei`.
#[cfg(any(
    all(any(unix, windows), any(target_arch = "x86_64", target_arch = "x86")),
    all(unix, target_arch = "aarch64")
))]
mod platform {
    use std::cell::RefCell;

    use corosensei::stack::DefaultStack;

    const STACK_BYTES: usize = 64 << 20;

    /// What is left for the code that runs between two tests of `is_full`.
    const MARGIN_BYTES: usize = 8 << 20;

    thread_local! {
        static STACK: RefCell<Option<DefaultStack>> = RefCell::new(DefaultStack::new(STACK_BYTES).ok());
    }

    /// Calls `job` with the number of bytes that it may use, or with `None` on the thread's own stack.
    #[inline]
    pub fn switch<R>(job: impl FnOnce(Option<usize>) -> R) -> R {
        STACK.with_borrow_mut(|stack| match stack {
            Some(stack) => corosensei::on_stack(stack, || job(Some(STACK_BYTES - MARGIN_BYTES))),
            None => job(None),
        })
    }
}

#[cfg(not(any(
    all(any(unix, windows), any(target_arch = "x86_64", target_arch = "x86")),
    all(unix, target_arch = "aarch64")
)))]
mod platform {
    pub fn switch<R>(job: impl FnOnce(Option<usize>) -> R) -> R {
        job(None)
    }
}
