//! The window and its OpenGL context.

use std::error::Error;
use std::num::NonZeroU32;

use glium::backend::glutin::Display;
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::{GlConfig, GlDisplay, GlSurface, NotCurrentGlContext};
use glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{CursorGrabMode, Fullscreen, Window};

use crate::Sharing;

/// A window with an OpenGL 3.3 context.
pub struct Surface {
    /// Declared first, and so dropped before the window that it draws to.
    pub display: Display<WindowSurface>,
    /// The window itself.
    pub window: Window,
    /// Lets a loader's thread make a context that shares its objects with the display's.
    pub sharing: Sharing,
    is_cursor_captured: bool,
}

impl Surface {
    /// Opens a window whose inside has this many pixels, and makes its context current.
    pub fn open(event_loop: &ActiveEventLoop, title: &str, [width, height]: [u32; 2]) -> Result<Self, Box<dyn Error>> {
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(width, height));
        // The renderer has its own depth buffer and multisampling, so the plainest configuration is the best.
        let template = ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0);
        let (window, config) =
            DisplayBuilder::new().with_window_attributes(Some(attributes)).build(event_loop, template, |configs| {
                configs
                    .min_by_key(|config| (config.num_samples(), config.alpha_size(), config.depth_size()))
                    .expect("glutin fails before it offers no configuration")
            })?;
        let window = window.ok_or("the window was not created")?;

        let context_attributes = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .with_profile(GlProfile::Core)
            .build(Some(window.window_handle()?.as_raw()));
        let surface_attributes = window.build_surface_attributes(Default::default())?;
        // SAFETY: the attributes hold the handle of `window`, which `Surface` keeps alive for longer than its display.
        let context = unsafe { config.display().create_context(&config, &context_attributes)? };
        // SAFETY: as above.
        let surface = unsafe { config.display().create_window_surface(&config, &surface_attributes)? };
        let context = context.make_current(&surface)?;

        // If the driver refuses vertical sync, the caller still limits the frame rate.
        let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
        let sharing = Sharing::new(config, &context);
        Ok(Self {
            display: Display::from_context_surface(context, surface)?,
            window,
            sharing,
            is_cursor_captured: false,
        })
    }

    /// Whether the CPU draws, and not a GPU.
    pub fn is_software(&self) -> bool {
        let name = self.display.get_opengl_renderer_string().to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|known| name.contains(known))
    }

    /// Hides the pointer and keeps it in the window, or lets it go.
    pub fn capture_cursor(&mut self, capture: bool) {
        if self.is_cursor_captured == capture {
            return;
        }
        self.is_cursor_captured = capture;

        if !capture {
            let _ = self.window.set_cursor_grab(CursorGrabMode::None);
        } else if self.window.set_cursor_grab(CursorGrabMode::Locked).is_err() {
            // Some platforms can only lock the pointer, and others can only confine it.
            let _ = self.window.set_cursor_grab(CursorGrabMode::Confined);
        }
        self.window.set_cursor_visible(!capture);
    }

    /// Switches between a window and the whole screen.
    pub fn toggle_fullscreen(&self) {
        if self.window.fullscreen().is_some() {
            self.window.set_fullscreen(None);
        } else {
            self.window.set_fullscreen(Some(Fullscreen::Borderless(None)));
        }
    }
}
