//! The errors of native functions, and their conversions to and from Rhai's errors and diagnostics.

use std::fmt;

use rhai::{Dynamic, EvalAltResult, Position};
use tickstone_data::{Diagnostic, ValueError};

use crate::meter::{self, Exceeded};
use crate::value::{Val, from_dynamic, script_type_name};

/// The result of a native function that can fail.
#[doc(alias = "Result", alias = "ScriptResult")]
pub type Outcome<T> = Result<T, Fault>;

pub(crate) type RhaiResult<T = Dynamic> = Result<T, Box<EvalAltResult>>;

/// Why a native function refused a call. The engine adds the script's file, line, entity and tick.
#[derive(Clone, Debug)]
#[doc(alias = "Error", alias = "ScriptError")]
pub struct Fault(Box<Reason>);

#[derive(Clone, Debug)]
enum Reason {
    Message {
        message: String,
        help: Option<String>,
        /// What a `catch` gets, if the message and the help may say things that only hold on this machine.
        caught: Option<String>,
    },
    /// The argument at this index did not convert; `Native::call` turns this into a message with its name.
    Argument(usize),
}

/// Stands between the message and the remedy in the string that a script's `catch` gets.
pub(crate) const HELP_SEPARATOR: &str = "\nhelp: ";

impl Fault {
    /// A fault with this message.
    pub fn new(message: impl Into<String>) -> Self {
        Self(Box::new(Reason::Message { message: message.into(), help: None, caught: None }))
    }

    /// Adds advice on how to fix it.
    pub fn help(mut self, remedy: impl Into<String>) -> Self {
        if let Reason::Message { help, .. } = &mut *self.0 {
            let remedy = remedy.into();
            *help = if remedy.is_empty() { None } else { Some(remedy) };
        }
        self
    }

    /// A fault is shown at the script's line, so the diagnostic's own place, such as a line of the assembly that could
    /// not be created, has to go into the message. So do its notes.
    fn describing(diagnostic: &Diagnostic) -> Self {
        let shown = diagnostic.to_string();
        let mut message = diagnostic.message().to_owned();
        if let Some(place) = shown.lines().find_map(|line| line.strip_prefix("  --> ")) {
            message = format!("{message}, at {place}");
        }
        for note in shown.lines().filter_map(|line| line.strip_prefix("note: ")) {
            message = format!("{message}; {note}");
        }
        Self::new(message).help(diagnostic.remedy().unwrap_or_default())
    }

    pub(crate) fn needs_running_game(name: &str) -> Self {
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
            Reason::Message { message, help: Some(help), .. } => write!(f, "{message}{HELP_SEPARATOR}{help}"),
            Reason::Message { message, help: None, .. } => f.write_str(message),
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

impl From<Exceeded> for Fault {
    #[cold]
    fn from(exceeded: Exceeded) -> Self {
        let (message, help) = exceeded.describe();
        Self::new(message).help(help)
    }
}

impl From<ValueError> for Fault {
    fn from(error: ValueError) -> Self {
        // It is about a value of the game, so a script may catch all of it.
        Self::describing(&error.to_diagnostic())
    }
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        // What a script catches can become state. Only the message is the same on every machine: the place is a path
        // from the working folder, a note may quote the operating system, and the help may name the files nearby.
        let mut fault = Self::describing(&diagnostic);
        if let Reason::Message { caught, .. } = &mut *fault.0 {
            *caught = Some(diagnostic.message().to_owned());
        }
        fault
    }
}

impl From<Fault> for Diagnostic {
    fn from(fault: Fault) -> Self {
        match *fault.0 {
            Reason::Message { message, help, .. } => Self::error(message).help(help.unwrap_or_default()),
            Reason::Argument(_) => Self::error(fault.to_string()),
        }
    }
}

impl From<Fault> for Box<EvalAltResult> {
    fn from(fault: Fault) -> Self {
        // Whatever a native says once its script has run out, the limit is what ends the call.
        if let Some(limit) = meter::exceeded() {
            return limit.into();
        }
        let shown = fault.to_string();
        let thrown = match *fault.0 {
            Reason::Message { caught: Some(caught), .. } => Dynamic::from(ThrownFault { shown, caught }),
            _ => shown.into(),
        };
        Box::new(EvalAltResult::ErrorRuntime(thrown, Position::NONE))
    }
}

/// What Rhai carries for a fault that tells a person more than it tells a script. Any other is thrown as a string.
#[derive(Clone)]
pub(crate) struct ThrownFault {
    shown: String,
    pub caught: String,
}

/// The text to show for a value that was thrown and not caught.
pub(crate) fn shown_text(thrown: &Dynamic) -> String {
    match thrown.read_lock::<ThrownFault>() {
        Some(fault) => fault.shown.clone(),
        // Rhai would show the path of a Rust type.
        None if thrown.is_variant() => match from_dynamic(thrown) {
            Val::Foreign(_) => script_type_name(thrown.type_name()).to_owned(),
            value => value.to_string(),
        },
        None => thrown.to_string(),
    }
}
