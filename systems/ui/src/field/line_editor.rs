//! The text that is being edited, as it is seen: keys and clicks act on it where its letters are drawn.

use std::ops::Range;
use std::rc::Rc;

use unicode_segmentation::UnicodeSegmentation;

use super::clipboard::Clipboard;
use super::editor::{Editor, Splice};
use super::keys::{EditKey, Motion, Reach};
use crate::text::{Font, TextLine};

const MASK: &str = "•";

/// What a password field shows for this text.
pub(crate) fn masked(text: &str) -> String {
    MASK.repeat(text.graphemes(true).count())
}

/// `x` is in ems from the left end of the line.
pub(crate) struct LineEditor {
    editor: Editor,
    font: Rc<Font>,
    is_password: bool,
    /// In characters.
    pub max_length: usize,
    /// What an input method has not yet committed. It is shown in place of the selection.
    composed: String,
    /// The bytes of `composed` that the input method has selected. The caret is at their end.
    composed_selection: Range<usize>,
    line: TextLine,
}

impl LineEditor {
    pub fn new(font: Rc<Font>) -> Self {
        Self {
            editor: Editor::default(),
            line: font.layout_line(""),
            font,
            is_password: false,
            max_length: 0,
            composed: String::new(),
            composed_selection: 0..0,
        }
    }

    pub fn text(&self) -> &str {
        self.editor.text()
    }

    pub fn line(&self) -> &TextLine {
        &self.line
    }

    pub fn is_composing(&self) -> bool {
        !self.composed.is_empty()
    }

    /// Takes the field as the game has it. With no `text`, the edited one stays. Returns whether anything changed.
    pub fn follow(&mut self, text: Option<&str>, font: &Rc<Font>, is_password: bool) -> bool {
        let text = text.filter(|text| *text != self.text());
        if text.is_none() && Rc::ptr_eq(font, &self.font) && is_password == self.is_password {
            return false;
        }
        if let Some(text) = text {
            self.editor.set_text(text);
        }
        self.font = font.clone();
        self.is_password = is_password;
        self.compose("", 0..0);
        true
    }

    /// Puts text in place of the selection, and of anything that was being composed.
    pub fn insert(&mut self, text: &str) -> Option<Splice> {
        let splice =
            if text.is_empty() { None } else { self.editor.replace(self.editor.selection(), text, self.max_length) };
        self.compose("", 0..0);
        splice
    }

    /// Shows an input method's unfinished text, or with `""` ends that.
    pub fn compose(&mut self, text: &str, selection: Range<usize>) {
        self.composed = if self.is_password { String::new() } else { text.into() };
        self.composed_selection = selection.start.min(self.composed.len())..selection.end.min(self.composed.len());

        let mut shown = if self.is_password { masked(self.text()) } else { self.text().into() };
        if self.is_composing() {
            shown.replace_range(self.editor.selection(), &self.composed);
        }
        self.line = self.font.layout_line(&shown);
    }

    pub fn press(&mut self, key: EditKey, clipboard: &mut dyn Clipboard) -> Option<Splice> {
        let selection = self.editor.selection();
        let may_copy = !self.is_password && !selection.is_empty();
        match key {
            EditKey::Move { motion, selects } => self.editor.move_to(self.destination(motion, selects), selects),
            EditKey::SelectAll => self.editor.select(0..self.text().len()),
            EditKey::Delete { reach, is_forwards } if selection.is_empty() => {
                let end = self.past(reach, is_forwards);
                return self.delete(end.min(selection.start)..end.max(selection.start));
            }
            EditKey::Delete { .. } => return self.delete(selection),
            EditKey::Copy if may_copy => clipboard.set_text(&self.text()[selection]),
            EditKey::Cut if may_copy => {
                clipboard.set_text(&self.text()[selection.clone()]);
                return self.delete(selection);
            }
            EditKey::Copy | EditKey::Cut => {}
            EditKey::Paste => return self.insert(&clipboard.text()?),
        }
        None
    }

    /// Puts the caret at `x`. With `selects`, the other end of the selection stays.
    pub fn point_at(&mut self, x: f32, selects: bool) {
        self.editor.move_to(self.byte_of_text(self.line.caret_near(x)), selects);
    }

    /// The word at `x`. A password is all one word, or its spaces would show.
    pub fn word_at(&self, x: f32) -> Range<usize> {
        if self.is_password { 0..self.text().len() } else { self.editor.word_at(self.line.grapheme_at(x)) }
    }

    /// Selects both stretches of the text and all between them, with the caret at the far end of `to`.
    pub fn select_between(&mut self, from: &Range<usize>, to: &Range<usize>) {
        let (anchor, caret) = if to.start < from.start { (from.end, to.start) } else { (from.start, to.end) };
        // The game may have changed the text since `from` was found.
        self.editor.anchor = self.editor.boundary_from(anchor);
        self.editor.caret = self.editor.boundary_from(caret);
    }

    pub fn caret_x(&self) -> f32 {
        if self.is_composing() {
            return self.line.caret_x(self.editor.selection().start + self.composed_selection.end);
        }
        self.x_of(self.editor.caret)
    }

    pub fn selected_stretches(&self) -> Vec<Range<f32>> {
        let Range { start, end } = self.editor.selection();
        if self.is_composing() {
            return self.line.stretches(start + self.composed_selection.start..start + self.composed_selection.end);
        }
        self.line.stretches(self.byte_of_line(start)..self.byte_of_line(end))
    }

    pub fn composed_stretches(&self) -> Vec<Range<f32>> {
        let start = self.editor.selection().start;
        self.line.stretches(start..start + self.composed.len())
    }

    fn delete(&mut self, bytes: Range<usize>) -> Option<Splice> {
        let splice = self.editor.replace(bytes, "", self.max_length);
        self.compose("", 0..0);
        splice
    }

    fn destination(&self, motion: Motion, selects: bool) -> usize {
        let Editor { caret, anchor, .. } = self.editor;
        match motion {
            Motion::Start => 0,
            Motion::End => self.text().len(),
            // An arrow leaves a selection by the end that lies its way.
            Motion::Sideways { reach: Reach::Grapheme, is_rightwards } if caret != anchor && !selects => {
                if (self.x_of(caret) > self.x_of(anchor)) == is_rightwards { caret } else { anchor }
            }
            Motion::Sideways { reach: Reach::Grapheme, is_rightwards } => {
                self.byte_of_text(self.line.caret_beside(self.byte_of_line(caret), is_rightwards))
            }
            Motion::Sideways { reach, is_rightwards } => {
                self.past(reach, is_rightwards != self.line.is_right_to_left())
            }
        }
    }

    /// The place this far from the caret, in reading order.
    fn past(&self, reach: Reach, is_forwards: bool) -> usize {
        match reach {
            Reach::Grapheme => self.editor.past_grapheme(is_forwards),
            Reach::Word if !self.is_password => self.editor.past_word(is_forwards),
            _ if is_forwards => self.text().len(),
            _ => 0,
        }
    }

    fn x_of(&self, byte: usize) -> f32 {
        self.line.caret_x(self.byte_of_line(byte))
    }

    /// From a place in the text to the same in the line, which for a password has other characters.
    fn byte_of_line(&self, byte: usize) -> usize {
        if !self.is_password {
            return byte;
        }
        self.editor.boundaries().take_while(|&boundary| boundary < byte).count() * MASK.len()
    }

    fn byte_of_text(&self, byte: usize) -> usize {
        if !self.is_password {
            return self.editor.boundary_from(byte);
        }
        self.editor.boundaries().nth(byte / MASK.len()).unwrap_or(self.text().len())
    }
}
