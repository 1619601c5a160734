//! Loops, and the ranges that they run over.

use rhai::{EvalAltResult, Expr, FlowControl, Ident, Position};

use super::Built;
use super::builder::Builder;
use super::detour::Detour;
use super::frame::{Code, Flow, Frame, Stop};
use super::operators::Operands;
use crate::value::Val;
use crate::value::dynamic::{from_dynamic, to_dynamic};

/// `a..b` or `a..=b`, which need not become a value.
pub(super) struct Range {
    ends: Operands,
    is_inclusive: bool,
    detour: Detour,
}

impl Range {
    /// The integers in it; or what Rhai makes of other ends.
    #[inline]
    pub fn eval(&self, frame: &mut Frame) -> Flow<Result<std::ops::Range<i64>, Val>> {
        Ok(match self.ends.eval(frame)? {
            (Val::Int(start), Val::Int(end)) if end < i64::MAX => Ok(start..end + i64::from(self.is_inclusive)),
            (start, end) => Err(self.detour.take(frame.run, &[start, end])?),
        })
    }

    /// The value that Rhai would have made in place of what [`eval`](Self::eval) gave.
    pub fn to_val(&self, evaluated: Result<std::ops::Range<i64>, Val>) -> Val {
        evaluated.map_or_else(
            |value| value,
            |range| from_dynamic(&if self.is_inclusive { (range.start..=range.end - 1).into() } else { range.into() }),
        )
    }
}

/// A loop's body, with what a pass costs besides.
struct Body {
    code: Code,
    operations: u64,
    position: Position,
}

impl Body {
    /// Runs one pass, and gives the loop's value if it breaks.
    #[inline(always)]
    fn pass(&self, frame: &mut Frame) -> Flow<Pass> {
        frame.run.charge(self.operations, self.position)?;
        match self.code.eval(frame) {
            Ok(value) => {
                value.discard();
                Ok(Pass::Finished)
            }
            Err(Stop::Continue) => Ok(Pass::Continued),
            Err(Stop::Break) => Ok(Pass::Broken),
            Err(stop) => Err(stop),
        }
    }

    /// Runs a pass for each item, which goes in the slot `variable`, with its index in `counter`.
    #[inline(always)]
    fn for_each(&self, frame: &mut Frame, slots: (usize, Option<usize>), items: impl Iterator<Item = Flow>) -> Flow {
        let (variable, counter) = slots;
        for (index, item) in (0..).zip(items) {
            if let Some(counter) = counter {
                frame.slots[counter].put(Val::Int(index));
            }
            frame.slots[variable].put(item?);
            if self.pass(frame)? == Pass::Broken {
                return Ok(std::mem::take(&mut frame.run.carried));
            }
        }
        Ok(Val::Unit)
    }
}

#[derive(PartialEq)]
enum Pass {
    Finished,
    Continued,
    Broken,
}

impl<'a> Builder<'a> {
    /// `expr` as a range, if it is written as one.
    pub fn range(&mut self, expr: &'a Expr) -> Built<Option<Range>> {
        let Expr::FnCall(call, position) = expr else { return Ok(None) };
        let (".." | "..=", [start, end]) = (call.name.as_str(), call.args.as_slice()) else { return Ok(None) };
        self.operations += 1;
        let (ends, is_inclusive) = (self.operands(start, end)?, call.name == "..=");
        Ok(Some(Range { ends, is_inclusive, detour: Detour::of_call(call, *position) }))
    }

    /// `before` is the count of operations before the loop's condition was built.
    fn body(&mut self, flow: &'a FlowControl, before: u64, position: Position) -> Built<Body> {
        let operations = (self.operations - before).max(flow.body.is_empty().into());
        Ok(Body { code: self.block(&flow.body)?, operations, position })
    }

    pub fn while_loop(&mut self, flow: &'a FlowControl, position: Position) -> Built {
        let before = self.operations;
        let is_endless = matches!(flow.expr, Expr::Unit(_) | Expr::BoolConstant(true, _));
        let condition = if is_endless { None } else { Some(self.condition(&flow.expr)?) };
        let body = self.body(flow, before, position)?;
        Ok(Code::new(move |frame| {
            while condition.as_ref().map_or(Ok(true), |condition| condition.test(frame))? {
                if body.pass(frame)? == Pass::Broken {
                    return Ok(std::mem::take(&mut frame.run.carried));
                }
            }
            Ok(Val::Unit)
        }))
    }

    /// `do .. while`, which goes on if its condition is `true`, or `do .. until`.
    pub fn do_loop(&mut self, flow: &'a FlowControl, goes_on_if: bool, position: Position) -> Built {
        let before = self.operations;
        let condition = self.condition(&flow.expr)?;
        let body = self.body(flow, before, position)?;
        Ok(Code::new(move |frame| {
            loop {
                match body.pass(frame)? {
                    Pass::Broken => return Ok(std::mem::take(&mut frame.run.carried)),
                    // In Rhai, `continue` skips the condition.
                    Pass::Finished if condition.test(frame)? != goes_on_if => return Ok(Val::Unit),
                    _ => {}
                }
            }
        }))
    }

    pub fn for_loop(
        &mut self,
        variable: &'a Ident,
        counter: Option<&'a Ident>,
        flow: &'a FlowControl,
        position: Position,
    ) -> Built {
        let range = self.range(&flow.expr)?;
        let subject = if range.is_some() { Code::UNIT } else { self.expression(&flow.expr)? };
        let (slots, body) = self.scoped(|builder| {
            let counter = counter.map(|counter| builder.declare(&counter.name, false));
            let variable = builder.declare(&variable.name, false);
            builder.body(flow, builder.operations, position).map(|body| ((variable, counter), body))
        })?;
        let positions = (flow.expr.start_position(), flow.expr.position());
        Ok(Code::new(move |frame| {
            let subject = match &range {
                Some(range) => range.eval(frame)?,
                None => Err(subject.eval(frame)?),
            };
            match subject {
                Ok(integers) => body.for_each(frame, slots, integers.map(|n| Ok(Val::Int(n)))),
                Err(Val::List(items)) => body.for_each(frame, slots, items.iter().map(|item| Ok(item.copy()))),
                Err(other) => {
                    let items = frame.run.interpreter.iterate(to_dynamic(&other));
                    let items = items.ok_or_else(|| EvalAltResult::ErrorFor(positions.0))?.map(|item| {
                        item.map(|item| from_dynamic(&item)).map_err(|mut error| {
                            error.set_position(error.position().or_else(positions.1));
                            error.into()
                        })
                    });
                    body.for_each(frame, slots, items)
                }
            }
        }))
    }
}
