//! The window and what draws in it, kept as the player's side wants them.

use std::cell::RefCell;

use glam::{UVec2, Vec2};
use glium::{Frame, SwapBuffersError};
use tickstone_data::Diagnostic;
use tickstone_gl::{DRIVER_HELP, Surface, SurfaceOptions, fit_to_monitors};
use tickstone_render::{Preset, Renderer};
use winit::event_loop::ActiveEventLoop;
use winit::window::{CursorIcon, CustomCursor, Icon};

use super::typing::InputMethod;
use crate::app::inspector::Inspector;
use crate::app::options::PictureOptions;
use crate::app::picture::{make_renderer, preset_for};
use crate::game::Game;
use crate::local::{Cursor, CursorShape, Quality, WindowImage, WindowOptions};

pub(super) struct Graphics {
    // These two are declared first, and so dropped before the context that owns their objects.
    pub(super) renderer: Renderer,
    pub(super) inspector: Inspector,
    pub(super) surface: Surface,
    pub(super) input_method: InputMethod,
    /// Whether other windows cover all of it.
    pub(super) is_occluded: bool,
    is_minimized: bool,
    /// What the window was last told.
    applied: WindowOptions,
}

impl Graphics {
    /// `flags` are what the user gave, and replace what `wanted` has from the settings.
    pub(super) fn open(
        event_loop: &ActiveEventLoop,
        game: &Game,
        flags: PictureOptions,
        wanted: &RefCell<WindowOptions>,
    ) -> Result<Self, Diagnostic> {
        let mut wanted = wanted.borrow_mut();
        wanted.quality = flags.quality.unwrap_or(wanted.quality);
        wanted.is_fullscreen &= flags.size.is_none();
        // A kept size may be for a monitor that is no longer there, and the default for a larger one.
        let usual_size = wanted.new_size.take().map_or(flags.size(), Into::into);
        let size = flags.size.unwrap_or_else(|| fit_to_monitors(event_loop, usual_size));

        let WindowOptions { ref title, is_fullscreen, has_vsync, quality, .. } = *wanted;
        let options = SurfaceOptions { title, size, is_fullscreen, has_vsync };
        let surface = Surface::open(event_loop, &options).map_err(|error| {
            Diagnostic::error(format!("cannot open a window with OpenGL 3.3: {error}"))
                .help(format!("{DRIVER_HELP}; or pass --headless"))
        })?;
        let inspector = Inspector::new(event_loop, &surface);
        let renderer = make_renderer(game, &surface.display, flags, preset_on(&surface, quality))?;
        let applied = WindowOptions { title: title.clone(), is_fullscreen, has_vsync, quality, ..Default::default() };
        Ok(Self {
            renderer,
            inspector,
            surface,
            input_method: InputMethod::default(),
            is_occluded: false,
            is_minimized: false,
            applied,
        })
    }

    /// In pixels.
    pub(super) fn size(&self) -> Vec2 {
        UVec2::from(self.surface.size()).as_vec2()
    }

    /// The pixels to a logical pixel, which are 2 on a dense display.
    pub(super) fn scale(&self) -> f32 {
        self.surface.window.scale_factor() as f32
    }

    /// Asks whether the window is minimised, for which there is no event. Call it once a frame.
    pub(super) fn look_at_window(&mut self) {
        self.is_minimized = self.surface.window.is_minimized() == Some(true);
    }

    /// Whether a picture is worth drawing. A driver may take a second over each one that nobody sees.
    pub(super) fn is_seen(&self) -> bool {
        !self.is_occluded && !self.is_minimized
    }

    /// Shows a picture.
    pub(super) fn present(&self, frame: Frame) -> Result<(), SwapBuffersError> {
        if self.applied.has_vsync {
            // On Wayland this holds back the next redraw, without blocking, until the monitor wants it.
            self.surface.window.pre_present_notify();
        }
        frame.finish()
    }

    /// Tells the window what has changed since the last call.
    pub(super) fn follow(&mut self, event_loop: &ActiveEventLoop, wanted: &mut WindowOptions) {
        let Self { renderer, inspector, surface, applied, .. } = self;
        let window = &surface.window;
        if wanted.title != applied.title {
            window.set_title(&wanted.title);
        }
        if wanted.icon != applied.icon {
            window.set_window_icon(wanted.icon.as_ref().and_then(to_icon));
        }
        if wanted.is_fullscreen != applied.is_fullscreen {
            surface.set_fullscreen(wanted.is_fullscreen);
        }
        if let Some(size) = wanted.new_size.take_if(|_| !wanted.is_fullscreen) {
            surface.request_size(fit_to_monitors(event_loop, size.into()));
        }
        if wanted.has_vsync != applied.has_vsync {
            surface.set_vsync(wanted.has_vsync);
        }
        if wanted.quality != applied.quality {
            renderer.settings.change_preset(preset_on(surface, applied.quality), preset_on(surface, wanted.quality));
        }
        if wanted.cursor != applied.cursor {
            window.set_cursor(to_cursor(event_loop, &wanted.cursor).unwrap_or_default());
        }
        let is_cursor_shown = !surface.is_cursor_captured() && (wanted.is_cursor_shown || inspector.is_open());
        if is_cursor_shown != applied.is_cursor_shown {
            window.set_cursor_visible(is_cursor_shown);
        }
        *applied = WindowOptions { is_cursor_shown, ..wanted.clone() };
    }
}

fn preset_on(surface: &Surface, quality: Quality) -> Preset {
    preset_for(quality, if surface.is_software() { Preset::Low } else { Preset::Full })
}

fn to_icon(WindowImage(image): &WindowImage) -> Option<Icon> {
    Icon::from_rgba(image.rgba8()?.to_vec(), image.width, image.height).ok()
}

fn to_cursor(event_loop: &ActiveEventLoop, cursor: &Cursor) -> Option<winit::window::Cursor> {
    match cursor {
        Cursor::Shape(shape) => Some(to_cursor_icon(*shape).into()),
        Cursor::Image(WindowImage(image), tip) => {
            let [width, height, x, y] = [image.width, image.height, tip.x, tip.y].map(|pixels| pixels as u16);
            let source = CustomCursor::from_rgba(image.rgba8()?, width, height, x, y).ok()?;
            Some(event_loop.create_custom_cursor(source).into())
        }
    }
}

fn to_cursor_icon(shape: CursorShape) -> CursorIcon {
    match shape {
        CursorShape::Default => CursorIcon::Default,
        CursorShape::Pointer => CursorIcon::Pointer,
        CursorShape::Crosshair => CursorIcon::Crosshair,
        CursorShape::Text => CursorIcon::Text,
        CursorShape::Move => CursorIcon::Move,
        CursorShape::Grab => CursorIcon::Grab,
        CursorShape::Grabbing => CursorIcon::Grabbing,
        CursorShape::NotAllowed => CursorIcon::NotAllowed,
        CursorShape::Wait => CursorIcon::Wait,
        CursorShape::Help => CursorIcon::Help,
        CursorShape::EwResize => CursorIcon::EwResize,
        CursorShape::NsResize => CursorIcon::NsResize,
    }
}
