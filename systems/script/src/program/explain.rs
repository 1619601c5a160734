//! Rhai's errors as diagnostics that say where, through which calls, and what to do.

use rhai::{EvalAltResult, LexError, ParseError, ParseErrorType, Position};
use tickstone_data::{Diagnostic, list_names};

use super::Program;
use crate::api::{Api, Form, HELP_SEPARATOR};
use crate::interpreter::This;
use crate::value::Fields;

/// The most calls that a diagnostic lists.
const MAX_CHAIN: usize = 12;

pub(crate) struct Explanation {
    pub diagnostic: Diagnostic,
    /// Whether the script exceeded a limit.
    pub is_runaway: bool,
}

/// `did you mean "x"?`, or nothing if no candidate is near.
pub(crate) fn did_you_mean<S: AsRef<str>>(word: &str, candidates: impl IntoIterator<Item = S>) -> Option<String> {
    let others = candidates.into_iter().filter(|candidate| candidate.as_ref() != word);
    tickstone_data::did_you_mean(word, others).map(|near| format!("did you mean \"{}\"?", near.as_ref()))
}

/// Puts `diagnostic` at a position in `program`, and quotes the line.
pub(crate) fn place(program: &Program, position: Position, diagnostic: Diagnostic) -> Diagnostic {
    let diagnostic = diagnostic.in_file(&program.shown_path);
    match position.line() {
        Some(line) => diagnostic.at(line, position.position().unwrap_or(1)).quoting(&program.source),
        None => diagnostic,
    }
}

impl Program {
    pub fn error_at(&self, position: Position, message: impl Into<String>) -> Diagnostic {
        place(self, position, Diagnostic::error(message))
    }

    pub(super) fn syntax_error(&self, error: &ParseError) -> Diagnostic {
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

    /// A problem inside a module keeps its own place; one with finding it belongs to the `import`.
    pub(super) fn import_error(&self, error: Diagnostic, position: Position) -> Diagnostic {
        match error.position() {
            Some(_) => error.note(format!("imported at {}", self.describe(position))),
            None => place(self, position, error.with_severity(tickstone_data::Severity::Error)),
        }
    }

    fn describe(&self, position: Position) -> String {
        format!("{}:{}:{}", self.shown_path, position.line().unwrap_or(1), position.position().unwrap_or(1))
    }

    /// Explains an error from a call of the function `entry`, which stands at `entry_position`.
    pub fn explain(
        &self,
        api: &Api,
        entry: &str,
        entry_position: Position,
        mut error: &EvalAltResult,
        fields: Option<&Fields>,
    ) -> Explanation {
        let (mut function, mut program) = (entry, self);
        let mut calls = Vec::new();
        while let EvalAltResult::ErrorInFunctionCall(callee, file, inner, position) = error {
            calls.push((function, program, *position));
            // Rhai gives a closure the file that called it, which need not be the one that holds it.
            let holds_closure = |other: &Program| other.functions.iter().any(|f| f.is_closure() && f.name == callee);
            program = self.find(&holds_closure).or_else(|| self.find(&|other| other.path == file)).unwrap_or(program);
            (function, error) = (callee, inner);
        }
        calls.push((function, program, error.position()));
        calls.retain(|(.., position)| !position.is_none());

        let (function, program, position) = calls.pop().unwrap_or((entry, self, entry_position));
        let (message, help) = program.describe_error(api, error, fields);
        let mut diagnostic = program.error_at(position, message).help(help.unwrap_or_default());
        let shown = |name: &str| if name.starts_with("anon$") { "a closure".to_owned() } else { format!("`{name}`") };
        let mut callee = function;
        for &(caller, program, position) in calls.iter().rev().take(MAX_CHAIN) {
            let line = position.line().and_then(|line| program.source.lines().nth(line - 1)).unwrap_or_default();
            let line: String = line.trim().chars().take(100).collect();
            let place = program.describe(position);
            diagnostic =
                diagnostic.note(format!("{} was called by {} at {place}: {line}", shown(callee), shown(caller)));
            callee = caller;
        }
        if calls.len() > MAX_CHAIN {
            diagnostic = diagnostic.note(format!("and {} more calls, from `{entry}`", calls.len() - MAX_CHAIN));
        }
        Explanation { diagnostic, is_runaway: error.is_system_exception() }
    }

    fn describe_error(&self, api: &Api, error: &EvalAltResult, fields: Option<&Fields>) -> (String, Option<String>) {
        use EvalAltResult::*;
        let said = |message: &str, help: &str| (message.to_owned(), Some(help.to_owned()));
        match error {
            ErrorRuntime(thrown, _) if thrown.is_unit() => ("the script threw an error".into(), None),
            ErrorRuntime(thrown, _) => match thrown.to_string().split_once(HELP_SEPARATOR) {
                Some((message, help)) => said(message, help),
                None => (thrown.to_string(), None),
            },
            ErrorFunctionNotFound(call, _) => self.describe_missing_function(api, call),
            ErrorPropertyNotFound(name, _) => {
                let known =
                    fields.into_iter().flat_map(Fields::iter).map(|(name, _)| name.as_str()).chain(This::SUPPLIED);
                let advice = || format!("declare it in `fields()` or set it first; `\"{name}\" in map` tests for it");
                (format!("there is no field `{name}`"), Some(did_you_mean(name, known).unwrap_or_else(advice)))
            }
            ErrorDotExpr(text, _) => describe_missing_property(api, text),
            ErrorVariableNotFound(name, _) => (format!("unknown variable `{name}`"), Some(self.variable_advice(name))),
            ErrorUnboundThis(_) => said("this function has no `this`", "call it on the instance, as `this.helper()`"),
            ErrorMismatchDataType(expected, found, _) => {
                (format!("expected {}, but found {}", type_name(expected), type_name(found)), None)
            }
            ErrorStackOverflow(_) => said("too many nested calls", "look for a recursion that never ends"),
            ErrorTerminated(too_deep, _) if too_deep.as_bool() == Ok(true) => {
                said("too many nested calls and expressions", "look for a recursion that never ends")
            }
            ErrorTerminated(..) | ErrorTooManyOperations(_) => said(
                "too many operations in one call",
                "look for a loop that never ends, or spread the work over several ticks",
            ),
            ErrorDataTooLarge(what, _) => (
                format!("{} exceeds the limit", what.to_lowercase()),
                Some("look for something that only grows".into()),
            ),
            _ => {
                let text = error.to_string();
                (text.rsplit_once(" (line ").map_or(text.as_str(), |(message, _)| message).to_owned(), None)
            }
        }
    }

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
    fn describe_missing_function(&self, api: &Api, call: &str) -> (String, Option<String>) {
        let (name, types) = call.rsplit_once(" (").unwrap_or((call, ""));
        let types: Vec<&str> = types.trim_end_matches(')').split(", ").map(type_name).collect();
        let about_unit = types.contains(&"()").then(|| NOTHING.to_owned());
        if !name.starts_with(|c: char| c.is_alphabetic() || c == '_') {
            return (format!("cannot apply `{name}` to {}", list_names(types)), about_unit);
        }
        let own = self.functions.iter().filter(|function| function.name == name).map(|function| function.signature());
        let documented = api.overloads(Form::Call, name).filter(|native| !native.doc.is_empty());
        let versions: Vec<String> = own.chain(documented.map(ToString::to_string)).map(|s| format!("`{s}`")).collect();
        let message = format!("there is no function `{name}({})`", types.join(", "));
        if versions.is_empty() {
            let known =
                self.functions.iter().map(|f| f.name.as_str()).chain(api.natives.iter().map(|native| native.name));
            return (message, about_unit.or_else(|| did_you_mean(name, known)));
        }
        let there_is = format!("there is {}", list_names(versions));
        (message, Some(about_unit.map_or(there_is.clone(), |about_unit| format!("{there_is}; {about_unit}"))))
    }
}

const NOTHING: &str = "`()` comes from a `find` or `raycast` that found nothing, or an entity field that is not set: \
                       test for it with `!= ()`";

/// `text` quotes the property first, and then the type.
fn describe_missing_property(api: &Api, text: &str) -> (String, Option<String>) {
    let mut quoted = text.split('\'').skip(1).step_by(2);
    let (Some(name), Some(ty)) = (quoted.next(), quoted.next().map(type_name)) else { return (text.to_owned(), None) };
    let properties =
        api.natives.iter().filter(|native| native.form == Form::Get && native.params[0].1.to_string() == ty);
    let help =
        if ty == "()" { Some(NOTHING.to_owned()) } else { did_you_mean(name, properties.map(|native| native.name)) };
    (format!("{ty} has no property `{name}`"), help)
}

/// A type as the reference spells it.
fn type_name(rhai_name: &str) -> &str {
    match rhai_name {
        "i64" => "int",
        "f32" => "float",
        "&str | ImmutableString | String" => "string",
        other => other,
    }
}
