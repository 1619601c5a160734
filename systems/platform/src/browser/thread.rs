//! Work that a desktop does on another thread is done at once. Threads would need special headers from the page's host.

use std::io;
use std::time::Duration;

/// Whether there is more than one thread.
pub const IS_AVAILABLE: bool = false;

/// The result of work that has been done.
pub struct JoinHandle<T>(T);

impl<T> JoinHandle<T> {
    /// Always true.
    pub fn is_finished(&self) -> bool {
        true
    }

    /// Never fails, since a panic ends the program.
    pub fn join(self) -> std::thread::Result<T> {
        Ok(self.0)
    }
}

/// Does `work` now.
pub fn spawn<T: Send + 'static>(_name: &str, work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    Ok(JoinHandle(work()))
}

/// Does `work` now. Rayon would only queue it, for a thread that never comes.
pub fn spawn_in_pool(work: impl FnOnce() + Send + 'static) {
    work();
}

/// Returns at once: nothing can happen on a page until its code returns.
pub fn sleep(_: Duration) {}
