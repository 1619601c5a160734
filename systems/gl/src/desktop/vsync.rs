//! Switching vertical sync in an open window. glutin could, but glium keeps its surface and context to itself.

use std::ffi::{CStr, c_int, c_uint, c_ulong, c_void};
use std::mem::transmute_copy;

use glutin::display::{Display, DisplayFeatures, GlDisplay};

/// Sets it for the current context, which must be one of `display`. On macOS this does nothing.
pub(crate) fn set_vsync(display: &Display, is_on: bool) -> Option<()> {
    if !display.supported_features().contains(DisplayFeatures::SWAP_CONTROL) {
        return None;
    }
    let interval = c_int::from(is_on);
    let api = display.version_string();
    // SAFETY: each function has the signature that its specification gives it, and is passed the handles that the
    // same library has just given out. With no current context they are null, for which it only reports an error.
    unsafe {
        if api.starts_with("EGL") {
            let current_display: unsafe extern "system" fn() -> *mut c_void = load(display, c"eglGetCurrentDisplay")?;
            let set: unsafe extern "system" fn(*mut c_void, c_int) -> c_uint = load(display, c"eglSwapInterval")?;
            set(current_display(), interval);
        } else if api.starts_with("GLX") {
            let current_display: unsafe extern "C" fn() -> *mut c_void = load(display, c"glXGetCurrentDisplay")?;
            let current_drawable: unsafe extern "C" fn() -> c_ulong = load(display, c"glXGetCurrentDrawable")?;
            let set: unsafe extern "C" fn(*mut c_void, c_ulong, c_int) = load(display, c"glXSwapIntervalEXT")?;
            if !current_display().is_null() {
                set(current_display(), current_drawable(), interval);
            }
        } else if api.starts_with("WGL") {
            let set: unsafe extern "system" fn(c_int) -> c_int = load(display, c"wglSwapIntervalEXT")?;
            set(interval);
        }
    }
    Some(())
}

/// # Safety
/// `F` must be a pointer to a function with the signature of the one called `name`.
pub(crate) unsafe fn load<F>(display: &Display, name: &CStr) -> Option<F> {
    let address = display.get_proc_address(name);
    // SAFETY: the address is that function's, as the caller has promised, and is not null.
    (!address.is_null()).then(|| unsafe { transmute_copy(&address) })
}
