//! A web page, which has one thread and must never wait.

pub mod fs;
pub mod page;
pub mod process;
pub mod terminal;
pub mod thread;

pub use web_time::{Instant, SystemTime};
