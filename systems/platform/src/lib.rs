//! The clock, files, threads, the process and its terminal: what the standard library has on a desktop and lacks in a browser.
//!
//! On a desktop nearly all of this is the standard library's own. Code that a browser may run takes it from here, since
//! there `std::time::Instant::now` traps, and `std::fs` and `std::thread::spawn` fail.

#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
mod platform;

#[cfg(target_family = "wasm")]
pub use platform::page;
pub use platform::{Instant, SystemTime, fs, process, terminal, thread};
