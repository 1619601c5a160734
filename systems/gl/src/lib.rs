//! Tickstone's windows and OpenGL contexts: all of drawing that differs between platforms.
//!
//! It is a crate of its own so that a release build can leave it unoptimised. Making a context instantiates glium's
//! loader of every OpenGL function, which runs once and takes ten seconds to optimise. Keep its functions non-generic.

mod allocator;
mod event_loop;
mod release;
mod sharing;
mod surface;
#[cfg_attr(target_vendor = "apple", path = "no_surfaceless.rs")]
mod surfaceless;
mod vsync;
#[cfg_attr(not(all(unix, not(target_vendor = "apple"))), path = "no_x11.rs")]
mod x11;

pub use allocator::{AllocatedTexture, Allocator};
pub use event_loop::{open_event_loop, run_event_loop};
pub use sharing::Sharing;
pub use surface::{Surface, SurfaceOptions};
pub use surfaceless::open_surfaceless;
pub use x11::keyboard_layout;
