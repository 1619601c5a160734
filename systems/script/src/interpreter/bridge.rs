//! Puts the table of natives into a Rhai module.

use std::any::TypeId;
use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;
use rhai::{Dynamic, EvalAltResult, FnPtr, FuncRegistration, Module, NativeCallContext, Position, RhaiFunc};

use super::{RhaiResult, door};
use crate::api::{Api, Body, Fault, Form, Native};
use crate::value::dynamic::{to_dynamic, to_plain};
use crate::value::{Color, Handle, NameKind, Text, Type, Val};

const MAX_ARGUMENTS: usize = 8;

/// What Rhai must do with a native's result.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Effect {
    Return,
    /// Store it in the first argument: `v.x = 1` and `v += w`.
    Replace,
}

pub(super) fn module(api: &Api) -> Module {
    // Rhai tells overloads apart by Rust type alone, so those that it cannot (`min(1, 2)` fits two, and all
    // handles are one type) share an entry, which takes the first that accepts the arguments.
    let mut entries = BTreeMap::<(String, Vec<TypeId>), (Effect, Vec<Rc<Native>>)>::new();
    for native in &api.natives {
        let native = Rc::new(native.clone());
        for (name, effect) in spellings(&native) {
            for types in rust_signatures(&native) {
                entries.entry((name.clone(), types)).or_insert((effect, Vec::new())).1.push(native.clone());
            }
        }
    }
    let mut module = Module::new();
    for ((name, types), (effect, overloads)) in entries {
        let is_getter = matches!(overloads[0].form, Form::Get | Form::Index);
        let func = Rc::new(move |_: Option<NativeCallContext>, args: &mut [&mut Dynamic]| {
            let result = dispatch(&overloads, args)?;
            if effect == Effect::Return {
                return Ok(to_dynamic(&result));
            }
            if let (false, Some(mut receiver)) = (result == Val::Unit, args[0].write_lock::<Dynamic>()) {
                *receiver = to_dynamic(&result);
            }
            Ok(Dynamic::UNIT)
        });
        // After a `Method` other than a getter, Rhai writes its receiver back through the property it came from.
        let function = if is_getter || effect == Effect::Replace {
            RhaiFunc::Method { func, has_context: false, is_pure: is_getter, is_volatile: true }
        } else {
            RhaiFunc::Pure { func, has_context: false, is_pure: true, is_volatile: true }
        };
        FuncRegistration::new(name).in_global_namespace().set_into_module_raw(&mut module, types, function);
    }
    module
}

fn dispatch(overloads: &[Rc<Native>], args: &[&mut Dynamic]) -> RhaiResult<Val> {
    let mut values = [const { Val::Unit }; MAX_ARGUMENTS];
    for (value, arg) in values.iter_mut().zip(args) {
        *value = to_plain(arg).map_err(Fault::from)?;
    }
    let values = &values[..args.len()];
    let Some(native) = overloads.iter().find(|native| native.accepts(values)) else {
        return Err(no_overload(overloads[0].form, overloads[0].name, values));
    };
    Ok(match native.body {
        Body::Pure(_) => native.call(None, values),
        Body::Sim(_) => door::borrow(|sim| native.call(sim, values)),
    }?)
}

/// The error that Rhai gives when nothing is registered for these arguments, and on which it tries an indexer.
fn no_overload(form: Form, name: &str, args: &[Val]) -> Box<EvalAltResult> {
    let types = args.iter().map(Val::type_name).collect::<Vec<_>>();
    Box::new(match form {
        Form::Call => EvalAltResult::ErrorFunctionNotFound(format!("{name} ({})", types.join(", ")), Position::NONE),
        Form::Get | Form::Set => {
            EvalAltResult::ErrorDotExpr(format!("Unknown property '{name}' for type '{}'", types[0]), Position::NONE)
        }
        Form::Index | Form::SetIndex => {
            EvalAltResult::ErrorIndexingType(format!("{} [{}]", types[0], types[1]), Position::NONE)
        }
    })
}

/// The names under which Rhai looks a native up.
fn spellings(native: &Native) -> Vec<(String, Effect)> {
    let name = native.name;
    match (native.form, native.params.as_slice()) {
        (Form::Call, [(_, left), _]) if native.is_operator() && *left == native.returns && *left != Type::Bool => {
            vec![(name.into(), Effect::Return), (format!("{name}="), Effect::Replace)]
        }
        (Form::Call, _) => vec![(name.into(), Effect::Return)],
        (Form::Get, _) => vec![(format!("get${name}"), Effect::Return)],
        (Form::Set, [(_, Type::Vec2 | Type::Vec3 | Type::Quat | Type::Color), ..]) => {
            vec![(format!("set${name}"), Effect::Replace)]
        }
        (Form::Set, _) => vec![(format!("set${name}"), Effect::Return)],
        (Form::Index, _) => vec![("index$get$".into(), Effect::Return)],
        (Form::SetIndex, _) => vec![("index$set$".into(), Effect::Return)],
    }
}

/// Every list of Rust types that a native's arguments can have.
fn rust_signatures(native: &Native) -> Vec<Vec<TypeId>> {
    let mut signatures = vec![Vec::new()];
    for (index, &(_, ty)) in native.params.iter().enumerate() {
        let is_assigned_value = native.is_setter() && index + 1 == native.params.len();
        let choices = rust_types(if is_assigned_value { Type::Any } else { ty });
        signatures = signatures
            .iter()
            .flat_map(|start| choices.iter().map(move |choice| [start.as_slice(), &[*choice]].concat()))
            .collect();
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
