//! Blocks, variables and choices.

use rhai::{ASTFlags, BinaryExpr, EvalAltResult, Expr, FlowControl, OpAssignment, Stmt, StmtBlock};

use super::builder::Builder;
use super::frame::{Code, Stop};
use super::{Built, refuse};
use crate::value::Val;
use crate::value::dynamic::to_dynamic;

impl<'a> Builder<'a> {
    /// A block counts its statements' operations on entry, but for those of the blocks inside it.
    pub fn block(&mut self, block: &'a StmtBlock) -> Built {
        if block.is_empty() {
            return Ok(Code::UNIT);
        }
        let outer = std::mem::take(&mut self.operations);
        let mut statements: Vec<Code> =
            self.scoped(|builder| block.iter().map(|statement| builder.statement(statement)).collect::<Built<_>>())?;
        let (operations, position) = (std::mem::replace(&mut self.operations, outer), block.position());
        let last = statements.pop().unwrap_or(Code::UNIT);
        Ok(Code::new(move |frame| {
            frame.run.charge(operations, position)?;
            for statement in &statements {
                statement.eval(frame)?.discard();
            }
            last.eval(frame)
        }))
    }

    fn statement(&mut self, statement: &'a Stmt) -> Built {
        self.operations += 1;
        match statement {
            Stmt::Noop(_) => Ok(Code::UNIT),
            Stmt::Expr(expr) => self.expression(expr),
            Stmt::FnCall(call, position) => self.call(call, *position),
            Stmt::Block(block) => self.block(block),
            Stmt::Var(parts, flags, _) => {
                let value = self.expression(&parts.1)?;
                let slot = self.declare(&parts.0.name, flags.contains(ASTFlags::CONSTANT));
                Ok(Code::new(move |frame| {
                    let value = value.eval(frame)?;
                    frame.slots[slot].put(value);
                    Ok(Val::Unit)
                }))
            }
            Stmt::Assignment(parts) => self.assign(&parts.0, &parts.1),
            Stmt::If(flow, _) => self.branch(flow),
            Stmt::Switch(parts, _) => self.switch(&parts.0, &parts.1),
            Stmt::While(flow, position) => self.while_loop(flow, *position),
            Stmt::Do(flow, flags, position) => self.do_loop(flow, !flags.contains(ASTFlags::NEGATED), *position),
            Stmt::For(parts, position) => self.for_loop(&parts.0, parts.1.as_ref(), &parts.2, *position),
            Stmt::BreakLoop(value, flags, _) if flags.contains(ASTFlags::BREAK) => self.leave(value, || Stop::Break),
            Stmt::BreakLoop(value, ..) => self.leave(value, || Stop::Continue),
            Stmt::Return(value, flags, position) if flags.contains(ASTFlags::BREAK) => {
                let (thrown, position) = (self.optional(value)?, *position);
                Ok(Code::new(move |frame| {
                    Err(EvalAltResult::ErrorRuntime(to_dynamic(&thrown.eval(frame)?), position).into())
                }))
            }
            Stmt::Return(value, ..) => self.leave(value, || Stop::Return),
            Stmt::TryCatch(_, position) => refuse("uses `try`", *position),
            Stmt::Share(variables) => {
                refuse(format!("has a closure that captures `{}`", variables[0].0.name), variables[0].0.pos)
            }
            Stmt::Import(_, position) => refuse("has an `import` of its own", *position),
            _ => refuse("uses a statement that has no lowered form", statement.position()),
        }
    }

    fn optional(&mut self, value: &'a Option<Box<Expr>>) -> Built {
        value.as_deref().map_or(Ok(Code::UNIT), |value| self.expression(value))
    }

    fn leave(&mut self, value: &'a Option<Box<Expr>>, stop: impl Fn() -> Stop + 'static) -> Built {
        let value = self.optional(value)?;
        Ok(Code::new(move |frame| {
            frame.run.carried = value.eval(frame)?;
            Err(stop())
        }))
    }

    fn assign(&mut self, assignment: &'a OpAssignment, BinaryExpr { lhs, rhs }: &'a BinaryExpr) -> Built {
        let value = self.expression(rhs)?;
        if matches!(lhs, Expr::Dot(..) | Expr::Index(..)) {
            return self.chain(lhs, Some((assignment, value)));
        }
        let Some(slot) = self.local(lhs).filter(|local| !local.is_constant).map(|local| local.slot) else {
            return refuse("assigns to something other than a variable or a field", lhs.position());
        };
        self.operations += 1;
        let assignment = self.assignment(assignment, lhs);
        Ok(Code::new(move |frame| {
            let value = value.eval(frame)?;
            assignment.apply(frame.run, &mut frame.slots[slot], value)?;
            Ok(Val::Unit)
        }))
    }

    fn branch(&mut self, flow: &'a FlowControl) -> Built {
        let (condition, then, otherwise) =
            (self.condition(&flow.expr)?, self.block(&flow.body)?, self.block(&flow.branch)?);
        Ok(Code::new(move |frame| if condition.test(frame)? { then.eval(frame) } else { otherwise.eval(frame) }))
    }
}
