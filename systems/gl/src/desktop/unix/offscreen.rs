//! A context on an EGL device, which needs no display.

use std::error::Error;

use glutin::api::egl;
use glutin::api::egl::device::Device;
use glutin::config::{ConfigSurfaceTypes, ConfigTemplateBuilder};
use glutin::context::PossiblyCurrentContext;
use glutin::display::Display;
use glutin::prelude::{GlDisplay, NotCurrentGlContext};

use crate::platform::context;

pub(crate) struct Offscreen {
    pub(crate) context: PossiblyCurrentContext,
}

impl Offscreen {
    /// Opens the first device that offers OpenGL 3.3.
    pub(crate) fn open() -> Result<Self, Box<dyn Error>> {
        let mut result = Err("EGL lists no device".into());
        for device in Device::query_devices()? {
            result = Self::open_device(&device);
            if result.is_ok() {
                break;
            }
        }
        result
    }

    fn open_device(device: &Device) -> Result<Self, Box<dyn Error>> {
        let template = ConfigTemplateBuilder::new().with_surface_type(ConfigSurfaceTypes::empty());
        // SAFETY: no native display or window is named, so there is no handle that could dangle.
        let context = unsafe {
            let display = Display::Egl(egl::display::Display::with_device(device, None)?);
            let config = context::choose_config(&display, template)?;
            display.create_context(&config, &context::attributes().build(None))?
        };
        // If a device cannot do even this, the next one is tried.
        let offscreen = Self { context: context.treat_as_possibly_current() };
        offscreen.make_current()?;
        Ok(offscreen)
    }

    pub(crate) fn make_current(&self) -> glutin::error::Result<()> {
        match &self.context {
            PossiblyCurrentContext::Egl(context) => context.make_current_surfaceless(),
            PossiblyCurrentContext::Glx(context) => context.make_current_surfaceless(),
        }
    }
}
