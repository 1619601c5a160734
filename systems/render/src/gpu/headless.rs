//! A GL context that needs no display.

use std::cell::RefCell;
use std::rc::Rc;

use glium::backend::{Context, Facade};
use tickstone_gl::{DRIVER_HELP, Sharing, open_surfaceless};

use crate::{Error, Gpu, Result};

/// An OpenGL 3.3 core context with no window. It belongs to the thread that made it.
#[derive(Clone)]
pub struct Headless {
    context: Rc<Context>,
    sharing: Sharing,
    errors: Rc<RefCell<Vec<String>>>,
}

impl Headless {
    /// Opens one, on any thread. On Linux that needs no display, and with no GPU it is Mesa's software renderer.
    pub fn new() -> Result<Self> {
        let errors = Rc::default();
        let (context, sharing) = open_surfaceless(&errors).map_err(|error| {
            Error::new(format!("cannot draw without a window: {error}; this needs OpenGL 3.3: {DRIVER_HELP}"))
        })?;
        Ok(Self { context, sharing, errors })
    }

    /// [`Gpu::share`], for a GPU that was made on this context. Any other is left alone.
    pub fn share_with(&self, gpu: &Gpu) {
        if Rc::ptr_eq(gpu.context(), &self.context) {
            // SAFETY: it is the very context that `sharing` was made of.
            unsafe { gpu.share(self.sharing.clone()) }
        }
    }

    /// Takes the GL errors that the driver has reported since the last call.
    pub fn take_errors(&self) -> Vec<String> {
        self.errors.take()
    }
}

impl Facade for Headless {
    fn get_context(&self) -> &Rc<Context> {
        &self.context
    }
}
