//! Calls and variables that resolve to nothing.

use std::collections::BTreeSet;

use rhai::{Expr, FnCallExpr, Namespace, Position};
use tickstone_data::{Diagnostic, list_names};

use super::literal;
use crate::api::{Api, Form};
use crate::library::GAME;
use crate::program::syntax::{Link, Node, walk};
use crate::program::{Function, Program, did_you_mean};
use crate::value::{NameKind, Type};

/// Functions that are part of Rhai's syntax, and so not in its library.
const KEYWORDS: [&str; 9] =
    ["print", "debug", "type_of", "Fn", "call", "curry", "is_def_var", "is_def_fn", "is_shared"];

/// A string in the source that should name something.
pub(super) struct Mention<'a> {
    pub kind: NameKind,
    pub name: &'a str,
    /// The function that it is given to, if any.
    pub function: &'a str,
    pub position: Position,
}

/// One pass over a file.
pub(super) struct Calls<'a> {
    api: &'a Api,
    /// The names and argument counts of Rhai's own library.
    standard: &'a BTreeSet<(String, usize)>,
    program: &'a Program,
    pub problems: Vec<Diagnostic>,
    pub mentions: Vec<Mention<'a>>,
}

/// What a method is called on, as far as the source shows.
#[derive(Clone, Copy, PartialEq)]
enum Receiver {
    This,
    Entity,
    Unknown,
}

impl<'a> Calls<'a> {
    pub fn check(api: &'a Api, standard: &'a BTreeSet<(String, usize)>, program: &'a Program) -> Self {
        let mut calls = Self { api, standard, program, problems: Vec::new(), mentions: Vec::new() };
        walk(&program.top_level, &mut |node| calls.visit(None, node));
        for function in &program.functions {
            walk(&function.body, &mut |node| calls.visit(Some(function), node));
        }
        calls
    }

    fn report(&mut self, position: Position, message: String, help: Option<String>) {
        self.problems.push(self.program.error_at(position, message).help(help.unwrap_or_default()));
    }

    fn visit(&mut self, function: Option<&Function>, node: Node<'a, '_>) {
        match node {
            Node::Call(call, _) if call.is_operator_call() => {}
            Node::Call(call, position) if call.is_qualified() => self.module_call(call, position),
            Node::Call(call, position) => self.function_call(call, position),
            Node::Chain { root, links, .. } => {
                self.variable(function, root);
                let mut receiver = if matches!(root, Expr::ThisPtr(_)) { Receiver::This } else { Receiver::Unknown };
                for link in links {
                    self.link(receiver, *link);
                    let is_entity = receiver == Receiver::This && matches!(link, Link::Property("entity", _));
                    receiver = if is_entity { Receiver::Entity } else { Receiver::Unknown };
                }
            }
            Node::Import { .. } | Node::Let(_) => {}
        }
    }

    fn link(&mut self, receiver: Receiver, link: Link<'a>) {
        let is_property = |name| self.api.overloads(Form::Get, name).any(|native| native.params[0].1 == Type::Entity);
        let (name, position) = match link {
            Link::Method(call, position) => return self.method_call(receiver, call, position),
            Link::Property(name, position) => (Some(name).filter(|name| !is_property(name)), position),
            Link::Index(index) => (literal(index), index.position()),
        };
        if let (Some(name), Receiver::Entity) = (name, receiver) {
            self.mentions.push(Mention { kind: NameKind::Component, name, function: "", position });
        }
    }

    fn variable(&mut self, function: Option<&Function>, root: &Expr) {
        // The parser has given every local variable an index.
        let Expr::Variable(variable, None, position) = root else { return };
        let (None, name, namespace, _) = &**variable else { return };
        if !namespace.is_empty() {
            let is_own = namespace.root() == "global";
            let Some(module) = (if is_own { Some(self.program) } else { self.module(namespace) }) else { return };
            if !module.constants.contains_key(name) {
                let help = did_you_mean(name, module.constants.keys().map(|name| name.as_str()));
                self.report(*position, format!("unknown constant `{namespace}::{name}`"), help);
            }
            return;
        }
        let is_captured = function.is_some_and(|function| function.params.contains(name));
        let is_function = self.program.functions.iter().any(|function| function.name == name);
        // `helper!()` runs a function among its caller's variables.
        let is_lent = function.is_some_and(|function| self.program.source.contains(&format!("{}!(", function.name)));
        if !(is_captured || is_function || is_lent || name == GAME) {
            let in_scope = function.map(|function| function.variables()).unwrap_or_default();
            let is_outer =
                self.program.constants.contains_key(name) || self.program.schema.defaults.get(name).is_some();
            let help = did_you_mean(name, in_scope)
                .filter(|_| !is_outer)
                .unwrap_or_else(|| self.program.variable_advice(name));
            self.report(*position, format!("unknown variable `{name}`"), Some(help));
        }
    }

    fn module(&mut self, namespace: &Namespace) -> Option<&'a Program> {
        let mut module = self.program;
        for alias in &namespace.path {
            let Some((_, import)) = module.imports.iter().find(|import| import.0 == alias.name) else {
                let help = did_you_mean(&alias.name, module.imports.iter().map(|import| import.0.as_str()))
                    .unwrap_or_else(|| format!("put `import \"{0}\" as {0};` at the top of the file", alias.name));
                self.report(alias.pos, format!("unknown module `{}`", alias.name), Some(help));
                return None;
            };
            module = import;
        }
        Some(module)
    }

    fn module_call(&mut self, call: &FnCallExpr, position: Position) {
        let Some(module) = self.module(&call.namespace) else { return };
        let public = || module.functions.iter().filter(|function| !function.is_private);
        if !public().any(|function| function.is(&call.name, call.args.len())) {
            let versions = public().filter(|function| function.name == call.name).map(Function::signature).collect();
            let shown = format!("{}::{}", call.namespace, call.name);
            self.no_such_function(
                &shown,
                call,
                position,
                versions,
                public().map(|function| function.name.as_str()).collect(),
            );
        }
    }

    fn function_call(&mut self, call: &'a FnCallExpr, position: Position) {
        match self.program.function(&call.name, call.args.len()) {
            Some(own) if own.uses_this() => {
                let message = format!("`{}` uses `this`, but is called without one", call.name);
                self.report(position, message, Some(format!("did you mean \"this.{}\"?", own.signature())));
            }
            Some(_) => {}
            None if self.is_supplied(&call.name, call.args.len()) => self.note_mentions(call, 0, Receiver::Unknown),
            None => self.unknown_call(call, position),
        }
    }

    fn method_call(&mut self, receiver: Receiver, call: &'a FnCallExpr, position: Position) {
        let (name, count) = (call.name.as_str(), call.args.len() + 1);
        if self.program.function(name, call.args.len()).is_some() || self.may_be_stored(name) {
            return;
        }
        if !self.is_supplied(name, count) {
            return self.unknown_call(call, position);
        }
        let mut natives = self.api.overloads(Form::Call, name).filter(|native| native.params.len() == count).peekable();
        let is_entitys = natives.peek().is_some() && natives.all(|native| native.params[0].1 == Type::Entity);
        if receiver == Receiver::This && is_entitys && !self.standard.contains(&(name.to_owned(), count)) {
            let message = format!("`{name}` is a method of entities, not of `this`");
            return self.report(position, message, Some(format!("did you mean \"this.entity.{name}\"?")));
        }
        self.note_mentions(call, 1, receiver);
    }

    /// Whether a map may hold a function under this name, which `map.name()` would call.
    fn may_be_stored(&self, name: &str) -> bool {
        let is_stored = |source: &str| {
            let rests = source.match_indices(name).map(|(at, _)| source[at + name.len()..].trim_start());
            rests.filter_map(|rest| rest.strip_prefix([':', '='])).map(str::trim_start).any(|value| {
                let word = value.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();
                value.starts_with('|') || word.starts_with(char::is_alphabetic) && !matches!(word, "true" | "false")
            })
        };
        !self.is_known(name) && self.program.parts().iter().any(|part| is_stored(&part.source))
    }

    fn is_supplied(&self, name: &str, count: usize) -> bool {
        KEYWORDS.contains(&name)
            || self.standard.contains(&(name.to_owned(), count))
            || self.api.overloads(Form::Call, name).any(|native| native.params.len() == count)
    }

    fn known_names(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let own = self.program.functions.iter().map(|function| function.name.as_str());
        let natives =
            self.api.natives.iter().filter(|native| native.form == Form::Call).map(|native| -> &str { native.name });
        own.chain(natives).chain(self.standard.iter().map(|signature| signature.0.as_str())).chain(KEYWORDS)
    }

    fn is_known(&self, name: &str) -> bool {
        self.known_names().any(|known| known == name)
    }

    fn unknown_call(&mut self, call: &FnCallExpr, position: Position) {
        let name = call.name.as_str();
        if self.api.overloads(Form::Get, name).next().is_some() && !self.is_known(name) {
            let help = format!("did you mean \"{name}\", without the brackets?");
            return self.report(position, format!("`{name}` is a property, not a function"), Some(help));
        }
        let own = self.program.functions.iter().filter(|function| function.name == name).map(Function::signature);
        let natives =
            self.api.overloads(Form::Call, name).filter(|native| !native.doc.is_empty()).map(ToString::to_string);
        let standard = self.standard.iter().filter(|signature| signature.0 == name);
        let mut versions: Vec<String> = own.chain(natives).collect();
        if versions.is_empty() {
            versions.extend(standard.map(|(_, count)| format!("{name}({})", vec!["_"; *count].join(", "))));
        }
        self.no_such_function(name, call, position, versions, self.known_names().collect());
    }

    fn no_such_function(
        &mut self,
        shown: &str,
        call: &FnCallExpr,
        position: Position,
        versions: Vec<String>,
        known: Vec<&str>,
    ) {
        if versions.is_empty() {
            let help =
                did_you_mean(&call.name, known).unwrap_or_else(|| "define it, or look it up in the script API".into());
            return self.report(position, format!("unknown function `{shown}`"), Some(help));
        }
        let count = call.args.len();
        let message = format!("`{shown}` does not take {count} argument{}", if count == 1 { "" } else { "s" });
        let versions =
            list_names(versions.iter().map(|version| format!("\"{version}\""))).replace("\" and \"", "\" or \"");
        self.report(position, message, Some(format!("did you mean {versions}?")));
    }

    /// Notes the string arguments that every overload takes as a name. `skipped` parameters precede the arguments.
    fn note_mentions(&mut self, call: &'a FnCallExpr, skipped: usize, receiver: Receiver) {
        let count = call.args.len() + skipped;
        if receiver != Receiver::Entity && self.standard.contains(&(call.name.to_string(), count)) {
            return;
        }
        for (index, argument) in call.args.iter().enumerate() {
            let natives = self.api.overloads(Form::Call, &call.name).filter(|native| native.params.len() == count);
            let natives = natives.filter(|native| receiver != Receiver::Entity || native.params[0].1 == Type::Entity);
            let types = natives.map(|native| native.params[index + skipped].1);
            let types: Vec<Type> = types.filter(|ty| matches!(ty, Type::Text | Type::Name(_) | Type::Any)).collect();
            if let (Some(name), Some(&Type::Name(kind))) = (literal(argument), types.first())
                && types.iter().all(|ty| *ty == Type::Name(kind))
            {
                self.mentions.push(Mention { kind, name, function: &call.name, position: argument.position() });
            }
            self.note_layers(&call.name, argument);
        }
    }

    /// Notes the layers in a query's filter: `#{ layers: ["Walls"] }`.
    fn note_layers(&mut self, function: &'a str, argument: &'a Expr) {
        let is_query = || self.api.overloads(Form::Call, function).any(|it| it.params.contains(&("filter", Type::Map)));
        let Expr::Map(map, _) = argument else { return };
        for (_, value) in map.0.iter().filter(|(key, _)| key.name.ends_with("layers") && is_query()) {
            let layers = if let Expr::Array(items, _) = value { items } else { std::slice::from_ref(value) };
            self.mentions.extend(layers.iter().filter_map(|layer| {
                Some(Mention { kind: NameKind::Layer, name: literal(layer)?, function, position: layer.position() })
            }));
        }
    }
}
