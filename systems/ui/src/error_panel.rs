//! The errors that a game in development shows over its picture.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use crate::canvas::{Canvas, TextStyle};
use crate::rect::Rect;
use crate::text::{Font, TextOptions};

// In design units.
const FONT_SIZE: f32 = 20.0;
const MARGIN: f32 = 12.0;
const MAX_SHOWN: usize = 2;
/// A script can throw any text, and what is longer than this would hide the game.
const MAX_LINES: usize = 6;
const MAX_LINE_LENGTH: usize = 200;
const BACKGROUND: Color = Color([0.12, 0.004, 0.004, 0.93]);
const DETAIL_COLOR: Color = Color::rgb(1.0, 0.7, 0.62);

/// Paints the first of `errors` along the top. Each is a diagnostic as a terminal shows it.
pub(crate) fn paint_errors(canvas: &mut Canvas, errors: &[String]) {
    let mut top = 0.0;
    for error in errors.iter().take(MAX_SHOWN) {
        top = paint_band(canvas, top, error);
    }
    if errors.len() > MAX_SHOWN {
        paint_band(canvas, top, &format!("and {} more, in the terminal", errors.len() - MAX_SHOWN));
    }
}

/// Returns where the next band starts.
fn paint_band(canvas: &mut Canvas, top: f32, error: &str) -> f32 {
    let font = Font::built_in();
    let width = canvas.bounds().size().x;
    let options = TextOptions { max_width: Some((width - 2.0 * MARGIN) / FONT_SIZE), ..TextOptions::default() };

    // The caret under a quoted line needs letters of one width, so it is left out.
    let lines = error.lines().filter(|line| !line.chars().all(|letter| " |^".contains(letter)));
    let mut blocks = Vec::new();
    for line in lines.take(MAX_LINES) {
        let shown: String = line.trim().trim_start_matches("--> ").chars().take(MAX_LINE_LENGTH).collect();
        blocks.push(font.layout(&shown, &options));
    }

    let height = blocks.iter().map(|block| block.size().y * FONT_SIZE).sum::<f32>() + 2.0 * MARGIN;
    canvas.fill(Rect::new(vec2(0.0, top), vec2(width, height)), 0.0, BACKGROUND);
    let mut corner = Vec2::new(MARGIN, top + MARGIN);
    for (index, block) in blocks.iter().enumerate() {
        let color = if index == 0 { Color::WHITE } else { DETAIL_COLOR };
        canvas.text_block(corner, FONT_SIZE, &font, block, TextStyle::plain(color));
        corner.y += block.size().y * FONT_SIZE;
    }
    top + height + 2.0
}
