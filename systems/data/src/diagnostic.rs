//! Errors and warnings about a game's content.

use std::fmt;

use crate::escape::{Escaped, is_terminal_control};

/// Whether a [`Diagnostic`] stopped what was being done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Severity {
    /// Something was left out, and the rest went on.
    Warning,
    /// The load, script or command did not complete.
    Error,
}

/// A problem in a game's content: what is wrong, where, and how to mend it.
///
/// ```text
/// error: unknown collision layer "Enemys"
///   --> keep.scene.json:41:52 (entity "Gate", COLLISION_LAYER.layer)
/// help: did you mean "Enemies"?
/// ```
///
/// It is shown with control characters escaped, and each part on one line. Its methods give the text as it is.
#[derive(Clone, PartialEq)]
#[must_use]
#[doc(alias = "error", alias = "warning")]
pub struct Diagnostic(Box<Parts>);

#[derive(Clone, PartialEq)]
struct Parts {
    severity: Severity,
    message: String,
    file: Option<String>,
    position: Option<(usize, usize)>,
    /// The text around the position, and how many of its characters come before it.
    excerpt: Option<(String, usize)>,
    context: Option<String>,
    notes: Vec<String>,
    help: Option<String>,
    others: Vec<Diagnostic>,
}

/// Characters quoted on each side of the column. An exported manifest can be one very long line.
const EXCERPT_RADIUS: usize = 60;

impl Diagnostic {
    /// A problem that stops what was being done.
    pub fn error(message: impl Into<String>) -> Self {
        Self::from_message(message.into())
    }

    /// Not generic, so that it is compiled once.
    fn from_message(message: String) -> Self {
        Self(Box::new(Parts {
            severity: Severity::Error,
            message,
            file: None,
            position: None,
            excerpt: None,
            context: None,
            notes: Vec::new(),
            help: None,
            others: Vec::new(),
        }))
    }

    /// A problem after which the game goes on.
    pub fn warning(message: impl Into<String>) -> Self {
        Self::error(message).with_severity(Severity::Warning)
    }

    /// The same problem, with another severity.
    pub fn with_severity(mut self, severity: Severity) -> Self {
        self.0.severity = severity;
        self
    }

    /// Names the file or URL.
    pub fn in_file(mut self, file: impl fmt::Display) -> Self {
        self.0.file = Some(file.to_string());
        self
    }

    /// Gives the line and the column, both from 1. Columns count characters.
    pub fn at(mut self, line: usize, column: usize) -> Self {
        self.0.position = Some((line, column));
        self
    }

    /// Quotes the line given to [`at`](Self::at) from the file's whole `source`.
    pub fn quoting(mut self, source: &str) -> Self {
        self.0.excerpt = None;
        let Some((line, column)) = self.0.position else { return self };
        let Some(text) = line.checked_sub(1).and_then(|line| source.lines().nth(line)) else { return self };
        let offset = text.char_indices().nth(column.saturating_sub(1)).map_or(text.len(), |(offset, _)| offset);
        self.quoting_around(text, offset)
    }

    /// Quotes what is near a byte offset into `source`, in a time that does not depend on the length of either.
    pub(crate) fn quoting_around(mut self, source: &str, offset: usize) -> Self {
        let (before, after) = source.split_at(offset);
        let mut excerpt: Vec<char> = before.chars().rev().take_while(|&c| c != '\n').take(EXCERPT_RADIUS).collect();
        excerpt.reverse();
        let caret = excerpt.len();
        excerpt.extend(after.chars().take_while(|&c| c != '\n').take(2 * EXCERPT_RADIUS - caret));

        // A tab would move the caret, and an escape would reach the terminal.
        let printable = excerpt.into_iter().map(|c| if is_terminal_control(c) { ' ' } else { c }).collect();
        self.0.excerpt = Some((printable, caret));
        self
    }

    /// Places and quotes the problem at a byte offset into the file's `source`.
    #[doc(hidden)]
    pub fn at_offset(self, source: &str, offset: usize) -> Self {
        let before = &source[..source.floor_char_boundary(offset)];
        let line_start = before.rfind('\n').map_or(0, |newline| newline + 1);
        self.at(before.matches('\n').count() + 1, before[line_start..].chars().count() + 1).quoting(source)
    }

    /// Says what the place belongs to, such as an entity and a field.
    pub fn context(mut self, context: impl Into<String>) -> Self {
        self.0.context = unless_empty(context.into());
        self
    }

    /// Adds a line of background, such as one step of a call chain.
    pub fn note(mut self, note: impl Into<String>) -> Self {
        self.0.notes.push(note.into());
        self
    }

    /// Gives the remedy.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = unless_empty(help.into());
        self
    }

    /// Adds a further problem that was found with this one, to be shown after it.
    pub fn and(mut self, other: Diagnostic) -> Self {
        self.0.others.push(other);
        self
    }

    /// Whether it is an error or a warning.
    pub fn severity(&self) -> Severity {
        self.0.severity
    }

    /// Whether the severity is [`Severity::Error`].
    pub fn is_error(&self) -> bool {
        self.0.severity == Severity::Error
    }

    /// The first line, without its severity.
    pub fn message(&self) -> &str {
        &self.0.message
    }

    /// The file or URL, if one was named.
    pub fn file(&self) -> Option<&str> {
        self.0.file.as_deref()
    }

    /// The line and the column, if they were given.
    pub fn position(&self) -> Option<(usize, usize)> {
        self.0.position
    }

    /// The remedy, if one was given.
    pub fn remedy(&self) -> Option<&str> {
        self.0.help.as_deref()
    }

    fn write_place(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Parts { file, position, context, .. } = &*self.0;
        if let Some(file) = file {
            write!(f, "\n  --> {}", Escaped::line(file))?;
            if let Some((line, column)) = position {
                write!(f, ":{line}:{column}")?;
            }
            if let Some(context) = context {
                write!(f, " ({})", Escaped::line(context))?;
            }
        } else if let Some(context) = context {
            write!(f, "\n  --> {}", Escaped::line(context))?;
        }
        Ok(())
    }

    fn write_excerpt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Some((excerpt, indent)), Some((line, _))) = (&self.0.excerpt, self.0.position) else { return Ok(()) };
        let gutter = line.to_string().len().max(2);
        write!(f, "\n{line:>gutter$} | {}\n{:gutter$} | {:indent$}^", excerpt.trim_end(), "", "")
    }
}

fn unless_empty(text: String) -> Option<String> {
    if text.is_empty() { None } else { Some(text) }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", if self.is_error() { "error" } else { "warning" }, Escaped::line(&self.0.message))?;
        self.write_place(f)?;
        self.write_excerpt(f)?;
        for note in &self.0.notes {
            write!(f, "\nnote: {}", Escaped::line(note))?;
        }
        if let Some(help) = &self.0.help {
            write!(f, "\nhelp: {}", Escaped::line(help))?;
        }
        for other in &self.0.others {
            write!(f, "\n{other}")?;
        }
        Ok(())
    }
}

/// The same as `Display`, so that `unwrap` in a test is readable.
impl fmt::Debug for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Diagnostic {}
