//! The player's input as the UI takes it, and the UI's answer.

use std::ops::Range;

use glam::Vec2;
use tickstone_sim::Command;

/// Something that the player did, as far as controls care.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum UiEvent {
    /// The pointer is now this many pixels from the picture's top left corner.
    PointerMoved(Vec2),
    /// The pointer has left the window.
    PointerLeft,
    /// The main button went down.
    PointerDown,
    /// The main button came up.
    PointerUp,
    /// The wheel turned by this many notches. Y is positive away from the player.
    Wheel(Vec2),
    /// A key went down, or repeats.
    Key(UiKey),
    /// A gamepad's button went down. It has this index in the W3C standard layout.
    PadButton(u8),
    /// A gamepad's axis has a new value. 0 and 1 are the left stick and 2 and 3 the right, with down positive.
    PadAxis(u8, f32),
}

/// Something that the player did with the keyboard, as far as a text field cares.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum TextEvent<'a> {
    /// A key went down. It types nothing itself.
    Key {
        /// The browser's name for it, in lower case. For a letter, the one that is printed on it.
        name: &'a str,
        /// Whether it was down already.
        is_repeat: bool,
    },
    /// A key typed this.
    Typed(&'a str),
    /// An input method is putting text together. It has finished or given up when that is empty.
    Composing {
        /// What it has so far.
        text: &'a str,
        /// The bytes of that which it is working on. The caret is at their end.
        selection: Range<usize>,
    },
    /// An input method has finished this text.
    Committed(&'a str),
}

/// What a key or a gamepad's button means to a menu.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum UiKey {
    /// Moves the focus up.
    Up,
    /// Moves the focus down.
    Down,
    /// Moves the focus, or a slider, to the left.
    Left,
    /// Moves the focus, or a slider, to the right.
    Right,
    /// Focuses the next control.
    Next,
    /// Focuses the control before.
    Previous,
    /// Clicks the focused control.
    Activate,
    /// Gives the keys back to the game.
    Cancel,
    /// Scrolls back by one view.
    PageUp,
    /// Scrolls on by one view.
    PageDown,
    /// Scrolls to the start.
    Home,
    /// Scrolls to the end.
    End,
    /// Picks the focused control up, even if it could be clicked. For one that cannot be dragged, it is `Activate`.
    Grab,
}

impl UiKey {
    /// The meaning of a key, by the browser's name for it in any case.
    pub fn from_key_name(name: &str, shift: bool) -> Option<Self> {
        Some(match name.to_ascii_lowercase().as_str() {
            "arrowup" => Self::Up,
            "arrowdown" => Self::Down,
            "arrowleft" => Self::Left,
            "arrowright" => Self::Right,
            "tab" if shift => Self::Previous,
            "tab" => Self::Next,
            "enter" | "space" | " " if shift => Self::Grab,
            "enter" | "space" | " " => Self::Activate,
            "pageup" => Self::PageUp,
            "pagedown" => Self::PageDown,
            "home" => Self::Home,
            "end" => Self::End,
            "escape" => Self::Cancel,
            _ => return None,
        })
    }

    /// The meaning of a gamepad's button, by its index in the W3C standard layout.
    pub(super) fn from_pad_button(index: u8) -> Option<Self> {
        Some(match index {
            0 => Self::Activate,
            1 => Self::Cancel,
            2 => Self::Grab,
            4 => Self::PageUp,
            5 => Self::PageDown,
            12 => Self::Up,
            13 => Self::Down,
            14 => Self::Left,
            15 => Self::Right,
            _ => return None,
        })
    }

    /// The way that an arrow points, with Y growing downwards.
    pub(super) fn direction(self) -> Option<Vec2> {
        Some(match self {
            Self::Up => Vec2::NEG_Y,
            Self::Down => Vec2::Y,
            Self::Left => Vec2::NEG_X,
            Self::Right => Vec2::X,
            _ => return None,
        })
    }
}

/// The result of handling a [`UiEvent`] or a [`TextEvent`].
#[derive(Clone, Debug, Default, PartialEq)]
#[must_use]
#[non_exhaustive]
pub struct Response {
    /// Whether the event should be kept from the game's input actions.
    pub consumed: bool,
    /// To be journalled, and given to the next tick.
    pub command: Option<Command>,
    /// For the next tick of the player's own `Sim`: a control of a local GUI was used.
    pub local_command: Option<Command>,
}
