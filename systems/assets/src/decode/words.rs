//! Reading the line-based formats: OBJ, MTL and text STL.
//!
//! We parse these ourselves because every error has to name its line and column, and because the crates for them
//! misread common files: concave faces, faces with and without texture coordinates, several solids in one STL.

use glam::Vec3;
use tickstone_data::{Diagnostic, decode_text};

use super::model_file::ModelFile;

/// The file as text, with `\n` line ends. Bytes that are not Unicode are read as Latin-1, which old exporters use.
pub(super) fn to_text(bytes: &[u8]) -> String {
    if let Ok(text) = decode_text("", bytes) {
        return text;
    }

    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for &byte in chunk.invalid() {
            text.push(char::from(byte));
        }
    }
    text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n")
}

/// A cursor over the words of a text. Its errors give the line and column.
#[derive(Clone)]
pub(super) struct Words<'a> {
    file: &'a ModelFile<'a>,
    text: &'a str,
    /// A byte offset into `text`.
    offset: usize,
    /// Where the last word began.
    word_start: usize,
}

impl<'a> Words<'a> {
    pub fn new(file: &'a ModelFile<'a>, text: &'a str) -> Self {
        Self { file, text, offset: 0, word_start: 0 }
    }

    /// The next word, on this line or a later one.
    pub fn next_word(&mut self) -> Option<&'a str> {
        loop {
            if let Some(word) = self.next_on_line() {
                return Some(word);
            }
            self.skip_line();
            if self.offset == self.text.len() {
                return None;
            }
            self.offset += 1;
        }
    }

    /// The next word before the line's end or a `#` comment. A backslash at the end continues the line.
    /// A no-break space, C2 A0, separates words too: text that was copied from a web page has them.
    pub fn next_on_line(&mut self) -> Option<&'a str> {
        let bytes = self.text.as_bytes();
        loop {
            self.offset += match &bytes[self.offset..] {
                [] | [b'\n' | b'#', ..] => return None,
                [b'\\', b'\n', ..] | [0xC2, 0xA0, ..] => 2,
                [byte, ..] if *byte <= b' ' => 1,
                _ => break,
            };
        }
        self.word_start = self.offset;
        let ends_word = |rest: &[u8]| matches!(rest, [] | [..=b' ', ..] | [b'\\', b'\n', ..] | [0xC2, 0xA0, ..]);
        while !ends_word(&bytes[self.offset..]) {
            self.offset += 1;
        }
        Some(&self.text[self.word_start..self.offset])
    }

    /// The rest of the line, trimmed: a name, which may hold spaces and `#`.
    pub fn rest_of_line(&mut self) -> &'a str {
        let from = self.offset;
        self.skip_line();
        let rest = self.text[from..self.offset].trim_start();
        self.word_start = self.offset - rest.len();
        rest.trim_end()
    }

    /// Moves to the end of the line, and stays before its `\n`.
    pub fn skip_line(&mut self) {
        let rest = &self.text[self.offset..];
        self.offset += rest.find('\n').unwrap_or(rest.len());
    }

    /// The next number on this line, if the line goes on.
    pub fn optional_number(&mut self) -> Result<Option<f32>, Diagnostic> {
        let Some(word) = self.next_on_line() else {
            return Ok(None);
        };
        match word.parse::<f32>() {
            Ok(number) if number.is_finite() => Ok(Some(number)),
            _ => Err(self.error(format!("expected a finite number, found \"{}\"", shorten(word)))),
        }
    }

    pub fn number(&mut self) -> Result<f32, Diagnostic> {
        self.optional_number()?.ok_or_else(|| self.error("a number is missing after this"))
    }

    pub fn vector(&mut self) -> Result<Vec3, Diagnostic> {
        Ok(Vec3::new(self.number()?, self.number()?, self.number()?))
    }

    /// An error at the last word.
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        self.file.error(message).at_offset(self.text, self.word_start).help("mend this line, or export the model again")
    }
}

/// The start of a word, escaped, to quote in a message.
pub(super) fn shorten(word: &str) -> String {
    word.chars().take(40).flat_map(char::escape_debug).collect()
}
