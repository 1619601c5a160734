//! The lines of a text level, and their `key=value` fields.

use tickstone_data::Diagnostic;

#[derive(Clone, Copy)]
pub(super) struct Line<'a> {
    /// Counted from 1.
    number: usize,
    /// The whole line, so that the column of any slice of it can be worked out.
    pub text: &'a str,
}

/// The lines that are neither blank nor comments.
pub(super) fn content_lines(text: &str) -> impl Iterator<Item = Line<'_>> {
    text.lines()
        .enumerate()
        .map(|(index, text)| Line { number: index + 1, text: text.trim_end() })
        .filter(|line| !line.text.is_empty() && !line.starts_with("#") && !line.starts_with("//"))
}

impl<'a> Line<'a> {
    /// Ignores indentation and letter case.
    pub fn starts_with(self, keyword: &str) -> bool {
        self.text.trim_start().get(..keyword.len()).is_some_and(|start| start.eq_ignore_ascii_case(keyword))
    }

    /// Whether this is a line of the map, not a header, a section's title or an object.
    pub fn is_cells(self) -> bool {
        !self.text.contains([':', '='])
    }

    /// The value of a `key=value` field.
    pub fn field(self, key: &str) -> Option<&'a str> {
        for field in self.text.split([' ', '\t', ':']) {
            if let Some((name, value)) = field.split_once('=')
                && name.eq_ignore_ascii_case(key)
            {
                return Some(value);
            }
        }
        None
    }

    /// Points a diagnostic at `part`, which must be a slice of this line.
    pub fn locate(self, part: &str, diagnostic: Diagnostic) -> Diagnostic {
        let offset = part.as_ptr().addr() - self.text.as_ptr().addr();
        diagnostic.at(self.number, self.text[..offset].chars().count() + 1)
    }

    pub fn error(self, part: &str, message: String, help: &str) -> Diagnostic {
        self.locate(part, Diagnostic::error(message).help(help))
    }
}
