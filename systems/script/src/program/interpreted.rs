//! The form in which Rhai's interpreter gets a body. Lowering and the checker read the body as it was written.

use rhai::{Dynamic, Expr, FlowControl, Map, Stmt};

use super::rewrite::{Rewriter, Role, rewrite};
use crate::fault::ThrownFault;
use crate::handles::GAME;
use crate::interpreter::{extension, refund_operations};
use crate::limits::Limits;
use crate::probes::{add_probes, charge_copy};
use crate::value::script_type_name;

/// `body` as the interpreter is to run it.
pub(crate) fn interpreted_form(body: &Expr, limits: Limits) -> Expr {
    let mut body = body.clone();
    rewrite(&mut body, &mut HideInternals);
    add_probes(&mut body, limits);
    body
}

/// Keeps from a script two things that values carry, and that no save would keep.
struct HideInternals;

impl Rewriter for HideInternals {
    /// Rhai marks the value of a constant as read-only, and the mark stays on it wherever it is moved: into an array,
    /// out of a function, and so on. A clone has no mark. So only a chain that starts at the constant itself is refused.
    fn expression(&mut self, expr: &mut Expr, role: Role) {
        if role == Role::Value && is_read_only(expr) {
            let constant = expr.clone();
            *expr = extension(constant.start_position(), move |context| {
                refund_operations(1);
                let value = context.eval_expression_tree(&(&constant).into())?;
                // Rhai has made one copy, and this makes another.
                charge_copy(&value)?;
                charge_copy(&value)?;
                Ok(value.flatten_clone())
            });
        }
    }

    fn statement(&mut self, statement: &mut Stmt) {
        if let Stmt::TryCatch(flow, _) = statement {
            reduce_caught_faults(flow);
        }
    }
}

/// Whether it is `global::NAME`, `module::NAME` or the engine's `game`. Rhai itself clones a local constant.
pub(crate) fn is_read_only(expr: &Expr) -> bool {
    let Expr::Variable(variable, ..) = expr else { return false };
    let (local_index, name, namespace, _) = &**variable;
    !namespace.is_empty() || (name == GAME && local_index.is_none())
}

/// Starts a `catch` block by reducing the error in its variable to what a script may see.
fn reduce_caught_faults(flow: &mut FlowControl) {
    let Expr::Variable(variable, _, position) = &flow.expr else { return };
    let name = variable.1.clone();
    let reduce = extension(*position, move |context| {
        refund_operations(2);
        let Some(caught) = context.scope_mut().get_mut(&name) else { return Ok(Dynamic::UNIT) };
        if let Some(text) = caught.read_lock::<ThrownFault>().map(|fault| fault.caught.clone()) {
            *caught = text.into();
        } else if let Ok(mut error) = caught.as_map_mut() {
            hide_rust_type(&mut error);
        }
        Ok(Dynamic::UNIT)
    });
    flow.branch.statements_mut().insert(0, Stmt::Expr(Box::new(reduce)));
}

/// Rhai's errors about a value of the wrong type name it by its path in Rust.
fn hide_rust_type(error: &mut Map) {
    let text = |key: &str| Some(error.get(key)?.as_immutable_string_ref().ok()?.clone());
    let (Some(kind), Some(actual), Some(message)) = (text("error"), text("actual"), text("message")) else { return };
    if kind.starts_with("ErrorMismatch") {
        let name = script_type_name(&actual);
        error.insert("message".into(), message.replacen(actual.as_str(), name, 1).into());
        error.insert("actual".into(), name.into());
    }
}
