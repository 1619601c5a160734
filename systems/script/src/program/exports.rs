//! A [`Program`] as the Rhai module that its importers see.

use std::any::TypeId;
use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;

use rhai::{
    Dynamic, EvalAltResult, FuncRegistration, GlobalRuntimeState, Module, NativeCallContext, Position, RhaiFunc,
};

use super::{EvalState, Function, Program};
use crate::fault::RhaiResult;

/// What an importer sees of `program`: its constants, its own imports, and its public functions.
///
/// Each function runs in its own file's environment. In a module that Rhai built, it would share the importer's
/// cache of resolved names, and so could call the importer's helper in place of its own of the same name.
pub(crate) fn exports(program: &Rc<Program>) -> Module {
    let mut module = Module::new();
    for (name, value) in &program.constants {
        module.set_var(name.as_str(), value.clone());
    }
    for (alias, import) in program.environment.scan_imports_raw() {
        module.set_sub_module(alias.as_str(), import.clone());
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
    module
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
