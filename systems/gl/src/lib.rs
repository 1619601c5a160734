//! Tickstone's windows and OpenGL contexts: all of drawing that differs between platforms.
//!
//! It is a crate of its own so that a release build can leave it unoptimised. Making a context instantiates glium's
//! loader of every OpenGL function, which runs once and takes ten seconds to optimise. Keep its functions non-generic.

mod monitors;
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
#[cfg_attr(target_family = "wasm", path = "browser/mod.rs")]
mod platform;
#[cfg(target_family = "wasm")]
mod webgl;
// This part of `webgl` is plain text handling, so its tests run on any machine.
#[cfg(all(test, not(target_family = "wasm")))]
#[path = "webgl/glsl_es/mod.rs"]
mod glsl_es;

pub use monitors::fit_to_monitors;
pub use platform::{
    AllocatedTexture, Allocator, DRIVER_HELP, Sharing, Surface, keyboard_layout, open_event_loop, open_surfaceless,
    plain_key, run_event_loop,
};

/// How a window opens.
pub struct SurfaceOptions<'a> {
    /// What its title bar says.
    pub title: &'a str,
    /// The logical pixels inside it, while it is not on the full screen.
    pub size: [u32; 2],
    /// Whether it covers its monitor.
    pub is_fullscreen: bool,
    /// Whether each picture waits for the monitor.
    pub has_vsync: bool,
}

impl Surface {
    /// Whether the CPU draws, and not a GPU.
    pub fn is_software(&self) -> bool {
        let name = self.display.get_opengl_renderer_string().to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|known| name.contains(known))
    }
}
