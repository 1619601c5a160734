//! `switch`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rhai::{BinaryExpr, Expr, Position, RangeCase, Stmt, StmtBlock, SwitchCasesCollection};

use super::Built;
use super::builder::Builder;
use super::detour::{Detour, operand};
use super::expressions::Condition;
use super::frame::{Code, Flow, Run};
use crate::value::Val;

/// How many values one `switch` remembers the arms of.
const REMEMBERED: usize = 64;

/// The arms that list each value. Rhai keeps only the hashes of its literals, so it is asked once for each value met.
struct Cases {
    /// The same `switch` on operand 0, whose arm `n` gives `n` if operand `n + 1` is true.
    finder: Detour,
    arms: usize,
    has_only_ranges: bool,
    known: RefCell<Vec<(Val, Rc<[usize]>)>>,
}

impl Cases {
    fn new(switch: &SwitchCasesCollection) -> Self {
        let none = Position::NONE;
        let arm = |n: usize| BinaryExpr { lhs: operand(n + 1, none), rhs: Expr::IntegerConstant(n as i64, none) };
        let (arms, cases) = (switch.expressions.len(), switch.cases.clone());
        let finder = SwitchCasesCollection {
            expressions: (0..arms).map(arm).collect(),
            cases,
            ranges: Default::default(),
            def_case: None,
        };
        let finder = Stmt::Switch((operand(0, none), finder).into(), none);
        // A range is among the literals as well.
        let bounds = |range: &RangeCase| match range {
            RangeCase::ExclusiveInt(range, _) => (range.start, range.end, false),
            RangeCase::InclusiveInt(range, _) => (*range.start(), *range.end(), true),
        };
        Self {
            finder: Detour(Expr::Stmt(StmtBlock::new([finder], none, none).into())),
            arms,
            has_only_ranges: switch.ranges.iter().map(bounds).collect::<BTreeSet<_>>().len() == switch.cases.len(),
            known: RefCell::default(),
        }
    }

    #[inline]
    fn arms_of(&self, run: &mut Run, value: &Val) -> Flow<Option<Rc<[usize]>>> {
        if self.has_only_ranges && !matches!(value, Val::Foreign(_)) {
            return Ok(None);
        }
        let known = self.known.borrow().iter().find(|known| known.0 == *value).map(|known| known.1.clone());
        known.map_or_else(|| self.ask(run, value), Ok).map(Some)
    }

    #[cold]
    fn ask(&self, run: &mut Run, value: &Val) -> Flow<Rc<[usize]>> {
        // What is remembered is not state, so it must not show in the count.
        let counted = std::mem::take(&mut run.usage.operations);
        let mut operands: Vec<Val> = [value.clone()].into_iter().chain(vec![Val::Bool(true); self.arms]).collect();
        let mut arms = Vec::new();
        while let Val::Int(arm) = self.finder.take(run, &operands)? {
            arms.push(arm as usize);
            operands[arm as usize + 1] = Val::Bool(false);
        }
        run.usage.operations = counted;
        let (arms, mut known) = (Rc::<[usize]>::from(arms), self.known.borrow_mut());
        if known.len() < REMEMBERED && !value.is_bulky() {
            known.push((value.clone(), arms.clone()));
        }
        Ok(arms)
    }
}

impl<'a> Builder<'a> {
    pub fn switch(&mut self, subject: &'a Expr, switch: &'a SwitchCasesCollection) -> Built {
        let subject = self.expression(subject)?;
        // Rhai pays only for the arm that it takes, which is a block and so counts itself.
        let operations = self.operations + 1;
        let arms = switch.expressions.iter().map(|arm| Ok((self.condition(&arm.lhs)?, self.expression(&arm.rhs)?)));
        let arms: Vec<(Condition, Code)> = arms.collect::<Built<_>>()?;
        self.operations = operations;

        let (cases, ranges, default) = (Cases::new(switch), switch.ranges.to_vec(), switch.def_case);
        Ok(Code::new(move |frame| {
            let value = subject.eval(frame)?;
            let listed = cases.arms_of(frame.run, &value)?;
            let in_range = ranges.iter().filter(|range| match value {
                Val::Int(n) => range.contains_int(n),
                Val::Float(x) => range.contains_float(x),
                _ => false,
            });
            let listed = listed.as_deref().unwrap_or_default().iter().copied();
            for arm in listed.chain(in_range.map(RangeCase::index)).chain(default) {
                if arms[arm].0.test(frame)? {
                    return arms[arm].1.eval(frame);
                }
            }
            Ok(Val::Unit)
        }))
    }
}
