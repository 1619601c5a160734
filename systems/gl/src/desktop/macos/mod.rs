//! macOS.

mod application;
mod offscreen;

use glutin::display::DisplayApiPreference;
use winit::event_loop::EventLoopBuilder;
use winit::keyboard::KeyCode;
use winit::raw_window_handle::RawWindowHandle;

pub(super) use application::KeepRunning;
pub(super) use offscreen::Offscreen;

/// What to do when there is no OpenGL 3.3.
pub const DRIVER_HELP: &str = "macOS has OpenGL built in: log in at the Mac's own screen, and run the game there";

pub(super) const NEEDS_WINDOW_FIRST: bool = false;

pub(super) fn display_api(_: Option<RawWindowHandle>) -> DisplayApiPreference {
    DisplayApiPreference::Cgl
}

/// Does nothing: only the main thread can have windows.
pub(super) fn configure_event_loop(_: &mut EventLoopBuilder<()>) {}

/// Is empty, since winit cannot say what a key means until it is pressed.
pub fn keyboard_layout() -> Vec<(KeyCode, char)> {
    Vec::new()
}
