//! Turns Rhai's errors into diagnostics that say where, through which calls, and what to do.

use rhai::{EvalAltResult, LexError, ParseError, ParseErrorType, Position};
use tickstone_data::{Diagnostic, Severity, list_names};

use super::{CLOSURE_PREFIX, Program};
use crate::api::{Api, CallForm};
use crate::fault::{HELP_SEPARATOR, shown_text};
use crate::interpreter::This;
use crate::meter::Exceeded;
use crate::suggest::did_you_mean;
use crate::value::{Fields, script_type_name};

/// The most calls that a diagnostic lists.
const MAX_LISTED_CALLS: usize = 12;

const UNIT_ADVICE: &str = "`()` comes from a `find` or `raycast` that found nothing, or an entity field that is not \
                           set: test for it with `!= ()`";

pub(crate) struct Explanation {
    pub diagnostic: Diagnostic,
    pub exceeded_limit: bool,
}

/// A position inside one function on the call stack.
struct StackFrame<'a> {
    function: &'a str,
    program: &'a Program,
    position: Position,
}

/// An error's message, and its remedy if there is one.
type Description = (String, Option<String>);

impl Program {
    pub fn error_at(&self, position: Position, message: impl Into<String>) -> Diagnostic {
        self.locate(position, Diagnostic::error(message))
    }

    /// Puts `diagnostic` at a position in this file, and quotes the line.
    pub fn locate(&self, position: Position, diagnostic: Diagnostic) -> Diagnostic {
        let diagnostic = diagnostic.in_file(&self.shown_path);
        match position.line() {
            Some(line) => diagnostic.at(line, position.position().unwrap_or(1)).quoting(&self.source),
            None => diagnostic,
        }
    }

    pub fn syntax_error(&self, error: &ParseError) -> Diagnostic {
        let help = match error.err_type() {
            ParseErrorType::Reserved(word) | ParseErrorType::BadInput(LexError::ImproperSymbol(word, _)) => {
                match word.as_str() {
                    "spawn" | "new" => "make an entity with `create(path, position)`, or choose another name",
                    "null" | "nil" => "Rhai writes nothing as `()`",
                    "var" => "declare a variable with `let`",
                    "match" | "case" => "choose between values with `switch`",
                    "eval" => "scripts cannot run text as code; use `import` or a function",
                    "++" | "--" => "write `+= 1` or `-= 1`",
                    _ => "Rhai keeps this word or symbol for itself; write it another way",
                }
            }
            ParseErrorType::BadInput(LexError::UnexpectedInput(text)) if !text.is_ascii() || text.contains('\0') => {
                "outside strings and comments, write plain ASCII; pasted text may have no-break spaces or curly quotes"
            }
            ParseErrorType::AssignmentToInvalidLHS(_) => {
                "to change what a call returns, name it first: `let door = find(\"Door\"); door.position.y = 2;`"
            }
            ParseErrorType::ExprTooDeep => "split it up with variables, helpers or `switch`",
            ParseErrorType::WrongFnDefinition => "functions cannot be nested; look for a missing `}` above",
            _ => "look here and at the end of the line before, for a missing `;`, `,` or bracket",
        };
        self.error_at(error.position(), format!("syntax error: {}", error.err_type())).help(help)
    }

    /// An error inside a module keeps its own position. Any other, such as a missing file, is shown at the `import`.
    pub fn import_error(&self, error: Diagnostic, position: Position) -> Diagnostic {
        match error.position() {
            Some(_) => error.note(format!("imported at {}", self.describe_position(position))),
            None => self.locate(position, error.with_severity(Severity::Error)),
        }
    }

    fn describe_position(&self, position: Position) -> String {
        format!("{}:{}:{}", self.shown_path, position.line().unwrap_or(1), position.position().unwrap_or(1))
    }

    /// Explains an error from a call of the function `entry`, which stands at `entry_position`.
    pub fn explain(
        &self,
        api: &Api,
        entry: &str,
        entry_position: Position,
        error: &EvalAltResult,
        fields: Option<&Fields>,
    ) -> Explanation {
        // The diagnostic points at the innermost frame, and has a note for each caller.
        let (mut callers, cause) = self.call_stack(entry, error);
        let innermost =
            callers.pop().unwrap_or(StackFrame { function: entry, program: self, position: entry_position });
        let (message, help) = innermost.program.describe_error(api, cause, fields);
        let mut diagnostic = innermost.program.error_at(innermost.position, message).help(help.unwrap_or_default());

        let mut callee = innermost.function;
        for caller in callers.iter().rev().take(MAX_LISTED_CALLS) {
            diagnostic = diagnostic.note(describe_call(callee, caller));
            callee = caller.function;
        }
        if callers.len() > MAX_LISTED_CALLS {
            let unlisted = callers.len() - MAX_LISTED_CALLS;
            diagnostic = diagnostic.note(format!("and {unlisted} more calls, from `{entry}`"));
        }
        Explanation { diagnostic, exceeded_limit: cause.is_system_exception() }
    }

    /// Rhai wraps an error once for each call that it leaves. This returns the frames that have a position, outermost
    /// first, and the error at the centre.
    fn call_stack<'a>(
        &'a self,
        entry: &'a str,
        mut error: &'a EvalAltResult,
    ) -> (Vec<StackFrame<'a>>, &'a EvalAltResult) {
        let mut frames = Vec::new();
        let mut function = entry;
        let mut program = self;
        while let EvalAltResult::ErrorInFunctionCall(callee, file, inner, position) = error {
            frames.push(StackFrame { function, program, position: *position });
            program = self.file_of(callee, file).unwrap_or(program);
            function = callee;
            error = inner;
        }
        frames.push(StackFrame { function, program, position: error.position() });
        frames.retain(|frame| !frame.position.is_none());
        (frames, error)
    }

    /// The file that holds the function `name`, which Rhai says is at `path`.
    fn file_of(&self, name: &str, path: &str) -> Option<&Program> {
        let files = self.with_imports();
        // For a closure, Rhai names the file that called it, which need not be the one that holds it.
        for &file in &files {
            if file.functions.iter().any(|function| function.is_closure() && function.name == name) {
                return Some(file);
            }
        }
        files.into_iter().find(|file| file.path == path)
    }

    fn describe_error(&self, api: &Api, error: &EvalAltResult, fields: Option<&Fields>) -> Description {
        let with_help = |message: &str, help: &str| (message.to_owned(), Some(help.to_owned()));
        match error {
            EvalAltResult::ErrorRuntime(thrown, _) if thrown.is_unit() => ("the script threw an error".into(), None),
            EvalAltResult::ErrorRuntime(thrown, _) => match shown_text(thrown).split_once(HELP_SEPARATOR) {
                Some((message, help)) => with_help(message, help),
                None => (shown_text(thrown), None),
            },
            EvalAltResult::ErrorFunctionNotFound(call, _) => self.describe_missing_function(api, call),
            EvalAltResult::ErrorPropertyNotFound(name, _) => {
                let mut known = Vec::new();
                if let Some(fields) = fields {
                    known.extend(fields.iter().map(|(name, _)| name.as_str()));
                }
                known.extend(This::SUPPLIED);
                let help = did_you_mean(name, known).unwrap_or_else(|| {
                    format!("declare it in `fields()` or set it first; `\"{name}\" in map` tests for it")
                });
                (format!("there is no field `{name}`"), Some(help))
            }
            EvalAltResult::ErrorDotExpr(text, _) => describe_missing_property(api, text),
            EvalAltResult::ErrorVariableNotFound(name, _) => {
                (format!("unknown variable `{name}`"), Some(self.variable_advice(name)))
            }
            EvalAltResult::ErrorUnboundThis(_) => {
                with_help("this function has no `this`", "call it on the instance, as `this.helper()`")
            }
            EvalAltResult::ErrorMismatchDataType(expected, found, _) => {
                (format!("expected {}, but found {}", type_name(expected), type_name(found)), None)
            }
            EvalAltResult::ErrorStackOverflow(_) | EvalAltResult::ErrorTerminated(..) => {
                let (message, help) = Exceeded::of_error(error).unwrap_or(Exceeded::Operations).describe();
                with_help(message, help)
            }
            EvalAltResult::ErrorDataTooLarge(what, _) => (
                format!("{} exceeds the limit", what.to_lowercase()),
                Some("look for something that only grows".into()),
            ),
            _ => {
                // The diagnostic has its own position, so drop the one that Rhai appends.
                let text = error.to_string();
                let message = text.rsplit_once(" (line ").map_or(text.as_str(), |(message, _)| message);
                (message.to_owned(), None)
            }
        }
    }

    /// What to write in place of the unknown variable `name`.
    pub fn variable_advice(&self, name: &str) -> String {
        if self.constants.contains_key(name) {
            format!("functions do not see outer names: did you mean \"global::{name}\"?")
        } else if self.schema.defaults.get(name).is_some() || This::SUPPLIED.contains(&name) {
            format!("did you mean \"this.{name}\"?")
        } else {
            "declare it with `let`; a function sees only its own variables, and `this`".to_owned()
        }
    }

    /// `call` is Rhai's `name (type, type)`.
    fn describe_missing_function(&self, api: &Api, call: &str) -> Description {
        let (name, types) = call.rsplit_once(" (").unwrap_or((call, ""));
        let types: Vec<&str> = types.trim_end_matches(')').split(", ").map(type_name).collect();
        let unit_advice = if types.contains(&"()") { Some(UNIT_ADVICE.to_owned()) } else { None };
        let is_operator = !name.starts_with(|c: char| c.is_alphabetic() || c == '_');
        if is_operator {
            return (format!("cannot apply `{name}` to {}", list_names(types)), unit_advice);
        }

        let message = format!("there is no function `{name}({})`", types.join(", "));
        let signatures = self.signatures_of(api, name);
        if signatures.is_empty() {
            let own = self.functions.iter().map(|function| function.name.as_str());
            let natives = api.natives.iter().map(|native| native.name);
            return (message, unit_advice.or_else(|| did_you_mean(name, own.chain(natives))));
        }
        let mut help = format!("there is {}", list_names(signatures.iter().map(|signature| format!("`{signature}`"))));
        if let Some(advice) = unit_advice {
            help = format!("{help}; {advice}");
        }
        (message, Some(help))
    }

    /// The signatures of this file's functions and of the documented natives that are called `name`.
    pub fn signatures_of(&self, api: &Api, name: &str) -> Vec<String> {
        let mut signatures = Vec::new();
        for function in &self.functions {
            if function.name == name {
                signatures.push(function.signature());
            }
        }
        for native in api.overloads(CallForm::Call, name) {
            if !native.doc.is_empty() {
                signatures.push(native.to_string());
            }
        }
        signatures
    }
}

/// The note for one call on the stack, with its line of source.
fn describe_call(callee: &str, caller: &StackFrame) -> String {
    const MAX_QUOTED_CHARS: usize = 100;
    let line = caller.position.line().and_then(|line| caller.program.source.lines().nth(line - 1));
    let line: String = line.unwrap_or_default().trim().chars().take(MAX_QUOTED_CHARS).collect();
    let position = caller.program.describe_position(caller.position);
    format!("{} was called by {} at {position}: {line}", describe_function(callee), describe_function(caller.function))
}

fn describe_function(name: &str) -> String {
    if name.starts_with(CLOSURE_PREFIX) { "a closure".to_owned() } else { format!("`{name}`") }
}

/// `text` is Rhai's message, which has the property and then the type in single quotes.
fn describe_missing_property(api: &Api, text: &str) -> Description {
    let pieces: Vec<&str> = text.split('\'').collect();
    let [_, name, _, ty, ..] = pieces[..] else { return (text.to_owned(), None) };
    let ty = type_name(ty);
    let message = format!("{ty} has no property `{name}`");
    if ty == "()" {
        return (message, Some(UNIT_ADVICE.to_owned()));
    }
    let properties =
        api.natives.iter().filter(|native| native.form == CallForm::Get && native.receiver_type().to_string() == ty);
    (message, did_you_mean(name, properties.map(|native| native.name)))
}

/// A type as the reference spells it.
fn type_name(rhai_name: &str) -> &str {
    match rhai_name {
        "i64" => "int",
        "f32" => "float",
        "&str | ImmutableString | String" => "string",
        other => script_type_name(other),
    }
}
