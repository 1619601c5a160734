//! Cuts a paragraph into the pieces that can each be shaped in one go.

use std::ops::Range;

use unicode_bidi::{Level, ParagraphBidiInfo};
use unicode_script::{Script, UnicodeScript};
use unicode_segmentation::UnicodeSegmentation;

pub(super) const SOFT_HYPHEN: char = '\u{ad}';

/// Text of one direction, script and typeface.
#[derive(Clone)]
pub(super) struct Run {
    /// In bytes.
    pub text: Range<usize>,
    /// How deeply it is nested in changes of direction. Odd levels run from right to left.
    pub level: Level,
    pub script: Script,
    pub typeface: usize,
}

impl Run {
    /// Whether its script joins letters up, so that room between them would tear words apart.
    pub fn is_cursive(&self) -> bool {
        use Script::{Adlam, Arabic, Bengali, Devanagari, Gurmukhi, Mandaic, Mongolian, Nko, Syriac};
        matches!(self.script, Adlam | Arabic | Bengali | Devanagari | Gurmukhi | Mandaic | Mongolian | Nko | Syriac)
    }
}

/// Returns the level of the whole paragraph, and its runs in reading order.
///
/// `choose_typeface` is given each grapheme. A control character or a soft hyphen is a run by itself.
pub(super) fn split_into_runs(paragraph: &str, choose_typeface: &dyn Fn(&str) -> usize) -> (Level, Vec<Run>) {
    if paragraph.is_empty() {
        return (Level::ltr(), Vec::new());
    }
    let bidi = ParagraphBidiInfo::new(paragraph, None);
    let levels = bidi.reordered_levels(0..paragraph.len());

    // Spaces, digits and punctuation take the script before them, or at the start the one after.
    let mut script = paragraph.chars().find_map(own_script).unwrap_or(Script::Latin);
    let mut runs: Vec<Run> = Vec::new();
    let mut follows_special = false;
    for (start, grapheme) in paragraph.grapheme_indices(true) {
        script = grapheme.chars().find_map(own_script).unwrap_or(script);
        let is_special = grapheme.starts_with(|first: char| first.is_control() || first == SOFT_HYPHEN);
        let typeface = if is_special { 0 } else { choose_typeface(grapheme) };
        let run = Run { text: start..start + grapheme.len(), level: levels[start], script, typeface };

        if let Some(last) = runs.last_mut()
            && (last.level, last.script, last.typeface) == (run.level, run.script, run.typeface)
            && !is_special
            && !follows_special
        {
            last.text.end = run.text.end;
        } else {
            runs.push(run);
        }
        follows_special = is_special;
    }
    (bidi.paragraph_level, runs)
}

/// Whether a character only steers those around it, so that a font need not have it.
pub(super) fn is_invisible(character: char) -> bool {
    let is_joiner_or_space = matches!(character, '\u{34f}' | '\u{200b}'..='\u{200d}' | '\u{2060}' | '\u{feff}');
    let is_direction_mark =
        matches!(character, '\u{61c}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    let is_variation_selector = matches!(character, '\u{fe00}'..='\u{fe0f}' | '\u{e0100}'..='\u{e01ef}');
    is_joiner_or_space || is_direction_mark || is_variation_selector
}

fn own_script(character: char) -> Option<Script> {
    match character.script() {
        Script::Common | Script::Inherited | Script::Unknown => None,
        script => Some(script),
    }
}
