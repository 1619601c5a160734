//! Puts every function of Rhai's library that can handle a large value behind the meter.
//!
//! The wrappers are made from the library's own list of functions, so none can be forgotten. One that
//! [`Cost`] does not know by name gets the dearest price.

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};
use std::rc::Rc;

use rhai::{
    Array, Blob, Caches, Dynamic, Engine, EvalContext, FnPtr, FuncInfo, FuncRegistration, Map, Module,
    NativeCallContext, RhaiFunc, Scope,
};

use super::library_costs::{Call, Cost};
use super::text_places::{clamp_arguments, takes_places};
use crate::fault::RhaiResult;
use crate::limits::Limits;
use crate::meter;
use crate::value::Text;

/// A module that hides the functions of `library` behind metered ones.
pub(super) fn module(library: &[Rc<Module>], limits: Limits) -> Module {
    let mut engine = Engine::new_raw();
    for module in library {
        engine.register_global_module(module.clone());
    }
    let signature = |info: FuncInfo| {
        let types = &info.metadata.param_types;
        let name = &info.metadata.name;
        // `blob` is the only function that makes a large value out of small ones.
        let is_metered = name == "blob" || types.iter().any(|&ty| may_be_large(ty));
        is_metered.then(|| (name.to_string(), types.to_vec()))
    };

    let mut module = Module::new();
    for (name, types) in engine.collect_fn_metadata(None, signature, true) {
        let original = resolve(&engine, &name, &types);
        let cost = Cost::of(&name, &types);
        // An array's `get` only reads, but lacks the mark that lets a constant be its receiver, as it can in lowered code.
        let is_pure = original.is_pure() || name == "get";
        let function = metered(original, is_pure, takes_places(&name, &types), cost, limits);
        FuncRegistration::new(name).set_into_module_raw(&mut module, types, function);
    }
    module
}

fn may_be_large(ty: TypeId) -> bool {
    [TypeId::of::<Array>(), TypeId::of::<Map>(), TypeId::of::<Blob>(), TypeId::of::<Text>(), TypeId::of::<Dynamic>()]
        .contains(&ty)
}

/// The function that `engine` calls for this signature. A module does not hand out its functions, but the cache of
/// resolved names does, so this calls it on empty values, and reads the cache.
fn resolve(engine: &Engine, name: &str, types: &[TypeId]) -> RhaiFunc {
    let mut global = engine.new_global_runtime_state();
    let mut caches = Caches::new();
    // Rhai caches a function when it is called for the second time.
    for _ in 0..2 {
        let mut values: Vec<Dynamic> = types.iter().map(|&ty| empty_value(ty)).collect();
        let mut args: Vec<&mut Dynamic> = values.iter_mut().collect();
        let mut scope = Scope::new();
        let mut context = EvalContext::new(engine, &mut global, &mut caches, &mut scope, None);
        let _ = context.call_native_fn_raw(name, true, &mut args);
    }
    let entry = caches.fn_resolution_cache_mut().dict.values().flatten().next();
    entry.unwrap_or_else(|| panic!("`empty_value` lacks a type that `{name}` takes")).func.clone()
}

fn empty_value(ty: TypeId) -> Dynamic {
    /// It fits no parameter but one that takes anything.
    #[derive(Clone)]
    struct Anything;

    let makers: [(TypeId, fn() -> Dynamic); 13] = [
        (TypeId::of::<Array>(), || Array::new().into()),
        (TypeId::of::<Map>(), || Map::new().into()),
        (TypeId::of::<Blob>(), || Dynamic::from_blob(Blob::new())),
        (TypeId::of::<Text>(), || Text::new().into()),
        (TypeId::of::<FnPtr>(), || FnPtr::new("f").expect("it is a name").into()),
        (TypeId::of::<i64>(), || Dynamic::ZERO),
        (TypeId::of::<f32>(), || Dynamic::from_float(0.0)),
        (TypeId::of::<char>(), || ' '.into()),
        (TypeId::of::<bool>(), || Dynamic::FALSE),
        (TypeId::of::<()>(), || Dynamic::UNIT),
        (TypeId::of::<Range<i64>>(), || (0..0).into()),
        (TypeId::of::<RangeInclusive<i64>>(), || (0..=0).into()),
        (TypeId::of::<Dynamic>(), || Dynamic::from(Anything)),
    ];
    makers.iter().find(|(known, _)| *known == ty).map_or(Dynamic::UNIT, |(_, make)| make())
}

fn metered(original: RhaiFunc, is_pure: bool, takes_places: bool, cost: Cost, limits: Limits) -> RhaiFunc {
    let is_method = original.is_method();
    let has_context = original.has_context();
    let func = Rc::new(move |context: Option<NativeCallContext>, args: &mut [&mut Dynamic]| -> RhaiResult {
        if takes_places {
            clamp_arguments(args);
        }
        let call = Call { cost, limits: &limits, is_method, is_pure };
        let result = call.run(args, |args| match &original {
            RhaiFunc::Pure { func, .. } | RhaiFunc::Method { func, .. } => func(context, args),
            plugin => plugin.get_plugin_fn().expect("the library has only natives").call(context, args),
        });
        result.inspect_err(|error| meter::note_error(error))
    });
    if is_method {
        RhaiFunc::Method { func, has_context, is_pure, is_volatile: true }
    } else {
        RhaiFunc::Pure { func, has_context, is_pure, is_volatile: true }
    }
}
