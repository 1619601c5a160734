//! How a 3D button looks.

use glam::{Vec2, Vec3, vec2};
use tickstone_appearance::Color;

use super::{Button3d, ButtonKind};
use crate::gui::{ACCENT, Attention};
use crate::{Canvas, Font, Rect, TextAlign, TextOptions};

/// In metres, before the entity's scale.
pub(crate) const BUTTON_SIZE: Vec3 = Vec3::new(1.0, 1.0, 0.08);
/// The width and height of a face's canvas.
pub(crate) const FACE_UNITS: f32 = 100.0;

const SLAB: Color = Color::rgb(0.06, 0.075, 0.12);
const PLATE: Color = Color([0.02, 0.1, 0.35, 0.7]);
const GLOW: Color = Color::rgb(0.25, 0.7, 1.0);

impl Button3d {
    /// The colour of its box, or of the veil over a mesh button.
    pub(crate) fn body_color(&self, attention: Attention) -> Color {
        match self.kind {
            ButtonKind::Plain => attention.lit(SLAB, ACCENT),
            ButtonKind::Holographic | ButtonKind::Touch => Color::CLEAR,
            ButtonKind::Mesh => attention.lit(Color::WHITE.faded(0.0), Color::WHITE),
        }
    }

    pub(crate) fn paint_face(&self, attention: Attention, image_size: Option<Vec2>) -> Canvas {
        let mut canvas = Canvas::new(Vec2::splat(FACE_UNITS));
        let face = canvas.bounds();
        let is_pointed_at = attention.hovered || attention.focused;
        if self.kind != ButtonKind::Plain {
            let radius = if self.kind == ButtonKind::Touch { 14.0 } else { 3.0 };
            canvas.bordered(face, radius, attention.lit(PLATE, GLOW), if is_pointed_at { 3.5 } else { 1.5 }, GLOW);
        }
        let mut words = face.grown(-8.0);
        if let (Some(image), Some(size)) = (&self.image, image_size) {
            let mut picture = words;
            if !self.text.is_empty() {
                (picture.max.y, words.min.y) = (64.0, 68.0);
            }
            canvas.image(picture.fitting(size), 0.0, image.clone(), Color::WHITE);
        }
        write_within(&mut canvas, words, 20.0, &self.text);
        if is_pointed_at && !self.tooltip.is_empty() {
            let tip = Rect::around(vec2(50.0, 116.0), vec2(150.0, 24.0));
            canvas.fill(tip, 5.0, Color::BLACK.faded(0.85));
            write_within(&mut canvas, tip.grown(-3.0), 13.0, &self.tooltip);
        }
        canvas.fade_from(0, if self.enabled { 1.0 } else { 0.4 });
        canvas
    }
}

/// Writes in the middle of `room`, shrinking the text until it fits.
fn write_within(canvas: &mut Canvas, room: Rect, size: f32, text: &str) {
    let font = Font::built_in();
    let max_width = Some((room.size().x / size).max(font.widest_word(text)));
    let block = font.layout(text, &TextOptions { max_width, align: TextAlign::Center, ..TextOptions::default() });
    let size = size.min((room.size() / block.size()).min_element());
    canvas.block(room.center() - block.size() * size / 2.0, size, &font, &block, Color::WHITE.into());
}
