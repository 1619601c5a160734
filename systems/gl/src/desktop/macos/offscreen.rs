//! A context with no view, which needs no window and no event loop.

use std::error::Error;

use glutin::config::ConfigTemplateBuilder;
use glutin::context::{AsRawContext, PossiblyCurrentContext, RawContext};
use glutin::display::{Display, DisplayApiPreference};
use glutin::prelude::{GlDisplay, NotCurrentGlContext};
use objc2::msg_send;
use objc2::rc::autoreleasepool;
use objc2::runtime::AnyObject;
use winit::raw_window_handle::AppKitDisplayHandle;

use crate::platform::context;

pub(crate) struct Offscreen {
    pub(crate) context: PossiblyCurrentContext,
}

impl Offscreen {
    pub(crate) fn open() -> Result<Self, Box<dyn Error>> {
        // SAFETY: no native display or window is named, so there is no handle that could dangle.
        let context = unsafe {
            let display = Display::new(AppKitDisplayHandle::new().into(), DisplayApiPreference::Cgl)?;
            let config = context::choose_config(&display, ConfigTemplateBuilder::new())?;
            display.create_context(&config, &context::attributes().build(None))?
        };
        Ok(Self { context: context.treat_as_possibly_current() })
    }

    /// glutin's own method waits for the main thread's event loop. From another thread, with no window, that is for ever.
    pub(crate) fn make_current(&self) -> glutin::error::Result<()> {
        let RawContext::Cgl(context) = self.context.raw_context();
        // SAFETY: glutin's handle is an `NSOpenGLContext`, which `self` keeps alive. Any thread may make it current.
        let () = autoreleasepool(|_| unsafe { msg_send![&*context.cast::<AnyObject>(), makeCurrentContext] });
        Ok(())
    }
}
