//! Works out the types of expressions, where the source leaves no doubt.

use std::collections::BTreeMap;

use rhai::{Expr, FnCallExpr};

use crate::api::{Api, CallForm, Native};
use crate::handles::{GAME, Game};
use crate::program::syntax::{Link, Node, Source, chain, walk};
use crate::program::{FieldKind, Function, Program};
use crate::value::{HandleType, Type, Val};

/// Through how many calls and fields a value is followed. Each costs a pass over the script.
const MAX_HANDOVERS: usize = 4;

/// A place where one function leaves a value for another.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Slot<'a> {
    Field { file: &'a str, name: &'a str },
    Parameter { file: &'a str, function: &'a str, count: usize, index: usize },
}

/// The types that a script's functions put into fields, and give to each other.
#[derive(Default, PartialEq)]
pub(super) struct PassedTypes<'a>(BTreeMap<Slot<'a>, Type>);

impl<'a> PassedTypes<'a> {
    pub fn among(api: &Api, functions: &[(&'a Program, &'a Function)]) -> Self {
        // Each pass starts afresh, since what was unknown in the last would disagree with everything.
        let mut known = Self::default();
        for _ in 0..MAX_HANDOVERS {
            let mut found = Self::default();
            for &(file, function) in functions {
                let types = Types::of(api, &known, file, function);
                walk(&function.body, &mut |node| found.visit(&types, file, node));
            }
            if found == known {
                break;
            }
            known = found;
        }
        known
    }

    fn visit(&mut self, types: &Types, file: &'a Program, node: Node<'a, '_>) {
        match node {
            Node::Assign { target, value } => {
                if let (Expr::ThisPtr(_), links) = chain(target)
                    && let [Link::Property(name, _)] = links[..]
                {
                    note(&mut self.0, Slot::Field { file: &file.path, name }, types.of_expression(value));
                }
            }
            Node::Call(call, _) if !call.is_operator_call() => {
                if let Some(module) = module_called(file, call) {
                    self.note_arguments(types, module, call);
                }
            }
            Node::Chain { links, .. } => {
                for &link in links {
                    if let Link::Method(call, _) = link {
                        self.note_arguments(types, file, call);
                    }
                }
            }
            _ => {}
        }
    }

    fn note_arguments(&mut self, types: &Types, callee: &'a Program, call: &'a FnCallExpr) {
        let count = call.args.len();
        if callee.function(&call.name, count).is_some() {
            for (index, argument) in call.args.iter().enumerate() {
                let slot = Slot::Parameter { file: &callee.path, function: &call.name, count, index };
                note(&mut self.0, slot, types.of_expression(argument));
            }
        }
    }

    fn get(&self, slot: Slot<'a>) -> Type {
        self.0.get(&slot).copied().map_or(Type::Any, unless_only_unit)
    }
}

/// The file in which a call in `file` looks for its function: a module for `alias::name()`, and otherwise `file`.
pub(super) fn module_called<'a>(file: &'a Program, call: &FnCallExpr) -> Option<&'a Program> {
    let mut module = file;
    for alias in &call.namespace.path {
        module = &module.imports.iter().find(|(name, _)| *name == alias.name)?.1;
    }
    Some(module)
}

/// A name has a type only if all that is put under it agrees, apart from `()`.
fn note<K: Ord>(types: &mut BTreeMap<K, Type>, name: K, ty: Type) {
    let known = types.entry(name).or_insert(ty);
    if *known == Type::Unit {
        *known = ty;
    } else if *known != ty && ty != Type::Unit {
        *known = Type::Any;
    }
}

/// What has been seen to hold only `()` gets its real value from somewhere unseen.
fn unless_only_unit(ty: Type) -> Type {
    if ty == Type::Unit { Type::Any } else { ty }
}

/// What is known of the types in one function. [`Type::Any`] stands for all that is not.
pub(super) struct Types<'a> {
    api: &'a Api,
    passed: &'a PassedTypes<'a>,
    program: &'a Program,
    variables: BTreeMap<&'a str, Type>,
}

impl<'a> Types<'a> {
    pub fn of(api: &'a Api, passed: &'a PassedTypes<'a>, program: &'a Program, function: &'a Function) -> Self {
        let mut types = Self { api, passed, program, variables: BTreeMap::new() };
        let count = function.params.len();
        for (index, name) in function.params.iter().enumerate() {
            let ty = if function.name == "on_message" && index == 1 {
                Type::Entity
            } else {
                passed.get(Slot::Parameter { file: &program.path, function: &function.name, count, index })
            };
            // A closure has what it captures as parameters.
            if !(function.is_closure() && name == GAME) {
                types.variables.insert(name, ty);
            }
        }
        // Scopes are not followed, so two variables of one name count as one.
        walk(&function.body, &mut |node| {
            let (name, ty) = match node {
                Node::Let(name, Source::Value(value)) => (name, types.of_expression(value)),
                Node::Let(name, Source::ItemOf(list)) => (name, item_of(types.of_expression(list))),
                Node::Assign { target: Expr::Variable(variable, ..), value } => {
                    (variable.1.as_str(), types.of_expression(value))
                }
                Node::Chain { root: Expr::Variable(variable, ..), links: [], assignment: Some(operator) }
                    if operator.is_op_assignment() =>
                {
                    (variable.1.as_str(), Type::Any)
                }
                _ => return,
            };
            note(&mut types.variables, name, ty);
        });
        types
    }

    pub fn of_expression(&self, expr: &Expr) -> Type {
        let (root, links) = chain(expr);
        self.along(root, &links).pop().expect("there is the root's")
    }

    /// The type of the receiver of each link, and then that of the whole chain.
    pub fn along(&self, root: &Expr, links: &[Link]) -> Vec<Type> {
        let mut types = vec![self.of_root(root)];
        for (index, &link) in links.iter().enumerate() {
            types.push(match (root, link) {
                (Expr::ThisPtr(_), Link::Property(field, _)) if index == 0 => self.of_field(field),
                _ => self.after(types[index], link),
            });
        }
        types
    }

    fn of_root(&self, root: &Expr) -> Type {
        match root {
            Expr::Variable(variable, ..) if variable.2.is_empty() => match self.variables.get(variable.1.as_str()) {
                Some(&ty) => unless_only_unit(ty),
                None if variable.1 == GAME => Type::Handle(Game::NAME),
                None => Type::Any,
            },
            Expr::FnCall(call, _) if !call.is_qualified() && !call.is_operator_call() => {
                common_result(&self.natives_called(call, None))
            }
            Expr::Unit(_) => Type::Unit,
            _ => Type::Any,
        }
    }

    fn of_field(&self, name: &str) -> Type {
        let declared = self.program.schema.fields.iter().find(|(field, _)| field == name);
        match declared.map(|(_, field)| (&field.kind, &field.default)) {
            Some((FieldKind::Entity, _)) => Type::Entity,
            Some((FieldKind::List(item), _)) if matches!(item.kind, FieldKind::Entity) => Type::List(&Type::Entity),
            None if name == "entity" => Type::Entity,
            None | Some((FieldKind::LikeDefault, Val::Unit)) => {
                self.passed.get(Slot::Field { file: &self.program.path, name })
            }
            _ => Type::Any,
        }
    }

    fn after(&self, receiver: Type, link: Link) -> Type {
        match (receiver, link) {
            (Type::Any, _) => Type::Any,
            // The only maps that have a type here are the engine's, such as a hit.
            (Type::Map, Link::Property("entity", _)) => Type::Entity,
            (Type::List(_), Link::Index(_)) => item_of(receiver),
            (_, Link::Method(call, _)) => common_result(&self.natives_called(call, Some(receiver))),
            _ => self.getter(receiver, link).map_or(Type::Any, |getter| without_unit(getter.returns)),
        }
    }

    /// The natives that a call may mean: as a method of `receiver`, or else as a function. A script's own comes first.
    pub fn natives_called(&self, call: &FnCallExpr, receiver: Option<Type>) -> Vec<&'a Native> {
        if self.program.function(&call.name, call.args.len()).is_some() {
            return Vec::new();
        }
        let count = call.args.len() + usize::from(receiver.is_some());
        let fits = |native: &&Native| {
            native.params.len() == count
                && receiver.is_none_or(|receiver| {
                    let wanted = match native.receiver_type() {
                        Type::Optional(inner) => *inner,
                        wanted => wanted,
                    };
                    receiver == wanted || receiver == Type::Any || wanted == Type::Any
                })
        };
        self.api.overloads(CallForm::Call, &call.name).filter(fits).collect()
    }

    /// The property or indexer that `link` reads.
    pub fn getter(&self, receiver: Type, link: Link) -> Option<&'a Native> {
        let find = |form, name| self.api.overloads(form, name).find(|native| native.receiver_type() == receiver);
        match link {
            Link::Property(name, _) => find(CallForm::Get, name).or_else(|| find(CallForm::Index, "")),
            Link::Index(_) => find(CallForm::Index, ""),
            Link::Method(..) => None,
        }
    }
}

fn common_result(natives: &[&Native]) -> Type {
    match natives {
        [first, rest @ ..] if rest.iter().all(|other| other.returns == first.returns) => without_unit(first.returns),
        _ => Type::Any,
    }
}

fn item_of(list: Type) -> Type {
    if let Type::List(item) = list { without_unit(*item) } else { Type::Any }
}

/// The type of a native's result, when it is not `()`.
fn without_unit(ty: Type) -> Type {
    match ty {
        // That is how a native returns a map of mixed values, or `()`.
        Type::Optional(Type::Any) => Type::Map,
        Type::Optional(inner) => *inner,
        _ => ty,
    }
}
