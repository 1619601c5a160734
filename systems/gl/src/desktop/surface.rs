//! The window and its OpenGL context.

use std::error::Error;
use std::num::NonZeroU32;

use glium::backend::glutin::Display;
use glutin::config::{Config, ConfigTemplateBuilder};
use glutin::display::GetGlDisplay;
use glutin::prelude::{GlDisplay, GlSurface, NotCurrentGlContext};
use glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{GlWindow, finalize_window};
use winit::dpi::LogicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawWindowHandle};
use winit::window::{CursorGrabMode, Fullscreen, Window, WindowAttributes};

use super::release::ReleaseOnDrop;
use super::vsync::set_vsync;
use super::{Sharing, context, system};
use crate::SurfaceOptions;

/// A window with an OpenGL 3.3 context.
pub struct Surface {
    /// Declared first, and so dropped before the window that it draws to.
    pub display: Display<WindowSurface>,
    gl_display: ReleaseOnDrop,
    /// The window itself.
    pub window: Window,
    /// Lets a loader's thread make a context that shares its objects with the display's.
    pub sharing: Sharing,
    is_cursor_captured: bool,
    /// Set while X11 holds the pointer, when it reports each movement twice: for the grab, and for the root window.
    echoes_motion: bool,
    awaited_echo: Option<(f64, f64)>,
}

impl Surface {
    /// Opens a window, and makes its context current.
    pub fn open(event_loop: &ActiveEventLoop, options: &SurfaceOptions) -> Result<Self, Box<dyn Error>> {
        let attributes = Window::default_attributes()
            .with_title(options.title)
            .with_inner_size(LogicalSize::<u32>::from(options.size))
            .with_fullscreen(options.is_fullscreen.then_some(Fullscreen::Borderless(None)));
        let (window, config) = open_window(event_loop, attributes)?;

        let context_attributes = context::attributes().build(Some(window.window_handle()?.as_raw()));
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the attributes hold the handle of `window`, which `Surface` keeps alive for longer than its display.
        let context = unsafe { config.display().create_context(&config, &context_attributes)? };
        // SAFETY: as above.
        let surface = unsafe { config.display().create_window_surface(&config, &surface_attributes)? };
        let context = context.make_current(&surface)?;

        // If the driver refuses vertical sync, the caller still limits the frame rate.
        let waits = options.has_vsync && can_wait_in_driver(&window);
        let interval = if waits { SwapInterval::Wait(NonZeroU32::MIN) } else { SwapInterval::DontWait };
        let _ = surface.set_swap_interval(&context, interval);
        let gl_display = ReleaseOnDrop(config.display());
        let sharing = Sharing::new(config, &context);
        Ok(Self {
            display: Display::from_context_surface(context, surface)?,
            gl_display,
            window,
            sharing,
            is_cursor_captured: false,
            echoes_motion: false,
            awaited_echo: None,
        })
    }

    /// The pixels inside the window.
    pub fn size(&self) -> [u32; 2] {
        self.window.inner_size().into()
    }

    /// Keeps the pointer in the window, or lets it go.
    pub fn capture_cursor(&mut self, capture: bool) {
        if self.is_cursor_captured == capture {
            return;
        }
        self.is_cursor_captured = capture;
        self.echoes_motion = false;
        self.awaited_echo = None;

        if !capture {
            let _ = self.window.set_cursor_grab(CursorGrabMode::None);
        } else if self.window.set_cursor_grab(CursorGrabMode::Locked).is_err() {
            // Some platforms can only lock the pointer, and others can only confine it.
            let is_confined = self.window.set_cursor_grab(CursorGrabMode::Confined).is_ok();
            self.echoes_motion = is_confined && self.is_on_x11();
        }
    }

    /// Whether the pointer is being kept in the window.
    pub fn is_cursor_captured(&self) -> bool {
        self.is_cursor_captured
    }

    /// Whether a movement of the mouse only repeats the report before it. Call it once for each.
    pub fn is_echo(&mut self, motion: (f64, f64)) -> bool {
        let is_echo = self.awaited_echo.take() == Some(motion);
        if self.echoes_motion && !is_echo {
            self.awaited_echo = Some(motion);
        }
        is_echo
    }

    fn is_on_x11(&self) -> bool {
        let handle = self.window.window_handle().map(|handle| handle.as_raw());
        matches!(handle, Ok(RawWindowHandle::Xlib(_) | RawWindowHandle::Xcb(_)))
    }

    /// Covers the window's monitor, or returns to a window.
    pub fn set_fullscreen(&self, is_on: bool) {
        self.window.set_fullscreen(is_on.then_some(Fullscreen::Borderless(None)));
    }

    /// Asks for this many logical pixels inside the window. The window system may give others, and later.
    pub fn request_size(&self, size: [u32; 2]) {
        // Where the size changes at once, no event follows.
        if let Some(given) = self.window.request_inner_size(LogicalSize::<u32>::from(size))
            && given.width > 0
            && given.height > 0
        {
            self.display.resize(given.into());
        }
    }

    /// Makes each picture wait for the monitor, or not. A driver may refuse, and macOS decides as the window opens.
    pub fn set_vsync(&self, is_on: bool) {
        set_vsync(&self.gl_display.0, is_on && can_wait_in_driver(&self.window));
    }
}

/// glutin-winit's `DisplayBuilder` does the same, but has no way to fail when a driver offers no configuration.
fn open_window(event_loop: &ActiveEventLoop, attributes: WindowAttributes) -> Result<(Window, Config), Box<dyn Error>> {
    let (mut window, mut handle, mut template) = (None, None, ConfigTemplateBuilder::new());
    if system::NEEDS_WINDOW_FIRST {
        let opened = window.insert(event_loop.create_window(attributes.clone())?).window_handle()?.as_raw();
        template = template.compatible_with_native_window(opened);
        handle = Some(opened);
    }
    // SAFETY: the event loop's connection is never closed, and the window, if there is one yet, is open.
    let config = unsafe {
        let display =
            glutin::display::Display::new(event_loop.display_handle()?.as_raw(), system::display_api(handle))?;
        context::choose_config(&display, template)?
    };
    match window {
        Some(window) => Ok((window, config)),
        None => Ok((finalize_window(event_loop, attributes, &config)?, config)),
    }
}

/// On Wayland the driver would wait until the window is seen again. There `Window::pre_present_notify` sets the pace.
fn can_wait_in_driver(window: &Window) -> bool {
    !matches!(window.window_handle().map(|handle| handle.as_raw()), Ok(RawWindowHandle::Wayland(_)))
}
