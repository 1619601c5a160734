//! Reaching a player who started the game with a click, and so has no terminal.

#[cfg_attr(target_family = "wasm", path = "browser.rs")]
#[cfg_attr(windows, path = "windows.rs")]
#[cfg_attr(unix, path = "unix.rs")]
mod platform;

pub(crate) use platform::{attach_terminal, show, show_crash};
