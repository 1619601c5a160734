//! Loops, and the ranges that they run over.

use rhai::{Dynamic, EvalAltResult, Expr, FlowControl, Ident, Position};

use super::builder::{Builder, LowerResult};
use super::fallback::InterpreterFallback;
use super::frame::{Code, EvalResult, Frame, Interrupt, at};
use super::operators::Operands;
use crate::fault::RhaiResult;
use crate::meter::Reclaimer;
use crate::value::{Val, ValueSize, from_dynamic, to_dynamic};

/// `a..b` or `a..=b` in a place where it need not become a value.
pub(super) struct RangeExpr {
    ends: Operands,
    is_inclusive: bool,
    fallback: InterpreterFallback,
}

/// What a `for` runs over, or an `in` looks in.
pub(super) enum Iterable {
    Integers(std::ops::Range<i64>),
    Value(Val),
}

impl RangeExpr {
    #[inline]
    pub fn eval(&self, frame: &mut Frame) -> EvalResult<Iterable> {
        match self.ends.eval(frame)? {
            // An inclusive range is stored as an exclusive one, so its end needs room for one more.
            (Val::Int(start), Val::Int(end)) if end < i64::MAX => {
                Ok(Iterable::Integers(start..end + i64::from(self.is_inclusive)))
            }
            (start, end) => Ok(Iterable::Value(self.fallback.eval(frame.run, &[start, end])?)),
        }
    }

    /// The value that Rhai would have made in place of what [`eval`](Self::eval) returned.
    pub fn to_val(&self, evaluated: Iterable) -> Val {
        match evaluated {
            Iterable::Value(value) => value,
            Iterable::Integers(range) if self.is_inclusive => from_dynamic(&(range.start..=range.end - 1).into()),
            Iterable::Integers(range) => from_dynamic(&range.into()),
        }
    }
}

/// What follows `in` in a `for`.
enum ForSubject {
    Range(RangeExpr),
    Other(Code),
}

/// The slots of the variables of `for (item, counter) in ..`.
#[derive(Clone, Copy)]
struct ForSlots {
    item: usize,
    counter: Option<usize>,
}

struct LoopBody {
    code: Code,
    /// What an iteration costs besides the block itself, which counts its own operations.
    operations: u64,
    position: Position,
}

/// How one iteration ended.
#[derive(PartialEq)]
enum IterationEnd {
    Finished,
    Continue,
    Break,
}

impl LoopBody {
    #[inline(always)]
    fn run_once(&self, frame: &mut Frame, reclaimer: &mut Reclaimer) -> EvalResult<IterationEnd> {
        if reclaimer.is_due() {
            at(reclaimer.reclaim(&frame.size_of_variables()), self.position)?;
        }
        frame.run.charge(self.operations, self.position)?;
        match self.code.eval(frame) {
            Ok(value) => {
                value.drop_fast();
                Ok(IterationEnd::Finished)
            }
            Err(Interrupt::Continue) => Ok(IterationEnd::Continue),
            Err(Interrupt::Break) => Ok(IterationEnd::Break),
            Err(interrupt) => Err(interrupt),
        }
    }

    /// Runs once for each item, and returns the value of the loop.
    #[inline(always)]
    fn run_over(&self, frame: &mut Frame, slots: ForSlots, items: impl Iterator<Item = EvalResult>) -> EvalResult {
        let mut reclaimer = Reclaimer::start();
        for (index, item) in (0..).zip(items) {
            if let Some(counter) = slots.counter {
                frame.slots[counter].assign(Val::Int(index));
            }
            frame.slots[slots.item].assign(item?);
            if self.run_once(frame, &mut reclaimer)? == IterationEnd::Break {
                return Ok(frame.run.take_jump_value());
            }
        }
        Ok(Val::Unit)
    }
}

impl<'a> Builder<'a> {
    /// Lowers `expr` as a range, if it is written as one.
    pub fn range(&mut self, expr: &'a Expr) -> LowerResult<Option<RangeExpr>> {
        let Expr::FnCall(call, position) = expr else { return Ok(None) };
        let (".." | "..=", [start, end]) = (call.name.as_str(), call.args.as_slice()) else { return Ok(None) };
        self.operations += 1;
        Ok(Some(RangeExpr {
            ends: self.operands(start, end)?,
            is_inclusive: call.name == "..=",
            fallback: InterpreterFallback::of_call(call, *position),
        }))
    }

    /// `condition_operations` is what the loop's condition costs in each iteration.
    fn loop_body(
        &mut self,
        flow: &'a FlowControl,
        condition_operations: u64,
        position: Position,
    ) -> LowerResult<LoopBody> {
        // An empty block counts nothing, but `loop {}` must still reach the limit.
        let operations = if flow.body.is_empty() { condition_operations.max(1) } else { condition_operations };
        Ok(LoopBody { code: self.block(&flow.body)?, operations, position })
    }

    /// Lowers `while`, and `loop`, which Rhai parses as a `while` without a condition.
    pub fn while_loop(&mut self, flow: &'a FlowControl, position: Position) -> LowerResult {
        let operations_before = self.operations;
        let is_endless = matches!(flow.expr, Expr::Unit(_) | Expr::BoolConstant(true, _));
        let condition = if is_endless { None } else { Some(self.condition(&flow.expr)?) };
        let body = self.loop_body(flow, self.operations - operations_before, position)?;
        Ok(Code::new(move |frame| {
            let mut reclaimer = Reclaimer::start();
            loop {
                if let Some(condition) = &condition
                    && !condition.test(frame)?
                {
                    return Ok(Val::Unit);
                }
                if body.run_once(frame, &mut reclaimer)? == IterationEnd::Break {
                    return Ok(frame.run.take_jump_value());
                }
            }
        }))
    }

    /// Lowers `do .. while`, which repeats on `true`, or `do .. until`, which repeats on `false`.
    pub fn do_loop(&mut self, flow: &'a FlowControl, repeat_if: bool, position: Position) -> LowerResult {
        let operations_before = self.operations;
        let condition = self.condition(&flow.expr)?;
        let body = self.loop_body(flow, self.operations - operations_before, position)?;
        Ok(Code::new(move |frame| {
            let mut reclaimer = Reclaimer::start();
            loop {
                match body.run_once(frame, &mut reclaimer)? {
                    IterationEnd::Break => return Ok(frame.run.take_jump_value()),
                    // In Rhai, `continue` skips the condition.
                    IterationEnd::Continue => {}
                    IterationEnd::Finished => {
                        if condition.test(frame)? != repeat_if {
                            return Ok(Val::Unit);
                        }
                    }
                }
            }
        }))
    }

    pub fn for_loop(
        &mut self,
        item: &'a Ident,
        counter: Option<&'a Ident>,
        flow: &'a FlowControl,
        position: Position,
    ) -> LowerResult {
        let subject = match self.range(&flow.expr)? {
            Some(range) => ForSubject::Range(range),
            None => ForSubject::Other(self.expression(&flow.expr)?),
        };
        let (slots, body) = self.scoped(|builder| -> LowerResult<_> {
            // Rhai declares the counter first.
            let counter = counter.map(|counter| builder.declare(&counter.name, false));
            let item = builder.declare(&item.name, false);
            Ok((ForSlots { item, counter }, builder.loop_body(flow, 0, position)?))
        })?;

        let subject_start = flow.expr.start_position();
        let subject_position = flow.expr.position();
        Ok(Code::new(move |frame| {
            let iterable = match &subject {
                ForSubject::Range(range) => range.eval(frame)?,
                ForSubject::Other(code) => Iterable::Value(code.eval(frame)?),
            };
            match iterable {
                Iterable::Integers(integers) => body.run_over(frame, slots, integers.map(|n| Ok(Val::Int(n)))),
                Iterable::Value(Val::List(items)) => {
                    body.run_over(frame, slots, items.iter().map(|item| Ok(item.clone_fast())))
                }
                // Strings, stepped ranges and the rest use Rhai's own iterators.
                Iterable::Value(other) => {
                    let size = ValueSize::of(&other);
                    at(size.charge_made(size.copy_work() + 4 * size.data_bytes()), subject_start)?;
                    let Some(items) = frame.run.interpreter.iterate(to_dynamic(&other)) else {
                        return Err(EvalAltResult::ErrorFor(subject_start).into());
                    };
                    body.run_over(frame, slots, items.map(|item| convert_item(item, subject_position)))
                }
            }
        }))
    }
}

/// Converts an item from one of Rhai's iterators. An error without a position gets that of the loop's subject.
fn convert_item(item: RhaiResult<Dynamic>, subject_position: Position) -> EvalResult {
    match item {
        Ok(item) => Ok(from_dynamic(&item)),
        Err(mut error) => {
            error.set_position(error.position().or_else(subject_position));
            Err(error.into())
        }
    }
}
