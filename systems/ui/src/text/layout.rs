//! Turns a string into positioned glyphs.

use std::ops::Range;

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use unicode_bidi::{BidiInfo, Direction};

use super::font::Font;
use super::shape::{Paragraph, shown_part};
use super::span::{Span, SpanStyle, SpanStyles, join_spans};
use super::wrap::Ruler;

/// Where a line shorter than the longest lies.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TextAlign {
    /// At the left edge.
    Left,
    /// In the middle.
    #[default]
    Center,
    /// At the right edge.
    Right,
}

impl TextAlign {
    /// The edge from which a text is read, as its first letter decides.
    pub(crate) fn start_of(text: &str, spans: &[Span]) -> Self {
        for piece in std::iter::once(text).chain(spans.iter().map(|span| span.text.as_str())) {
            match unicode_bidi::get_base_direction_full(shown_part(piece)) {
                Direction::Ltr => return Self::Left,
                Direction::Rtl => return Self::Right,
                Direction::Mixed => {}
            }
        }
        Self::Left
    }

    /// The share of the spare width that goes before a line.
    pub(crate) fn fraction(self) -> f32 {
        match self {
            Self::Left => 0.0,
            Self::Center => 0.5,
            Self::Right => 1.0,
        }
    }
}

/// How [`Font::layout`] arranges text.
#[derive(Clone, Copy)]
pub(crate) struct TextOptions {
    /// The width in ems at which lines wrap.
    pub max_width: Option<f32>,
    /// Where short lines lie.
    pub align: TextAlign,
    /// Multiplies the font's distance between lines.
    pub line_height: f32,
    /// Ems added between letters, except in scripts that join them up.
    pub letter_spacing: f32,
}

impl Default for TextOptions {
    fn default() -> Self {
        Self { max_width: None, align: TextAlign::Left, line_height: 1.0, letter_spacing: 0.0 }
    }
}

/// A glyph and its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlacedGlyph {
    /// An index among the font's typefaces.
    pub typeface: usize,
    /// Its number in that typeface, unless no typeface has the character.
    pub id: Option<u32>,
    /// The start of its baseline, in ems from the block's top left corner.
    pub pen: Vec2,
    pub style: SpanStyle,
    /// The byte of the text at which its cluster starts.
    pub byte: usize,
}

/// Text that has been laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TextBlock {
    glyphs: Vec<PlacedGlyph>,
    pub(super) size: Vec2,
}

impl TextBlock {
    /// Line by line, from left to right.
    pub fn glyphs(&self) -> &[PlacedGlyph] {
        &self.glyphs
    }

    /// The width of the longest line and the height of all, in ems.
    pub fn size(&self) -> Vec2 {
        self.size
    }

    /// Adds a line whose baseline starts at `pen`. `on_cluster` is told the index and the left edge of each cluster.
    pub(super) fn add_line(
        &mut self,
        paragraph: &Paragraph,
        ruler: &Ruler,
        line: Range<usize>,
        mut pen: Vec2,
        on_cluster: &mut dyn FnMut(usize, f32),
    ) {
        let levels: Vec<_> = paragraph.clusters[line.clone()].iter().map(|cluster| cluster.level).collect();
        for index in BidiInfo::reorder_visual(&levels) {
            let index = line.start + index;
            on_cluster(index, pen.x);
            if !ruler.shows(index, &line) {
                continue;
            }
            let cluster = &paragraph.clusters[index];
            let byte = paragraph.start + cluster.text.start;
            let style = ruler.styles.at(byte);

            let mut glyph_pen = pen + Vec2::X * ruler.bold_margin(cluster);
            for glyph in &paragraph.glyphs[cluster.glyphs.clone()] {
                let pen = glyph_pen + glyph.offset;
                self.glyphs.push(PlacedGlyph { typeface: cluster.typeface, id: glyph.id, pen, style, byte });
                glyph_pen.x += glyph.advance;
            }
            pen.x += ruler.width(cluster) + ruler.gap_after(cluster);
        }
    }
}

impl Font {
    /// Shapes text, breaks it into lines as UAX #14 allows, and orders each line as UAX #9 says.
    pub fn layout(&self, text: &str, options: &TextOptions) -> TextBlock {
        self.layout_spans(text, &[], options)
    }

    /// As [`layout`](Self::layout), for a text that these spans follow.
    pub fn layout_spans(&self, text: &str, spans: &[Span], options: &TextOptions) -> TextBlock {
        let (text, styles) = join_spans(text, spans);
        let paragraphs = self.shaped(shown_part(&text));

        // Every line is measured before any is placed, since the longest decides where the others lie.
        let mut block = TextBlock::default();
        let mut lines = Vec::new();
        for paragraph in paragraphs.iter() {
            let ruler = ruler_for(paragraph, &styles, options.letter_spacing);
            for line in ruler.wrap(options.max_width) {
                let width = ruler.line_width(line.clone());
                block.size.x = block.size.x.max(width);
                lines.push((paragraph, line, width));
            }
        }

        let mut top = 0.0;
        for (paragraph, line, width) in lines {
            let (ascent, height) = self.ascent_and_height(paragraph, line.clone());
            let pen = vec2((block.size.x - width) * options.align.fraction(), top + ascent);
            let ruler = ruler_for(paragraph, &styles, options.letter_spacing);
            block.add_line(paragraph, &ruler, line, pen, &mut |_, _| {});
            block.size.y = top + height;
            top += height * options.line_height;
        }
        block
    }

    /// The narrowest that a text and its spans can be without a word being broken.
    pub fn widest_word(&self, text: &str, spans: &[Span]) -> f32 {
        let (text, styles) = join_spans(text, spans);
        let mut widest: f32 = 0.0;
        for paragraph in self.shaped(shown_part(&text)).iter() {
            widest = widest.max(ruler_for(paragraph, &styles, 0.0).widest_word());
        }
        widest
    }

    /// A line has room for the first typeface, and for each fallback that is used in it.
    fn ascent_and_height(&self, paragraph: &Paragraph, line: Range<usize>) -> (f32, f32) {
        let mut ascent = self.typeface(0).ascent();
        let mut descent = self.line_height() - ascent;
        for cluster in paragraph.clusters[line].iter().filter(|cluster| cluster.typeface != 0) {
            let typeface = self.typeface(cluster.typeface);
            ascent = ascent.max(typeface.ascent());
            descent = descent.max(typeface.line_height() - typeface.ascent());
        }
        (ascent, ascent + descent)
    }
}

pub(super) fn ruler_for<'a>(paragraph: &'a Paragraph, styles: &'a SpanStyles, letter_spacing: f32) -> Ruler<'a> {
    Ruler { clusters: &paragraph.clusters, start: paragraph.start, styles, letter_spacing }
}
