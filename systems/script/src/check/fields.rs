//! Finds fields of `this` that are read, but never declared or set.

use std::collections::BTreeSet;

use rhai::{Expr, OpAssignment, Position};
use tickstone_data::Diagnostic;

use crate::interpreter::This;
use crate::program::Program;
use crate::program::syntax::{Link, Node, string_literal, walk};
use crate::suggest::did_you_mean;

/// Methods of maps that can add fields whose names the source does not show.
const METHODS_THAT_ADD_FIELDS: [&str; 4] = ["mixin", "fill_with", "set", "call"];

/// Properties of entities that are often mistaken for fields of `this`.
const ENTITY_PROPERTIES: [&str; 8] =
    ["position", "rotation", "scale", "velocity", "name", "tag", "grounded", "world_position"];

/// How one file uses the fields of `this`.
#[derive(Default)]
struct FieldUses<'a> {
    /// The fields that are declared, assigned or tested for.
    known: BTreeSet<&'a str>,
    reads: Vec<FieldRead<'a>>,
    /// Functions whose `this` may be something other than the instance.
    functions_with_other_this: BTreeSet<&'a str>,
    /// Whether the file can add fields under names that it computes. Then no read is known to be wrong.
    has_computed_fields: bool,
}

struct FieldRead<'a> {
    function: &'a str,
    field: &'a str,
    position: Position,
}

pub(super) fn unknown_fields(program: &Program) -> Vec<Diagnostic> {
    let uses = FieldUses::of(program);
    if uses.has_computed_fields {
        return Vec::new();
    }

    let mut problems = Vec::new();
    let mut reported = BTreeSet::new();
    for &FieldRead { function, field, position } in &uses.reads {
        if uses.functions_with_other_this.contains(function) || uses.known.contains(field) || reported.contains(field) {
            continue;
        }
        reported.insert(field);
        let help = if ENTITY_PROPERTIES.contains(&field) {
            format!("did you mean \"this.entity.{field}\"?")
        } else {
            did_you_mean(field, uses.known.iter().copied())
                .unwrap_or_else(|| "declare it in `fields()`, or set it in `on_start()`".into())
        };
        let message = format!("`this.{field}` is read, but never declared or set");
        problems.push(program.error_at(position, message).help(help));
    }
    problems
}

impl<'a> FieldUses<'a> {
    fn of(program: &'a Program) -> Self {
        let mut uses = Self::default();
        uses.known.extend(program.schema.fields.iter().map(|(name, _)| name.as_str()));
        uses.known.extend(This::SUPPLIED);
        for function in &program.functions {
            // A closure that is stored in a map has that map as its `this`.
            if function.is_closure() {
                uses.functions_with_other_this.insert(&function.name);
            }
            walk(&function.body, &mut |node| uses.visit(&function.name, node));
        }
        uses
    }

    fn visit(&mut self, function: &'a str, node: Node<'a, '_>) {
        match node {
            Node::Chain { root: Expr::ThisPtr(_), links, assignment } => self.visit_this(function, links, assignment),
            // A name that is not a local variable may be a pointer to a function, which can be called on anything.
            Node::Chain { root: Expr::Variable(variable, None, _), links: [], .. } => {
                let (_, name, ..) = &**variable;
                self.functions_with_other_this.insert(name);
            }
            Node::Chain { links, .. } => self.visit_links_on_other_value(links),
            // Rhai parses `"name" in this` as `contains(this, "name")`.
            Node::Call(call, _) if call.name == "contains" && matches!(call.args.first(), Some(Expr::ThisPtr(_))) => {
                if let Some(field) = call.args.last().and_then(string_literal) {
                    self.known.insert(field);
                }
            }
            _ => {}
        }
    }

    /// Visits a chain that starts at `this`.
    fn visit_this(&mut self, function: &'a str, links: &[Link<'a>], assignment: Option<&OpAssignment>) {
        let Some((first, rest)) = links.split_first() else {
            self.has_computed_fields |= assignment.is_some();
            return;
        };
        self.visit_links_on_other_value(rest);

        // `this.a += 1` and `this.a.b = 1` both read `this.a` first.
        let creates_field = rest.is_empty() && assignment.is_some_and(|assignment| !assignment.is_op_assignment());
        match *first {
            Link::Property(field, _) if creates_field => {
                self.known.insert(field);
            }
            Link::Property(field, position) => self.reads.push(FieldRead { function, field, position }),
            Link::Index(index) if creates_field => {
                if let Some(field) = string_literal(index) {
                    self.known.insert(field);
                } else {
                    self.has_computed_fields = true;
                }
            }
            Link::Index(_) => {}
            Link::Method(call, _) => {
                if call.name == "contains"
                    && let Some(field) = call.args.first().and_then(string_literal)
                {
                    self.known.insert(field);
                }
                self.has_computed_fields |= METHODS_THAT_ADD_FIELDS.contains(&call.name.as_str());
            }
        }
    }

    /// A function that is called as a method of some value has that value as its `this`.
    fn visit_links_on_other_value(&mut self, links: &[Link<'a>]) {
        for link in links {
            if let Link::Method(call, _) = *link {
                self.functions_with_other_this.insert(&call.name);
            }
        }
    }
}
