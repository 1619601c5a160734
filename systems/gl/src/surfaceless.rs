//! An OpenGL context with no window, on an EGL device.

use std::cell::RefCell;
use std::error::Error;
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

use crate::Sharing;

/// The most errors kept, so that they do not pile up in a game that never asks.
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

/// Opens the first device that offers OpenGL 3.3. The errors that its driver reports are added to `errors`.
pub fn open_surfaceless(errors: &Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing), Box<dyn Error>> {
    let mut result = Err("EGL lists no device".into());
    for device in Device::query_devices()? {
        result = open_device(&device, errors.clone());
        if result.is_ok() {
            break;
        }
    }
    result
}

fn open_device(device: &Device, errors: Rc<RefCell<Vec<String>>>) -> Result<(Rc<Context>, Sharing), Box<dyn Error>> {
    // SAFETY: no native display is passed, so there is no handle that could dangle.
    let display = unsafe { Display::with_device(device, None) }?;
    let template = ConfigTemplateBuilder::new().with_api(Api::OPENGL).with_surface_type(ConfigSurfaceTypes::empty());
    // SAFETY: the template names no native window.
    let config = unsafe { display.find_configs(template.build()) }?.next();
    let config = config.ok_or("the device has no OpenGL configuration")?;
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
