//! How a native function refuses a call.

use std::fmt;

use rhai::{EvalAltResult, Position};
use tickstone_data::{Diagnostic, ValueError};

/// The result of a native function that can fail.
pub type Outcome<T> = Result<T, Fault>;

/// Why a native function refused a call. The engine adds the script's file, line, entity and tick.
#[derive(Clone, Debug)]
pub struct Fault(Box<Reason>);

#[derive(Clone, Debug)]
enum Reason {
    Said {
        message: String,
        help: Option<String>,
    },
    /// The argument at this index did not convert; the table knows its name.
    Argument(usize),
}

/// Stands between the message and the remedy in the string that a script's `catch` gets.
pub(crate) const HELP_SEPARATOR: &str = "\nhelp: ";

impl Fault {
    /// A fault with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Reason::Said { message: message.into(), help: None }))
    }

    /// Gives the remedy.
    pub fn help(mut self, remedy: impl Into<String>) -> Self {
        if let Reason::Said { help, .. } = &mut *self.0 {
            *help = Some(remedy.into()).filter(|remedy| !remedy.is_empty());
        }
        self
    }

    pub(crate) fn before_the_game(name: &str) -> Self {
        Self::new(format!("`{name}` needs a running game, so constants and `fields()` cannot use it"))
            .help("use it in `on_start()`")
    }

    #[cold]
    pub(crate) fn of_argument(index: usize) -> Self {
        Self(Box::new(Reason::Argument(index)))
    }

    pub(crate) fn bad_argument(&self) -> Option<usize> {
        if let Reason::Argument(index) = *self.0 { Some(index) } else { None }
    }
}

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &*self.0 {
            Reason::Said { message, help: Some(help) } => write!(f, "{message}{HELP_SEPARATOR}{help}"),
            Reason::Said { message, help: None } => f.write_str(message),
            Reason::Argument(index) => write!(f, "argument {} has the wrong type", index + 1),
        }
    }
}

impl std::error::Error for Fault {}

impl From<&str> for Fault {
    fn from(message: &str) -> Self {
        Self::new(message)
    }
}

impl From<String> for Fault {
    fn from(message: String) -> Self {
        Self::new(message)
    }
}

impl From<ValueError> for Fault {
    fn from(error: ValueError) -> Self {
        error.to_diagnostic().into()
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        // Its own place, such as a line of the assembly that could not be created, goes into the message.
        let shown = diagnostic.to_string();
        let place = shown.lines().find_map(|line| line.strip_prefix("  --> "));
        let message = diagnostic.message();
        let fault = Self::new(place.map_or_else(|| message.to_owned(), |place| format!("{message}, at {place}")));
        fault.help(diagnostic.remedy().unwrap_or_default())
    }
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        match *fault.0 {
            Reason::Said { message, help } => Self::error(message).help(help.unwrap_or_default()),
            Reason::Argument(_) => Self::error(fault.to_string()),
        }
    }
}

impl From<Fault> for Box<EvalAltResult> {
    fn from(fault: Fault) -> Self {
        Box::new(EvalAltResult::ErrorRuntime(fault.to_string().into(), Position::NONE))
    }
}
