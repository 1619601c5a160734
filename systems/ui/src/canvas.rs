//! A flat picture as a list of quads, which is all that the renderer needs to draw any UI.

use std::fmt;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, vec2};
use tickstone_appearance::Color;

use crate::rect::Rect;
use crate::text::{AtlasPage, Font, Glyph, TextAlign, TextBlock, TextOptions};
use crate::theme::TEXT_OUTLINE_OUTSET;

/// A flat picture, drawn back to front. Its origin is the top left corner, and Y grows downwards.
#[derive(Clone)]
pub struct Canvas {
    size: Vec2,
    quads: Vec<Quad>,
    batches: Vec<Batch>,
    /// What is drawn from now on is cut off at this.
    clip: Rect,
}

/// One rectangle of a [`Canvas`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Quad {
    /// Where it is, in the canvas's units.
    pub rect: Rect,
    /// The part of its batch's texture that it shows.
    pub uv: Rect,
    /// The colour inside, which multiplies an image.
    pub fill: Color,
    /// The colour of a box's border or a glyph's stroke.
    pub edge: Color,
    /// How its outline is found.
    pub shape: QuadShape,
    /// It is cut off at this, with a hard edge.
    pub clip: Rect,
}

/// The outline of a [`Quad`].
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum QuadShape {
    /// A box, measured in the canvas's units.
    Box {
        /// The radius of its corners.
        radius: f32,
        /// The width of its border, which lies inside it.
        border: f32,
    },
    /// Two contours of a distance field, whose values are 0.5 on the glyph's outline and rise inwards.
    Glyph {
        /// The value at which the fill ends and the stroke begins.
        fill_level: f32,
        /// The value at which the stroke ends.
        stroke_level: f32,
    },
}

/// Consecutive quads that share a texture: one draw call.
#[derive(Clone)]
pub struct Batch {
    /// What the quads sample.
    pub texture: Texture,
    /// Indices into [`Canvas::quads`].
    pub quads: Range<usize>,
}

/// What a [`Batch`] samples.
#[derive(Clone)]
pub enum Texture {
    /// Nothing: the batch has only plain boxes.
    None,
    /// The image at this path, which every box of the batch shows.
    Image(Arc<str>),
    /// Glyphs. Boxes in the batch are plain.
    Glyphs(Rc<AtlasPage>),
}

/// How text is coloured. Widths are fractions of the distance that the font's field covers beyond an outline.
#[derive(Clone, Copy)]
pub(crate) struct TextStyle {
    /// The colour of the letters.
    pub color: Color,
    /// How much bolder (above 0) or thinner the letters are than the font drew them.
    pub thickness: f32,
    /// The colour of the stroke along their outline.
    pub stroke: Color,
    /// How far the stroke reaches into a letter.
    pub stroke_inset: f32,
    /// How far it reaches out.
    pub stroke_outset: f32,
}

impl TextStyle {
    pub fn plain(color: Color) -> Self {
        Self { color, thickness: 0.0, stroke: Color::CLEAR, stroke_inset: 0.0, stroke_outset: 0.0 }
    }

    /// With a stroke around the letters, so that they can be read over any scene.
    pub fn outlined(color: Color, outline: Color) -> Self {
        Self { stroke: outline, stroke_outset: TEXT_OUTLINE_OUTSET, ..Self::plain(color) }
    }

    fn has_stroke(&self) -> bool {
        self.stroke.alpha() > 0.0 && self.stroke_inset + self.stroke_outset > 0.0
    }

    /// The value of the distance field at `outwards` beyond the letters' edge.
    fn field_level(&self, outwards: f32) -> f32 {
        // A level nearer to 0 or 1 than this would reach the edge of the glyph's quad, and show it.
        (0.5 - (self.thickness + outwards) / 2.0).clamp(0.06, 0.94)
    }

    /// The fill, the edge and the shape of a glyph's quad in one pass.
    fn for_pass(&self, pass: GlyphPass) -> (Color, Color, QuadShape) {
        let fill_level = self.field_level(if self.has_stroke() { -self.stroke_inset } else { 0.0 });
        match pass {
            GlyphPass::Strokes => {
                let stroke_level = self.field_level(self.stroke_outset);
                (Color::CLEAR, self.stroke, QuadShape::Glyph { fill_level, stroke_level })
            }
            GlyphPass::Fills => (self.color, Color::CLEAR, QuadShape::Glyph { fill_level, stroke_level: fill_level }),
        }
    }
}

/// What one pass over a text draws.
#[derive(Clone, Copy)]
enum GlyphPass {
    Strokes,
    Fills,
}

impl fmt::Debug for Canvas {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Canvas").field("size", &self.size).field("quads", &self.quads.len()).finish_non_exhaustive()
    }
}

impl Canvas {
    /// An empty canvas of this size.
    pub(crate) fn new(size: Vec2) -> Self {
        Self { size, quads: Vec::new(), batches: Vec::new(), clip: Rect::EVERYWHERE }
    }

    /// The area that is shown.
    pub fn bounds(&self) -> Rect {
        Rect::new(Vec2::ZERO, self.size)
    }

    /// Everything drawn so far.
    #[doc(hidden)]
    pub fn quads(&self) -> &[Quad] {
        &self.quads
    }

    /// The quads, grouped by texture.
    #[doc(hidden)]
    pub fn batches(&self) -> &[Batch] {
        &self.batches
    }

    /// The rectangle around everything drawn so far, which may reach beyond the [`bounds`](Self::bounds).
    #[doc(hidden)]
    pub fn inked(&self) -> Option<Rect> {
        self.quads.iter().map(|quad| quad.rect).reduce(Rect::union)
    }

    /// Whether one plain box hides everything behind the canvas.
    #[doc(hidden)]
    pub fn is_opaque(&self) -> bool {
        for batch in &self.batches {
            // An image may have holes.
            if matches!(batch.texture, Texture::Image(_)) {
                continue;
            }
            for quad in &self.quads[batch.quads.clone()] {
                let shown = quad.rect.intersection(quad.clip);
                let covers_canvas = shown.min.cmple(Vec2::ZERO).all() && shown.max.cmpge(self.size).all();
                let has_square_corners = matches!(quad.shape, QuadShape::Box { radius: 0.0, .. });
                if covers_canvas && has_square_corners && quad.fill.alpha() >= 1.0 {
                    return true;
                }
            }
        }
        false
    }

    /// Fills a box with rounded corners.
    pub fn fill(&mut self, rect: Rect, radius: f32, color: Color) {
        self.bordered(rect, radius, color, 0.0, Color::CLEAR);
    }

    /// Fills a box and draws a border inside its edge.
    pub fn bordered(&mut self, rect: Rect, radius: f32, fill: Color, border: f32, edge: Color) {
        let shows = fill.alpha() > 0.0 || edge.alpha() * border > 0.0;
        if shows && rect.size().min_element() > 0.0 {
            let shape = QuadShape::Box { radius, border };
            self.push(Texture::None, Quad { rect, uv: Rect::UNIT, fill, edge, shape, clip: self.clip });
        }
    }

    /// Stretches the image at `path`, from the game's root, over a box. One that does not load warns once.
    pub fn image(&mut self, rect: Rect, radius: f32, path: impl Into<Arc<str>>, tint: Color) {
        self.image_part(rect, radius, path.into(), Rect::UNIT, tint);
    }

    /// As [`image`](Self::image), for the part of it between these texture coordinates.
    pub(crate) fn image_part(&mut self, rect: Rect, radius: f32, path: Arc<str>, uv: Rect, tint: Color) {
        let shape = QuadShape::Box { radius, border: 0.0 };
        self.push(Texture::Image(path), Quad { rect, uv, fill: tint, edge: Color::CLEAR, shape, clip: self.clip });
    }

    /// Cuts off whatever `draw` draws outside `clip`.
    pub(crate) fn clipped(&mut self, clip: Rect, draw: impl FnOnce(&mut Self)) {
        let outer = self.clip;
        self.clip = outer.intersection(clip);
        draw(self);
        self.clip = outer;
    }

    /// Writes in the built-in font, centred on `center` and wrapped to the canvas. `size` is the height of an em.
    pub fn text(&mut self, center: Vec2, size: f32, text: &str, color: Color) {
        let font = Font::built_in();
        let options = TextOptions {
            max_width: Some(self.size.x * 0.9 / size),
            align: TextAlign::Center,
            ..TextOptions::default()
        };
        let block = font.layout(text, &options);
        self.text_block(center - block.size() * size / 2.0, size, &font, &block, TextStyle::plain(color));
    }

    /// Writes text that `font` has laid out, with its top left corner at `corner`. `size` is the height of an em.
    pub(crate) fn text_block(&mut self, corner: Vec2, size: f32, font: &Font, block: &TextBlock, style: TextStyle) {
        // All strokes go first, so that none covers the letter before it.
        if style.has_stroke() {
            self.push_glyphs(corner, size, font, block, style, GlyphPass::Strokes);
        }
        self.push_glyphs(corner, size, font, block, style, GlyphPass::Fills);
    }

    /// Multiplies the opacity of every quad from index `first` on.
    pub(crate) fn fade_from(&mut self, first: usize, opacity: f32) {
        for quad in &mut self.quads[first..] {
            quad.fill = quad.fill.faded(opacity);
            quad.edge = quad.edge.faded(opacity);
        }
    }

    fn push_glyphs(
        &mut self,
        corner: Vec2,
        size: f32,
        font: &Font,
        block: &TextBlock,
        style: TextStyle,
        pass: GlyphPass,
    ) {
        for placed in block.glyphs() {
            let typeface = font.typeface(placed.typeface);
            let color = placed.style.color.unwrap_or(style.color);
            let thickness = style.thickness + typeface.weight(placed.style.is_bold);
            let (fill, edge, shape) = TextStyle { color, thickness, ..style }.for_pass(pass);

            let pen = corner + placed.pen * size;
            match typeface.glyph(placed.id) {
                Glyph::Blank => {}
                Glyph::Missing => self.push_missing_glyph(pen, size, fill, edge, style.stroke_outset),
                Glyph::Field { page, bounds, uv } => {
                    let rect = Rect { min: pen + bounds.min * size, max: pen + bounds.max * size };
                    self.push(Texture::Glyphs(page), Quad { rect, uv, fill, edge, shape, clip: self.clip });
                }
            }
        }
    }

    /// Draws a hollow box, about the size of a capital letter.
    fn push_missing_glyph(&mut self, pen: Vec2, size: f32, fill: Color, edge: Color, stroke_outset: f32) {
        let rect = Rect::new(pen + vec2(0.07, -0.7) * size, vec2(0.46, 0.7) * size);
        let line_width = 0.06 * size;
        // An outset of 1 is an eighth of an em, as it is for the glyphs of an outline font.
        let stroke = stroke_outset.min(1.0) * size / 8.0;
        self.bordered(rect.grown(stroke), stroke, Color::CLEAR, line_width + 2.0 * stroke, edge);
        self.bordered(rect, 0.0, Color::CLEAR, line_width, fill);
    }

    fn push(&mut self, texture: Texture, quad: Quad) {
        if quad.clip != Rect::EVERYWHERE && !quad.rect.overlaps(quad.clip) {
            return;
        }
        let index = self.quads.len();
        self.quads.push(quad);

        if let Some(batch) = self.batches.last_mut()
            && can_share_batch(&batch.texture, &texture)
        {
            batch.quads.end += 1;
            if matches!(batch.texture, Texture::None) {
                batch.texture = texture;
            }
            return;
        }
        self.batches.push(Batch { texture, quads: index..index + 1 });
    }
}

/// Plain boxes ignore a page of glyphs, so they can be drawn along with it. They would show an image, though.
fn can_share_batch(a: &Texture, b: &Texture) -> bool {
    match (a, b) {
        (Texture::Image(a), Texture::Image(b)) => a == b,
        (Texture::Glyphs(a), Texture::Glyphs(b)) => Rc::ptr_eq(a, b),
        (Texture::Image(_), _) | (_, Texture::Image(_)) => false,
        (Texture::None, _) | (_, Texture::None) => true,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boxes_and_text_share_a_draw_call_until_an_image_comes() {
        let mut canvas = Canvas::new(vec2(100.0, 100.0));
        canvas.fill(canvas.bounds(), 0.0, Color::BLACK);
        canvas.text(vec2(50.0, 50.0), 10.0, "l l", Color::WHITE);
        canvas.fill(canvas.bounds(), 0.0, Color::BLACK);
        canvas.image(canvas.bounds(), 0.0, "a.png", Color::WHITE);
        let ranges: Vec<_> = canvas.batches().iter().map(|batch| batch.quads.clone()).collect();
        assert_eq!(ranges, [0..4, 4..5]);
    }

    #[test]
    fn a_missing_glyph_is_a_hollow_box() {
        let mut canvas = Canvas::new(vec2(100.0, 100.0));
        canvas.text(vec2(50.0, 50.0), 10.0, "字", Color::WHITE);
        let [quad] = canvas.quads() else { panic!("one character gives one quad") };
        assert!(matches!(quad.shape, QuadShape::Box { border, .. } if border > 0.0));
        assert_eq!((quad.fill, quad.edge), (Color::CLEAR, Color::WHITE));
    }
}
