//! An OpenGL context with no window.

use std::cell::RefCell;
use std::error::Error;
use std::ffi::{CString, c_void};
use std::rc::Rc;

use glium::SwapBuffersError;
use glium::backend::{Backend, Context};
use glium::debug::{DebugCallbackBehavior, MessageType, Source};
use glutin::config::GetGlConfig;
use glutin::display::GetGlDisplay;
use glutin::prelude::{GlDisplay, PossiblyCurrentGlContext};

use super::sharing::Sharing;
use super::system::Offscreen;

/// The most errors kept, so that they do not pile up in a game that never asks.
const MAX_ERRORS: usize = 64;

struct OffscreenBackend(Offscreen);

// SAFETY: each method passes straight to the system's context, which this value keeps alive.
unsafe impl Backend for OffscreenBackend {
    fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
        Ok(())
    }

    unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
        CString::new(symbol).map_or(std::ptr::null(), |symbol| self.0.context.display().get_proc_address(&symbol))
    }

    fn get_framebuffer_dimensions(&self) -> (u32, u32) {
        (1, 1)
    }

    fn resize(&self, _: (u32, u32)) {}

    fn is_current(&self) -> bool {
        self.0.context.is_current()
    }

    unsafe fn make_current(&self) {
        self.0.make_current().expect("a context that was current once can be so again");
    }
}

/// Makes an OpenGL 3.3 context, on any thread. The errors that its driver reports are added to `errors`.
pub fn open_surfaceless(errors: &Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing), Box<dyn Error>> {
    let offscreen = Offscreen::open()?;
    offscreen.make_current()?;
    let sharing = Sharing::new(offscreen.context.config(), &offscreen.context);

    let errors = errors.clone();
    let callback = Box::new(move |source, kind, _, _, is_unexpected: bool, message: &str| {
        // glium provokes some errors on purpose, to probe the driver, and marks those as expected.
        let is_error = matches!((source, kind), (Source::Api, MessageType::Error));
        if is_error && is_unexpected && errors.borrow().len() < MAX_ERRORS {
            errors.borrow_mut().push(message.to_owned());
        }
    });
    let behavior = DebugCallbackBehavior::Custom { callback, synchronous: true };
    // SAFETY: the backend owns a valid context, and glium is told to check that it is current before each call.
    Ok((unsafe { Context::new(OffscreenBackend(offscreen), true, behavior) }?, sharing))
}
