//! Runs the functions and expressions of a [`Program`] in Rhai's interpreter.

use rhai::{Dynamic, Engine, Expr};
use tickstone_sim::Sim;

use super::{EvalState, Function, Program};
use crate::fault::RhaiResult;
use crate::interpreter::{Interpreter, This, hook_result};
use crate::value::{Val, from_dynamic, to_dynamic};

impl Program {
    /// Calls one of its functions on an instance. What that wrote to `this` before an error stays written.
    pub fn interpret_hook(
        &self,
        interpreter: &Interpreter,
        sim: &mut Sim,
        function: &Function,
        this: &mut This,
        args: &[Val],
    ) -> RhaiResult<Val> {
        let engine = interpreter.engine(self.uses_power);
        let mut object = this.to_object(&function.field_access);
        let result = interpreter.enter(Some(sim), || {
            self.evaluate(engine, function, Some(&mut object), &mut args.iter().map(to_dynamic), 0)
        });

        // Both steps run even after an error, because the fields must be fit to save either way.
        let stored = this.store(&object, &function.field_access).map_err(Into::into);
        let validated = this.validate(&function.field_access, &interpreter.limits);
        hook_result(result.map(|value| from_dynamic(&value)), validated.and(stored))
    }

    /// Runs one of its functions, `depth` calls down.
    pub fn evaluate(
        &self,
        engine: &Engine,
        function: &Function,
        this: Option<&mut Dynamic>,
        args: &mut dyn Iterator<Item = Dynamic>,
        depth: usize,
    ) -> RhaiResult {
        let mut state = self.take_eval_state(depth);
        let result = state.call(engine, &function.params, &function.interpreted, this, args);
        self.eval_state.set(Some(state));
        result
    }

    /// Evaluates an expression with `operands` in the variables `$0`, `$1` and so on.
    /// Returns the result, and what `$0` holds afterwards.
    pub fn evaluate_expression(
        &self,
        engine: &Engine,
        expr: &Expr,
        operands: &mut dyn Iterator<Item = Dynamic>,
        depth: usize,
    ) -> (RhaiResult, Dynamic) {
        let mut state = self.take_eval_state(depth);
        for (index, value) in operands.enumerate() {
            state.scope.push_dynamic(format!("${index}"), value);
        }
        let result = state.evaluate(engine, expr, None);
        let first_operand = state.scope.remove::<Dynamic>("$0").unwrap_or_default();
        state.scope.clear();
        self.eval_state.set(Some(state));
        (result, first_operand)
    }

    /// Takes the cached state. A nested call finds it gone, and makes its own.
    fn take_eval_state(&self, depth: usize) -> Box<EvalState> {
        let mut state = self.eval_state.take().unwrap_or_else(|| Box::new(EvalState::new(self.environment.clone())));
        state.global.level = depth;
        // Rhai limits the imports of one run, and would otherwise add up those of every call.
        state.global.num_modules_loaded = 0;
        state
    }
}
