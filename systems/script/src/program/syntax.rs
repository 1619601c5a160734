//! A simpler view of Rhai's syntax tree, for the passes that read it.

use rhai::{ASTFlags, Expr, FnCallExpr, OpAssignment, Position, Stmt};

/// One step of a chain such as `this.targets[0].send("hit")`.
#[derive(Clone, Copy)]
pub(crate) enum Link<'a> {
    Property(&'a str, Position),
    Method(&'a FnCallExpr, Position),
    Index(&'a Expr),
}

/// Splits an expression into what it starts with and the links that follow, left to right.
pub(crate) fn chain(expr: &Expr) -> (&Expr, Vec<Link<'_>>) {
    let (root, links) = chain_with_operators(expr);
    (root, links.into_iter().map(|(link, _)| link).collect())
}

/// The same, with each link's `Expr::Dot` or `Expr::Index`.
pub(crate) fn chain_with_operators(expr: &Expr) -> (&Expr, Vec<(Link<'_>, &Expr)>) {
    let (Expr::Dot(parts, ..) | Expr::Index(parts, ..)) = expr else { return (expr, Vec::new()) };
    let mut links = Vec::new();
    // Rhai nests a chain to the right: `a.b[c]` is `Dot(a, Index(b, c))`. Each link is the left side of the next node,
    // except the last, and its kind is that of the node above it.
    let mut parent = expr;
    let mut rest = &parts.rhs;
    loop {
        let is_index = matches!(parent, Expr::Index(..));
        // In `a[b.c]` the right-hand side is the whole index, not more of the chain.
        let ends_here = is_index && parent.options().contains(ASTFlags::BREAK);
        let (step, next) = match rest {
            Expr::Dot(parts, ..) | Expr::Index(parts, ..) if !ends_here => (&parts.lhs, Some(&parts.rhs)),
            _ => (rest, None),
        };
        let link = match step {
            Expr::Property(property, position) if !is_index => Link::Property(&property.2, *position),
            Expr::MethodCall(call, position) if !is_index => Link::Method(call, *position),
            index => Link::Index(index),
        };
        links.push((link, parent));
        let Some(next) = next else { return (&parts.lhs, links) };
        parent = rest;
        rest = next;
    }
}

/// Something that [`walk`] finds.
#[derive(Clone, Copy)]
pub(crate) enum Node<'a, 'links> {
    /// `this`, a variable or another expression, with the links that follow it, if any.
    Chain { root: &'a Expr, links: &'links [Link<'a>], assignment: Option<&'a OpAssignment> },
    /// A call in function style, or an operator.
    Call(&'a FnCallExpr, Position),
    /// The declaration of a variable or constant.
    Let(&'a str, Source<'a>),
    /// `target = value`. Both sides are visited too.
    Assign { target: &'a Expr, value: &'a Expr },
    /// `import path as alias`.
    Import { path: &'a Expr, alias: &'a str },
}

/// Where a variable gets its first value.
#[derive(Clone, Copy)]
pub(crate) enum Source<'a> {
    Value(&'a Expr),
    /// Each item of this, in a `for`.
    ItemOf(&'a Expr),
}

/// Visits everything in `expr`, outer parts first.
pub(crate) fn walk<'a>(expr: &'a Expr, visit: &mut dyn FnMut(Node<'a, '_>)) {
    match expr {
        Expr::ThisPtr(_) | Expr::Variable(..) | Expr::Dot(..) | Expr::Index(..) => walk_chain(expr, None, visit),
        Expr::FnCall(call, position) => walk_call(call, *position, visit),
        Expr::Stmt(block) => walk_block(block.statements(), visit),
        Expr::InterpolatedString(items, _) | Expr::Array(items, _) => walk_all(items, visit),
        Expr::And(items, _) | Expr::Or(items, _) | Expr::Coalesce(items, _) => walk_all(items, visit),
        Expr::Map(map, _) => {
            for (_, value) in &map.0 {
                walk(value, visit);
            }
        }
        _ => {}
    }
}

fn walk_all<'a>(exprs: &'a [Expr], visit: &mut dyn FnMut(Node<'a, '_>)) {
    for expr in exprs {
        walk(expr, visit);
    }
}

fn walk_chain<'a>(expr: &'a Expr, assignment: Option<&'a OpAssignment>, visit: &mut dyn FnMut(Node<'a, '_>)) {
    let (root, links) = chain(expr);
    visit(Node::Chain { root, links: &links, assignment });
    if !matches!(root, Expr::ThisPtr(_) | Expr::Variable(..)) {
        walk(root, visit);
    }
    for link in links {
        match link {
            Link::Property(..) => {}
            Link::Method(call, _) => walk_all(&call.args, visit),
            Link::Index(index) => walk(index, visit),
        }
    }
}

fn walk_call<'a>(call: &'a FnCallExpr, position: Position, visit: &mut dyn FnMut(Node<'a, '_>)) {
    visit(Node::Call(call, position));
    walk_all(&call.args, visit);
}

/// Visits everything in `statements`, in source order.
fn walk_block<'a>(statements: &'a [Stmt], visit: &mut dyn FnMut(Node<'a, '_>)) {
    for statement in statements {
        match statement {
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) | Stmt::TryCatch(flow, _) => {
                // A `catch` keeps its variable where the others keep their condition.
                if !matches!(statement, Stmt::TryCatch(..)) {
                    walk(&flow.expr, visit);
                }
                walk_block(flow.body.statements(), visit);
                walk_block(flow.branch.statements(), visit);
            }
            Stmt::For(parts, _) => {
                let (variable, _counter, flow) = &**parts;
                walk(&flow.expr, visit);
                visit(Node::Let(variable.as_str(), Source::ItemOf(&flow.expr)));
                walk_block(flow.body.statements(), visit);
            }
            Stmt::Switch(parts, _) => {
                let (subject, cases) = &**parts;
                walk(subject, visit);
                for case in &cases.expressions {
                    walk(&case.lhs, visit);
                    walk(&case.rhs, visit);
                }
            }
            Stmt::Assignment(parts) => {
                let (operator, sides) = &**parts;
                walk_chain(&sides.lhs, Some(operator), visit);
                walk(&sides.rhs, visit);
                if !operator.is_op_assignment() {
                    visit(Node::Assign { target: &sides.lhs, value: &sides.rhs });
                }
            }
            Stmt::Var(parts, ..) => {
                let (variable, value, _) = &**parts;
                walk(value, visit);
                visit(Node::Let(variable.as_str(), Source::Value(value)));
            }
            Stmt::FnCall(call, position) => walk_call(call, *position, visit),
            Stmt::Block(block) => walk_block(block.statements(), visit),
            Stmt::Expr(expr) | Stmt::BreakLoop(Some(expr), ..) | Stmt::Return(Some(expr), ..) => walk(expr, visit),
            Stmt::Import(parts, _) => visit(Node::Import { path: &parts.0, alias: parts.1.as_str() }),
            _ => {}
        }
    }
}

/// The text of `expr`, if it is a string literal.
pub(crate) fn string_literal(expr: &Expr) -> Option<&str> {
    match expr {
        Expr::StringConstant(text, _) => Some(text),
        _ => None,
    }
}
