//! Puts the table of natives into a Rhai module.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::{Dynamic, EvalAltResult, FnPtr, FuncRegistration, Module, NativeCallContext, Position, RhaiFunc};

use super::scoped_sim;
use crate::api::{Api, CallForm, Native, NativeBody};
use crate::fault::{Fault, RhaiResult};
use crate::limits::Limits;
use crate::meter;
use crate::value::{Color, Handle, NameKind, Text, Type, Val, ValueSize, to_dynamic, to_storable};

const MAX_ARGUMENTS: usize = 8;

/// What Rhai must do with a native's result.
#[derive(Clone, Copy, PartialEq)]
enum Effect {
    Return,
    /// Store it in the first argument: `v.x = 1` and `v += w`.
    Replace,
}

/// The natives behind one name and one list of Rust types.
///
/// Rhai tells overloads apart by Rust type alone, which is not always enough: `min(1, 2)` fits two natives, and all
/// handles are one type. Such natives share an entry, which calls the first that accepts the arguments.
struct Entry {
    effect: Effect,
    overloads: Vec<Rc<Native>>,
}

pub(super) fn module(api: &Api, limits: Limits) -> Module {
    let mut entries = BTreeMap::new();
    for native in &api.natives {
        let native = Rc::new(native.clone());
        for (name, effect) in rhai_names(&native) {
            for types in rust_signatures(&native) {
                let entry = entries.entry((name.clone(), types)).or_insert(Entry { effect, overloads: Vec::new() });
                entry.overloads.push(native.clone());
            }
        }
    }

    let mut module = Module::new();
    for ((name, types), entry) in entries {
        FuncRegistration::new(name).in_global_namespace().set_into_module_raw(
            &mut module,
            types,
            entry.into_rhai(limits),
        );
    }
    module
}

impl Entry {
    fn into_rhai(self, limits: Limits) -> RhaiFunc {
        let is_getter = matches!(self.overloads[0].form, CallForm::Get | CallForm::Index);
        let changes_receiver = self.effect == Effect::Replace;
        let func = Rc::new(move |_: Option<NativeCallContext>, args: &mut [&mut Dynamic]| self.call(args, &limits));
        // After a `Method` other than a getter, Rhai writes its receiver back through the property it came from.
        // So whatever leaves its receiver alone is registered as `Pure`.
        if is_getter || changes_receiver {
            RhaiFunc::Method { func, has_context: false, is_pure: is_getter, is_volatile: true }
        } else {
            RhaiFunc::Pure { func, has_context: false, is_pure: true, is_volatile: true }
        }
    }

    fn call(&self, args: &mut [&mut Dynamic], limits: &Limits) -> RhaiResult {
        let result = dispatch(&self.overloads, args)?;
        if result.has_size() {
            let size = ValueSize::of(&result);
            meter::spend(size.copy_work())?;
            size.check(limits, Position::NONE)?;
        }
        if self.effect == Effect::Return {
            return Ok(to_dynamic(&result));
        }
        if let Some(mut receiver) = args[0].write_lock::<Dynamic>()
            && result != Val::Unit
        {
            *receiver = to_dynamic(&result);
        }
        Ok(Dynamic::UNIT)
    }
}

fn dispatch(overloads: &[Rc<Native>], args: &[&mut Dynamic]) -> RhaiResult<Val> {
    let mut values = [const { Val::Unit }; MAX_ARGUMENTS];
    for (value, arg) in values.iter_mut().zip(args) {
        *value = to_storable(arg).map_err(Fault::from)?;
        if value.has_size() {
            // This pays for the conversion. The native is charged for what it gets.
            meter::spend(ValueSize::of(value).copy_work())?;
        }
    }
    let values = &values[..args.len()];
    let Some(native) = overloads.iter().find(|native| native.accepts(values)) else {
        // All handles are one type to Rhai, so one that has a text form hides the library's from the others.
        if let ("to_string" | "to_debug", [Val::Handle(handle)]) = (overloads[0].name, values) {
            return Ok(Val::Text(handle.kind().into()));
        }
        return Err(no_overload(overloads[0].form, overloads[0].name, values));
    };
    let result = match native.body {
        NativeBody::Pure(_) => native.call(None, values),
        NativeBody::Read(_) | NativeBody::Sim(_) => scoped_sim::borrow(|sim| native.call(sim, values)),
    };
    Ok(result?)
}

/// The error that Rhai gives when nothing is registered for these arguments, and on which it tries an indexer.
fn no_overload(form: CallForm, name: &str, args: &[Val]) -> Box<EvalAltResult> {
    let types = args.iter().map(Val::type_name).collect::<Vec<_>>();
    Box::new(match form {
        CallForm::Call => {
            EvalAltResult::ErrorFunctionNotFound(format!("{name} ({})", types.join(", ")), Position::NONE)
        }
        CallForm::Get | CallForm::Set => {
            EvalAltResult::ErrorDotExpr(format!("Unknown property '{name}' for type '{}'", types[0]), Position::NONE)
        }
        CallForm::Index | CallForm::SetIndex => {
            EvalAltResult::ErrorIndexingType(format!("{} [{}]", types[0], types[1]), Position::NONE)
        }
    })
}

/// The names under which Rhai looks a native up.
fn rhai_names(native: &Native) -> Vec<(String, Effect)> {
    let name = native.name;
    match (native.form, native.params.as_slice()) {
        // An operator that keeps the type of its left side gets its assigning form too: `+` gives `+=`.
        (CallForm::Call, [(_, left), _]) if native.is_operator() && *left == native.returns && *left != Type::Bool => {
            vec![(name.into(), Effect::Return), (format!("{name}="), Effect::Replace)]
        }
        (CallForm::Call, _) => vec![(name.into(), Effect::Return)],
        (CallForm::Get, _) => vec![(format!("get${name}"), Effect::Return)],
        // These are plain values, so their setters return the changed receiver.
        (CallForm::Set, [(_, Type::Vec2 | Type::Vec3 | Type::Quat | Type::Color), ..]) => {
            vec![(format!("set${name}"), Effect::Replace)]
        }
        (CallForm::Set, _) => vec![(format!("set${name}"), Effect::Return)],
        (CallForm::Index, _) => vec![("index$get$".into(), Effect::Return)],
        (CallForm::SetIndex, _) => vec![("index$set$".into(), Effect::Return)],
    }
}

/// Every list of Rust types that a native's arguments can have.
fn rust_signatures(native: &Native) -> Vec<Vec<TypeId>> {
    let mut signatures = vec![Vec::new()];
    for index in 0..native.params.len() {
        let mut longer = Vec::new();
        for signature in &signatures {
            for ty in rust_types(native.dispatch_type(index)) {
                let mut signature = signature.clone();
                signature.push(ty);
                longer.push(signature);
            }
        }
        signatures = longer;
    }
    signatures
}

fn rust_types(ty: Type) -> Vec<TypeId> {
    match ty {
        Type::Any => vec![TypeId::of::<Dynamic>()],
        Type::Unit => vec![TypeId::of::<()>()],
        Type::Bool => vec![TypeId::of::<bool>()],
        Type::Int => vec![TypeId::of::<i64>()],
        Type::Float => vec![TypeId::of::<f32>(), TypeId::of::<i64>()],
        Type::Name(NameKind::Function) => vec![TypeId::of::<Text>(), TypeId::of::<FnPtr>()],
        Type::Text | Type::Name(_) => vec![TypeId::of::<Text>()],
        Type::Vec2 => vec![TypeId::of::<Vec2>()],
        Type::Vec3 => vec![TypeId::of::<Vec3>()],
        Type::Quat => vec![TypeId::of::<Quat>()],
        Type::Color => vec![TypeId::of::<Color>()],
        Type::Entity => vec![TypeId::of::<Entity>()],
        Type::List(_) => vec![TypeId::of::<rhai::Array>()],
        Type::Map => vec![TypeId::of::<rhai::Map>()],
        Type::Handle(_) => vec![TypeId::of::<Handle>()],
        Type::Optional(inner) => [rust_types(*inner), rust_types(Type::Unit)].concat(),
    }
}
