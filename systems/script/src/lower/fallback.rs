//! Hands a single operation to Rhai's interpreter, when lowered code meets operands that it does not handle.

use std::cell::OnceCell;

use rhai::{Dynamic, Expr, FnCallExpr, Namespace, Position};

use super::frame::{EvalResult, HookRun, at};
use crate::fault::RhaiResult;
use crate::probes::{charge_copy, probed_operation};
use crate::value::{Val, ValueSize, from_dynamic, to_dynamic};

/// One operation of the source, with [`operand`]s in place of its subexpressions.
///
/// Lowered code has already evaluated those, so their side effects do not happen twice. The operation keeps its source
/// positions, so its errors are exactly those of the interpreter.
pub(super) struct InterpreterFallback {
    operation: Expr,
    /// Made on first use, as most fallbacks never run.
    probed: OnceCell<Box<Expr>>,
}

/// The work of entering the interpreter and leaving it.
const FALLBACK_WORK: u64 = 300;

/// The variable that stands for the operand of this index. No script can spell its name.
pub(super) fn operand(index: usize, position: Position) -> Expr {
    Expr::Variable(Box::new((None, format!("${index}").into(), Namespace::NONE, 0)), None, position)
}

/// `call` with operands for its arguments, numbered from `first`.
///
/// `position_of` is where Rhai shows an error about an argument: at its start in a function, but not in a method.
pub(super) fn with_operands(call: &FnCallExpr, first: usize, position_of: fn(&Expr) -> Position) -> Box<FnCallExpr> {
    let mut call = Box::new(call.clone());
    for (index, arg) in call.args.iter_mut().enumerate() {
        *arg = operand(first + index, position_of(arg));
    }
    call
}

impl InterpreterFallback {
    pub fn new(operation: Expr) -> Self {
        Self { operation, probed: OnceCell::new() }
    }

    pub fn of_call(call: &FnCallExpr, position: Position) -> Self {
        Self::new(Expr::FnCall(with_operands(call, 0, Expr::start_position), position))
    }

    #[cold]
    pub fn eval(&self, run: &mut HookRun, operands: &[Val]) -> EvalResult {
        self.charge_operands(None, operands)?;
        let (result, _) = self.interpret(run, &mut operands.iter().map(to_dynamic));
        self.convert(&result?)
    }

    /// For an operation that may change its first operand, even if it then fails.
    #[cold]
    pub fn eval_mutating(&self, run: &mut HookRun, first: &mut Val, rest: &[Val]) -> EvalResult {
        self.charge_operands(Some(first), rest)?;
        let (result, changed) = self.eval_dynamic(run, to_dynamic(first), rest);
        let charged = at(charge_copy(&changed), self.operation.position());
        *first = from_dynamic(&changed);
        let result = result?;
        charged?;
        self.convert(&result)
    }

    /// For an operation whose first operand is a constant, which it is an error to change.
    #[cold]
    pub fn eval_on_constant(&self, run: &mut HookRun, first: &Val, rest: &[Val]) -> EvalResult {
        self.charge_operands(Some(first), rest)?;
        let (result, _) = self.eval_dynamic(run, to_dynamic(first).into_read_only(), rest);
        self.convert(&result?)
    }

    /// Charges for converting the operands. It must come first: lists that share their items grow when converted.
    pub fn charge_operands(&self, first: Option<&Val>, rest: &[Val]) -> EvalResult<()> {
        let mut size = ValueSize::default();
        for operand in first.into_iter().chain(rest) {
            size.add(operand);
        }
        at(size.charge_made(FALLBACK_WORK + size.copy_work()), self.operation.position())
    }

    fn convert(&self, result: &Dynamic) -> EvalResult {
        at(charge_copy(result), self.operation.position())?;
        Ok(from_dynamic(result))
    }

    /// Returns the result, and what became of the first operand. The caller has charged for the operands.
    pub fn eval_dynamic(&self, run: &mut HookRun, first: Dynamic, rest: &[Val]) -> (RhaiResult, Dynamic) {
        self.interpret(run, &mut std::iter::once(first).chain(rest.iter().map(to_dynamic)))
    }

    fn interpret(&self, run: &mut HookRun, operands: &mut dyn Iterator<Item = Dynamic>) -> (RhaiResult, Dynamic) {
        let engine = run.interpreter.engine(run.uses_power);
        let probed = self.probed.get_or_init(|| Box::new(probed_operation(&self.operation, *run.limits())));
        let HookRun { program, depth, .. } = *run;
        run.interpreter
            .resume(Some(run.sim), &mut run.usage, || program.evaluate_expression(engine, probed, operands, depth))
    }
}
