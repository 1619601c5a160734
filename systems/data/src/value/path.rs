use std::fmt;
use std::sync::Arc;

use crate::Diagnostic;

/// One step into a [`Value`](crate::Value).
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    /// Into a map.
    Key(Arc<str>),
    /// Into a list.
    Index(usize),
}

impl From<&str> for Step {
    fn from(key: &str) -> Self {
        Self::Key(key.into())
    }
}

impl From<usize> for Step {
    fn from(index: usize) -> Self {
        Self::Index(index)
    }
}

/// The way from a [`Value`](crate::Value) to one inside it, shown as `axes[2].mode`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct ValuePath(Vec<Step>);

impl ValuePath {
    /// This path and one more step.
    pub fn then(&self, step: impl Into<Step>) -> Self {
        Self(self.0.iter().cloned().chain([step.into()]).collect())
    }

    /// This path and then `rest`.
    pub fn join(&self, rest: &Self) -> Self {
        Self([self.steps(), rest.steps()].concat())
    }

    /// The steps, outermost first.
    pub fn steps(&self) -> &[Step] {
        &self.0
    }
}

/// Reads the shown form: `axes[2].mode`. The empty string is the empty path.
impl From<&str> for ValuePath {
    fn from(text: &str) -> Self {
        let step = |part: &str| part.strip_suffix(']').and_then(|n| n.parse().ok()).map_or(part.into(), Step::Index);
        Self(text.split(['.', '[']).filter(|part| !part.is_empty()).map(step).collect())
    }
}

impl fmt::Display for ValuePath {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.iter().enumerate().try_for_each(|(depth, step)| match step {
            Step::Key(key) if depth == 0 => write!(f, "{key}"),
            Step::Key(key) => write!(f, ".{key}"),
            Step::Index(index) => write!(f, "[{index}]"),
        })
    }
}

/// Why a value could not be converted, and where in it.
#[derive(Clone, Debug, PartialEq)]
pub struct ValueError {
    message: String,
    help: String,
    path: ValuePath,
}

impl ValueError {
    /// A problem with the value as a whole.
    pub fn new(message: impl Into<String>) -> Self {
        Self { message: message.into(), help: String::new(), path: ValuePath::default() }
    }

    /// Gives the remedy.
    pub fn help(self, help: impl Into<String>) -> Self {
        Self { help: help.into(), ..self }
    }

    /// The same problem, seen from the value that holds this one at `step`.
    pub fn inside(mut self, step: impl Into<Step>) -> Self {
        self.path.0.insert(0, step.into());
        self
    }

    /// Where the problem is.
    pub fn path(&self) -> &ValuePath {
        &self.path
    }

    /// An error with the message, the path and the remedy, but no file yet.
    pub fn to_diagnostic(&self) -> Diagnostic {
        Diagnostic::error(&self.message).context(self.path.to_string()).help(&self.help)
    }
}

impl fmt::Display for ValueError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.path.0.is_empty() {
            write!(f, "{}: ", self.path)?;
        }
        f.write_str(&self.message)?;
        if self.help.is_empty() { Ok(()) } else { write!(f, " ({})", self.help) }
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
