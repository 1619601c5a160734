//! What a player sees and hears of a session: the console, the window, the inspector and screenshots.
//!
//! This file chooses what the `window` and `inspector` features build. Each has a stand-in for a build without it.
//! A browser has no inspector.

pub(crate) mod alert;
pub(crate) mod console;
pub(crate) mod crash;
pub(crate) mod headless;
pub(crate) mod options;
mod own_session;
mod problem_log;
pub(crate) mod progress;
mod recent_lines;
mod sound;
pub(crate) mod verify;

#[cfg(feature = "window")]
#[cfg_attr(any(not(feature = "inspector"), target_family = "wasm"), path = "no_inspector.rs")]
mod inspector;
#[cfg(not(feature = "window"))]
mod no_window;
#[cfg(feature = "window")]
mod picture;
#[cfg(feature = "window")]
mod window;

#[cfg(not(feature = "window"))]
pub(crate) use no_window::{Screen, screenshot};
#[cfg(feature = "window")]
pub(crate) use {picture::screenshot, window::Screen};
