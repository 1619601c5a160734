//! Windows.

mod offscreen;
mod timer;

use glutin::display::DisplayApiPreference;
use windows_sys::Win32::UI::WindowsAndMessaging::{GetQueueStatus, QS_ALLINPUT};
use winit::event_loop::EventLoopBuilder;
use winit::keyboard::KeyCode;
use winit::platform::windows::EventLoopBuilderExtWindows;
use winit::raw_window_handle::RawWindowHandle;

pub(super) use offscreen::Offscreen;
pub(super) use timer::KeepRunning;

/// What to do when there is no OpenGL 3.3.
pub const DRIVER_HELP: &str =
    "install the graphics card's driver from its maker; with no card, put Mesa's opengl32.dll beside the program";

/// WGL finds its driver through a window.
pub(super) const NEEDS_WINDOW_FIRST: bool = true;

pub(super) fn display_api(window: Option<RawWindowHandle>) -> DisplayApiPreference {
    DisplayApiPreference::WglThenEgl(window)
}

pub(super) fn configure_event_loop(builder: &mut EventLoopBuilder<()>) {
    // winit refuses other threads than the main one, although Windows does not mind. A test runs on another.
    builder.with_any_thread(true);

    // Wine fetches input when the queue is empty or is asked about, and otherwise once in 200 messages. A game with slow
    // frames always has a picture waiting, so its keys would come hundreds of frames late.
    builder.with_msg_hook(|_| {
        // SAFETY: it takes no pointer.
        unsafe { GetQueueStatus(QS_ALLINPUT) };
        false
    });
}

/// Is empty, since winit cannot say what a key means until it is pressed.
pub fn keyboard_layout() -> Vec<(KeyCode, char)> {
    Vec::new()
}
