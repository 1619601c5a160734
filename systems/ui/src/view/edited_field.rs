//! What is remembered of the text field that has the focus.

use std::ops::Range;

use glam::Vec2;

use super::target::ControlKey;
use crate::field::LineEditor;
use crate::gui::PlacedControl;

/// The seconds of one blink of the caret, and those of them for which it shows.
const BLINK_PERIOD: f64 = 1.0;
const BLINK_SHOWN: f64 = 0.6;

pub(super) struct EditedField {
    pub key: ControlKey,
    pub editor: LineEditor,
    /// Its [`PlacedControl::line_offset`].
    pub offset: f32,
    pub awaited: Option<AwaitedEdits>,
    pub last_press: Option<Press>,
    /// Rises whenever it may look different.
    pub revision: u64,
    /// When the player last did something to it, in seconds.
    touched: f64,
}

/// Edits that are on their way to the game.
pub(super) struct AwaitedEdits {
    /// What the GUI's count of edits will be when all have arrived.
    pub count: u64,
    /// When the last was sent, in seconds.
    pub since: f64,
}

/// A press of the pointer.
pub(super) struct Press {
    pub pixel: Vec2,
    pub seconds: f64,
    /// 2 in a double click, and 3 in a triple one.
    pub clicks: u8,
    /// The bytes that such a click selected.
    pub selected: Option<Range<usize>>,
}

/// Tells whether the edited field looks as it did when its GUI was painted.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct FieldLook {
    revision: u64,
    offset: f32,
    pub shows_caret: bool,
}

impl EditedField {
    pub fn new(key: ControlKey, placed: &PlacedControl, now: f64) -> Self {
        Self {
            key,
            editor: LineEditor::new(placed.style.font.clone()),
            offset: placed.resting_line_offset(),
            awaited: None,
            last_press: None,
            revision: 0,
            touched: now,
        }
    }

    /// Notes something that the player did. The caret starts its blink again, so that it shows while it moves.
    pub fn touch(&mut self, now: f64) {
        self.revision += 1;
        self.touched = now;
    }

    pub fn look(&self, now: f64) -> FieldLook {
        let shows_caret = (now - self.touched).rem_euclid(BLINK_PERIOD) < BLINK_SHOWN;
        FieldLook { revision: self.revision, offset: self.offset, shows_caret }
    }
}
