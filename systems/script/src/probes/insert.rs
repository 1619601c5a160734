//! Decides where in a syntax tree the probes go.

use rhai::{ASTFlags, Expr, FnCallExpr, OpAssignment, Position, Stmt, StmtBlock};

use super::place::Place;
use super::probe::{FirstArgument, Probe, Probed, SHORT_TEXT_BYTES, capture_probe, catch_probe};
use crate::limits::Limits;
use crate::program::rewrite::{Rewriter, Role, rewrite};
use crate::program::syntax::{Link, chain};

/// Puts probes into `block`, an `Expr::Stmt`.
pub(crate) fn add_probes(block: &mut Expr, limits: Limits) {
    rewrite(block, &mut Inserter { limits });
}

/// A single operation with probes, one of them around its value.
pub(crate) fn probed_operation(operation: &Expr, limits: Limits) -> Expr {
    let mut probed = operation.clone();
    let mut inserter = Inserter { limits };
    rewrite(&mut probed, &mut inserter);
    inserter.value(&mut probed);
    probed
}

/// A variable or a chain is copied or not, depending on what uses it. So each node puts probes around its own parts.
struct Inserter {
    limits: Limits,
}

impl Rewriter for Inserter {
    fn expression(&mut self, expr: &mut Expr, role: Role) {
        // A literal is left whole, for `value` or `argument`.
        if is_literal_container(expr) {
            return;
        }
        match expr {
            Expr::Dot(..) | Expr::Index(..) => self.chain(expr, role),
            Expr::FnCall(..) => self.call(expr, 1),
            Expr::Array(items, _) | Expr::InterpolatedString(items, _) => {
                for item in items {
                    self.value(item);
                }
                self.wrap(expr, Probe::Built, expr.position());
            }
            Expr::Map(map, _) => {
                for (_, value) in &mut map.0 {
                    self.value(value);
                }
                self.wrap(expr, Probe::Built, expr.position());
            }
            Expr::Coalesce(parts, _) => {
                for part in parts.iter_mut() {
                    self.value(part);
                }
            }
            _ => {}
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        match statement {
            Stmt::Var(parts, ..) => self.value(&mut parts.1),
            Stmt::Expr(value) | Stmt::BreakLoop(Some(value), ..) | Stmt::Return(Some(value), ..) => self.value(value),
            Stmt::Assignment(parts) => self.assignment(&parts.0, &parts.1.lhs, &mut parts.1.rhs),
            Stmt::For(parts, _) => {
                let subject = &mut parts.2.expr;
                if !is_range(subject) {
                    self.wrap(subject, Probe::Iterated, subject.start_position());
                }
            }
            Stmt::Switch(parts, _) => {
                let (subject, cases) = &mut **parts;
                self.wrap(subject, Probe::Hashed, subject.position());
                for case in &mut cases.expressions {
                    self.value(&mut case.rhs);
                }
            }
            Stmt::TryCatch(flow, position) => {
                flow.branch.statements_mut().insert(0, Stmt::Expr(Box::new(catch_probe(*position))));
            }
            Stmt::Share(variables) => {
                let position = variables[0].0.pos;
                let names = variables.iter().map(|(variable, _)| variable.name.clone()).collect();
                let both = [statement.clone(), Stmt::Expr(Box::new(capture_probe(names, position)))];
                *statement = Stmt::Block(Box::new(StmtBlock::new(both, position, position)));
            }
            Stmt::FnCall(call, position) => {
                // As a statement, a call is one operation less than as an expression.
                let mut expr = Expr::FnCall(call.clone(), *position);
                self.call(&mut expr, 2);
                *statement = match expr {
                    Expr::FnCall(call, position) => Stmt::FnCall(call, position),
                    probed => Stmt::Expr(Box::new(probed)),
                };
            }
            _ => {}
        }
    }
}

impl Inserter {
    fn probed(&self, expr: &mut Expr, probe: Probe) -> Probed {
        Probed { expr: std::mem::take(expr), probe, first_argument: None, extra_operations: 1, limits: self.limits }
    }

    fn wrap(&self, expr: &mut Expr, probe: Probe, position: Position) {
        *expr = self.probed(expr, probe).into_expr(position);
    }

    /// Probes an expression whose value is used, if evaluating it copies something.
    fn value(&self, expr: &mut Expr) {
        if is_literal_container(expr) {
            self.wrap(expr, Probe::Built, expr.position());
        } else if is_copy(expr) {
            self.wrap(expr, Probe::Copied, expr.position());
        }
    }

    /// The same for an argument. Rhai takes a literal there whole, as one operation.
    /// `position` is where it shows an error about the argument.
    fn argument(&self, expr: &mut Expr, position: Position) {
        if is_literal_container(expr)
            && let Some(value) = expr.get_literal_value(None)
        {
            *expr = Expr::DynamicConstant(Box::new(value), position);
        } else if !is_copy(expr) {
            return;
        }
        self.wrap(expr, Probe::Copied, position);
    }

    fn call(&self, expr: &mut Expr, extra_operations: u64) {
        let Expr::FnCall(call, position) = expr else { return };
        let position = *position;
        let is_operator = call.op_token.is_some();
        if is_operator && call.name == "-" && call.args.len() == 2 && !is_number(&call.args[0]) {
            self.subtrahend(&mut call.args[1]);
        }
        if (is_operator && !takes_large_operands(call)) || is_closure(call) {
            return;
        }

        let place = call.args.first().and_then(|first| Place::of(first, &[]));
        for argument in call.args.iter_mut().skip(usize::from(place.is_some())) {
            let position = argument.start_position();
            self.argument(argument, position);
        }
        // These are part of Rhai's syntax, and take even their first argument by value.
        let is_always_copied = is_operator || matches!(call.name.as_str(), "call" | "curry" | "Fn" | "is_def_var");
        let first_argument = place.map(|place| FirstArgument { place, is_always_copied });
        let probe = if call.name == "+" { Probe::Built } else { Probe::Passed };
        if first_argument.is_some() || matches!(probe, Probe::Built) {
            *expr = Probed { first_argument, extra_operations, ..self.probed(expr, probe) }.into_expr(position);
        }
    }

    fn subtrahend(&self, expr: &mut Expr) {
        if !is_number(expr) {
            self.wrap(expr, Probe::Subtracted, expr.start_position());
        }
    }

    fn assignment(&self, assignment: &OpAssignment, target: &Expr, value: &mut Expr) {
        match assignment.get_op_assignment_info() {
            None => self.value(value),
            Some((.., "+")) => {
                let (root, links) = chain(target);
                self.wrap(value, Probe::Appended(Place::of(root, &links)), assignment.position());
            }
            Some((.., "-")) => self.subtrahend(value),
            Some(_) => {}
        }
    }

    fn chain(&self, expr: &mut Expr, role: Role) {
        let (root, links) = chain(expr);
        let is_single_link = links.len() == 1;
        let mut indexed = Vec::new();
        for at in 0..links.len() {
            indexed.push(Place::of(root, &links[..at]));
        }
        // `function.call()` copies the function, with all that is curried into it.
        let called = links.iter().position(|link| matches!(link, Link::Method(call, _) if call.name == "call"));
        let called = called.and_then(|at| Place::of(root, &links[..at]));
        let is_root_in_place = Place::of(root, &[]).is_some();

        for ((link, is_index), into) in links_mut(expr).into_iter().zip(indexed) {
            if is_index {
                self.index(link, into, role == Role::Assigned, is_single_link);
            } else if let Expr::MethodCall(call, _) = link {
                for argument in &mut call.args {
                    let position = argument.position();
                    self.argument(argument, position);
                }
            }
        }
        if let Expr::Dot(parts, ..) | Expr::Index(parts, ..) = expr
            && !is_root_in_place
            && role != Role::Assigned
            && (is_copy(&parts.lhs) || is_literal_container(&parts.lhs))
        {
            let position = parts.lhs.start_position();
            self.wrap(&mut parts.lhs, Probe::Copied, position);
        }
        if let Some(place) = called
            && role == Role::Value
            && !is_copy(expr)
        {
            let first_argument = Some(FirstArgument { place, is_always_copied: false });
            let position = expr.position();
            *expr = Probed { first_argument, ..self.probed(expr, Probe::Passed) }.into_expr(position);
        }
    }

    fn index(&self, index: &mut Expr, into: Option<Place>, is_assigned: bool, is_single_link: bool) {
        let is_cheap = match index {
            Expr::StringConstant(key, _) => key.len() <= SHORT_TEXT_BYTES,
            Expr::IntegerConstant(n, _) => !is_assigned && n.unsigned_abs() <= SHORT_TEXT_BYTES as u64,
            _ => false,
        };
        if is_cheap {
            return;
        }
        // Rhai counts nothing for a literal that is a chain's only link.
        let extra_operations = if is_single_link && index.get_literal_value(None).is_some() { 3 } else { 1 };
        let position = index.start_position();
        let probed = self.probed(index, Probe::Index { into, is_assigned });
        *index = Probed { extra_operations, ..probed }.into_expr(position);
    }
}

/// The nodes of the links of `chain`, in the order of [`chain`], each with whether it is an index.
fn links_mut(mut chain: &mut Expr) -> Vec<(&mut Expr, bool)> {
    let mut links = Vec::new();
    let mut was_index = None;
    loop {
        let is_index = matches!(chain, Expr::Index(..));
        let (Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _)) = chain else { return links };
        let ends_here = is_index && flags.contains(ASTFlags::BREAK);
        let parts = &mut **parts;
        if let Some(was_index) = was_index {
            links.push((&mut parts.lhs, was_index));
        }
        if ends_here || !matches!(parts.rhs, Expr::Dot(..) | Expr::Index(..)) {
            links.push((&mut parts.rhs, is_index));
            return links;
        }
        was_index = Some(is_index);
        chain = &mut parts.rhs;
    }
}

/// Whether evaluating it copies a value that may be large. The result of a call is paid for by what is called.
fn is_copy(expr: &Expr) -> bool {
    match expr {
        Expr::Variable(..) | Expr::ThisPtr(_) => true,
        Expr::StringConstant(text, _) => text.len() > SHORT_TEXT_BYTES,
        Expr::Dot(..) | Expr::Index(..) => match chain(expr).1.last() {
            Some(Link::Method(call, _)) => call.name == "curry",
            _ => true,
        },
        _ => false,
    }
}

fn is_literal_container(expr: &Expr) -> bool {
    matches!(expr, Expr::Array(..) | Expr::Map(..)) && expr.get_literal_value(None).is_some()
}

/// Whether it can only give a number, or one of the engine's vectors.
fn is_number(expr: &Expr) -> bool {
    match expr {
        Expr::FnCall(call, _) => matches!(call.name.as_str(), "*" | "/" | "%" | "**" | "<<" | ">>"),
        other => matches!(other, Expr::IntegerConstant(..) | Expr::FloatConstant(..)),
    }
}

fn is_range(expr: &Expr) -> bool {
    matches!(expr, Expr::FnCall(call, _) if call.name == ".." || call.name == "..=")
}

/// Whether Rhai can apply it to a large operand by itself. Otherwise it fails, or calls a native that the meter sees.
fn takes_large_operands(operator: &FnCallExpr) -> bool {
    match (operator.name.as_str(), operator.args.as_slice()) {
        ("+", [left, right]) => !is_number(left) && !is_number(right),
        ("==" | "!=" | "<" | "<=" | ">" | ">=", [_, _]) => true,
        _ => false,
    }
}

/// Whether it is the `curry` with which Rhai gives a closure its captured variables. Those are shared, not copied.
fn is_closure(call: &FnCallExpr) -> bool {
    call.name == "curry"
        && call.args.len() > 1
        && matches!(call.args[0], Expr::DynamicConstant(..))
        && call.args[1..].iter().all(|argument| matches!(argument, Expr::Variable(..)))
}
