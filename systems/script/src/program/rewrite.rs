//! A walk over Rhai's syntax tree that may change it.

use rhai::{ASTFlags, Expr, Stmt, StmtBlock};

/// What is done with an expression.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Role {
    /// Only its value is used.
    Value,
    /// A chain starts from it, as `list` in `list.len()`.
    Receiver,
    /// It, or a chain that starts from it, is assigned to.
    Assigned,
}

/// Is shown each expression and statement in source order, after the parts of it. It does not see what it puts in.
pub(crate) trait Rewriter {
    fn expression(&mut self, expr: &mut Expr, role: Role);

    fn statement(&mut self, _statement: &mut Stmt) {}
}

/// Shows `rewriter` everything in `expr`.
pub(crate) fn rewrite(expr: &mut Expr, rewriter: &mut dyn Rewriter) {
    rewrite_as(expr, Role::Value, rewriter);
}

fn rewrite_as(expr: &mut Expr, role: Role, rewriter: &mut dyn Rewriter) {
    match expr {
        Expr::Dot(parts, ..) | Expr::Index(parts, ..) => {
            let root_role = if role == Role::Assigned { Role::Assigned } else { Role::Receiver };
            rewrite_as(&mut parts.lhs, root_role, rewriter);
            rewrite_links(expr, rewriter);
        }
        Expr::FnCall(call, _) => rewrite_all(&mut call.args, rewriter),
        Expr::Stmt(block) => rewrite_block(block, rewriter),
        Expr::InterpolatedString(items, _) | Expr::Array(items, _) => rewrite_all(items, rewriter),
        Expr::And(items, _) | Expr::Or(items, _) | Expr::Coalesce(items, _) => rewrite_all(items, rewriter),
        Expr::Map(map, _) => {
            for (_, value) in &mut map.0 {
                rewrite(value, rewriter);
            }
        }
        _ => {}
    }
    rewriter.expression(expr, role);
}

fn rewrite_all(exprs: &mut [Expr], rewriter: &mut dyn Rewriter) {
    for expr in exprs {
        rewrite(expr, rewriter);
    }
}

/// Goes through the indices and arguments on the right of `node`, which nest as
/// [`chain_with_operators`](super::syntax::chain_with_operators) describes.
fn rewrite_links(node: &mut Expr, rewriter: &mut dyn Rewriter) {
    let is_index = matches!(node, Expr::Index(..));
    let (Expr::Dot(parts, flags, _) | Expr::Index(parts, flags, _)) = node else { return };
    let ends_here = is_index && flags.contains(ASTFlags::BREAK);
    match &mut parts.rhs {
        Expr::Dot(next, ..) | Expr::Index(next, ..) if !ends_here => {
            rewrite_link(&mut next.lhs, is_index, rewriter);
            rewrite_links(&mut parts.rhs, rewriter);
        }
        last => rewrite_link(last, is_index, rewriter),
    }
}

fn rewrite_link(link: &mut Expr, is_index: bool, rewriter: &mut dyn Rewriter) {
    if is_index {
        rewrite(link, rewriter);
    } else if let Expr::MethodCall(call, _) = link {
        rewrite_all(&mut call.args, rewriter);
    }
}

fn rewrite_block(block: &mut StmtBlock, rewriter: &mut dyn Rewriter) {
    for statement in block.statements_mut() {
        match statement {
            Stmt::If(flow, _) | Stmt::While(flow, _) | Stmt::Do(flow, ..) => {
                rewrite(&mut flow.expr, rewriter);
                rewrite_block(&mut flow.body, rewriter);
                rewrite_block(&mut flow.branch, rewriter);
            }
            // Its `expr` only names the variable of the `catch`.
            Stmt::TryCatch(flow, _) => {
                rewrite_block(&mut flow.body, rewriter);
                rewrite_block(&mut flow.branch, rewriter);
            }
            Stmt::For(parts, _) => {
                rewrite(&mut parts.2.expr, rewriter);
                rewrite_block(&mut parts.2.body, rewriter);
            }
            Stmt::Switch(parts, _) => {
                rewrite(&mut parts.0, rewriter);
                for case in &mut parts.1.expressions {
                    rewrite(&mut case.lhs, rewriter);
                    rewrite(&mut case.rhs, rewriter);
                }
            }
            Stmt::Assignment(parts) => {
                rewrite_as(&mut parts.1.lhs, Role::Assigned, rewriter);
                rewrite(&mut parts.1.rhs, rewriter);
            }
            Stmt::Var(parts, ..) => rewrite(&mut parts.1, rewriter),
            Stmt::FnCall(call, _) => rewrite_all(&mut call.args, rewriter),
            Stmt::Block(block) => rewrite_block(block, rewriter),
            Stmt::Expr(expr) | Stmt::BreakLoop(Some(expr), ..) | Stmt::Return(Some(expr), ..) => {
                rewrite(expr, rewriter);
            }
            _ => {}
        }
        rewriter.statement(statement);
    }
}
