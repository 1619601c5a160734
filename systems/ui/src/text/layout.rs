//! Turns a string into positioned glyphs. Lengths are in ems.

use glam::{Vec2, vec2};
use serde::{Deserialize, Serialize};
use unicode_normalization::UnicodeNormalization;

use super::font::Font;

/// Characters beyond this many in one text are not shown.
const MAX_TEXT_LENGTH: usize = 16_384;
/// Lets text fit a width that was measured from it and has since been scaled to pixels and back.
const WRAP_SLACK: f32 = 0.01;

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
    /// Ems added between characters.
    pub letter_spacing: f32,
}

impl Default for TextOptions {
    fn default() -> Self {
        Self { max_width: None, align: TextAlign::Left, line_height: 1.0, letter_spacing: 0.0 }
    }
}

/// A character and its place.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct PlacedGlyph {
    /// The character, with any accents composed into it.
    pub character: char,
    /// The start of its baseline, in ems from the block's top left corner.
    pub pen: Vec2,
}

/// Text that has been laid out.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct TextBlock {
    glyphs: Vec<PlacedGlyph>,
    size: Vec2,
}

impl TextBlock {
    /// The visible characters, in reading order.
    pub fn glyphs(&self) -> &[PlacedGlyph] {
        &self.glyphs
    }

    /// The width of the longest line and the height of all, in ems.
    pub fn size(&self) -> Vec2 {
        self.size
    }
}

impl Font {
    /// Lays text out from left to right, with kerning. Lines wrap at spaces and after hyphens, and within a word only
    /// when it is longer than a line.
    pub fn layout(&self, text: &str, options: &TextOptions) -> TextBlock {
        let characters = printable(text);
        let lines = self.wrap(&characters, options);

        let mut block_width: f32 = 0.0;
        for line in &lines {
            block_width = block_width.max(self.line_width(line, options.letter_spacing));
        }
        let line_distance = self.line_height() * options.line_height;

        let mut glyphs = Vec::with_capacity(characters.len());
        for (row, line) in lines.iter().enumerate() {
            let indent = (block_width - self.line_width(line, options.letter_spacing)) * options.align.fraction();
            let baseline = self.ascent() + row as f32 * line_distance;
            let mut pen = Pen::new(self, options.letter_spacing);
            for &character in *line {
                let start = pen.write(character);
                if !character.is_whitespace() {
                    glyphs.push(PlacedGlyph { character, pen: vec2(indent + start, baseline) });
                }
            }
        }

        // Even an empty text has one line.
        let height = self.line_height() + (lines.len() - 1) as f32 * line_distance;
        TextBlock { glyphs, size: vec2(block_width, height) }
    }

    /// The narrowest that the text can be without a word being broken.
    pub fn widest_word(&self, text: &str) -> f32 {
        let mut widest: f32 = 0.0;
        for word in printable(text).split(|&character| matches!(character, ' ' | '\n')) {
            widest = widest.max(self.line_width(word, 0.0));
        }
        widest
    }

    /// Splits text into lines, without the spaces that end them.
    fn wrap<'a>(&self, characters: &'a [char], options: &TextOptions) -> Vec<&'a [char]> {
        let mut lines = Vec::new();
        for paragraph in characters.split(|&character| character == '\n') {
            let mut rest = paragraph;
            loop {
                let (mut line, after) = rest.split_at(self.next_line_length(rest, options));
                while let [before @ .., ' '] = line {
                    line = before;
                }
                lines.push(line);

                rest = after;
                if rest.is_empty() {
                    break;
                }
            }
        }
        lines
    }

    /// How many characters go on the next line, counting the spaces that end it. At least one, if there are any.
    fn next_line_length(&self, text: &[char], options: &TextOptions) -> usize {
        let Some(max_width) = options.max_width else { return text.len() };
        let mut pen = Pen::new(self, options.letter_spacing);
        let mut last_break = None;
        for (index, &character) in text.iter().enumerate() {
            pen.write(character);
            // The first character always stays, or wrapping would never end. Spaces may hang over the edge.
            if index == 0 || character == ' ' {
                continue;
            }
            if matches!(text[index - 1], ' ' | '-') {
                last_break = Some(index);
            }
            if pen.end > max_width + WRAP_SLACK {
                return last_break.unwrap_or(index);
            }
        }
        text.len()
    }

    fn line_width(&self, line: &[char], letter_spacing: f32) -> f32 {
        let mut pen = Pen::new(self, letter_spacing);
        for &character in line {
            pen.write(character);
        }
        pen.end
    }
}

/// Moves along one line, a character at a time.
struct Pen<'a> {
    font: &'a Font,
    letter_spacing: f32,
    previous: Option<char>,
    /// Where the previous character ends.
    end: f32,
}

impl<'a> Pen<'a> {
    fn new(font: &'a Font, letter_spacing: f32) -> Self {
        Self { font, letter_spacing, previous: None, end: 0.0 }
    }

    /// Moves past `character`, and returns where it starts.
    fn write(&mut self, character: char) -> f32 {
        let start = match self.previous {
            Some(previous) => self.end + self.letter_spacing + self.font.kerning(previous, character),
            None => 0.0,
        };
        self.previous = Some(character);
        self.end = start + self.font.advance(character);
        start
    }
}

/// Composes accents, which fonts mostly hold only as whole letters, and drops what has no shape.
fn printable(text: &str) -> Vec<char> {
    let mut characters = Vec::new();
    for character in text.nfc().take(MAX_TEXT_LENGTH) {
        match character {
            '\n' => characters.push('\n'),
            '\t' => characters.extend([' '; 4]),
            // The soft hyphen, zero-width spaces and joiners, direction marks, variation selectors and the BOM.
            '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{fe00}'..='\u{fe0f}' | '\u{feff}' => {}
            _ if character.is_control() => {}
            _ => characters.push(character),
        }
    }
    characters
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::text::Glyph;

    // From the font's own tables, as fontTools reads them: thousandths of an em.
    const A: f32 = 0.641;
    const V: f32 = 0.624;
    const KERNING_A_V: f32 = -0.050;

    fn lay_out(text: &str, options: TextOptions) -> TextBlock {
        Font::built_in().layout(text, &options)
    }

    fn lines(text: &str, max_width: f32) -> Vec<String> {
        let block = lay_out(text, TextOptions { max_width: Some(max_width), ..TextOptions::default() });
        let mut lines = Vec::new();
        for line in block.glyphs.chunk_by(|a, b| a.pen.y == b.pen.y) {
            lines.push(line.iter().map(|glyph| glyph.character).collect());
        }
        lines
    }

    #[test]
    fn a_pair_is_kerned_as_the_font_says() {
        let block = lay_out("AV", TextOptions::default());
        assert!((block.glyphs[1].pen.x - (A + KERNING_A_V)).abs() < 1e-6);
        assert!((block.size.x - (A + KERNING_A_V + V)).abs() < 1e-6);
    }

    #[test]
    fn a_combining_accent_joins_its_letter() {
        assert_eq!(lay_out("e\u{301}и\u{306}", TextOptions::default()), lay_out("éй", TextOptions::default()));
    }

    #[test]
    fn the_built_in_font_has_accents_greek_and_cyrillic() {
        for character in "ñΩж".chars() {
            assert!(matches!(Font::built_in().glyph(character), Glyph::Field { .. }), "{character}");
        }
    }

    #[test]
    fn lines_wrap_between_words_and_within_only_an_overlong_one() {
        assert_eq!(lines("HH HH HH", 3.1), ["HHHH", "HH"]);
        assert_eq!(lines("HH-HHH", 2.5), ["HH-", "HHH"]);
        assert_eq!(lines("HHHHH", 1.5), ["HH", "HH", "H"]);
        assert_eq!(lines("HH", 0.0), ["H", "H"]);
        assert_eq!(lines("H\r\nH", 9.0), ["H", "H"]);
    }

    #[test]
    fn a_short_line_is_aligned_within_the_longest() {
        let cases = [(TextAlign::Left, 0.0), (TextAlign::Center, (A - V) / 2.0), (TextAlign::Right, A - V)];
        for (align, expected) in cases {
            let block = lay_out("A\nV ", TextOptions { align, ..TextOptions::default() });
            assert!((block.glyphs[1].pen.x - expected).abs() < 1e-6, "{align:?}");
        }
    }

    #[test]
    fn a_field_is_inside_on_a_stem_and_outside_in_a_counter() {
        let Glyph::Field { page, uv, .. } = Font::built_in().glyph('H') else { panic!("H has an outline") };
        // The distance is the median of the three colour channels.
        let value = |x: f32, y: f32| {
            let texel = ((uv.min + uv.size() * vec2(x, y)) * page.size().as_vec2()).as_uvec2();
            let start = (texel.y * page.size().x + texel.x) as usize * 4;
            let mut channels = page.texels()[start..start + 3].to_vec();
            channels.sort_unstable();
            channels[1]
        };

        // A line across the upper half of an H crosses its two stems.
        let row: Vec<bool> = (0..100).map(|x| value(x as f32 / 100.0, 0.3) > 127).collect();
        let runs: Vec<bool> = row.chunk_by(|a, b| a == b).map(|run| run[0]).collect();
        assert_eq!(runs, [false, true, false, true, false]);
    }
}
