//! The renderer's one error type.

use std::fmt;

use tickstone_data::Diagnostic;

/// The result of anything that touches the GPU.
pub type Result<T = (), E = Error> = std::result::Result<T, E>;

/// Why something could not be drawn. `?` makes one from any of glium's errors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error(String);

impl Error {
    /// An error with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(message.into())
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

// This conversion is why `Error` does not itself implement `std::error::Error`.
impl<E: std::error::Error> From<E> for Error {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl From<Error> for Diagnostic {
    fn from(error: Error) -> Self {
        // A driver's log has several lines, and each part of a diagnostic is shown on one.
        let mut lines = error.0.trim().lines();
        let mut diagnostic = Diagnostic::error(lines.next().unwrap_or_default());
        for line in lines {
            diagnostic = diagnostic.note(line);
        }
        diagnostic
    }
}
