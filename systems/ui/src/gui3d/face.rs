//! How a 3D button looks.

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use super::button::{Button3d, ButtonKind};
use crate::canvas::{Canvas, TextStyle};
use crate::rect::Rect;
use crate::text::{Font, TextAlign, TextOptions};
use crate::theme::{ACCENT, DISABLED_OPACITY, InteractionState};

/// The width and height of a face's canvas. The lengths in this file are in these units.
pub(crate) const FACE_UNITS: f32 = 100.0;

const SLAB_COLOR: Color = Color::rgb(0.06, 0.075, 0.12);
// The plate and the rim of a holographic button.
const PLATE_COLOR: Color = Color([0.02, 0.1, 0.35, 0.7]);
const RIM_COLOR: Color = Color::rgb(0.25, 0.7, 1.0);

impl Button3d {
    /// The colour of its box, or of the highlight over a mesh button.
    pub(crate) fn body_color(&self, state: InteractionState) -> Color {
        match self.kind {
            ButtonKind::Plain => state.highlight(SLAB_COLOR, ACCENT),
            ButtonKind::Holographic | ButtonKind::Touch => Color::CLEAR,
            ButtonKind::Mesh => state.highlight(Color::WHITE.faded(0.0), Color::WHITE),
        }
    }

    pub(crate) fn paint_face(&self, state: InteractionState, image_size: Option<Vec2>) -> Canvas {
        let mut canvas = Canvas::new(Vec2::splat(FACE_UNITS));
        let face = canvas.bounds();
        let is_pointed_at = state.hovered || state.focused;

        if self.kind != ButtonKind::Plain {
            let radius = if self.kind == ButtonKind::Touch { 14.0 } else { 3.0 };
            let rim_width = if is_pointed_at { 3.5 } else { 1.5 };
            canvas.bordered(face, radius, state.highlight(PLATE_COLOR, RIM_COLOR), rim_width, RIM_COLOR);
        }

        let mut text_area = face.grown(-8.0);
        if let Some(image) = &self.image
            && let Some(image_size) = image_size
        {
            // With both, the image has the upper two thirds and the text has the rest.
            let mut image_area = text_area;
            if !self.text.is_empty() {
                image_area.max.y = 64.0;
                text_area.min.y = 68.0;
            }
            canvas.image(image_area.fitting(image_size), 0.0, image.clone(), Color::WHITE);
        }
        write_to_fit(&mut canvas, text_area, 20.0, &self.text);

        if is_pointed_at && !self.tooltip.is_empty() {
            // The tooltip hangs below the face, outside the canvas's bounds.
            let tooltip = Rect::around(vec2(50.0, 116.0), vec2(150.0, 24.0));
            canvas.fill(tooltip, 5.0, Color::BLACK.faded(0.85));
            write_to_fit(&mut canvas, tooltip.grown(-3.0), 13.0, &self.tooltip);
        }

        if !self.enabled {
            canvas.fade_from(0, DISABLED_OPACITY);
        }
        canvas
    }
}

/// Writes in the middle of `area`, at `font_size` or as much smaller as it takes to fit.
fn write_to_fit(canvas: &mut Canvas, area: Rect, font_size: f32, text: &str) {
    let font = Font::built_in();
    // A word that is too long is shrunk, not broken.
    let max_width = (area.size().x / font_size).max(font.widest_word(text, &[]));
    let options = TextOptions { max_width: Some(max_width), align: TextAlign::Center, ..TextOptions::default() };
    let block = font.layout(text, &options);

    let font_size = font_size.min((area.size() / block.size()).min_element());
    let corner = area.center() - block.size() * font_size / 2.0;
    canvas.text_block(corner, font_size, &font, &block, TextStyle::plain(Color::WHITE));
}
