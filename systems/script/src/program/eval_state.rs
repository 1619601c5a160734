//! The state that Rhai's interpreter needs to evaluate an expression.

use rhai::{Caches, Dynamic, Engine, EvalAltResult, EvalContext, Expr, GlobalRuntimeState, Scope};

use crate::fault::RhaiResult;
use crate::value::Text;

/// A file's environment, Rhai's cache of resolved functions, and the variables in scope.
pub(crate) struct EvalState {
    pub global: GlobalRuntimeState,
    caches: Caches,
    pub scope: Scope<'static>,
}

impl EvalState {
    pub fn new(global: GlobalRuntimeState) -> Self {
        Self { global, caches: Caches::new(), scope: Scope::new() }
    }

    pub fn evaluate(&mut self, engine: &Engine, expr: &Expr, this: Option<&mut Dynamic>) -> RhaiResult {
        EvalContext::new(engine, &mut self.global, &mut self.caches, &mut self.scope, this)
            .eval_expression_tree(&expr.into())
    }

    /// Calls a function by evaluating its body directly. Rhai's own call would replace the position of a limit error
    /// with that of its caller.
    pub fn call(
        &mut self,
        engine: &Engine,
        params: &[Text],
        body: &Expr,
        this: Option<&mut Dynamic>,
        args: &mut dyn Iterator<Item = Dynamic>,
    ) -> RhaiResult {
        self.scope.extend(params.iter().map(Text::as_str).zip(args));
        let result = self.evaluate(engine, body, this);
        self.scope.clear();

        // Rhai passes `return` up as an error.
        result.or_else(|error| match *error {
            EvalAltResult::Return(value, _) => Ok(value),
            _ => Err(error),
        })
    }
}
