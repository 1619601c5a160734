//! Locks, panics and threads, as the loading code uses them.

use std::any::Any;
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
pub(crate) fn catch_panic<T>(name: &str, work: impl FnOnce() -> Result<T, Diagnostic>) -> Result<T, Diagnostic> {
    match catch_unwind(AssertUnwindSafe(work)) {
        Ok(result) => result,
        Err(payload) => Err(panic_error(name, &*payload)),
    }
}

fn panic_error(name: &str, payload: &(dyn Any + Send)) -> Diagnostic {
    let message = if let Some(message) = payload.downcast_ref::<&str>() {
        *message
    } else if let Some(message) = payload.downcast_ref::<String>() {
        message.as_str()
    } else {
        "no message"
    };
    Diagnostic::error(format!("loading \"{name}\" panicked: {message}"))
}

/// Lowers the priority of the calling thread, and of the threads that it starts, so that the game's frames come first
/// when all cores are busy. It has an effect only on Linux.
pub fn lower_thread_priority() {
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

/// Calls `work` for each index below `count` on up to `threads` threads, this one included. The results are in order.
///
/// Loads wait for each other and for the network, so they stay off Rayon's pool: there they would stall physics, and a
/// stolen job could wait for the same load that its own thread has suspended.
pub(crate) fn map_in_parallel<R: Send + Sync>(
    count: usize,
    threads: usize,
    work: &(dyn Fn(usize) -> R + Sync),
) -> Vec<R> {
    let results: Vec<OnceLock<R>> = (0..count).map(|_| OnceLock::new()).collect();
    let next_index = AtomicUsize::new(0);
    let work_until_done = || {
        loop {
            let index = next_index.fetch_add(1, Ordering::Relaxed);
            if index >= count {
                break;
            }
            results[index].get_or_init(|| work(index));
        }
    };

    thread::scope(|scope| {
        for _ in 1..threads.min(count) {
            // If a thread cannot be started, the calling thread does its share.
            let _ = thread::Builder::new().spawn_scoped(scope, work_until_done);
        }
        work_until_done();
    });
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}
