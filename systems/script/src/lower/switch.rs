//! Lowers `switch`.

use std::cell::RefCell;
use std::collections::BTreeSet;
use std::rc::Rc;

use rhai::{BinaryExpr, Expr, Position, RangeCase, Stmt, StmtBlock, SwitchCasesCollection};

use super::builder::{Builder, LowerResult};
use super::expressions::Condition;
use super::fallback::{InterpreterFallback, operand};
use super::frame::{Code, EvalResult, HookRun};
use crate::interpreter::Usage;
use crate::meter::{self, LOWERED_OPERATION};
use crate::value::Val;

/// For how many values one `switch` caches its arms.
const MAX_CACHED_VALUES: usize = 64;

struct Arm {
    /// Its `if`. Rhai gives an arm without one the guard `true`.
    guard: Condition,
    body: Code,
}

/// Finds the arms that list a value among their literals.
///
/// Rhai keeps only the hashes of those literals, so it is asked once for each value, and its answer is cached.
struct LiteralCases {
    /// The same `switch` on operand 0, in which arm `n` has operand `n + 1` as its guard and `n` as its value.
    finder: InterpreterFallback,
    arm_count: usize,
    has_only_ranges: bool,
    cache: RefCell<Vec<(Val, Rc<[usize]>)>>,
}

impl LiteralCases {
    fn new(switch: &SwitchCasesCollection) -> Self {
        let none = Position::NONE;
        let arm_count = switch.expressions.len();
        let numbered_arm =
            |n: usize| BinaryExpr { lhs: operand(n + 1, none), rhs: Expr::IntegerConstant(n as i64, none) };
        let cases = SwitchCasesCollection {
            expressions: (0..arm_count).map(numbered_arm).collect(),
            cases: switch.cases.clone(),
            ranges: Default::default(),
            def_case: None,
        };
        let finder = Stmt::Switch((operand(0, none), cases).into(), none);

        // Rhai lists each distinct range among the literals as well, so equal counts mean that there are no others.
        let mut distinct_ranges = BTreeSet::new();
        for range in &switch.ranges {
            distinct_ranges.insert(match range {
                RangeCase::ExclusiveInt(range, _) => (range.start, range.end, false),
                RangeCase::InclusiveInt(range, _) => (*range.start(), *range.end(), true),
            });
        }
        Self {
            finder: InterpreterFallback::new(Expr::Stmt(StmtBlock::new([finder], none, none).into())),
            arm_count,
            has_only_ranges: distinct_ranges.len() == switch.cases.len(),
            cache: RefCell::default(),
        }
    }

    /// The indices of the arms that list `value`, in order. `None` means that no arm can.
    #[inline]
    fn arms_of(&self, run: &mut HookRun, value: &Val) -> EvalResult<Option<Rc<[usize]>>> {
        // A value that is itself a range is foreign, and can equal one of those literals.
        if self.has_only_ranges && !matches!(value, Val::Foreign(_)) {
            return Ok(None);
        }
        for (known, arms) in self.cache.borrow().iter() {
            if known == value {
                return Ok(Some(arms.clone()));
            }
        }
        Ok(Some(self.ask_rhai(run, value)?))
    }

    #[cold]
    fn ask_rhai(&self, run: &mut HookRun, value: &Val) -> EvalResult<Rc<[usize]>> {
        if value.needs_validation() {
            return self.find_arms(run, value);
        }
        // The cache is not game state, so a miss must not show in what the hook has used.
        let usage = run.usage;
        let limits = run.limits();
        let arms = meter::isolated(limits, || {
            run.usage = Usage::start(limits, LOWERED_OPERATION);
            self.find_arms(run, value)
        });
        run.usage = usage;

        let arms = arms?;
        let mut cache = self.cache.borrow_mut();
        if cache.len() < MAX_CACHED_VALUES {
            cache.push((value.clone(), arms.clone()));
        }
        Ok(arms)
    }

    fn find_arms(&self, run: &mut HookRun, value: &Val) -> EvalResult<Rc<[usize]>> {
        // Rhai takes the first arm whose guard holds. Turning that guard off reveals the next one.
        let mut operands = vec![Val::Bool(true); 1 + self.arm_count];
        operands[0] = value.clone();
        let mut arms = Vec::new();
        while let Val::Int(arm) = self.finder.eval(run, &operands)? {
            arms.push(arm as usize);
            operands[arm as usize + 1] = Val::Bool(false);
        }
        Ok(arms.into())
    }
}

impl<'a> Builder<'a> {
    pub fn switch(&mut self, subject: &'a Expr, switch: &'a SwitchCasesCollection) -> LowerResult {
        let subject = self.expression(subject)?;
        // Rhai pays only for the arm that it takes, which is a block and so counts itself.
        let operations = self.operations + 1;
        let mut arms = Vec::new();
        for arm in &switch.expressions {
            arms.push(Arm { guard: self.condition(&arm.lhs)?, body: self.expression(&arm.rhs)? });
        }
        self.operations = operations;

        let literals = LiteralCases::new(switch);
        let ranges = switch.ranges.to_vec();
        let default_arm = switch.def_case;
        Ok(Code::new(move |frame| {
            let value = subject.eval(frame)?;
            // The order is Rhai's: literals, then ranges, then `_`.
            let by_literal = literals.arms_of(frame.run, &value)?;
            let by_literal = by_literal.as_deref().unwrap_or_default().iter().copied();
            let by_range = ranges.iter().filter(|range| range_contains(range, &value)).map(RangeCase::index);
            for index in by_literal.chain(by_range).chain(default_arm) {
                let arm = &arms[index];
                if arm.guard.test(frame)? {
                    return arm.body.eval(frame);
                }
            }
            Ok(Val::Unit)
        }))
    }
}

#[inline]
fn range_contains(range: &RangeCase, value: &Val) -> bool {
    match *value {
        Val::Int(n) => range.contains_int(n),
        Val::Float(x) => range.contains_float(x),
        _ => false,
    }
}
