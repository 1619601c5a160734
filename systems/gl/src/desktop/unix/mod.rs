//! Linux and its relatives, with X11 or Wayland.

mod layout;
mod offscreen;

use glutin::display::DisplayApiPreference;
use winit::event_loop::{EventLoop, EventLoopBuilder};
use winit::platform::x11::{EventLoopBuilderExtX11, register_xlib_error_hook};
use winit::raw_window_handle::RawWindowHandle;

pub use layout::keyboard_layout;
pub(super) use offscreen::Offscreen;

/// What to do when there is no OpenGL 3.3.
pub const DRIVER_HELP: &str =
    "install a graphics driver; Mesa will do (on Debian or Ubuntu: apt install libegl1 libgl1 libgl1-mesa-dri)";

/// X11 makes a window for the configuration that it is to be drawn with.
pub(super) const NEEDS_WINDOW_FIRST: bool = false;

pub(super) fn display_api(_: Option<RawWindowHandle>) -> DisplayApiPreference {
    DisplayApiPreference::GlxThenEgl(Box::new(register_xlib_error_hook))
}

/// winit refuses other threads than the main one, although X11 and Wayland do not mind. A test runs on another.
pub(super) fn configure_event_loop(builder: &mut EventLoopBuilder<()>) {
    builder.with_any_thread(true);
}

/// It has nothing to do: no window system here holds up the event loop, or ends the program from inside it.
pub(super) struct KeepRunning;

impl KeepRunning {
    pub(super) fn start(_: &EventLoop<()>) -> Self {
        Self
    }
}
