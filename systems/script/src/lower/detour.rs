//! Single operations handed to Rhai.

use rhai::{Dynamic, Expr, FnCallExpr, Namespace, Position};

use super::frame::{Flow, Run};
use crate::interpreter::RhaiResult;
use crate::value::Val;
use crate::value::dynamic::{from_dynamic, to_dynamic};

/// One operation of the source, at its own positions, with [`operand`]s where its parts were.
pub(super) struct Detour(pub Expr);

/// The variable that stands for the operand of this index. No script can spell its name.
pub(super) fn operand(index: usize, position: Position) -> Expr {
    Expr::Variable(Box::new((None, format!("${index}").into(), Namespace::NONE, 0)), None, position)
}

/// `call` with operands for its arguments, numbered from `first`.
pub(super) fn with_operands(call: &FnCallExpr, first: usize) -> Box<FnCallExpr> {
    let args = (first..).zip(&call.args).map(|(index, arg)| operand(index, arg.start_position())).collect();
    Box::new(FnCallExpr { args, ..call.clone() })
}

impl Detour {
    pub fn of_call(call: &FnCallExpr, position: Position) -> Self {
        Self(Expr::FnCall(with_operands(call, 0), position))
    }

    #[cold]
    pub fn take(&self, run: &mut Run, operands: &[Val]) -> Flow {
        Ok(from_dynamic(&self.evaluate(run, operands.iter().map(to_dynamic)).0?))
    }

    /// For an operation that may change its first operand, even if it then fails.
    #[cold]
    pub fn take_changing(&self, run: &mut Run, first: &mut Val, rest: &[Val]) -> Flow {
        let (result, changed) = self.evaluate(run, [&*first].into_iter().chain(rest).map(to_dynamic));
        *first = from_dynamic(&changed);
        Ok(from_dynamic(&result?))
    }

    /// For an operation whose first operand is a constant, which it is an error to change.
    #[cold]
    pub fn take_on_constant(&self, run: &mut Run, first: &Val, rest: &[Val]) -> Flow {
        let operands = [to_dynamic(first).into_read_only()].into_iter().chain(rest.iter().map(to_dynamic));
        Ok(from_dynamic(&self.evaluate(run, operands).0?))
    }

    /// Gives the result, and what became of the first operand.
    pub fn evaluate(&self, run: &mut Run, operands: impl Iterator<Item = Dynamic>) -> (RhaiResult, Dynamic) {
        let (engine, program, depth) = (run.interpreter.engine(run.uses_power), run.program, run.depth);
        let variables = operands.enumerate().map(|(index, value)| (format!("${index}"), value));
        run.interpreter
            .resume(Some(run.sim), &mut run.usage, || program.evaluate_part(engine, &self.0, variables, depth))
    }
}
