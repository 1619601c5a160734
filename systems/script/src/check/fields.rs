//! Fields of `this` that are read, but never declared or set.

use std::collections::BTreeSet;

use rhai::{Expr, Position};
use tickstone_data::Diagnostic;

use super::literal;
use crate::interpreter::This;
use crate::program::syntax::{Link, Node, walk};
use crate::program::{Program, did_you_mean};

/// Methods of maps that can add fields whose names the source does not show.
const ADDING: [&str; 4] = ["mixin", "fill_with", "set", "call"];

#[derive(Default)]
struct Survey<'a> {
    /// Declared, assigned or tested for.
    known: BTreeSet<&'a str>,
    /// The function, the field and the place of each read.
    reads: Vec<(&'a str, &'a str, Position)>,
    /// Functions whose `this` may be something other than the instance.
    borrowed: BTreeSet<&'a str>,
    has_unknown_fields: bool,
}

pub(super) fn unknown_fields(program: &Program) -> Vec<Diagnostic> {
    let mut survey = Survey::default();
    survey.known.extend(program.schema.fields.iter().map(|field| field.0.as_str()).chain(This::SUPPLIED));
    for function in &program.functions {
        survey.borrowed.extend(function.is_closure().then_some(function.name.as_str()));
        walk(&function.body, &mut |node| survey.visit(&function.name, node));
    }
    let Survey { known, reads, borrowed, has_unknown_fields } = survey;
    let mut reported = BTreeSet::new();
    let unknown = reads.into_iter().filter(|(function, field, _)| {
        !has_unknown_fields && !borrowed.contains(function) && !known.contains(field) && reported.insert(*field)
    });
    let diagnostic = |(_, field, position)| {
        let help = match field {
            "position" | "rotation" | "scale" | "velocity" | "name" | "tag" | "grounded" | "world_position" => {
                format!("did you mean \"this.entity.{field}\"?")
            }
            _ => did_you_mean(field, &known)
                .unwrap_or_else(|| "declare it in `fields()`, or set it in `on_start()`".into()),
        };
        program.error_at(position, format!("`this.{field}` is read, but never declared or set")).help(help)
    };
    unknown.map(diagnostic).collect()
}

impl<'a> Survey<'a> {
    fn visit(&mut self, function: &'a str, node: Node<'a, '_>) {
        match node {
            Node::Chain { root, links, assignment } => {
                let is_this = matches!(root, Expr::ThisPtr(_));
                for link in links.iter().skip(usize::from(is_this)) {
                    self.borrowed.extend(if let Link::Method(call, _) = link {
                        Some(call.name.as_str())
                    } else {
                        None
                    });
                }
                let is_write = assignment.is_some_and(|assignment| !assignment.is_op_assignment()) && links.len() == 1;
                match (root, links.first()) {
                    (Expr::Variable(variable, None, _), None) => _ = self.borrowed.insert(&variable.1),
                    _ if !is_this => {}
                    (_, Some(Link::Property(field, _))) if is_write => _ = self.known.insert(field),
                    (_, Some(Link::Property(field, position))) => self.reads.push((function, field, *position)),
                    (_, Some(Link::Index(index))) if is_write => {
                        self.known.extend(literal(index));
                        self.has_unknown_fields |= literal(index).is_none();
                    }
                    (_, Some(Link::Method(call, _))) => {
                        self.known.extend(call.args.first().filter(|_| call.name == "contains").and_then(literal));
                        self.has_unknown_fields |= ADDING.contains(&call.name.as_str());
                    }
                    (_, None) => self.has_unknown_fields |= assignment.is_some(),
                    _ => {}
                }
            }
            // `"name" in this`.
            Node::Call(call, _) if call.name == "contains" && matches!(call.args.first(), Some(Expr::ThisPtr(_))) => {
                self.known.extend(call.args.last().and_then(literal));
            }
            _ => {}
        }
    }
}
