//! A text field as the simulation holds it, and how it is drawn.

use std::ops::Range;

use glam::vec2;
use tickstone_data::ValueError;
use tickstone_data::range::{field_error, within};

use super::control::{Control, ControlKind};
use super::placed::PlacedControl;
use crate::canvas::{Canvas, TextStyle};
use crate::field::{LineEditor, is_allowed, masked};
use crate::rect::Rect;
use crate::text::{TextAlign, TextBlock};

/// The most characters that a player can put in a field. One paste must fit in a packet.
const MAX_FIELD_LENGTH: u32 = 1024;
// In ems.
const CARET_WIDTH: f32 = 0.08;
const UNDERLINE_HEIGHT: f32 = 0.06;

const PLACEHOLDER_OPACITY: f32 = 0.3;
const SELECTION_OPACITY: f32 = 0.35;

impl Control {
    pub(crate) fn is_text_field(&self) -> bool {
        self.kind == ControlKind::TextField
    }

    /// The most characters that the player can bring its text to.
    pub(crate) fn length_limit(&self) -> usize {
        self.max_length.unwrap_or(MAX_FIELD_LENGTH) as usize
    }

    /// Its text with some characters replaced. Another machine may have sent this, so each rule is applied again.
    pub(crate) fn spliced_text(&self, characters: &Range<u32>, typed: &str) -> String {
        let byte_of = |index: u32| self.text.char_indices().nth(index as usize).map_or(self.text.len(), |(at, _)| at);
        let before = &self.text[..byte_of(characters.start)];
        let after = &self.text[byte_of(characters.end.max(characters.start))..];
        let room = self.length_limit().saturating_sub(before.chars().count() + after.chars().count());

        let mut text = before.to_owned();
        text.extend(typed.chars().filter(|&character| is_allowed(character)).take(room));
        text + after
    }

    pub(super) fn check_text_field(&self) -> Result<(), ValueError> {
        if let Some(length) = self.max_length {
            within("maxLength", length as f32, 1.0..=MAX_FIELD_LENGTH as f32)?;
        }
        let fields = [
            ("placeholder", !self.placeholder.is_empty()),
            ("maxLength", self.max_length.is_some()),
            ("password", self.password),
        ];
        for (field, is_set) in fields {
            if is_set && !self.is_text_field() {
                return Err(field_error(field, "is only for a text field").help("set \"type\" to \"textField\""));
            }
        }
        Ok(())
    }
}

impl PlacedControl {
    /// What a text field shows while nobody edits it.
    pub(super) fn lay_out_field(&self) -> TextBlock {
        let Control { text, placeholder, password, .. } = &*self.control;
        let font = &self.style.font;
        let line = match (text.is_empty(), password) {
            (true, _) => font.layout_line(placeholder),
            (false, true) => font.layout_line(&masked(text)),
            (false, false) => font.layout_line(text),
        };
        line.block
    }

    /// The side at which a text field's line starts, unless it says otherwise.
    pub(super) fn field_align(&self) -> TextAlign {
        match (self.control.text.is_empty(), self.control.password) {
            (true, _) => TextAlign::start_of(&self.control.placeholder, &[]),
            (false, true) => TextAlign::Left,
            (false, false) => TextAlign::start_of(&self.control.text, &[]),
        }
    }

    /// The ems from the left edge of a field's content to the left end of `editor`'s line.
    ///
    /// A line that is too long moves from `last` just far enough to show the caret.
    pub fn line_offset(&self, editor: &LineEditor, last: f32) -> f32 {
        let room = (self.content.size().x / self.style.font_size).max(0.0);
        let spare = room - editor.line().block.size().x;
        if spare < 0.0 {
            let caret = editor.caret_x();
            return last.max(-caret).min(room - caret).max(spare).min(0.0);
        }
        let side = if editor.line().is_right_to_left() { TextAlign::Right } else { TextAlign::Left };
        let is_empty = editor.line().block.size().x == 0.0;
        spare * if is_empty { self.text_align() } else { self.control.text_align.unwrap_or(side) }.fraction()
    }

    /// The [`line_offset`](Self::line_offset) of the text that it shows while nobody edits it.
    pub fn resting_line_offset(&self) -> f32 {
        (self.content.size().x / self.style.font_size - self.text.size().x) * self.text_align().fraction()
    }

    /// The rectangle of a stretch of a field's line, which is given in ems from the left edge of its content.
    fn line_rect(&self, stretch: Range<f32>) -> Rect {
        let em = self.style.font_size;
        let height = self.style.font.line_height() * em;
        let corner = vec2(self.content.min.x + stretch.start * em, self.content.center().y - height / 2.0);
        Rect::new(corner, vec2((stretch.end - stretch.start) * em, height))
    }

    pub fn caret_rect(&self, editor: &LineEditor, offset: f32) -> Rect {
        let x = offset + editor.caret_x();
        self.line_rect(x - CARET_WIDTH / 2.0..x + CARET_WIDTH / 2.0)
    }

    /// What a field's text is cut off at. Tall letters may reach into the padding.
    fn field_clip(&self) -> Rect {
        let margin = CARET_WIDTH * self.style.font_size;
        Rect {
            min: vec2(self.content.min.x - margin, self.rect.min.y),
            max: vec2(self.content.max.x + margin, self.rect.max.y),
        }
    }
}

/// Paints the text or the placeholder of a field that nobody edits.
pub(super) fn paint_resting_field(canvas: &mut Canvas, placed: &PlacedControl) {
    let opacity = if placed.control.text.is_empty() { PLACEHOLDER_OPACITY } else { 1.0 };
    paint_line(canvas, placed, &placed.text, placed.resting_line_offset(), opacity);
}

/// Paints the text, the selection and the caret of the field that is being edited, over the rest of it.
pub(crate) fn paint_edited_field(
    canvas: &mut Canvas,
    placed: &PlacedControl,
    editor: &LineEditor,
    offset: f32,
    shows_caret: bool,
) {
    let style = &placed.style;
    let first_quad = canvas.quads().len();
    let rect_of = |stretch: Range<f32>| placed.line_rect(offset + stretch.start..offset + stretch.end);

    canvas.clipped(placed.field_clip(), |canvas| {
        for stretch in editor.selected_stretches() {
            canvas.fill(rect_of(stretch), 0.0, style.accent.faded(SELECTION_OPACITY));
        }
        // The game's copy of the text may be a few ticks behind.
        if editor.text().is_empty() && !editor.is_composing() && placed.control.text.is_empty() {
            paint_resting_field(canvas, placed);
        }
        paint_line(canvas, placed, &editor.line().block, offset, 1.0);
        for stretch in editor.composed_stretches() {
            let mut underline = rect_of(stretch);
            underline.min.y = underline.max.y - UNDERLINE_HEIGHT * style.font_size;
            canvas.fill(underline, 0.0, style.color);
        }
        if shows_caret {
            canvas.fill(placed.caret_rect(editor, offset), 0.0, style.color);
        }
    });
    canvas.fade_from(first_quad, style.opacity);
}

fn paint_line(canvas: &mut Canvas, placed: &PlacedControl, line: &TextBlock, offset: f32, opacity: f32) {
    let style = &placed.style;
    let corner = placed.line_rect(offset..offset).min;
    let text_style = TextStyle::outlined(style.color.faded(opacity), style.outline.faded(opacity));
    canvas.clipped(placed.field_clip(), |canvas| {
        canvas.text_block(corner, style.font_size, &style.font, line, text_style);
    });
}
