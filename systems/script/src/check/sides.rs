//! Finds where a local script changes the game, and where a script of the game asks for something local.

use std::collections::BTreeSet;

use rhai::{Expr, FnCallExpr, Position};
use tickstone_data::Diagnostic;

use super::calls::may_hold_function;
use super::inference::{PassedTypes, Types, module_called};
use crate::api::{Api, Native, wrong_side};
use crate::interpreter::StandardLibrary;
use crate::program::syntax::{Link, Node, string_literal, walk};
use crate::program::{Function, Program};
use crate::value::Type;

/// Rhai's methods that change an array or a map, which is then written back to where it came from.
const CHANGING_METHODS: [&str; 10] =
    ["append", "clear", "insert", "mixin", "pop", "push", "remove", "reverse", "shift", "sort"];

/// The uses of natives that `api`'s side lacks. A module may serve both sides, so only those of its functions count
/// that `script` can reach.
pub(super) fn wrong_side_uses(api: &Api, standard: &StandardLibrary, script: &Program) -> Vec<Diagnostic> {
    let mut problems = Vec::new();
    let functions = reachable_functions(script);
    let passed = PassedTypes::among(api, &functions);
    for (file, function) in functions {
        let types = Types::of(api, &passed, file, function);
        let mut check = SideCheck { api, standard, file, types, found: Vec::new() };
        walk(&function.body, &mut |node| check.visit(node));
        for (position, native) in check.found {
            let mut problem = file.locate(position, wrong_side(native, api.side).into());
            if file.path != script.path {
                problem = problem.note(format!("the script \"{}\" leads here", script.stem()));
            }
            problems.push(problem);
        }
    }
    problems
}

/// All of the script's own functions, and then those of modules that they call or point to, directly or not.
fn reachable_functions(script: &Program) -> Vec<(&Program, &Function)> {
    let mut reached: Vec<_> = script.functions.iter().map(|function| (script, function)).collect();
    let mut seen_names = BTreeSet::new();
    let mut next = 0;
    while let Some(&(file, function)) = reached.get(next) {
        next += 1;
        for (owner, name) in names_used_in(file, function) {
            if owner.path == script.path || !seen_names.insert((&owner.path, name)) {
                continue;
            }
            // Functions are in source order, so a closure follows the function that makes it.
            let mut is_meant = false;
            for candidate in &owner.functions {
                is_meant = if candidate.is_closure() { is_meant } else { candidate.name == name };
                if is_meant {
                    reached.push((owner, candidate));
                }
            }
        }
    }
    reached
}

/// The names that may be functions, each with the file in which it would be.
fn names_used_in<'a>(file: &'a Program, function: &'a Function) -> Vec<(&'a Program, &'a str)> {
    let mut names = Vec::new();
    walk(&function.body, &mut |node| match node {
        Node::Call(call, _) if call.name == "Fn" => {
            names.extend(call.args.iter().filter_map(string_literal).map(|name| (file, name)));
        }
        Node::Call(call, _) => names.extend(module_called(file, call).map(|module| (module, call.name.as_str()))),
        Node::Chain { root, links, .. } => {
            if let Expr::Variable(variable, None, _) = root {
                names.push((file, variable.1.as_str()));
            }
            for &link in links {
                if let Link::Method(call, _) = link {
                    names.push((file, call.name.as_str()));
                }
            }
        }
        Node::Let(..) | Node::Assign { .. } | Node::Import { .. } => {}
    });
    names
}

/// One pass over a function, and what it found.
struct SideCheck<'a> {
    api: &'a Api,
    standard: &'a StandardLibrary,
    file: &'a Program,
    types: Types<'a>,
    found: Vec<(Position, &'a Native)>,
}

impl<'a> SideCheck<'a> {
    fn visit(&mut self, node: Node<'_, '_>) {
        match node {
            Node::Call(call, position) if !call.is_qualified() && !call.is_operator_call() => {
                let mut natives = self.types.natives_called(call, None);
                let first = call.args.first().map_or(Type::Any, |first| self.types.of_expression(first));
                if is_reference(first) {
                    natives.retain(|native| [first, Type::Any].contains(&native.receiver_type()));
                }
                if is_reference(first) || !self.standard.contains(&call.name, call.args.len()) {
                    self.check_overloads(position, &natives);
                }
            }
            Node::Chain { root, links, assignment } => self.check_chain(root, links, assignment.is_some()),
            _ => {}
        }
    }

    fn check_chain(&mut self, root: &Expr, links: &[Link], is_assigned: bool) {
        // A change to a copy, such as a vector, goes back through the last property of an entity or a handle.
        let mut written_through = None;
        for (&link, receiver) in links.iter().zip(self.types.along(root, links)) {
            let position = match link {
                Link::Property(_, position) => position,
                Link::Index(index) => index.position(),
                Link::Method(call, position) => {
                    self.check_method(receiver, call, position);
                    if !is_reference(receiver) && CHANGING_METHODS.contains(&call.name.as_str()) {
                        self.check_setter(written_through);
                    }
                    written_through = None;
                    continue;
                }
            };
            if is_reference(receiver) {
                written_through = self.types.getter(receiver, link).map(|getter| (position, getter));
                self.check_overloads(position, written_through.map(|(_, getter)| getter).as_slice());
            }
        }
        if is_assigned {
            self.check_setter(written_through);
        }
    }

    fn check_method(&mut self, receiver: Type, call: &FnCallExpr, position: Position) {
        let may_be_another = !is_reference(receiver)
            && (self.standard.contains(&call.name, call.args.len() + 1) || may_hold_function(self.file, &call.name));
        if !may_be_another {
            self.check_overloads(position, &self.types.natives_called(call, Some(receiver)));
        }
    }

    fn check_setter(&mut self, read: Option<(Position, &Native)>) {
        if let Some((position, getter)) = read {
            let setter = self.api.natives.iter().find(|setter| setter.is_setter_of(getter));
            self.check_overloads(position, setter.as_slice());
        }
    }

    /// It is a mistake only if this side has none of the natives that may be meant.
    fn check_overloads(&mut self, position: Position, natives: &[&'a Native]) {
        if let Some(&first) = natives.first()
            && natives.iter().all(|native| native.bodies.on(self.api.side).is_none())
        {
            self.found.push((position, first));
        }
    }
}

/// Whether a value of this type stands for something outside the script.
fn is_reference(ty: Type) -> bool {
    matches!(ty, Type::Entity | Type::Handle(_))
}
