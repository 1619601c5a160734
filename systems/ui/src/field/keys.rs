//! What keys mean in a text field.
//!
//! The shortcuts of macOS and those of other systems all work everywhere, so that an input list means the same on each.

/// The modifier keys that are held.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Modifiers {
    /// Either Shift key.
    pub shift: bool,
    /// Either Ctrl key.
    pub control: bool,
    /// Alt, or Option on a Mac.
    pub alt: bool,
    /// Command on a Mac, or the Windows key.
    pub meta: bool,
}

impl Modifiers {
    /// Whether a letter is a shortcut, and no text. Windows reports AltGr, which types letters, as Ctrl and Alt.
    pub(crate) fn is_shortcut(self) -> bool {
        self.control && !self.alt || self.meta
    }
}

#[derive(Clone, Copy)]
pub(crate) enum EditKey {
    /// Moves the caret. With `selects`, the other end of the selection stays.
    Move {
        motion: Motion,
        selects: bool,
    },
    /// Deletes the selection, or else from the caret this far.
    Delete {
        reach: Reach,
        is_forwards: bool,
    },
    SelectAll,
    Cut,
    Copy,
    Paste,
}

#[derive(Clone, Copy)]
pub(crate) enum Motion {
    /// Towards one side of the screen, whichever way the text reads.
    Sideways {
        reach: Reach,
        is_rightwards: bool,
    },
    Start,
    End,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Reach {
    Grapheme,
    Word,
    Line,
}

impl EditKey {
    /// `name` is the browser's for the key, in lower case.
    pub fn from_key_name(name: &str, held: Modifiers) -> Option<Self> {
        let reach = if held.meta {
            Reach::Line
        } else if held.control || held.alt {
            Reach::Word
        } else {
            Reach::Grapheme
        };
        let move_by = |motion| Self::Move { motion, selects: held.shift };
        Some(match name {
            "arrowleft" => move_by(Motion::Sideways { reach, is_rightwards: false }),
            "arrowright" => move_by(Motion::Sideways { reach, is_rightwards: true }),
            "home" => move_by(Motion::Start),
            "end" => move_by(Motion::End),
            "a" if held.is_shortcut() => Self::SelectAll,
            "x" if held.is_shortcut() => Self::Cut,
            "c" if held.is_shortcut() => Self::Copy,
            "v" if held.is_shortcut() => Self::Paste,
            "delete" if held.shift => Self::Cut,
            "insert" if held.control => Self::Copy,
            "insert" if held.shift => Self::Paste,
            "backspace" => Self::Delete { reach, is_forwards: false },
            "delete" => Self::Delete { reach, is_forwards: true },
            _ => return None,
        })
    }
}
