//! Letting go of a closed window's context. glutin could, but glium keeps the context to itself.

use std::ffi::{c_int, c_ulong, c_void};

use glutin::display::{Display, GlDisplay};

use super::vsync::load;

/// When dropped, leaves its thread with no GLX context.
///
/// A context stays current after it is destroyed, and until it is released EGL refuses to make one of its own current.
/// A screenshot needs that after the window has closed.
pub(crate) struct ReleaseOnDrop(pub(crate) Display);

impl Drop for ReleaseOnDrop {
    fn drop(&mut self) {
        if self.0.version_string().starts_with("GLX") {
            release_glx_context(&self.0);
        }
    }
}

fn release_glx_context(display: &Display) -> Option<()> {
    // SAFETY: each function has the signature that GLX gives it, and the connection is the one that GLX has just named.
    unsafe {
        let current_display: unsafe extern "C" fn() -> *mut c_void = load(display, c"glXGetCurrentDisplay")?;
        let make_current: unsafe extern "C" fn(*mut c_void, c_ulong, *mut c_void) -> c_int =
            load(display, c"glXMakeCurrent")?;
        if !current_display().is_null() {
            make_current(current_display(), 0, std::ptr::null_mut());
        }
    }
    Some(())
}
