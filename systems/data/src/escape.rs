//! Showing text from a file or a peer so that it cannot drive the terminal.

use std::fmt::{self, Display, Write};

/// Shows text with its control characters written as JSON writes them: `\n`, `\r` and `\u001b`.
///
/// So a JSON document means the same after [`lines`](Self::lines), and escaping twice changes nothing more.
#[derive(Clone, Copy)]
pub struct Escaped<'a> {
    text: &'a dyn Display,
    keeps_newlines: bool,
}

impl<'a> Escaped<'a> {
    /// Shows `text` on one line, so that no name in it can forge another.
    pub fn line(text: &'a dyn Display) -> Self {
        Self { text, keeps_newlines: false }
    }

    /// Shows `text` with its own line breaks.
    pub fn lines(text: &'a dyn Display) -> Self {
        Self { text, keeps_newlines: true }
    }
}

impl Display for Escaped<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(EscapingWriter { out: f, keeps_newlines: self.keeps_newlines }, "{}", self.text)
    }
}

struct EscapingWriter<'a> {
    out: &'a mut dyn Write,
    keeps_newlines: bool,
}

impl Write for EscapingWriter<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let mut written = 0;
        for (offset, c) in text.char_indices() {
            if !is_terminal_control(c) || c == '\t' || (c == '\n' && self.keeps_newlines) {
                continue;
            }
            self.out.write_str(&text[written..offset])?;
            match c {
                '\n' => self.out.write_str("\\n")?,
                '\r' => self.out.write_str("\\r")?,
                _ => write!(self.out, "\\u{:04x}", u32::from(c))?,
            }
            written = offset + c.len_utf8();
        }
        self.out.write_str(&text[written..])
    }
}

/// Whether a terminal would act on `c`: a control code, a line or paragraph separator, or a change of the direction
/// in which the text after it is shown.
pub(crate) fn is_terminal_control(c: char) -> bool {
    c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}
