//! A [`Program`] as the Rhai module that its importers see.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rhai::{
    Dynamic, EvalAltResult, Expr, FuncRegistration, GlobalRuntimeState, Module, NativeCallContext, Position, RhaiFunc,
};

use super::syntax::{Node, walk};
use super::{EvalState, Function, Program};
use crate::fault::RhaiResult;
use crate::limits::MAX_IMPORT_DEPTH;
use crate::meter::{self, Metered};
use crate::probes::charge_copy;
use crate::value::Text;

/// The work of exporting one function.
const FUNCTION_WORK: u64 = 2_000;

/// The imports of imports that a file names, as `inner` in `module::inner::function()`.
///
/// Rhai indexes a module under every path that leads to it, and where modules share imports, the paths double with
/// each level. So a module is given only the imports that its importer asks for.
#[derive(Default)]
pub(crate) struct NestedImports(BTreeMap<Text, NestedImports>);

impl NestedImports {
    pub fn named_by(program: &Program) -> Self {
        let mut all = Self::default();
        for body in program.bodies() {
            walk(body, &mut |node| {
                let namespace = match node {
                    Node::Call(call, _) => &call.namespace,
                    Node::Chain { root: Expr::Variable(variable, ..), .. } => &variable.2,
                    _ => return,
                };
                let mut level = &mut all;
                for part in namespace.path.iter().skip(1).take(MAX_IMPORT_DEPTH + 1) {
                    level = level.0.entry(part.name.clone()).or_default();
                }
            });
        }
        all
    }
}

/// What an importer sees of `program`: its constants, its public functions, and those of its imports in `nested`.
///
/// Each function runs in its own file's environment. In a module that Rhai built, it would share the importer's
/// cache of resolved names, and so could call the importer's helper in place of its own of the same name.
pub(crate) fn exports(program: &Rc<Program>, nested: &NestedImports) -> Metered<Module> {
    meter::spend(FUNCTION_WORK * (1 + program.functions.len() as u64))?;
    let mut module = Module::new();
    for (name, value) in &program.constants {
        // The module and its index have a copy each.
        charge_copy(value)?;
        charge_copy(value)?;
        module.set_var(name.as_str(), value.clone());
    }
    for (alias, inner) in &nested.0 {
        if let Some(import) = program.top_level_import(alias) {
            module.set_sub_module(alias.as_str(), exports(&program.imports[import].1, inner)?);
        }
    }
    for (index, function) in program.functions.iter().enumerate() {
        if function.is_private || function.is_closure() {
            continue;
        }
        let callee = program.clone();
        let func = Rc::new(move |context: Option<NativeCallContext>, args: &mut [&mut Dynamic]| {
            call_export(&callee, &callee.functions[index], &context.expect("it asked for a context"), args)
        });
        let native = RhaiFunc::Pure { func, has_context: true, is_pure: true, is_volatile: true };
        let types = vec![TypeId::of::<Dynamic>(); function.params.len()];
        FuncRegistration::new(function.name.as_str()).set_into_module_raw(&mut module, types, native);
    }
    module.build_index();
    Ok(module)
}

fn call_export(
    program: &Program,
    function: &Function,
    caller: &NativeCallContext,
    args: &mut [&mut Dynamic],
) -> RhaiResult {
    let has_callback = args.iter().any(|arg| arg.is_fnptr());
    let mut args = args.iter_mut().map(|arg| arg.take());
    let result = if has_callback {
        let mut state = EvalState::new(environment_with_caller(program, caller));
        state.call(caller.engine(), &function.params, &function.interpreted, None, &mut args)
    } else {
        program.evaluate(caller.engine(), function, None, &mut args, caller.call_level())
    };
    result.map_err(|error| error_in_call(program, function, error, caller.call_position()))
}

/// A callback's code is in the caller's file, so that must stay visible. Where names clash, those of `program` win.
fn environment_with_caller(program: &Program, caller: &NativeCallContext) -> GlobalRuntimeState {
    let own = &program.environment;
    let mut global = caller.global_runtime_state().clone();
    global.lib.extend(own.lib.iter().cloned());
    global.extend(own.scan_imports_raw().map(|(alias, module)| (alias.clone(), module.clone())));
    global.source.clone_from(&own.source);
    global.embedded_module_resolver.clone_from(&own.embedded_module_resolver);

    let mut constants = BTreeMap::new();
    if let Some(callers_constants) = &global.constants {
        constants.extend(callers_constants.borrow().clone());
    }
    if let Some(own_constants) = &own.constants {
        constants.extend(own_constants.borrow().clone());
    }
    for value in constants.values() {
        // If this is too much, the function's first operation fails.
        let _ = charge_copy(value);
    }
    global.constants = Some(Rc::new(RefCell::new(constants)));
    global
}

/// Wraps an error that leaves `function`, which was called at `position`, exactly as Rhai would.
#[cold]
pub(crate) fn error_in_call(
    program: &Program,
    function: &Function,
    mut error: Box<EvalAltResult>,
    position: Position,
) -> Box<EvalAltResult> {
    // Limit errors and `exit` pass through every call unwrapped.
    if error.is_system_exception() || error.is_pseudo_error() {
        error.set_position(position);
        return error;
    }
    EvalAltResult::ErrorInFunctionCall(function.name.to_string(), program.path.to_string(), error, position).into()
}
