//! The window and what draws in it, kept as the player's side wants them.

use std::cell::RefCell;

use glam::{UVec2, Vec2, uvec2};
use tickstone_data::Diagnostic;
use tickstone_gl::{Surface, SurfaceOptions};
use tickstone_render::{Preset, Renderer};
use winit::event_loop::ActiveEventLoop;
use winit::monitor::MonitorHandle;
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
        let size = match wanted.new_size.take() {
            Some(size) if flags.size.is_none() => fit(size, event_loop.available_monitors()),
            _ => flags.size(),
        };

        let WindowOptions { ref title, is_fullscreen, has_vsync, quality, .. } = *wanted;
        let options = SurfaceOptions { title, size, is_fullscreen, has_vsync };
        let surface = Surface::open(event_loop, &options).map_err(|error| {
            Diagnostic::error(format!("cannot open a window with OpenGL 3.3: {error}"))
                .help("install a graphics driver (on Linux, Mesa will do), or pass --headless")
        })?;
        let inspector = Inspector::new(event_loop, &surface);
        let renderer = make_renderer(game, &surface.display, flags, preset_on(&surface, quality))?;
        let applied = WindowOptions { title: title.clone(), is_fullscreen, has_vsync, quality, ..Default::default() };
        Ok(Self { renderer, inspector, surface, input_method: InputMethod::default(), applied })
    }

    /// In pixels.
    pub(super) fn size(&self) -> Vec2 {
        let size = self.surface.window.inner_size();
        uvec2(size.width, size.height).as_vec2()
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
            surface.request_size(fit(size, window.available_monitors()));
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

/// A size may have been kept for a monitor that is no longer there.
fn fit(size: UVec2, monitors: impl Iterator<Item = MonitorHandle>) -> [u32; 2] {
    let sizes = monitors.map(|monitor| uvec2(monitor.size().width, monitor.size().height));
    let largest = sizes.filter(|size| size.min_element() > 0).reduce(UVec2::max);
    size.min(largest.unwrap_or(size)).into()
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
