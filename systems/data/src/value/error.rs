//! The error of a conversion to or from a [`Value`](crate::Value), in words for whoever wrote the file.

use std::fmt;

use super::{Step, ValuePath};
use crate::Diagnostic;

/// Why a value could not be converted, and where in it.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueError(Box<Parts>);

/// Boxed, because every derived `Deserialize` passes errors on at each field, and small ones make far less code.
#[derive(Clone, Debug, PartialEq)]
struct Parts {
    message: String,
    help: String,
    path: ValuePath,
}

impl ValueError {
    /// A problem with the value as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Parts { message: message.into(), help: String::new(), path: ValuePath::default() }))
    }

    /// Gives the remedy.
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.0.help = help.into();
        self
    }

    /// The same problem, seen from the value that holds this one at `step`.
    pub fn inside(mut self, step: impl Into<Step>) -> Self {
        self.0.path.prepend(step.into());
        self
    }

    /// Where the problem is.
    pub fn path(&self) -> &ValuePath {
        &self.0.path
    }

    /// An error with the message, the path and the remedy, but no file yet.
    pub fn to_diagnostic(&self) -> Diagnostic {
        Diagnostic::error(&self.0.message).context(self.0.path.to_string()).help(&self.0.help)
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.0.path.steps().is_empty() {
            write!(f, "{}: ", self.0.path)?;
        }
        f.write_str(&self.0.message)?;
        if self.0.help.is_empty() { Ok(()) } else { write!(f, " ({})", self.0.help) }
    }
}

impl std::error::Error for ValueError {}

impl From<ValueError> for Diagnostic {
    fn from(error: ValueError) -> Self {
        error.to_diagnostic()
    }
}

impl serde::ser::Error for ValueError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }
}

impl serde::de::Error for ValueError {
    fn custom<T: fmt::Display>(message: T) -> Self {
        Self::new(message.to_string())
    }

    fn invalid_type(found: serde::de::Unexpected, expected: &dyn serde::de::Expected) -> Self {
        let expected = expected.to_string();
        let expected = match expected.as_str() {
            "f32" | "f64" => "a number",
            "i8" | "i16" | "i32" | "i64" | "isize" => "a whole number",
            "u8" | "u16" | "u32" | "u64" | "usize" => "a whole number, not below 0",
            "a boolean" => "true or false",
            "a sequence" => "a list",
            other if other.starts_with("struct ") => "an object",
            other => other,
        };
        let found = match found {
            serde::de::Unexpected::Unit => "null".to_owned(),
            serde::de::Unexpected::Seq => "a list".to_owned(),
            serde::de::Unexpected::Map => "an object".to_owned(),
            other => other.to_string(),
        };
        Self::new(format!("expected {expected}, found {found}")).help(format!("write {expected} here"))
    }

    fn missing_field(field: &'static str) -> Self {
        Self::new(format!("\"{field}\" is missing")).help(format!("add \"{field}\": it has no default"))
    }

    fn unknown_variant(name: &str, choices: &'static [&'static str]) -> Self {
        Self::new(format!("unknown choice \"{name}\"")).help(crate::suggestion(name, "choices", choices))
    }

    fn unknown_field(name: &str, fields: &'static [&'static str]) -> Self {
        Self::new(format!("unknown field \"{name}\"")).help(crate::suggestion(name, "fields", fields))
    }
}
