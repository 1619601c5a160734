//! The table of everything that scripts can call, and the calls that fill it.

mod fault;
mod names;
mod native;

use std::rc::Rc;

use tickstone_sim::Sim;

pub(crate) use fault::HELP_SEPARATOR;
pub use fault::{Fault, Outcome};
pub use names::{ActionName, ComponentName, EntityName, FilePath, FunctionName, InputMapName, LayerName, ScriptName};
pub(crate) use native::{Body, Form, Native};
pub use native::{NativeFn, Returns};

use crate::value::{Type, Val};

/// The functions, properties and hooks that scripts can use. The interpreter, the checker and the reference
/// all read this one table.
///
/// A native function is a closure with typed parameters, the first of which may be `&mut Sim`. Integers are
/// accepted for floats. A closure that takes the `Sim` never sees a receiver that has left the world, nor NaN or
/// infinity outside a [`Val`]: the
/// script gets an error instead. Return an [`Outcome`] to refuse a call for reasons of your own.
///
/// ```
/// # use tickstone_script::{Api, Outcome};
/// # use tickstone_sim::Sim;
/// # use hecs::Entity;
/// # struct Health(f32);
/// let mut api = Api::new();
/// api.section("Combat");
/// api.function("falloff(distance)", "The share of a blast felt at a distance.", |d: f32| 1.0 / (1.0 + d * d));
/// api.method("heal(points)", "Restores health.", |sim: &mut Sim, entity: Entity, points: f32| -> Outcome<()> {
///     sim.world.get::<&mut Health>(entity).map_err(|_| "this entity has no Health")?.0 += points;
///     Ok(())
/// });
/// api.hook("on_hurt(points)", "The entity lost health.");
/// ```
///
/// A name may be registered several times with different parameters; a call takes the first that fits, so
/// put an integer version before a float one. Registering the same types again replaces the earlier closure.
#[derive(Clone)]
pub struct Api {
    pub(crate) natives: Vec<Native>,
    pub(crate) hooks: Vec<HookSpec>,
    section: &'static str,
}

/// A function that the engine calls if a script defines it.
#[derive(Clone)]
pub(crate) struct HookSpec {
    pub name: &'static str,
    pub params: Vec<&'static str>,
    pub doc: &'static str,
}

impl Api {
    /// The standard library: maths, entities, components, input, messages and timers.
    pub fn new() -> Self {
        let mut api = Self { natives: Vec::new(), hooks: Vec::new(), section: "" };
        crate::library::bind(&mut api);
        api.section("This game");
        api
    }

    /// Sets the heading under which the reference lists what is registered next.
    pub fn section(&mut self, title: &'static str) {
        self.section = title;
    }

    /// Adds a function. `signature` names it and its parameters: `"raycast(origin, direction, max)"`.
    ///
    /// # Panics
    /// If the signature and the closure have different numbers of parameters.
    #[track_caller]
    pub fn function<M>(&mut self, signature: &'static str, doc: &'static str, f: impl NativeFn<M>) -> Registered<'_> {
        let (name, params) = parse_signature(signature);
        self.add(name, Form::Call, false, params, doc, f.erase())
    }

    /// Adds a method of the closure's first script parameter, which `signature` leaves out: `"jump(speed)"`.
    ///
    /// # Panics
    /// If the signature and the closure have different numbers of parameters.
    #[track_caller]
    pub fn method<M>(&mut self, signature: &'static str, doc: &'static str, f: impl NativeFn<M>) -> Registered<'_> {
        let (name, mut params) = parse_signature(signature);
        params.insert(0, "receiver");
        self.add(name, Form::Call, true, params, doc, f.erase())
    }

    /// Adds a property of the closure's only script parameter. It is read-only without [`Registered::set`].
    #[track_caller]
    pub fn property<M>(&mut self, name: &'static str, doc: &'static str, get: impl NativeFn<M>) -> Registered<'_> {
        self.add(name, Form::Get, true, vec!["receiver"], doc, get.erase()).read_only()
    }

    /// Adds `receiver[name]`, which also answers `receiver.name` where there is no such property.
    /// It is read-only without [`Registered::set`].
    #[track_caller]
    pub fn indexer<M>(&mut self, doc: &'static str, get: impl NativeFn<M>) -> Registered<'_> {
        self.add("", Form::Index, true, vec!["receiver", "name"], doc, get.erase()).read_only()
    }

    /// Declares a hook, for the checker and the reference. Call it with [`call_hook`](crate::SimScript::call_hook).
    pub fn hook(&mut self, signature: &'static str, doc: &'static str) {
        let (name, params) = parse_signature(signature);
        self.hooks.retain(|hook| (hook.name, hook.params.len()) != (name, params.len()));
        self.hooks.push(HookSpec { name, params, doc });
    }

    /// The natives of one name and form, in the order in which a call tries them.
    pub(crate) fn overloads<'a>(&'a self, form: Form, name: &str) -> impl Iterator<Item = &'a Native> {
        self.natives.iter().filter(move |native| native.form == form && native.name == name)
    }

    #[track_caller]
    fn add(
        &mut self,
        name: &'static str,
        form: Form,
        is_method: bool,
        names: Vec<&'static str>,
        doc: &'static str,
        (types, returns, body): (Vec<Type>, Type, Body),
    ) -> Registered<'_> {
        assert_eq!(names.len(), types.len(), "the signature of `{name}` must name each of its closure's parameters");
        let needs_live_receiver = is_method && types[0] == Type::Entity;
        let params = names.into_iter().zip(types).collect();
        let section = self.section;
        let index =
            self.insert(Native { name, form, params, returns, body, is_method, needs_live_receiver, doc, section });
        Registered { api: self, index }
    }

    fn insert(&mut self, native: Native) -> usize {
        let types = |native: &Native| native.params.iter().map(|param| param.1).collect::<Vec<_>>();
        let replaced = self.natives.iter().position(|old| {
            (old.form, old.name) == (native.form, native.name)
                && match native.form {
                    Form::Set | Form::SetIndex => old.params[0].1 == native.params[0].1,
                    _ => types(old) == types(&native),
                }
        });
        match replaced {
            Some(index) => self.natives[index] = native,
            None => self.natives.push(native),
        }
        replaced.unwrap_or(self.natives.len() - 1)
    }
}

impl Default for Api {
    fn default() -> Self {
        Self::new()
    }
}

/// A native that has just been registered.
pub struct Registered<'a> {
    api: &'a mut Api,
    index: usize,
}

impl Registered<'_> {
    /// Lets it be used on a destroyed entity, which is otherwise an error.
    pub fn allow_dead(self) -> Self {
        self.api.natives[self.index].needs_live_receiver = false;
        self
    }

    /// Makes a property or indexer writable. The closure takes the getter's parameters, then the value.
    /// If the receiver is a vector, rotation or colour, return the changed receiver.
    ///
    /// # Panics
    /// If the closure has another number of parameters.
    #[track_caller]
    pub fn set<M>(self, set: impl NativeFn<M>) -> Self {
        let (types, _, body) = set.erase();
        let getter = &self.api.natives[self.index];
        assert_eq!(types.len(), getter.params.len() + 1, "the setter of `{}` needs one more parameter", getter.name);
        let (get, set) = (getter.body.clone(), body.clone());
        // Rhai writes every link of a chain back, so `e.parent.position.x = 1` also assigns `e.parent`.
        let unless_unchanged = move |sim: &mut Sim, args: &[Val]| {
            let is_link = matches!(args.last(), Some(Val::Entity(_) | Val::List(_) | Val::Map(_) | Val::Handle(_)));
            if is_link && is_unchanged(&get, Some(sim), args) { Ok(Val::Unit) } else { set.call(Some(sim), args) }
        };
        let is_numeric = matches!(types.last(), Some(Type::Float | Type::Vec2 | Type::Vec3 | Type::Quat));
        let body = match body {
            Body::Sim(_) if !is_numeric => Body::Sim(Rc::new(unless_unchanged)),
            body => body,
        };
        let doc = getter.doc;
        self.add_setter(types[types.len() - 1], doc, body)
    }

    /// Adds a setter that refuses any change: with none at all, Rhai would drop `e.children[0] = x` in silence.
    fn read_only(self) -> Self {
        let Native { name, body: get, .. } = self.api.natives[self.index].clone();
        let is_pure = matches!(get, Body::Pure(_));
        let refuse = move |sim: Option<&mut Sim>, args: &[Val]| match args {
            _ if is_unchanged(&get, sim, args) => Ok(Val::Unit),
            [_, key, _] => Err(Fault::new(format!("{key} cannot be assigned to"))),
            _ => Err(Fault::new(format!("`{name}` cannot be assigned to"))),
        };
        let body = if is_pure {
            Body::Pure(Rc::new(move |args| refuse(None, args)))
        } else {
            Body::Sim(Rc::new(move |sim, args| refuse(Some(sim), args)))
        };
        self.add_setter(Type::Any, "", body)
    }

    fn add_setter(self, value: Type, doc: &'static str, body: Body) -> Self {
        let mut setter = Native { body, doc, ..self.api.natives[self.index].clone() };
        setter.form = if setter.form == Form::Index { Form::SetIndex } else { Form::Set };
        setter.params.push(("value", value));
        self.api.insert(setter);
        self
    }
}

/// Whether a setter's last argument is what the getter gives for the others.
fn is_unchanged(get: &Body, sim: Option<&mut Sim>, args: &[Val]) -> bool {
    args.split_last().is_some_and(|(value, keys)| get.call(sim, keys).is_ok_and(|current| current == *value))
}

fn parse_signature(signature: &'static str) -> (&'static str, Vec<&'static str>) {
    let (name, params) = signature.split_once('(').unwrap_or((signature, ""));
    (name.trim(), params.trim_end_matches(')').split(',').map(str::trim).filter(|name| !name.is_empty()).collect())
}
