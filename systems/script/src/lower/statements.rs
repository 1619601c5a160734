//! Blocks, declarations, assignments, `if` and jumps.

use rhai::{ASTFlags, BinaryExpr, EvalAltResult, Expr, FlowControl, OpAssignment, Position, Stmt, StmtBlock};

use super::builder::{Builder, LowerResult, unsupported};
use super::frame::{Code, Interrupt, at};
use crate::value::{Val, ValueSize, to_dynamic};

impl<'a> Builder<'a> {
    /// A block counts the operations of all its statements at once, on entry. The blocks inside it count their own.
    pub fn block(&mut self, block: &'a StmtBlock) -> LowerResult {
        if block.is_empty() {
            return Ok(Code::UNIT);
        }
        let outer_operations = std::mem::take(&mut self.operations);
        let mut statements = self.scoped(|builder| builder.statements(block))?;
        let operations = std::mem::replace(&mut self.operations, outer_operations);
        let position = block.position();

        // The last statement gives the block its value.
        let last = statements.pop().unwrap_or(Code::UNIT);
        Ok(Code::new(move |frame| {
            frame.run.charge(operations, position)?;
            for statement in &statements {
                statement.eval(frame)?.drop_fast();
            }
            last.eval(frame)
        }))
    }

    fn statements(&mut self, block: &'a StmtBlock) -> LowerResult<Vec<Code>> {
        let mut statements = Vec::new();
        for statement in block.iter() {
            statements.push(self.statement(statement)?);
        }
        Ok(statements)
    }

    fn statement(&mut self, statement: &'a Stmt) -> LowerResult {
        self.operations += 1;
        match statement {
            Stmt::Noop(_) => Ok(Code::UNIT),
            Stmt::Expr(expr) => self.expression(expr),
            Stmt::FnCall(call, position) => self.call(call, *position),
            Stmt::Block(block) => self.block(block),
            Stmt::Var(parts, flags, _) => {
                let (variable, value, _) = &**parts;
                self.declaration(&variable.name, value, flags.contains(ASTFlags::CONSTANT))
            }
            Stmt::Assignment(parts) => self.assignment_to(&parts.0, &parts.1),
            Stmt::If(flow, _) => self.if_else(flow),
            Stmt::Switch(parts, _) => self.switch(&parts.0, &parts.1),
            Stmt::While(flow, position) => self.while_loop(flow, *position),
            Stmt::Do(flow, flags, position) => self.do_loop(flow, !flags.contains(ASTFlags::NEGATED), *position),
            Stmt::For(parts, position) => self.for_loop(&parts.0, parts.1.as_ref(), &parts.2, *position),
            // Rhai uses one statement for `break` and `continue`, and one for `throw` and `return`.
            Stmt::BreakLoop(value, flags, _) if flags.contains(ASTFlags::BREAK) => {
                self.jump(value.as_deref(), || Interrupt::Break)
            }
            Stmt::BreakLoop(value, ..) => self.jump(value.as_deref(), || Interrupt::Continue),
            Stmt::Return(value, flags, position) if flags.contains(ASTFlags::BREAK) => {
                self.throw(value.as_deref(), *position)
            }
            Stmt::Return(value, ..) => self.jump(value.as_deref(), || Interrupt::Return),
            Stmt::TryCatch(_, position) => unsupported("uses `try`", *position),
            Stmt::Share(variables) => {
                let (captured, _) = &variables[0];
                unsupported(&format!("has a closure that captures `{}`", captured.name), captured.pos)
            }
            Stmt::Import(_, position) => unsupported("has an `import` of its own", *position),
            _ => unsupported("uses a statement that has no lowered form", statement.position()),
        }
    }

    fn declaration(&mut self, name: &'a str, value: &'a Expr, is_constant: bool) -> LowerResult {
        // The value comes first, so that `let x = x + 1` reads the outer `x`.
        let value = self.expression(value)?;
        let slot = self.declare(name, is_constant);
        Ok(Code::new(move |frame| {
            let value = value.eval(frame)?;
            frame.slots[slot].assign(value);
            Ok(Val::Unit)
        }))
    }

    fn expression_or_unit(&mut self, value: Option<&'a Expr>) -> LowerResult {
        match value {
            Some(value) => self.expression(value),
            None => Ok(Code::UNIT),
        }
    }

    fn throw(&mut self, value: Option<&'a Expr>, position: Position) -> LowerResult {
        let value = self.expression_or_unit(value)?;
        Ok(Code::new(move |frame| {
            let value = value.eval(frame)?;
            at(ValueSize::of(&value).charge_copy(), position)?;
            let thrown = to_dynamic(&value);
            Err(EvalAltResult::ErrorRuntime(thrown, position).into())
        }))
    }

    /// Lowers `break`, `continue` or `return`.
    fn jump(&mut self, value: Option<&'a Expr>, interrupt: impl Fn() -> Interrupt + 'static) -> LowerResult {
        let value = self.expression_or_unit(value)?;
        Ok(Code::new(move |frame| {
            frame.run.jump_value = value.eval(frame)?;
            Err(interrupt())
        }))
    }

    fn assignment_to(&mut self, assignment: &'a OpAssignment, BinaryExpr { lhs, rhs }: &'a BinaryExpr) -> LowerResult {
        let value = self.expression(rhs)?;
        if matches!(lhs, Expr::Dot(..) | Expr::Index(..)) {
            return self.chain(lhs, Some((assignment, value)));
        }
        let slot = match self.local(lhs) {
            Some(local) if !local.is_constant => local.slot,
            _ => return unsupported("assigns to something other than a variable or a field", lhs.position()),
        };
        self.operations += 1;
        let assignment = self.assignment(assignment, lhs);
        Ok(Code::new(move |frame| {
            let value = value.eval(frame)?;
            assignment.apply(frame.run, &mut frame.slots[slot], value)?;
            Ok(Val::Unit)
        }))
    }

    fn if_else(&mut self, flow: &'a FlowControl) -> LowerResult {
        let condition = self.condition(&flow.expr)?;
        let then = self.block(&flow.body)?;
        let otherwise = self.block(&flow.branch)?;
        Ok(Code::new(move |frame| if condition.test(frame)? { then.eval(frame) } else { otherwise.eval(frame) }))
    }
}
