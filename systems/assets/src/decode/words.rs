//! Reading the line-based formats: OBJ, MTL and text STL.
//!
//! We parse these ourselves because every error has to name its line and column, and because the crates for them
//! misread common files: concave faces, faces with and without texture coordinates, several solids in one STL.

use std::str::Utf8Chunk;

use glam::Vec3;
use tickstone_data::{Diagnostic, decode_text};

use super::ModelFile;

/// The file as text, with `\n` line ends. What is not Unicode is taken for Latin-1, as old exporters write names.
pub(super) fn text<'a>(bytes: &'a [u8]) -> String {
    decode_text("", bytes).unwrap_or_else(|_| {
        let latin = |run: Utf8Chunk<'a>| run.valid().chars().chain(run.invalid().iter().copied().map(char::from));
        let text: String = bytes.utf8_chunks().flat_map(latin).collect();
        text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
    })
}

/// A cursor over the words of a text, which knows where it is.
#[derive(Clone)]
pub(super) struct Words<'a> {
    file: &'a ModelFile<'a>,
    text: &'a str,
    at: usize,
    /// Where the last word began.
    word: usize,
}

impl<'a> Words<'a> {
    pub fn new(file: &'a ModelFile<'a>, text: &'a str) -> Self {
        Self { file, text, at: 0, word: 0 }
    }

    /// The next word, on this line or a later one.
    pub fn anywhere(&mut self) -> Option<&'a str> {
        loop {
            if let Some(word) = self.on_line() {
                return Some(word);
            }
            self.skip_line();
            if self.at == self.text.len() {
                return None;
            }
            self.at += 1;
        }
    }

    /// The next word before the line's end or a `#` comment. A backslash at the end continues the line.
    /// A no-break space, C2 A0, parts words too: text that was copied from a web page has them.
    pub fn on_line(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        loop {
            self.at += match &bytes[self.at..] {
                [] | [b'\n' | b'#', ..] => return None,
                [b'\\', b'\n', ..] | [0xC2, 0xA0, ..] => 2,
                [byte, ..] if *byte <= b' ' => 1,
                _ => break,
            };
        }
        self.word = self.at;
        let ends_word = |rest: &[u8]| matches!(rest, [] | [..=b' ', ..] | [b'\\', b'\n', ..] | [0xC2, 0xA0, ..]);
        while !ends_word(&bytes[self.at..]) {
            self.at += 1;
        }
        Some(&self.text[self.word..self.at])
    }

    /// The rest of the line, trimmed: a name, which may hold spaces and `#`.
    pub fn rest(&mut self) -> &'a str {
        let from = self.at;
        self.skip_line();
        let rest = self.text[from..self.at].trim_start();
        self.word = self.at - rest.len();
        rest.trim_end()
    }

    pub fn skip_line(&mut self) {
        self.at += self.text[self.at..].find('\n').unwrap_or(self.text.len() - self.at);
    }

    /// The next number on this line, if the line goes on.
    pub fn optional_number(&mut self) -> Result<Option<f32>, Diagnostic> {
        let Some(word) = self.on_line() else { return Ok(None) };
        let number = word.parse().ok().filter(|number: &f32| number.is_finite());
        number.map(Some).ok_or_else(|| self.error(format!("expected a finite number, found \"{}\"", shorten(word))))
    }

    pub fn number(&mut self) -> Result<f32, Diagnostic> {
        self.optional_number()?.ok_or_else(|| self.error("a number is missing after this"))
    }

    pub fn vector(&mut self) -> Result<Vec3, Diagnostic> {
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }

    /// An error at the last word.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.file.error(message).at_offset(self.text, self.word).help("mend this line, or export the model again")
    }
}

/// Enough of a word to quote.
pub(super) fn shorten(word: &str) -> String {
    word.chars().take(40).flat_map(char::escape_debug).collect()
}
