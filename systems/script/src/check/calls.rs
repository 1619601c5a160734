//! Finds calls and variables that resolve to nothing, and collects the strings that should name something.

use rhai::{Expr, FnCallExpr, Namespace, Position};
use tickstone_data::{Diagnostic, list_names};

use crate::api::{Api, CallForm, Native};
use crate::handles::GAME;
use crate::interpreter::StandardLibrary;
use crate::program::syntax::{Link, Node, string_literal, walk};
use crate::program::{Function, Program};
use crate::suggest::did_you_mean;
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

/// One pass over a file, and what it found.
pub(super) struct CallCheck<'a> {
    api: &'a Api,
    standard: &'a StandardLibrary,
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

impl<'a> CallCheck<'a> {
    pub fn run(api: &'a Api, standard: &'a StandardLibrary, program: &'a Program) -> Self {
        let mut check = Self { api, standard, program, problems: Vec::new(), mentions: Vec::new() };
        walk(&program.top_level, &mut |node| check.visit(None, node));
        for function in &program.functions {
            walk(&function.body, &mut |node| check.visit(Some(function), node));
        }
        check
    }

    fn report(&mut self, position: Position, message: String, help: String) {
        self.problems.push(self.program.error_at(position, message).help(help));
    }

    fn visit(&mut self, function: Option<&Function>, node: Node<'a, '_>) {
        match node {
            Node::Call(call, _) if call.is_operator_call() => {}
            Node::Call(call, position) if call.is_qualified() => self.check_module_call(call, position),
            Node::Call(call, position) => self.check_function_call(call, position),
            Node::Chain { root, links, .. } => {
                self.check_variable(function, root);
                let mut receiver = if matches!(root, Expr::ThisPtr(_)) { Receiver::This } else { Receiver::Unknown };
                for link in links {
                    self.check_link(receiver, *link);
                    let is_entity = receiver == Receiver::This && matches!(link, Link::Property("entity", _));
                    receiver = if is_entity { Receiver::Entity } else { Receiver::Unknown };
                }
            }
            Node::Import { .. } | Node::Let(..) | Node::Assign { .. } => {}
        }
    }

    fn check_link(&mut self, receiver: Receiver, link: Link<'a>) {
        // On an entity, a string index or an unknown property names a component or a script.
        match link {
            Link::Method(call, position) => self.check_method_call(receiver, call, position),
            Link::Property(name, position) => {
                if receiver == Receiver::Entity && !self.api.entity_properties().contains(&name) {
                    self.mentions.push(Mention { kind: NameKind::Component, name, function: "", position });
                }
            }
            Link::Index(index) => {
                if receiver == Receiver::Entity
                    && let Some(name) = string_literal(index)
                {
                    let position = index.position();
                    self.mentions.push(Mention { kind: NameKind::Component, name, function: "", position });
                }
            }
        }
    }

    fn check_variable(&mut self, function: Option<&Function>, root: &Expr) {
        // The parser has given every local variable an index, so one without is not local.
        let Expr::Variable(variable, None, position) = root else { return };
        let (None, name, namespace, _) = &**variable else { return };
        if !namespace.is_empty() {
            self.check_constant(namespace, name, *position);
            return;
        }

        let program = self.program;
        if name == GAME || program.functions.iter().any(|function| function.name == name) {
            return;
        }
        let mut in_scope = Vec::new();
        if let Some(function) = function {
            // A closure gets the variables that it captures as extra parameters.
            let is_captured = function.params.contains(name);
            // `helper!()` runs a function among its caller's variables.
            let may_see_callers_variables = program.source.contains(&format!("{}!(", function.name));
            if is_captured || may_see_callers_variables {
                return;
            }
            in_scope = function.variables();
        }

        // A constant or a field of exactly this name is a better guess than a variable of a similar one.
        let is_constant_or_field = program.constants.contains_key(name) || program.schema.defaults.get(name).is_some();
        let help = match did_you_mean(name, in_scope) {
            Some(suggestion) if !is_constant_or_field => suggestion,
            _ => program.variable_advice(name),
        };
        self.report(*position, format!("unknown variable `{name}`"), help);
    }

    fn check_constant(&mut self, namespace: &Namespace, name: &str, position: Position) {
        let module = if namespace.root() == "global" { Some(self.program) } else { self.find_module(namespace) };
        let Some(module) = module else { return };
        if !module.constants.contains_key(name) {
            let help = did_you_mean(name, module.constants.keys().map(|name| name.as_str()));
            self.report(position, format!("unknown constant `{namespace}::{name}`"), help.unwrap_or_default());
        }
    }

    /// The module that `namespace` leads to. An unknown alias is reported.
    fn find_module(&mut self, namespace: &Namespace) -> Option<&'a Program> {
        let mut module = self.program;
        for alias in &namespace.path {
            let Some((_, import)) = module.imports.iter().find(|(name, _)| *name == alias.name) else {
                let help = did_you_mean(&alias.name, module.imports.iter().map(|(name, _)| name.as_str()))
                    .unwrap_or_else(|| format!("put `import \"{0}\" as {0};` at the top of the file", alias.name));
                self.report(alias.pos, format!("unknown module `{}`", alias.name), help);
                return None;
            };
            module = import;
        }
        Some(module)
    }

    fn check_module_call(&mut self, call: &FnCallExpr, position: Position) {
        let Some(module) = self.find_module(&call.namespace) else { return };
        let mut signatures = Vec::new();
        let mut names = Vec::new();
        for function in module.functions.iter().filter(|function| !function.is_private) {
            if function.is(&call.name, call.args.len()) {
                return;
            }
            if function.name == call.name {
                signatures.push(function.signature());
            }
            names.push(function.name.as_str());
        }
        let shown_name = format!("{}::{}", call.namespace, call.name);
        self.report_no_match(&shown_name, call, position, &signatures, names);
    }

    fn check_function_call(&mut self, call: &'a FnCallExpr, position: Position) {
        if let Some(own) = self.program.function(&call.name, call.args.len()) {
            if own.uses_this() {
                let message = format!("`{}` uses `this`, but is called without one", call.name);
                self.report(position, message, format!("did you mean \"this.{}\"?", own.signature()));
            }
        } else if self.is_built_in(&call.name, call.args.len()) {
            self.collect_mentions(call, 0, Receiver::Unknown);
        } else {
            self.report_unknown_call(call, position);
        }
    }

    fn check_method_call(&mut self, receiver: Receiver, call: &'a FnCallExpr, position: Position) {
        let name = call.name.as_str();
        // A script function gets the receiver as `this`; a built-in one gets it as its first argument.
        let count = call.args.len() + 1;
        if self.program.function(name, call.args.len()).is_some() || self.may_be_stored_in_map(name) {
            return;
        }
        if !self.is_built_in(name, count) {
            self.report_unknown_call(call, position);
            return;
        }

        let natives = self.natives(name, count);
        let is_entity_method =
            !natives.is_empty() && natives.iter().all(|native| native.receiver_type() == Type::Entity);
        if receiver == Receiver::This && is_entity_method && !self.standard.contains(name, count) {
            let message = format!("`{name}` is a method of entities, not of `this`");
            self.report(position, message, format!("did you mean \"this.entity.{name}\"?"));
            return;
        }
        self.collect_mentions(call, 1, receiver);
    }

    /// Whether a map may hold a function under this name, which `map.name()` would call.
    fn may_be_stored_in_map(&self, name: &str) -> bool {
        // A released script may keep a function under a name that the engine has gained since.
        let mut natives = self.api.overloads(CallForm::Call, name).peekable();
        let is_added = natives.peek().is_some() && natives.all(|native| native.is_added);
        (is_added || !self.known_names().contains(&name)) && may_hold_function(self.program, name)
    }

    /// The natives called `name` that take `count` arguments.
    fn natives(&self, name: &str, count: usize) -> Vec<&'a Native> {
        self.api.overloads(CallForm::Call, name).filter(|native| native.params.len() == count).collect()
    }

    /// Whether Rhai or the engine has this function.
    fn is_built_in(&self, name: &str, count: usize) -> bool {
        KEYWORDS.contains(&name) || self.standard.contains(name, count) || !self.natives(name, count).is_empty()
    }

    /// The name of every function that this file can call.
    fn known_names(&self) -> Vec<&'a str> {
        let mut names: Vec<&str> = self.program.functions.iter().map(|function| function.name.as_str()).collect();
        for native in &self.api.natives {
            if native.form == CallForm::Call {
                names.push(native.name);
            }
        }
        names.extend(self.standard.iter().map(|(name, _)| name));
        names.extend(KEYWORDS);
        names
    }

    fn report_unknown_call(&mut self, call: &FnCallExpr, position: Position) {
        let name = call.name.as_str();
        let known_names = self.known_names();
        if self.api.overloads(CallForm::Get, name).next().is_some() && !known_names.contains(&name) {
            let help = format!("did you mean \"{name}\", without the brackets?");
            self.report(position, format!("`{name}` is a property, not a function"), help);
            return;
        }

        let mut signatures = self.program.signatures_of(self.api, name);
        if signatures.is_empty() {
            // Of Rhai's own functions, only the number of parameters is known.
            for (standard_name, count) in self.standard.iter() {
                if standard_name == name {
                    signatures.push(format!("{name}({})", vec!["_"; count].join(", ")));
                }
            }
        }
        self.report_no_match(name, call, position, &signatures, known_names);
    }

    /// Reports a call that fits none of `signatures`, which are those of the functions with its name.
    fn report_no_match(
        &mut self,
        shown_name: &str,
        call: &FnCallExpr,
        position: Position,
        signatures: &[String],
        known_names: Vec<&str>,
    ) {
        if signatures.is_empty() {
            let help = did_you_mean(&call.name, known_names)
                .unwrap_or_else(|| "define it, or look it up in the script API".into());
            self.report(position, format!("unknown function `{shown_name}`"), help);
            return;
        }
        let count = call.args.len();
        let message = format!("`{shown_name}` does not take {count} argument{}", if count == 1 { "" } else { "s" });
        let quoted = signatures.iter().map(|signature| format!("\"{signature}\""));
        let choices = list_names(quoted).replace("\" and \"", "\" or \"");
        self.report(position, message, format!("did you mean {choices}?"));
    }

    /// Collects the string arguments that name something. `first_param` is 1 in a method call, and otherwise 0.
    fn collect_mentions(&mut self, call: &'a FnCallExpr, first_param: usize, receiver: Receiver) {
        let count = call.args.len() + first_param;
        let mut natives = self.natives(&call.name, count);
        if receiver == Receiver::Entity {
            natives.retain(|native| native.receiver_type() == Type::Entity);
        } else if self.standard.contains(&call.name, count) {
            // It may be Rhai's function of the same name, as in `map.remove("key")`.
            return;
        }

        for (index, argument) in call.args.iter().enumerate() {
            if let Some(name) = string_literal(argument)
                && let Some(kind) = name_kind(&natives, first_param + index)
            {
                self.mentions.push(Mention { kind, name, function: &call.name, position: argument.position() });
            }
            self.collect_layer_mentions(&call.name, argument);
        }
    }

    /// Collects the layers in a query's filter: `#{ layers: ["Walls"] }`.
    fn collect_layer_mentions(&mut self, function: &'a str, argument: &'a Expr) {
        let Expr::Map(map, _) = argument else { return };
        let mut overloads = self.api.overloads(CallForm::Call, function);
        if !overloads.any(|native| native.params.contains(&("filter", Type::Map))) {
            return;
        }
        for (key, value) in &map.0 {
            if !key.name.ends_with("layers") {
                continue;
            }
            let layers = if let Expr::Array(items, _) = value { items } else { std::slice::from_ref(value) };
            for layer in layers {
                if let Some(name) = string_literal(layer) {
                    self.mentions.push(Mention { kind: NameKind::Layer, name, function, position: layer.position() });
                }
            }
        }
    }
}

/// What a string in parameter `index` names, if every one of `natives` that takes a string there agrees.
fn name_kind(natives: &[&Native], index: usize) -> Option<NameKind> {
    let mut agreed = None;
    for native in natives {
        match native.params[index].1 {
            Type::Name(kind) if agreed.is_none_or(|agreed| agreed == kind) => agreed = Some(kind),
            Type::Name(_) | Type::Text | Type::Any => return None,
            _ => {}
        }
    }
    agreed
}

/// Whether `program`, or anything that it imports, may put a function into a map under this name.
pub(super) fn may_hold_function(program: &Program, name: &str) -> bool {
    program.with_imports().iter().any(|file| may_assign_function(&file.source, name))
}

/// Whether `source` has `name: value` or `name = value`, with a value that could be a function.
/// It only looks at the text, and errs towards `true`, so that correct code is not reported.
fn may_assign_function(source: &str, name: &str) -> bool {
    for (start, _) in source.match_indices(name) {
        let after_name = source[start + name.len()..].trim_start();
        let Some(value) = after_name.strip_prefix([':', '=']) else { continue };
        let value = value.trim_start();
        let word = value.split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap_or_default();

        let is_closure = value.starts_with('|');
        let is_identifier = word.starts_with(char::is_alphabetic) && !matches!(word, "true" | "false");
        if is_closure || is_identifier {
            return true;
        }
    }
    false
}
