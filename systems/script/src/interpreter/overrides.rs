//! Functions of Rhai's standard library that are withdrawn or replaced.

use rhai::{Dynamic, EvalAltResult, Module, Position};

use super::{float_bytes, json, sorting};
use crate::fault::RhaiResult;

/// They would wait on the clock, list things in hash order, or mark a value in a way that no save keeps.
pub(super) const WITHDRAWN: [&str; 3] = ["sleep", "get_fn_metadata_list", "set_tag"];

pub(super) fn module() -> Module {
    let mut module = Module::new();
    withdraw_functions(&mut module);
    float_bytes::register(&mut module);
    json::register(&mut module);
    sorting::register(&mut module);
    module
}

/// A function cannot be removed from Rhai's library, so each of its overloads is hidden behind one that fails.
fn withdraw_functions(module: &mut Module) {
    fn refuse(name: &str) -> RhaiResult<()> {
        Err(EvalAltResult::ErrorFunctionNotFound(format!("{name} ()"), Position::NONE).into())
    }
    let [sleep, list, set_tag] = WITHDRAWN;
    module.set_native_fn(sleep, move |_: i64| refuse(sleep));
    module.set_native_fn(sleep, move |_: f32| refuse(sleep));
    module.set_native_fn(list, move || refuse(list));
    module.set_native_fn(list, move |_: &str| refuse(list));
    module.set_native_fn(list, move |_: &str, _: i64| refuse(list));
    for name in [set_tag, "set$tag"] {
        module.set_native_fn(name, move |_: Dynamic, _: i64| refuse(set_tag));
    }
}
