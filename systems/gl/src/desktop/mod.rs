//! Linux, Windows and macOS, through glutin.

mod allocator;
mod context;
mod event_loop;
mod offscreen;
mod release;
mod sharing;
mod surface;
#[cfg_attr(windows, path = "windows/mod.rs")]
#[cfg_attr(target_os = "macos", path = "macos/mod.rs")]
#[cfg_attr(not(any(windows, target_os = "macos")), path = "unix/mod.rs")]
mod system;
mod vsync;

pub use allocator::{AllocatedTexture, Allocator};
pub use event_loop::{open_event_loop, run_event_loop};
pub use offscreen::open_surfaceless;
pub use sharing::Sharing;
pub use surface::Surface;
pub use system::{DRIVER_HELP, keyboard_layout};

/// What a key types with no modifier held.
pub fn plain_key(event: &winit::event::KeyEvent) -> winit::keyboard::Key {
    winit::platform::modifier_supplement::KeyEventExtModifierSupplement::key_without_modifiers(event)
}
