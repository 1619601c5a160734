//! Functions of Rhai's standard library that are withdrawn or replaced.

use rhai::{Array, Dynamic, EvalAltResult, FuncRegistration, Module, Position};

use crate::fault::RhaiResult;

/// They would wait on the clock, list things in hash order, or mark a value in a way that no save keeps.
pub(super) const WITHDRAWN: [&str; 3] = ["sleep", "get_fn_metadata_list", "set_tag"];

pub(super) fn module() -> Module {
    let mut module = Module::new();
    withdraw_functions(&mut module);
    make_array_items_writable(&mut module);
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

/// Rhai's own `push`, `insert` and `for` keep the read-only flag on a value that was copied from a constant, so that
/// changing the copy fails. A clone is always writable.
fn make_array_items_writable(module: &mut Module) {
    let mutating = |name| FuncRegistration::new(name).with_purity(false);
    mutating("push").set_into_module(module, |array: &mut Array, item: Dynamic| array.push(item.clone()));
    mutating("insert").set_into_module(module, |array: &mut Array, index: i64, item: Dynamic| {
        let length = array.len() as i64;
        let index = if index < 0 { length.saturating_add(index).max(0) } else { index.min(length) };
        array.insert(index as usize, item.clone());
    });
    module.set_iter(std::any::TypeId::of::<Array>(), |array: Dynamic| {
        Box::new(array.cast::<Array>().into_iter().map(into_writable))
    });
}

fn into_writable(item: Dynamic) -> Dynamic {
    let may_hold_constant = item.is_read_only() || item.is_array() || item.is_map();
    if may_hold_constant { item.flatten_clone() } else { item }
}
