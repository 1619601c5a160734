//! What local code wants of the window. A window follows it once a frame; with none, it is only remembered.

use std::cell::RefCell;
use std::rc::Rc;
use std::sync::Arc;

use glam::UVec2;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, Image};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::handle::Local;

/// The least and the most pixels on a side of the window.
const WINDOW_SIDES: [u32; 2] = [64, 16_384];
// The most pixels on a side of these images, which every window system takes.
const MAX_ICON_SIDE: u32 = 512;
const MAX_CURSOR_SIDE: u32 = 256;

/// How well the game is drawn.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Quality {
    /// Low in a window on a software renderer, and otherwise full.
    #[default]
    Auto,
    /// Fewer pixels, simpler shading and shadows, and no costly effects.
    Low,
    /// Everything that the level asks for.
    Full,
}

/// One of the system's own pictures of the pointer. Scripts use the names that CSS has, such as `"not-allowed"`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum CursorShape {
    /// The arrow.
    #[default]
    Default,
    /// A pointing hand.
    Pointer,
    /// A cross, for aiming.
    Crosshair,
    /// A caret.
    Text,
    /// Arrows in four directions.
    Move,
    /// An open hand.
    Grab,
    /// A closed hand.
    Grabbing,
    /// A sign that forbids.
    NotAllowed,
    /// An hourglass, or the like.
    Wait,
    /// A question mark.
    Help,
    /// Arrows to the left and the right.
    EwResize,
    /// Arrows up and down.
    NsResize,
}

/// An image of 8-bit pixels. Two are equal if they are one and the same, which is cheap to ask in every frame.
#[derive(Clone)]
pub(crate) struct WindowImage(pub(crate) Arc<Image>);

impl PartialEq for WindowImage {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

#[derive(Clone, PartialEq)]
pub(crate) enum Cursor {
    Shape(CursorShape),
    /// With the pixel of it that points.
    Image(WindowImage, UVec2),
}

#[derive(Clone, PartialEq)]
pub(crate) struct WindowOptions {
    pub(crate) title: String,
    pub(crate) icon: Option<WindowImage>,
    /// The size that was asked for, until a window takes it. The player may then resize that freely.
    pub(crate) new_size: Option<UVec2>,
    pub(crate) is_fullscreen: bool,
    pub(crate) has_vsync: bool,
    pub(crate) quality: Quality,
    pub(crate) cursor: Cursor,
    pub(crate) is_cursor_shown: bool,
}

impl Default for WindowOptions {
    fn default() -> Self {
        Self {
            title: String::new(),
            icon: None,
            new_size: None,
            is_fullscreen: false,
            has_vsync: true,
            quality: Quality::Auto,
            cursor: Cursor::Shape(CursorShape::Default),
            is_cursor_shown: true,
        }
    }
}

impl WindowOptions {
    /// They are a service of the player's own `Sim`.
    pub(crate) fn of(own: &Sim) -> Rc<RefCell<Self>> {
        own.service()
    }
}

/// What these calls set lasts until the program ends. To keep an option, make it one of the `window.*` settings.
impl Local<'_> {
    /// Whether the window covers its monitor.
    pub fn is_fullscreen(&self) -> bool {
        WindowOptions::of(self.own).borrow().is_fullscreen
    }

    /// Covers the monitor, or returns to a window.
    pub fn set_fullscreen(&mut self, is_on: bool) {
        WindowOptions::of(self.own).borrow_mut().is_fullscreen = is_on;
    }

    /// Asks for this many logical pixels inside the window: at least 64 a side, and no more than the monitor has.
    /// [`screen_size`](Self::screen_size) says what came of it. On the full screen, it waits until that ends.
    pub fn set_window_size(&mut self, width: u32, height: u32) -> Result<(), Diagnostic> {
        let [least, most] = WINDOW_SIDES;
        if width.min(height) < least || width.max(height) > most {
            let problem = Diagnostic::error(format!("a window cannot be {width}x{height} pixels"));
            return Err(problem.help(format!("each side must be from {least} to {most}")));
        }
        WindowOptions::of(self.own).borrow_mut().new_size = Some(UVec2::new(width, height));
        Ok(())
    }

    /// What the title bar says. At first that is the game's name.
    pub fn window_title(&self) -> String {
        WindowOptions::of(self.own).borrow().title.clone()
    }

    /// Sets it to the first 256 characters of `title`, with a space for each control character.
    pub fn set_window_title(&mut self, title: &str) {
        // A window system may refuse a long title, or one with a zero byte.
        let letters = title.chars().take(256).map(|letter| if letter.is_control() { ' ' } else { letter });
        WindowOptions::of(self.own).borrow_mut().title = letters.collect();
    }

    /// Gives the window an image of up to 512 pixels a side as its icon. Wayland and macOS take no icon from a program.
    pub fn set_window_icon(&mut self, path: &str) -> Result<(), Diagnostic> {
        let icon = self.load_window_image(path, "an icon", MAX_ICON_SIDE)?;
        WindowOptions::of(self.own).borrow_mut().icon = Some(icon);
        Ok(())
    }

    /// Whether each picture waits for the monitor, as it does at first.
    pub fn vsync(&self) -> bool {
        WindowOptions::of(self.own).borrow().has_vsync
    }

    /// Makes each picture wait for the monitor, or not.
    pub fn set_vsync(&mut self, is_on: bool) {
        WindowOptions::of(self.own).borrow_mut().has_vsync = is_on;
    }

    /// How well the window draws.
    pub fn quality(&self) -> Quality {
        WindowOptions::of(self.own).borrow().quality
    }

    /// Changes that. What the game has set in the renderer itself stays.
    pub fn set_quality(&mut self, quality: Quality) {
        WindowOptions::of(self.own).borrow_mut().quality = quality;
    }

    /// The pointer's shape, unless it is an image.
    pub fn cursor(&self) -> Option<CursorShape> {
        match WindowOptions::of(self.own).borrow().cursor {
            Cursor::Shape(shape) => Some(shape),
            Cursor::Image(..) => None,
        }
    }

    /// Gives the pointer one of the system's shapes.
    pub fn set_cursor(&mut self, shape: CursorShape) {
        WindowOptions::of(self.own).borrow_mut().cursor = Cursor::Shape(shape);
    }

    /// Makes the pointer an image of up to 256 pixels a side. It points with the pixel at (`x`, `y`) from the top left.
    pub fn set_cursor_image(&mut self, path: &str, x: u32, y: u32) -> Result<(), Diagnostic> {
        let image = self.load_window_image(path, "a cursor", MAX_CURSOR_SIDE)?;
        let Image { width, height, .. } = *image.0;
        if x >= width || y >= height {
            let problem = Diagnostic::error(format!("({x}, {y}) is outside \"{path}\", which is {width}x{height}"));
            return Err(problem.help("give the pixel that points, from (0, 0) at the top left"));
        }
        WindowOptions::of(self.own).borrow_mut().cursor = Cursor::Image(image, UVec2::new(x, y));
        Ok(())
    }

    /// Whether the pointer is drawn while it is not captured.
    pub fn is_cursor_shown(&self) -> bool {
        WindowOptions::of(self.own).borrow().is_cursor_shown
    }

    /// Shows or hides the pointer. A hidden one still moves and clicks.
    pub fn show_cursor(&mut self, is_shown: bool) {
        WindowOptions::of(self.own).borrow_mut().is_cursor_shown = is_shown;
    }

    /// Whether local code has asked for the pointer to be captured.
    pub fn is_cursor_captured(&self) -> bool {
        self.own.input.cursor_captured
    }

    /// Hides this player's pointer and keeps it in the window, for mouse look, or lets it go.
    pub fn capture_cursor(&mut self, is_on: bool) {
        self.own.input.cursor_captured = is_on;
    }

    fn load_window_image(&self, path: &str, noun: &str, max_side: u32) -> Result<WindowImage, Diagnostic> {
        let image = self.own.service::<Assets>().image(path)?;
        if image.rgba8().is_none() || image.width.max(image.height) > max_side {
            let problem = Diagnostic::error(format!("\"{path}\" cannot be {noun}"));
            return Err(problem.help(format!("use a PNG of at most {max_side}x{max_side} pixels")));
        }
        Ok(WindowImage(image))
    }
}
