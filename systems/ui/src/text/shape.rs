//! Turns text into clusters of glyphs. Nothing here depends on the width of a line.

use std::ops::Range;
use std::rc::Rc;

use unicode_bidi::Level;
use unicode_normalization::UnicodeNormalization;

use super::glyph::ShapedGlyph;
use super::runs::{Run, SOFT_HYPHEN, is_invisible, split_into_runs};
use super::typeface::Typeface;

/// Characters beyond this many in one text are not shown.
pub(super) const MAX_TEXT_LENGTH: usize = 16_384;
const TAB: &str = "    ";

/// The text between two newlines.
pub(super) struct Paragraph {
    /// The byte of the whole text at which it starts.
    pub start: usize,
    /// The direction of its first letter.
    pub level: Level,
    /// In reading order.
    pub clusters: Vec<Cluster>,
    pub glyphs: Vec<ShapedGlyph>,
}

/// Glyphs that stay together: a letter with its marks, a ligature or a syllable.
pub(super) struct Cluster {
    /// In bytes of the paragraph.
    pub text: Range<usize>,
    /// Indices into the paragraph's glyphs, which within a cluster go from left to right.
    pub glyphs: Range<usize>,
    pub advance: f32,
    pub kind: ClusterKind,
    pub level: Level,
    pub typeface: usize,
    pub is_cursive: bool,
    /// Whether UAX #14 lets a line start with it.
    pub may_start_line: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum ClusterKind {
    Ink,
    /// It may hang over the end of a line.
    Space,
    /// It shows only where a line breaks at it.
    SoftHyphen,
}

/// As much of `text` as is ever shown.
pub(super) fn shown_part(text: &str) -> &str {
    if text.len() <= MAX_TEXT_LENGTH {
        return text;
    }
    text.char_indices().nth(MAX_TEXT_LENGTH).map_or(text, |(end, _)| &text[..end])
}

/// Even an empty text has one paragraph.
pub(super) fn shape_text(typefaces: &[Rc<Typeface>], text: &str) -> Vec<Paragraph> {
    let mut paragraphs = Vec::new();
    let mut start = 0;
    for (end, separator) in text.match_indices(['\n', '\u{2028}', '\u{2029}']).chain([(text.len(), "")]) {
        let paragraph = &text[start..end];
        let paragraph = paragraph.strip_suffix('\r').unwrap_or(paragraph);
        paragraphs.push(Paragraph { start, ..shape_paragraph(typefaces, paragraph) });
        start = end + separator.len();
    }
    paragraphs
}

pub(super) fn shape_paragraph(typefaces: &[Rc<Typeface>], text: &str) -> Paragraph {
    let (level, runs) = split_into_runs(text, &|grapheme| choose_typeface(typefaces, grapheme));
    let mut paragraph = Paragraph { start: 0, level, clusters: Vec::new(), glyphs: Vec::new() };
    for run in &runs {
        paragraph.add_run(text, run, &typefaces[run.typeface]);
    }

    let breaks: Vec<usize> = unicode_linebreak::linebreaks(text).map(|(byte, _)| byte).collect();
    for cluster in &mut paragraph.clusters {
        cluster.may_start_line = breaks.binary_search(&cluster.text.start).is_ok();
    }
    paragraph
}

/// A letter and its marks come from one typeface, since only that knows where the marks go.
fn choose_typeface(typefaces: &[Rc<Typeface>], grapheme: &str) -> usize {
    // Any typeface can leave a gap.
    if grapheme.chars().all(is_breaking_space) && typefaces[0].has(' ') {
        return 0;
    }
    let has_all = |typeface: &Rc<Typeface>| {
        let is_shown = |character| typeface.has(character) || is_invisible(character);
        // Many fonts have "é", and no accent by itself.
        grapheme.chars().all(is_shown) || grapheme.nfc().all(is_shown)
    };
    let has_letter = |typeface: &Rc<Typeface>| grapheme.starts_with(|letter| typeface.has(letter));
    typefaces.iter().position(has_all).or_else(|| typefaces.iter().position(has_letter)).unwrap_or(0)
}

fn is_breaking_space(character: char) -> bool {
    character.is_whitespace() && !matches!(character, '\u{a0}' | '\u{2007}' | '\u{202f}')
}

impl Paragraph {
    fn add_run(&mut self, text: &str, run: &Run, typeface: &Typeface) {
        let stand_in = match text[run.text.clone()].chars().next() {
            Some('\t') => Some(TAB),
            Some(SOFT_HYPHEN) => Some("-"),
            Some(first) if first.is_control() => Some(""),
            _ => None,
        };
        if let Some(stand_in) = stand_in {
            let glyphs = typeface.shape(stand_in, &Run { text: 0..stand_in.len(), ..run.clone() });
            self.add_cluster(text, run.text.clone(), run, &glyphs);
            return;
        }

        let glyphs = typeface.shape(text, run);
        let mut clusters: Vec<&[ShapedGlyph]> = glyphs.chunk_by(|a, b| a.byte == b.byte).collect();
        if run.level.is_rtl() {
            clusters.reverse();
        }
        for (index, glyphs) in clusters.iter().enumerate() {
            let end = clusters.get(index + 1).map_or(run.text.end, |next| next[0].byte);
            // Clusters never run backwards in a sound font.
            let start = glyphs[0].byte.min(end);
            self.add_cluster(text, start..end, run, glyphs);
        }
    }

    fn add_cluster(&mut self, text: &str, bytes: Range<usize>, run: &Run, glyphs: &[ShapedGlyph]) {
        let characters = &text[bytes.clone()];
        let kind = if characters.starts_with(SOFT_HYPHEN) {
            ClusterKind::SoftHyphen
        } else if characters.chars().all(is_breaking_space) {
            ClusterKind::Space
        } else {
            ClusterKind::Ink
        };

        let first_glyph = self.glyphs.len();
        if !characters.chars().all(char::is_whitespace) {
            self.glyphs.extend_from_slice(glyphs);
        }
        self.clusters.push(Cluster {
            text: bytes,
            glyphs: first_glyph..self.glyphs.len(),
            advance: glyphs.iter().map(|glyph| glyph.advance).sum(),
            kind,
            level: run.level,
            typeface: run.typeface,
            is_cursive: run.is_cursive(),
            may_start_line: false,
        });
    }
}
