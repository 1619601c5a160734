//! Small tools for the threads that load.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};
use std::thread;

use tickstone_data::Diagnostic;

/// Locks even after a panic: nothing guarded in this crate is left half changed by one.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Turns a panic into an error that keeps its message.
pub(crate) fn catch_panic<T>(what: &str, work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|panic| {
        let message = panic.downcast_ref::<&str>().copied().or(panic.downcast_ref::<String>().map(String::as_str));
        Err(Diagnostic::error(format!("loading \"{what}\" panicked: {}", message.unwrap_or("no message"))))
    })
}

/// Lets a game's frames go before the calling thread, and before those that it starts, when the cores are all busy.
/// It does so only on Linux.
pub fn give_way_to_frames() {
    // SAFETY: `nice` takes no pointer, and on Linux it concerns only the calling thread.
    #[cfg(target_os = "linux")]
    unsafe {
        libc::nice(15);
    }
}

/// How many decoders run at once.
pub(crate) fn decode_threads() -> usize {
    thread::available_parallelism().map_or(2, usize::from).clamp(2, 8)
}

/// Maps `items` on up to `threads` threads, this one included, keeping their order.
///
/// Loads wait for each other and for the network, so they stay off Rayon's pool: there they would stall physics, and a
/// stolen job could wait for the very load that its thread has put aside.
pub(crate) fn map_in_parallel<T: Sync, R: Send + Sync>(
    items: &[T],
    threads: usize,
    work: impl Fn(&T) -> R + Sync,
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = items.iter().map(|_| OnceLock::new()).collect();
    let next = AtomicUsize::new(0);
    let drain = || {
        loop {
            let index = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(index) else { break };
            results[index].get_or_init(|| work(item));
        }
    };
    thread::scope(|scope| {
        for _ in 1..threads.min(items.len()) {
            // If the system has no thread to give, this one does the work.
            thread::Builder::new().spawn_scoped(scope, drain).ok();
        }
        drain();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
