//! Stands in for `x11.rs` on the platforms that have no X server.

use winit::event_loop::EventLoopBuilder;
use winit::keyboard::KeyCode;

/// Is empty, since winit cannot say what a key means until it is pressed.
pub fn keyboard_layout() -> Vec<(KeyCode, char)> {
    Vec::new()
}

pub(crate) fn allow_any_thread(_: &mut EventLoopBuilder<()>) {}
