//! Tickstone's text, menus and particles, with no GL.

pub use tickstone_ui::*;
