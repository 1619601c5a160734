//! A text and its selection, in reading order. Nothing here knows where a letter is drawn.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

/// A change to a text: these characters, counted from 0, are replaced.
pub(crate) struct Splice {
    pub characters: Range<u32>,
    pub text: String,
}

/// Whether a player may put a character in a field.
///
/// The controls that embed or override a direction are refused, since they would turn round the text that is shown
/// after the player's. The simulation asks this too, so it must not depend on a version of Unicode's tables.
pub(crate) fn is_allowed(character: char) -> bool {
    !character.is_control() && !matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Places are counted in bytes, and lie between graphemes.
#[derive(Default)]
pub(super) struct Editor {
    text: String,
    pub caret: usize,
    /// The end of the selection that stays when the caret moves.
    pub anchor: usize,
}

impl Editor {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Takes a text that the game has set. A caret at the end stays at the end.
    pub fn set_text(&mut self, text: &str) {
        let caret = if self.caret == self.text.len() { text.len() } else { self.caret };
        text.clone_into(&mut self.text);
        self.move_to(self.boundary_from(caret), false);
    }

    pub fn selection(&self) -> Range<usize> {
        self.caret.min(self.anchor)..self.caret.max(self.anchor)
    }

    pub fn select(&mut self, bytes: Range<usize>) {
        (self.anchor, self.caret) = (bytes.start, bytes.end);
    }

    pub fn move_to(&mut self, byte: usize, selects: bool) {
        self.caret = byte;
        if !selects {
            self.anchor = byte;
        }
    }

    /// Replaces `bytes` with as many whole graphemes of `typed` as leave the text within `max_length` characters.
    pub fn replace(&mut self, bytes: Range<usize>, typed: &str, max_length: usize) -> Option<Splice> {
        let start = self.text[..bytes.start].chars().count();
        let removed = self.text[bytes.clone()].chars().count();
        let room = max_length.saturating_sub(self.text.chars().count() - removed);
        let inserted = fitted(typed, room);
        // What was typed in vain should not cost the player the selection.
        if inserted.is_empty() && (removed == 0 || !typed.is_empty()) {
            return None;
        }

        self.text.replace_range(bytes.clone(), &inserted);
        self.move_to(self.boundary_from(bytes.start + inserted.len()), false);
        Some(Splice { characters: start as u32..(start + removed) as u32, text: inserted })
    }

    /// The other side of the grapheme before or after the caret.
    pub fn past_grapheme(&self, is_forwards: bool) -> usize {
        if is_forwards {
            return self.boundary_from(self.caret + 1);
        }
        self.boundaries().take_while(|&byte| byte < self.caret).last().unwrap_or(0)
    }

    /// The start of the word before the caret, or the end of the one after it.
    pub fn past_word(&self, is_forwards: bool) -> usize {
        let words = self.text.unicode_word_indices();
        let byte = if is_forwards {
            words.map(|(start, word)| start + word.len()).find(|&end| end > self.caret).unwrap_or(self.text.len())
        } else {
            words.map(|(start, _)| start).take_while(|&start| start < self.caret).last().unwrap_or(0)
        };
        self.boundary_from(byte)
    }

    /// The word, the spaces or the punctuation mark that a byte is in.
    pub fn word_at(&self, byte: usize) -> Range<usize> {
        let mut words = self.text.split_word_bound_indices().map(|(start, word)| start..start + word.len());
        let word = words.find(|word| word.contains(&byte)).unwrap_or(byte..byte);
        self.boundary_from(word.start)..self.boundary_from(word.end)
    }

    /// Every place between graphemes, and both ends.
    pub fn boundaries(&self) -> impl Iterator<Item = usize> {
        self.text.grapheme_indices(true).map(|(byte, _)| byte).chain([self.text.len()])
    }

    /// The first boundary that is not before `byte`, or else the end.
    pub fn boundary_from(&self, byte: usize) -> usize {
        self.boundaries().find(|&boundary| boundary >= byte).unwrap_or(self.text.len())
    }
}

/// `typed` on one line, cut to at most `room` characters between two graphemes.
fn fitted(typed: &str, room: usize) -> String {
    let mut line = String::new();
    // One character too many shows whether the last grapheme is whole.
    let mut wanted = room + 1;
    for character in typed.trim_end_matches(['\r', '\n']).chars() {
        let character = if matches!(character, '\n' | '\t') { ' ' } else { character };
        if is_allowed(character) {
            line.push(character);
            wanted -= 1;
        }
        if wanted == 0 {
            let last_start = line.grapheme_indices(true).next_back().map_or(0, |(byte, _)| byte);
            line.truncate(last_start);
            break;
        }
    }
    line
}
