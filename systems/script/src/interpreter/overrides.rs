//! Functions of Rhai's standard library that are withdrawn or mended.

use rhai::{Array, Dynamic, EvalAltResult, FuncRegistration, Module, Position};

use super::RhaiResult;

/// They would wait on the clock, list things in hash order, or mark a value in a way that no save keeps.
pub(super) const WITHDRAWN: [&str; 3] = ["sleep", "get_fn_metadata_list", "set_tag"];

pub(super) fn module() -> Module {
    fn refuse(name: &str) -> RhaiResult<()> {
        Err(EvalAltResult::ErrorFunctionNotFound(format!("{name} ()"), Position::NONE).into())
    }
    let [sleep, list, set_tag] = WITHDRAWN;
    let mut module = Module::new();
    module.set_native_fn(sleep, move |_: i64| refuse(sleep));
    module.set_native_fn(sleep, move |_: f32| refuse(sleep));
    module.set_native_fn(list, move || refuse(list));
    module.set_native_fn(list, move |_: &str| refuse(list));
    module.set_native_fn(list, move |_: &str, _: i64| refuse(list));
    for name in [set_tag, "set$tag"] {
        module.set_native_fn(name, move |_: Dynamic, _: i64| refuse(set_tag));
    }

    // Rhai's own leave the copy of a constant read-only inside the array. A clone is always writable.
    let changing = |name| FuncRegistration::new(name).with_purity(false);
    changing("push").set_into_module(&mut module, |array: &mut Array, item: Dynamic| array.push(item.clone()));
    changing("insert").set_into_module(&mut module, |array: &mut Array, index: i64, item: Dynamic| {
        let length = array.len() as i64;
        let index = if index < 0 { length.saturating_add(index).max(0) } else { index.min(length) };
        array.insert(index as usize, item.clone());
    });
    // Likewise the variable of a `for` over an array that was written with constants.
    module.set_iter(std::any::TypeId::of::<Array>(), |array: Dynamic| {
        let may_be_constant = |item: &Dynamic| item.is_read_only() || item.is_array() || item.is_map();
        let writable = move |item: Dynamic| if may_be_constant(&item) { item.flatten_clone() } else { item };
        Box::new(array.cast::<Array>().into_iter().map(writable))
    });
    module
}
