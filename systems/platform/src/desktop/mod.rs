//! Linux, Windows and macOS.

pub mod fs;
pub mod process;
mod replace;
#[cfg_attr(windows, path = "console_events.rs")]
mod signals;
pub mod thread;

pub use std::time::{Instant, SystemTime};

/// Where text for people goes.
pub mod terminal {
    pub use std::io::{stderr, stdout};
}
