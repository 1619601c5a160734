//! Operators, and assignments that apply one.

use rhai::{BinaryExpr, Expr, FnCallExpr, OpAssignment, Position, Stmt, StmtBlock};

use super::builder::{Builder, LowerResult};
use super::fallback::{InterpreterFallback, operand};
use super::frame::{Code, EvalResult, Frame, HookRun, at, charge_text};
use super::natives::Overloads;
use crate::api::CallForm;
use crate::value::Val;

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    BitAnd,
    BitOr,
    BitXor,
    Other,
}

impl Op {
    fn named(symbol: &str) -> Self {
        match symbol {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "==" => Self::Equal,
            "!=" => Self::NotEqual,
            "<" => Self::Less,
            "<=" => Self::LessOrEqual,
            ">" => Self::Greater,
            ">=" => Self::GreaterOrEqual,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            _ => Self::Other,
        }
    }

    /// The result for two numbers. `None` leaves other types, and errors such as an overflow, to the slow path.
    #[inline(always)]
    fn of_numbers(self, left: &Val, right: &Val) -> Option<Val> {
        match (left, right) {
            (Val::Float(x), Val::Float(y)) => self.of_floats(*x, *y),
            (Val::Int(x), Val::Int(y)) => self.of_integers(*x, *y),
            (Val::Float(x), Val::Int(y)) => self.of_floats(*x, *y as f32),
            (Val::Int(x), Val::Float(y)) => self.of_floats(*x as f32, *y),
            _ => None,
        }
    }

    #[inline(always)]
    fn of_integers(self, x: i64, y: i64) -> Option<Val> {
        Some(match self {
            Self::Add => Val::Int(x.checked_add(y)?),
            Self::Subtract => Val::Int(x.checked_sub(y)?),
            Self::Multiply => Val::Int(x.checked_mul(y)?),
            Self::Divide => Val::Int(x.checked_div(y)?),
            Self::Remainder => Val::Int(x.checked_rem(y)?),
            Self::Equal => Val::Bool(x == y),
            Self::NotEqual => Val::Bool(x != y),
            Self::Less => Val::Bool(x < y),
            Self::LessOrEqual => Val::Bool(x <= y),
            Self::Greater => Val::Bool(x > y),
            Self::GreaterOrEqual => Val::Bool(x >= y),
            Self::BitAnd => Val::Int(x & y),
            Self::BitOr => Val::Int(x | y),
            Self::BitXor => Val::Int(x ^ y),
            Self::Other => return None,
        })
    }

    #[inline(always)]
    fn of_floats(self, x: f32, y: f32) -> Option<Val> {
        Some(match self {
            Self::Add => Val::Float(x + y),
            Self::Subtract => Val::Float(x - y),
            Self::Multiply => Val::Float(x * y),
            Self::Divide => Val::Float(x / y),
            Self::Remainder => Val::Float(x % y),
            Self::Equal => Val::Bool(relative_difference(x, y).abs() <= f32::EPSILON),
            Self::NotEqual => Val::Bool(relative_difference(x, y).abs() > f32::EPSILON),
            Self::Less => Val::Bool(relative_difference(x, y) < -f32::EPSILON),
            Self::LessOrEqual => Val::Bool(relative_difference(x, y) < f32::EPSILON),
            Self::Greater => Val::Bool(relative_difference(x, y) > f32::EPSILON),
            Self::GreaterOrEqual => Val::Bool(relative_difference(x, y) > -f32::EPSILON),
            Self::BitAnd | Self::BitOr | Self::BitXor | Self::Other => return None,
        })
    }
}

/// Rhai compares floats to within a relative epsilon. This is its formula, which must be matched bit for bit.
#[inline(always)]
fn relative_difference(x: f32, y: f32) -> f32 {
    let scale = if x * y == 0.0 { 1.0 } else { x.abs().max(y.abs()) };
    if scale == 0.0 { 0.0 } else { (x - y) / scale }
}

/// One operator in the source.
struct Operator {
    op: Op,
    natives: Overloads,
    fallback: InterpreterFallback,
    position: Position,
}

impl Operator {
    /// The result for anything but two numbers.
    #[inline(never)]
    fn of_others(&self, run: &mut HookRun, operands: [Val; 2]) -> EvalResult {
        if let Some(native) = self.natives.find(&operands) {
            // Rhai counts the call. With `**` in use, every operator has been counted as one already.
            run.usage.operations += u64::from(!run.uses_power);
            return run.call_native(native, &operands, self.position);
        }
        let equality = |is_equal: bool| Ok(Val::Bool(is_equal == (self.op == Op::Equal)));
        match (self.op, &operands) {
            (Op::Equal | Op::NotEqual, [Val::Text(a), Val::Text(b)]) => {
                at(charge_text(&operands[0]), self.position)?;
                equality(a == b)
            }
            (Op::Equal | Op::NotEqual, [Val::Bool(a), Val::Bool(b)]) => equality(a == b),
            // `x == ()` has the obvious answer, unless the game has an overload that Rhai might pick.
            (Op::Equal | Op::NotEqual, [Val::Unit, other] | [other, Val::Unit]) if !self.natives.is_partial => {
                equality(matches!(other, Val::Unit))
            }
            (Op::Add, [Val::Text(a), Val::Text(b)]) if a.len() + b.len() <= run.limits().string_bytes => {
                let sum = Val::Text(a + b);
                run.check_new(&sum, self.position)?;
                Ok(sum)
            }
            _ => self.fallback.eval(run, &operands),
        }
    }
}

/// The two operands of an operator.
pub(super) struct Operands {
    left: Code,
    right: Code,
}

impl Operands {
    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> EvalResult<(Val, Val)> {
        match &self.left {
            // Without its fast operators, Rhai reads a variable on the left last.
            Code::Local(slot) if frame.run.uses_power => {
                let right = self.right.eval(frame)?;
                Ok((frame.slots[*slot].clone_fast(), right))
            }
            left => Ok((left.eval(frame)?, self.right.eval(frame)?)),
        }
    }
}

fn binary(operands: Operands, operator: Operator, of_numbers: impl Fn(&Val, &Val) -> Option<Val> + 'static) -> Code {
    Code::new(move |frame| {
        let (left, right) = operands.eval(frame)?;
        match of_numbers(&left, &right) {
            Some(result) => {
                // Numbers own nothing, and this skips the calls of `drop`.
                std::mem::forget((left, right));
                Ok(result)
            }
            None => operator.of_others(frame.run, [left, right]),
        }
    })
}

/// `=`, or an operator with it, such as `+=`.
pub(super) struct Assignment(Option<Operator>);

impl Assignment {
    pub fn has_operator(&self) -> bool {
        self.0.is_some()
    }

    /// The new value of `target`, for a plain `=` or for arithmetic on numbers. Otherwise it gives `value` back.
    #[inline(always)]
    pub fn try_simple(&self, target: &Val, value: Val) -> Result<Val, Val> {
        let Some(operator) = &self.0 else { return Ok(value) };
        let Some(result) = operator.op.of_numbers(target, &value) else { return Err(value) };
        // It is a number, which needs no `drop`.
        std::mem::forget(value);
        Ok(result)
    }

    #[inline(always)]
    pub fn apply(&self, run: &mut HookRun, target: &mut Val, value: Val) -> EvalResult<()> {
        match self.try_simple(target, value) {
            Ok(result) => target.assign(result),
            Err(value) => self.apply_to_others(run, target, value)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_to_others(&self, run: &mut HookRun, target: &mut Val, value: Val) -> EvalResult<()> {
        let Some(Operator { op, natives, fallback, position }) = &self.0 else { return Ok(()) };
        // Appending to a list or a string is done in place, so that a loop of them is not quadratic.
        match (op, &mut *target, value) {
            (Op::Add, Val::List(list), item) if !matches!(item, Val::List(_) | Val::Foreign(_)) => {
                return run.push(list, item, *position);
            }
            (Op::Add, Val::Text(a), Val::Text(b)) if a.len() + b.len() <= run.limits().string_bytes => {
                at(run.copies.append(a, &b), *position)?;
            }
            (_, _, value) => {
                let operands = [target.clone(), value];
                match natives.find(&operands) {
                    Some(native) => *target = run.call_native(native, &operands, *position)?,
                    None => {
                        fallback.eval_mutating(run, target, &operands[1..])?;
                    }
                }
            }
        }
        Ok(())
    }
}

impl<'a> Builder<'a> {
    pub fn operator(&mut self, call: &'a FnCallExpr, position: Position) -> LowerResult {
        let op = Op::named(&call.name);
        let natives = self.overloads(CallForm::Call, &call.name, call.args.len());
        let operator = Operator { op, natives, fallback: InterpreterFallback::of_call(call, position), position };
        // Without its fast operators, Rhai counts each as a call.
        if self.program.uses_power {
            self.operations += 1;
        }
        let [left, right] = call.args.as_slice() else { return self.unary(&call.args[0], &call.name, operator) };
        let operands = self.operands(left, right)?;

        // Each common operator gets its own closure, in which the compiler removes the `match` on the operator.
        macro_rules! specialised {
            ($($op:ident)*) => {
                match op {
                    $(Op::$op => binary(operands, operator, |left, right| Op::$op.of_numbers(left, right)),)*
                    _ => binary(operands, operator, move |left, right| op.of_numbers(left, right)),
                }
            };
        }
        Ok(specialised!(Add Subtract Multiply Divide Remainder Equal NotEqual Less LessOrEqual Greater GreaterOrEqual))
    }

    pub fn operands(&mut self, left: &'a Expr, right: &'a Expr) -> LowerResult<Operands> {
        Ok(Operands { left: self.argument(left)?, right: self.argument(right)? })
    }

    fn unary(&mut self, operand: &'a Expr, symbol: &str, operator: Operator) -> LowerResult {
        let operand = self.argument(operand)?;
        let is_minus = symbol == "-";
        let is_not = symbol == "!";
        Ok(Code::new(move |frame| match operand.eval(frame)? {
            Val::Bool(b) if is_not => Ok(Val::Bool(!b)),
            Val::Float(x) if is_minus => Ok(Val::Float(-x)),
            Val::Int(n) if is_minus && n != i64::MIN => Ok(Val::Int(-n)),
            other => {
                let operands = [other];
                match operator.natives.find(&operands) {
                    Some(native) => frame.run.call_native(native, &operands, operator.position),
                    None => operator.fallback.eval(frame.run, &operands),
                }
            }
        }))
    }

    pub fn assignment(&self, assignment: &OpAssignment, target: &Expr) -> Assignment {
        let Some((.., symbol)) = assignment.get_op_assignment_info() else { return Assignment(None) };
        Assignment(Some(Operator {
            op: Op::named(symbol),
            natives: self.overloads(CallForm::Call, symbol, 2),
            fallback: InterpreterFallback::new(assignment_statement(assignment, operand(0, target.start_position()))),
            position: assignment.position(),
        }))
    }
}

/// The statement that assigns operand 1 to `target`.
pub(super) fn assignment_statement(assignment: &OpAssignment, target: Expr) -> Expr {
    let position = assignment.position();
    let parts = (assignment.clone(), BinaryExpr { lhs: target, rhs: operand(1, position) });
    Expr::Stmt(StmtBlock::new([Stmt::Assignment(parts.into())], position, position).into())
}
