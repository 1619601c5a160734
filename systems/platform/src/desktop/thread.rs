//! Work beside the game's own thread.

use std::io;
pub use std::thread::{JoinHandle, sleep};

/// Starts `work` on one of Rayon's threads, which must not wait for anything.
pub use rayon::spawn as spawn_in_pool;

/// Whether there is more than one thread. Where there is not, work is done at once, inside the call that starts it.
pub const IS_AVAILABLE: bool = true;

/// Starts `work` on a new thread.
pub fn spawn<T: Send + 'static>(name: &str, work: impl FnOnce() -> T + Send + 'static) -> io::Result<JoinHandle<T>> {
    std::thread::Builder::new().name(name.to_owned()).spawn(work)
}
