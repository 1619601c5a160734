//! Nodes of our own in Rhai's syntax tree, and script functions whose body we supply.

use std::rc::Rc;

use rhai::{CustomExpr, Dynamic, Engine, EvalContext, Expr, OptimizationLevel, Position, ScriptFuncDef, Token};

use super::usage::refund_operations;
use crate::fault::RhaiResult;

/// To Rhai, an extension is custom syntax that starts with this word. No script can spell it.
const KEYWORD: &str = "$extension";

#[derive(Clone)]
struct Extension(Rc<dyn Fn(&mut EvalContext) -> RhaiResult>);

/// An expression that the interpreter evaluates by calling `evaluate`.
pub(crate) fn extension(position: Position, evaluate: impl Fn(&mut EvalContext) -> RhaiResult + 'static) -> Expr {
    let node = CustomExpr {
        inputs: std::iter::empty().collect(),
        tokens: std::iter::once(KEYWORD.into()).collect(),
        state: Dynamic::from(Extension(Rc::new(evaluate))),
        scope_may_be_changed: false,
        self_terminated: false,
    };
    Expr::Custom(Box::new(node), position)
}

/// `definition` with another body.
pub(crate) fn with_body(definition: &ScriptFuncDef, body: Rc<Expr>) -> ScriptFuncDef {
    // Rhai does not export the type of a body, so only its parser can make one. It parses a function that is nothing
    // but an extension, and that evaluates `body`.
    let extension = Extension(Rc::new(move |context| {
        // Rhai has counted the stub's statement and its expression.
        refund_operations(2);
        context.eval_expression_tree(&(&*body).into())
    }));
    let mut parser = Engine::new_raw();
    parser.set_optimization_level(OptimizationLevel::None);
    register(&mut parser, Dynamic::from(extension));
    #[allow(deprecated, reason = "Rhai marks its unstable interfaces so, and its version is pinned")]
    parser.on_parse_token(|token, _, _| match token {
        Token::Identifier(name) if name.as_str() == "body" => Token::Identifier(Box::new(KEYWORD.into())),
        other => other,
    });
    let parsed = parser.compile("fn stub() { body }").expect("it is a function");
    let stub = parsed.iter_fn_def().next().expect("it is a function");
    ScriptFuncDef {
        body: stub.body.clone(),
        name: definition.name.clone(),
        access: definition.access,
        this_type: definition.this_type.clone(),
        params: definition.params.clone(),
        comments: stub.comments.clone(),
    }
}

/// Lets `engine` evaluate extensions.
pub(super) fn enable(engine: &mut Engine) {
    register(engine, Dynamic::UNIT);
}

/// `parsed` is the extension that the parser makes of [`KEYWORD`].
fn register(engine: &mut Engine, parsed: Dynamic) {
    engine.register_custom_syntax_with_state_raw(
        KEYWORD,
        move |_, _, state| {
            state.clone_from(&parsed);
            Ok(None)
        },
        false,
        |context, _, state| {
            let extension = state.read_lock::<Extension>().expect("only this module makes the node");
            (extension.0)(context)
        },
    );
}
