//! Operators, and assignments that apply one.

use rhai::{BinaryExpr, Expr, FnCallExpr, OpAssignment, Position, Stmt, StmtBlock};

use super::Built;
use super::builder::Builder;
use super::detour::{Detour, operand};
use super::frame::{Code, Flow, Frame, Run};
use super::natives::Overloads;
use crate::api::Form;
use crate::value::Val;

#[derive(Clone, Copy, PartialEq)]
enum Op {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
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
            "!=" => Self::Unequal,
            "<" => Self::Less,
            "<=" => Self::AtMost,
            ">" => Self::Greater,
            ">=" => Self::AtLeast,
            "&" => Self::BitAnd,
            "|" => Self::BitOr,
            "^" => Self::BitXor,
            _ => Self::Other,
        }
    }

    /// The result for two numbers, unless it is an error.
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
            Self::Unequal => Val::Bool(x != y),
            Self::Less => Val::Bool(x < y),
            Self::AtMost => Val::Bool(x <= y),
            Self::Greater => Val::Bool(x > y),
            Self::AtLeast => Val::Bool(x >= y),
            Self::BitAnd => Val::Int(x & y),
            Self::BitOr => Val::Int(x | y),
            Self::BitXor => Val::Int(x ^ y),
            Self::Other => return None,
        })
    }

    #[inline(always)]
    fn of_floats(self, x: f32, y: f32) -> Option<Val> {
        // Rhai compares floats to within a relative epsilon.
        let excess = || match if x * y == 0.0 { 1.0 } else { x.abs().max(y.abs()) } {
            0.0 => 0.0,
            scale => (x - y) / scale,
        };
        Some(match self {
            Self::Add => Val::Float(x + y),
            Self::Subtract => Val::Float(x - y),
            Self::Multiply => Val::Float(x * y),
            Self::Divide => Val::Float(x / y),
            Self::Remainder => Val::Float(x % y),
            Self::Equal => Val::Bool(excess().abs() <= f32::EPSILON),
            Self::Unequal => Val::Bool(excess().abs() > f32::EPSILON),
            Self::Less => Val::Bool(excess() < -f32::EPSILON),
            Self::AtMost => Val::Bool(excess() < f32::EPSILON),
            Self::Greater => Val::Bool(excess() > f32::EPSILON),
            Self::AtLeast => Val::Bool(excess() > -f32::EPSILON),
            Self::BitAnd | Self::BitOr | Self::BitXor | Self::Other => return None,
        })
    }
}

/// One operator in the source.
struct Operator {
    op: Op,
    natives: Overloads,
    detour: Detour,
    position: Position,
}

impl Operator {
    /// The result for anything but two numbers.
    #[inline(never)]
    fn of_others(&self, run: &mut Run, operands: [Val; 2]) -> Flow {
        if let Some(native) = self.natives.find(&operands) {
            run.usage.operations += u64::from(!run.uses_power);
            return run.call_native(native, &operands, self.position);
        }
        let equality = |is_equal: bool| Ok(Val::Bool(is_equal == (self.op == Op::Equal)));
        match (self.op, &operands) {
            (Op::Equal | Op::Unequal, [Val::Text(a), Val::Text(b)]) => equality(a == b),
            (Op::Equal | Op::Unequal, [Val::Bool(a), Val::Bool(b)]) => equality(a == b),
            (Op::Equal | Op::Unequal, [Val::Unit, other] | [other, Val::Unit]) if !self.natives.is_partial => {
                equality(matches!(other, Val::Unit))
            }
            (Op::Add, [Val::Text(a), Val::Text(b)]) if a.len() + b.len() <= run.limits().string_bytes => {
                Ok(Val::Text(a + b))
            }
            _ => self.detour.take(run, &operands),
        }
    }
}

/// The two operands of an operator.
pub(super) struct Operands(Code, Code);

impl Operands {
    #[inline(always)]
    pub fn eval(&self, frame: &mut Frame) -> Flow<(Val, Val)> {
        match &self.0 {
            // Without its fast operators, Rhai reads a variable on the left last.
            Code::Local(slot) if frame.run.uses_power => {
                self.1.eval(frame).map(|right| (frame.slots[*slot].copy(), right))
            }
            left => Ok((left.eval(frame)?, self.1.eval(frame)?)),
        }
    }
}

fn binary(operands: Operands, operator: Operator, of_numbers: impl Fn(&Val, &Val) -> Option<Val> + 'static) -> Code {
    Code::new(move |frame| {
        let (left, right) = operands.eval(frame)?;
        match of_numbers(&left, &right) {
            Some(result) => {
                // Numbers own nothing, and this spares the test of whether they do.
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

    /// What `target` becomes, in the cases that cannot fail and need not be done in place.
    #[inline(always)]
    pub fn outcome(&self, target: &Val, value: Val) -> Result<Val, Val> {
        let Some(operator) = &self.0 else { return Ok(value) };
        let Some(result) = operator.op.of_numbers(target, &value) else { return Err(value) };
        std::mem::forget(value);
        Ok(result)
    }

    #[inline(always)]
    pub fn apply(&self, run: &mut Run, target: &mut Val, value: Val) -> Flow<()> {
        match self.outcome(target, value) {
            Ok(result) => target.put(result),
            Err(value) => self.apply_to_others(run, target, value)?,
        }
        Ok(())
    }

    #[inline(never)]
    fn apply_to_others(&self, run: &mut Run, target: &mut Val, value: Val) -> Flow<()> {
        let Some(Operator { op, natives, detour, position }) = &self.0 else { return Ok(()) };
        match (op, &mut *target, value) {
            (Op::Add, Val::List(list), item) if !matches!(item, Val::List(_) | Val::Foreign(_)) => {
                return run.push(list, item, *position);
            }
            (Op::Add, Val::Text(a), Val::Text(b)) if a.len() + b.len() <= run.limits().string_bytes => *a += b,
            (_, _, value) => {
                let operands = [target.clone(), value];
                match natives.find(&operands) {
                    Some(native) => *target = run.call_native(native, &operands, *position)?,
                    None => _ = detour.take_changing(run, target, &operands[1..])?,
                }
            }
        }
        Ok(())
    }
}

impl<'a> Builder<'a> {
    pub fn operator(&mut self, call: &'a FnCallExpr, position: Position) -> Built {
        let (op, natives) = (Op::named(&call.name), self.overloads(Form::Call, &call.name, call.args.len()));
        let operator = Operator { op, natives, detour: Detour::of_call(call, position), position };
        // Without its fast operators, Rhai counts each as a call.
        self.operations += u64::from(self.program.uses_power);
        let [left, right] = call.args.as_slice() else { return self.unary(&call.args[0], &call.name, operator) };
        let operands = self.operands(left, right)?;
        // A closure of its own for each operator, so that none is chosen at run time.
        macro_rules! specialised {
            ($($op:ident)*) => {
                match op {
                    $(Op::$op => binary(operands, operator, |left, right| Op::$op.of_numbers(left, right)),)*
                    _ => binary(operands, operator, move |left, right| op.of_numbers(left, right)),
                }
            };
        }
        Ok(specialised!(Add Subtract Multiply Divide Remainder Equal Unequal Less AtMost Greater AtLeast))
    }

    pub fn operands(&mut self, left: &'a Expr, right: &'a Expr) -> Built<Operands> {
        Ok(Operands(self.argument(left)?, self.argument(right)?))
    }

    fn unary(&mut self, operand: &'a Expr, symbol: &str, operator: Operator) -> Built {
        let (operand, is_minus, is_not) = (self.argument(operand)?, symbol == "-", symbol == "!");
        Ok(Code::new(move |frame| match operand.eval(frame)? {
            Val::Bool(b) if is_not => Ok(Val::Bool(!b)),
            Val::Float(x) if is_minus => Ok(Val::Float(-x)),
            Val::Int(n) if is_minus && n != i64::MIN => Ok(Val::Int(-n)),
            other => {
                let operands = [other];
                match operator.natives.find(&operands) {
                    Some(native) => frame.run.call_native(native, &operands, operator.position),
                    None => operator.detour.take(frame.run, &operands),
                }
            }
        }))
    }

    pub fn assignment(&self, assignment: &OpAssignment, target: &Expr) -> Assignment {
        Assignment(assignment.get_op_assignment_info().map(|(.., symbol)| Operator {
            op: Op::named(symbol),
            natives: self.overloads(Form::Call, symbol, 2),
            detour: Detour(assigning(assignment, operand(0, target.start_position()))),
            position: assignment.position(),
        }))
    }
}

/// The statement that assigns operand 1 to `target`.
pub(super) fn assigning(assignment: &OpAssignment, target: Expr) -> Expr {
    let position = assignment.position();
    let parts = (assignment.clone(), BinaryExpr { lhs: target, rhs: operand(1, position) });
    Expr::Stmt(StmtBlock::new([Stmt::Assignment(parts.into())], position, position).into())
}
