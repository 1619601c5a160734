use std::error::Error;
use std::num::NonZeroU32;

use glium::backend::glutin::Display;
use glutin::config::ConfigTemplateBuilder;
use glutin::context::{ContextApi, ContextAttributesBuilder, GlProfile, Version};
use glutin::display::GetGlDisplay;
use glutin::prelude::*;
use glutin::surface::{SwapInterval, WindowSurface};
use glutin_winit::{DisplayBuilder, GlWindow};
use tickstone_render::Sharing;
use tickstone_data::Diagnostic;
use winit::dpi::PhysicalSize;
use winit::event_loop::ActiveEventLoop;
use winit::raw_window_handle::HasWindowHandle;
use winit::window::{CursorGrabMode, Fullscreen, Window};

/// A window with an OpenGL 3.3 context.
pub(crate) struct Surface {
    /// Declared first, and so dropped before the window that it draws to.
    pub(crate) display: Display<WindowSurface>,
    pub(crate) window: Window,
    /// Of the display's context.
    pub(super) sharing: Sharing,
    holds_cursor: bool,
}

impl Surface {
    pub(super) fn open(event_loop: &ActiveEventLoop, title: &str, size: [u32; 2]) -> Result<Self, Diagnostic> {
        Self::try_open(event_loop, title, size).map_err(|error| {
            Diagnostic::error(format!("cannot open a window with OpenGL 3.3: {error}"))
                .help("install a graphics driver (on Linux, Mesa will do), or pass --headless")
        })
    }

    fn try_open(event_loop: &ActiveEventLoop, title: &str, [width, height]: [u32; 2]) -> Result<Self, Box<dyn Error>> {
        let attributes =
            Window::default_attributes().with_title(title).with_inner_size(PhysicalSize::new(width, height));
        // The renderer has its own depth buffer and multisampling, so the plainest configuration is the best.
        let (window, config) = DisplayBuilder::new().with_window_attributes(Some(attributes)).build(
            event_loop,
            ConfigTemplateBuilder::new().with_alpha_size(0).with_depth_size(0).with_stencil_size(0),
            |configs| {
                let fancier =
                    |config: &glutin::config::Config| (config.num_samples(), config.alpha_size(), config.depth_size());
                configs.min_by_key(fancier).expect("glutin fails before it offers no configuration")
            },
        )?;
        let window = window.ok_or("the window was not created")?;
        let context = ContextAttributesBuilder::new()
            .with_context_api(ContextApi::OpenGl(Some(Version::new(3, 3))))
            .with_profile(GlProfile::Core)
            .build(Some(window.window_handle()?.as_raw()));
        let surface = window.build_surface_attributes(Default::default())?;
        // SAFETY: both take the handle of `window`, which `Surface` keeps alive for longer than its display.
        let (context, surface) = unsafe {
            (
                config.display().create_context(&config, &context)?,
                config.display().create_window_surface(&config, &surface)?,
            )
        };
        let context = context.make_current(&surface)?;
        // Without vertical sync, the shortest frame limits the rate.
        let _ = surface.set_swap_interval(&context, SwapInterval::Wait(NonZeroU32::MIN));
        let sharing = Sharing::new(config, &context);
        Ok(Self { display: Display::from_context_surface(context, surface)?, window, sharing, holds_cursor: false })
    }

    pub(super) fn is_software(&self) -> bool {
        let name = self.display.get_opengl_renderer_string().to_lowercase();
        ["llvmpipe", "softpipe", "swiftshader", "software"].iter().any(|known| name.contains(known))
    }

    /// Hides the pointer and keeps it in the window, or lets it go.
    pub(super) fn hold_cursor(&mut self, hold: bool) {
        if std::mem::replace(&mut self.holds_cursor, hold) != hold {
            // Each platform has only one of the two ways.
            let modes: &[_] =
                if hold { &[CursorGrabMode::Locked, CursorGrabMode::Confined] } else { &[CursorGrabMode::None] };
            let _ = modes.iter().find(|&&mode| self.window.set_cursor_grab(mode).is_ok());
            self.window.set_cursor_visible(!hold);
        }
    }

    pub(super) fn toggle_fullscreen(&self) {
        self.window.set_fullscreen(self.window.fullscreen().is_none().then_some(Fullscreen::Borderless(None)));
    }
}
