//! A GL context that needs no display.

use std::cell::RefCell;
use std::rc::Rc;

use glium::backend::{Context, Facade};

use crate::{Error, Gpu, Result, Sharing};

/// An OpenGL 3.3 core context with no window, made through an EGL device. It belongs to the thread that made it.
#[derive(Clone)]
pub struct Headless {
    context: Rc<Context>,
    sharing: Sharing,
    errors: Rc<RefCell<Vec<String>>>,
}

impl Headless {
    /// Opens the first device that offers OpenGL 3.3. With no GPU, that is Mesa's software renderer.
    pub fn new() -> Result<Self> {
        let errors = Rc::default();
        let (context, sharing) = egl::open(&errors).map_err(|error| {
            Error::new(format!(
                "cannot draw without a window: {error}; this needs an EGL driver with OpenGL 3.3 \
                 (on Debian or Ubuntu: apt install libegl1 libgl1-mesa-dri)"
            ))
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

#[cfg(target_vendor = "apple")]
mod egl {
    use std::cell::RefCell;
    use std::rc::Rc;

    use glium::backend::Context;

    use crate::{Error, Result, Sharing};

    pub fn open(_: &Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing)> {
        Err(Error::new("this platform has no EGL"))
    }
}

#[cfg(not(target_vendor = "apple"))]
mod egl {
    use std::cell::RefCell;
    use std::ffi::{CString, c_void};
    use std::rc::Rc;

    use glium::SwapBuffersError;
    use glium::backend::{Backend, Context};
    use glium::debug::{DebugCallbackBehavior, MessageType, Source};
    use glutin::api::egl::context::PossiblyCurrentContext;
    use glutin::api::egl::device::Device;
    use glutin::api::egl::display::Display;
    use glutin::config::{Api, ConfigSurfaceTypes, ConfigTemplateBuilder};
    use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
    use glutin::prelude::*;

    use crate::{Error, Result, Sharing};

    /// The most errors kept for `take_errors`, so that they do not pile up in a game that never asks.
    const MAX_ERRORS: usize = 64;

    struct Surfaceless {
        display: Display,
        context: PossiblyCurrentContext,
    }

    // SAFETY: each method passes straight to the EGL context, which this value keeps alive.
    unsafe impl Backend for Surfaceless {
        fn swap_buffers(&self) -> Result<(), SwapBuffersError> {
            Ok(())
        }

        unsafe fn get_proc_address(&self, symbol: &str) -> *const c_void {
            CString::new(symbol).map_or(std::ptr::null(), |symbol| self.display.get_proc_address(&symbol))
        }

        fn get_framebuffer_dimensions(&self) -> (u32, u32) {
            (1, 1)
        }

        fn resize(&self, _: (u32, u32)) {}

        fn is_current(&self) -> bool {
            self.context.is_current()
        }

        unsafe fn make_current(&self) {
            self.context.make_current_surfaceless().expect("a context that was current once can be so again");
        }
    }

    pub fn open(errors: &Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing)> {
        let mut result = Err(Error::new("EGL lists no device"));
        for device in Device::query_devices()? {
            result = open_device(&device, errors.clone());
            if result.is_ok() {
                break;
            }
        }
        result
    }

    fn open_device(device: &Device, errors: Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing)> {
        // SAFETY: no native display is passed, so there is no handle that could dangle.
        let display = unsafe { Display::with_device(device, None) }?;
        let template =
            ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
        // SAFETY: the template names no native window.
        let config = unsafe { display.find_configs(template.build()) }?.next();
        let config = config.ok_or_else(|| Error::new("the device has no OpenGL configuration"))?;
        let attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .with_profile(GlProfile::Core)
            .build(None);
        // SAFETY: the attributes name no native window.
        let context = unsafe { display.create_context(&config, &attributes) }?.make_current_surfaceless()?;
        let sharing = Sharing::new(glutin::config::Config::Egl(config), &context);
        let callback = Box::new(move |source, kind, _, _, is_unexpected: bool, message: &str| {
            // glium provokes some errors on purpose, to probe the driver, and marks those as expected.
            let is_error = matches!((source, kind), (Source::Api, MessageType::Error));
            if is_error && is_unexpected && errors.borrow().len() < MAX_ERRORS {
                errors.borrow_mut().push(message.to_owned());
            }
        });
        let behavior = DebugCallbackBehavior::Custom { callback, synchronous: true };
        // SAFETY: the backend owns a valid context, and glium is told to check that it is current before each call.
        Ok((unsafe { Context::new(Surfaceless { display, context }, true, behavior) }?, sharing))
    }
}
