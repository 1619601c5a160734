//! Works out the types of expressions, where the source leaves no doubt.

use std::collections::BTreeMap;

use rhai::{Expr, FnCallExpr};

use crate::api::{Api, CallForm, Native};
use crate::handles::{GAME, Game};
use crate::program::syntax::{Link, Node, Source, chain, walk};
use crate::program::{FieldKind, Function, Program};
use crate::value::{HandleType, Type};

/// What is known of the types in one function. [`Type::Any`] stands for all that is not, and `()` is ignored.
pub(super) struct Types<'a> {
    api: &'a Api,
    program: &'a Program,
    variables: BTreeMap<&'a str, Type>,
}

impl<'a> Types<'a> {
    pub fn of(api: &'a Api, program: &'a Program, function: &'a Function) -> Self {
        let mut types = Self { api, program, variables: BTreeMap::new() };
        for (index, name) in function.params.iter().enumerate() {
            let is_source = function.name == "on_message" && index == 1;
            // A closure has what it captures as parameters.
            if !(function.is_closure() && name == GAME) {
                types.variables.insert(name, if is_source { Type::Entity } else { Type::Any });
            }
        }
        // Scopes are not followed, so a name has a type only if all that is put under it agrees.
        walk(&function.body, &mut |node| match node {
            Node::Let(name, Source::Value(value)) => types.note(name, types.of_expression(value)),
            Node::Let(name, Source::ItemOf(list)) => types.note(name, item_of(types.of_expression(list))),
            Node::Chain { root: Expr::Variable(variable, ..), links: [], assignment: Some(_) } => {
                types.note(&variable.1, Type::Any);
            }
            _ => {}
        });
        types
    }

    fn note(&mut self, name: &'a str, ty: Type) {
        let known = self.variables.entry(name).or_insert(ty);
        if *known != ty {
            *known = Type::Any;
        }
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
                Some(&ty) => ty,
                None if variable.1 == GAME => Type::Handle(Game::NAME),
                None => Type::Any,
            },
            Expr::FnCall(call, _) if !call.is_qualified() && !call.is_operator_call() => {
                common_result(&self.natives_called(call, None))
            }
            _ => Type::Any,
        }
    }

    fn of_field(&self, name: &str) -> Type {
        let declared = self.program.schema.fields.iter().find(|(field, _)| field == name);
        match declared.map(|(_, field)| &field.kind) {
            Some(FieldKind::Entity) => Type::Entity,
            Some(FieldKind::List(item)) if matches!(item.kind, FieldKind::Entity) => Type::List(&Type::Entity),
            None if name == "entity" => Type::Entity,
            _ => Type::Any,
        }
    }

    fn after(&self, receiver: Type, link: Link) -> Type {
        match (receiver, link) {
            (Type::Any, _) => Type::Any,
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
                    let wanted = without_unit(native.receiver_type());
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

fn without_unit(ty: Type) -> Type {
    if let Type::Optional(inner) = ty { *inner } else { ty }
}
