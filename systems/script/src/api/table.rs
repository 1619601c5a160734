//! The table of everything that scripts can call, and the methods that fill it.

use std::rc::Rc;

use tickstone_sim::Sim;

use super::closures::{ErasedFn, NativeFn};
use super::native::{Bodies, CallForm, Native, NativeBody};
use super::side::Side;
use crate::fault::{Fault, Outcome};
use crate::value::{Type, Val};

/// The section that holds the built-in properties of `Vec3`.
pub(crate) const VEC3_SECTION: &str = "3D vectors";

/// The work of a call that takes the `Sim`, unless it is registered with another.
const SIM_CALL_COST: u32 = 40;

/// The functions, properties and hooks that scripts can use. The interpreter, the checker and the reference
/// all read this one table.
///
/// A native function is a closure with typed parameters, the first of which may be `&Sim`, to read the game, or
/// `&mut Sim`, to change it, which local scripts may not. Integers are accepted for floats.
/// A closure that takes the `Sim` never sees a receiver that has left the world, nor NaN or
/// infinity outside a [`Val`]: the script gets an error instead. Return an [`Outcome`] to refuse a call for reasons of
/// your own.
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
///     let Ok(mut health) = sim.world.get::<&mut Health>(entity) else {
///         return Err("this entity has no Health".into());
///     };
///     health.0 += points;
///     Ok(())
/// });
/// api.hook("on_hurt(points)", "The entity lost health.");
/// ```
///
/// A name may be registered several times with different parameters; a call takes the first that fits, so
/// put an integer version before a float one. Registering the same types again replaces the earlier closure.
#[derive(Clone)]
#[doc(alias = "bindings")]
pub struct Api {
    pub(crate) natives: Vec<Native>,
    pub(crate) hooks: Vec<HookSpec>,
    /// The hooks that only the other side has, once the table is one side's.
    pub(crate) foreign_hooks: Vec<HookSpec>,
    /// The side whose scripts use this table.
    pub(crate) side: Side,
    section: &'static str,
}

/// A function that the engine calls if a script defines it.
#[derive(Clone)]
pub(crate) struct HookSpec {
    pub name: &'static str,
    pub params: Vec<&'static str>,
    pub doc: &'static str,
    /// See [`Api::added_hook`].
    pub is_added: bool,
    /// The side that has it, unless both do.
    pub only_side: Option<Side>,
}

impl HookSpec {
    pub fn is_on(&self, side: Side) -> bool {
        self.only_side.is_none_or(|only| only == side)
    }
}

impl Api {
    /// A table with nothing in it. [`Api::new`] adds the standard library.
    pub(crate) fn empty() -> Self {
        Self { natives: Vec::new(), hooks: Vec::new(), foreign_hooks: Vec::new(), side: Side::Game, section: "" }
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
        self.add_function(signature, doc, f.erase())
    }

    /// Adds a method of the closure's first script parameter, which `signature` leaves out: `"jump(speed)"`.
    ///
    /// # Panics
    /// If the signature and the closure have different numbers of parameters.
    #[track_caller]
    pub fn method<M>(&mut self, signature: &'static str, doc: &'static str, f: impl NativeFn<M>) -> Registered<'_> {
        self.add_method(signature, doc, f.erase())
    }

    /// Adds a property of the closure's only script parameter. It is read-only without [`Registered::set`].
    #[track_caller]
    pub fn property<M>(&mut self, name: &'static str, doc: &'static str, get: impl NativeFn<M>) -> Registered<'_> {
        self.add_property(name, doc, get.erase())
    }

    /// Adds `receiver[name]`, which also answers `receiver.name` where there is no such property.
    /// It is read-only without [`Registered::set`].
    #[track_caller]
    pub fn indexer<M>(&mut self, doc: &'static str, get: impl NativeFn<M>) -> Registered<'_> {
        self.add_indexer(doc, get.erase())
    }

    /// Declares a hook, for the checker and the reference. Call it with [`call_hook`](crate::SimScript::call_hook).
    pub fn hook(&mut self, signature: &'static str, doc: &'static str) {
        self.hook_on(Side::Game, signature, doc);
    }

    /// Declares a hook of one side. It replaces the same hook, unless that is the other side's alone.
    #[doc(hidden)]
    pub fn hook_on(&mut self, side: Side, signature: &'static str, doc: &'static str) {
        let (name, params) = parse_signature(signature);
        let is_same = |hook: &HookSpec| hook.name == name && hook.params.len() == params.len() && hook.is_on(side);
        let only_side = match self.hooks.iter().position(is_same) {
            Some(index) => self.hooks.remove(index).only_side,
            None => Some(side),
        };
        self.hooks.push(HookSpec { name, params, doc, is_added: false, only_side });
    }

    /// Like [`hook`](Self::hook), for one of the engine's that is newer than release 1. A game that declares the same
    /// hook keeps it, and so does a script that calls a function of its own by that name.
    #[doc(hidden)]
    pub fn added_hook(&mut self, signature: &'static str, doc: &'static str) {
        self.hook(signature, doc);
        self.hooks.last_mut().expect("it has just been pushed").is_added = true;
    }

    /// Whether the engine has this [added hook](Self::added_hook), and the game has not taken it for its own.
    pub(crate) fn has_added_hook(&self, name: &str, parameters: usize) -> bool {
        self.hooks.iter().any(|hook| hook.is_added && hook.name == name && hook.params.len() == parameters)
    }

    /// Marks what `bind` registers as [added](Registered::added), but for what no released game can have had: members
    /// of handles, and further overloads of the engine's own names.
    #[doc(hidden)]
    pub fn adding(&mut self, bind: impl FnOnce(&mut Self)) {
        let count = self.natives.len();
        bind(self);
        let (old, new) = self.natives.split_at_mut(count);
        for native in new {
            let is_member = native.is_method && matches!(native.receiver_type(), Type::Handle(_));
            native.is_added = !is_member && !old.iter().any(|old| !old.is_added && spelling(old) == spelling(native));
        }
    }

    /// Removes each [added](Registered::added) native whose name and number of parameters the game has used.
    pub(crate) fn drop_shadowed_natives(&mut self) {
        let taken: Vec<_> = self.natives.iter().filter(|native| !native.is_added).map(spelling).collect();
        self.natives.retain(|native| !native.is_added || !taken.contains(&spelling(native)));
    }

    /// The natives of one name and form, in the order in which a call tries them.
    pub(crate) fn overloads<'a>(&'a self, form: CallForm, name: &str) -> impl Iterator<Item = &'a Native> {
        self.natives.iter().filter(move |native| native.form == form && native.name == name)
    }

    /// The names of the properties that entities have.
    pub(crate) fn entity_properties(&self) -> Vec<&str> {
        let mut names = Vec::new();
        for native in &self.natives {
            if native.form == CallForm::Get && native.receiver_type() == Type::Entity {
                names.push(native.name);
            }
        }
        names
    }

    /// Which axis of a `Vec3` the property `name` is, unless the game has replaced that property with its own.
    pub(crate) fn vec3_axis(&self, name: &str) -> Option<usize> {
        let getter = self.overloads(CallForm::Get, name).find(|native| native.receiver_type() == Type::Vec3)?;
        if getter.section != VEC3_SECTION {
            return None;
        }
        ["x", "y", "z"].into_iter().position(|axis| axis == name)
    }

    // The public methods are generic, so they only erase the closure's type and pass it to one of these.

    #[track_caller]
    #[inline(never)]
    fn add_function(&mut self, signature: &'static str, doc: &'static str, f: ErasedFn) -> Registered<'_> {
        let (name, params) = parse_signature(signature);
        self.add(Signature { name, form: CallForm::Call, is_method: false, params }, doc, f)
    }

    #[track_caller]
    #[inline(never)]
    fn add_method(&mut self, signature: &'static str, doc: &'static str, f: ErasedFn) -> Registered<'_> {
        let (name, mut params) = parse_signature(signature);
        params.insert(0, "receiver");
        self.add(Signature { name, form: CallForm::Call, is_method: true, params }, doc, f)
    }

    #[track_caller]
    #[inline(never)]
    fn add_property(&mut self, name: &'static str, doc: &'static str, get: ErasedFn) -> Registered<'_> {
        let signature = Signature { name, form: CallForm::Get, is_method: true, params: vec!["receiver"] };
        self.add(signature, doc, get).read_only()
    }

    #[track_caller]
    #[inline(never)]
    fn add_indexer(&mut self, doc: &'static str, get: ErasedFn) -> Registered<'_> {
        let params = vec!["receiver", "name"];
        self.add(Signature { name: "", form: CallForm::Index, is_method: true, params }, doc, get).read_only()
    }

    #[track_caller]
    fn add(&mut self, signature: Signature, doc: &'static str, f: ErasedFn) -> Registered<'_> {
        let Signature { name, form, is_method, params: names } = signature;
        let ErasedFn { params: types, returns, bodies } = f;
        let body = bodies.first().clone();
        assert_eq!(names.len(), types.len(), "the signature of `{name}` must name each of its closure's parameters");

        let index = self.insert(Native {
            name,
            form,
            is_method,
            needs_live_receiver: is_method && types[0] == Type::Entity,
            params: names.into_iter().zip(types).collect(),
            returns,
            cost: if matches!(body, NativeBody::Pure(_)) { 0 } else { SIM_CALL_COST },
            body,
            bodies,
            doc,
            section: self.section,
            is_added: false,
        });
        Registered { api: self, index }
    }

    /// Adds `native`, or puts it in place of the one that it replaces, and returns its index.
    fn insert(&mut self, native: Native) -> usize {
        if let Some(index) = self.natives.iter().position(|old| replaces(&native, old)) {
            self.natives[index] = native;
            return index;
        }
        self.natives.push(native);
        self.natives.len() - 1
    }
}

/// How a script spells a native function.
struct Signature {
    name: &'static str,
    form: CallForm,
    is_method: bool,
    params: Vec<&'static str>,
}

fn spelling(native: &Native) -> (CallForm, &'static str, usize, bool) {
    (native.form, native.name, native.params.len(), native.is_method)
}

fn replaces(new: &Native, old: &Native) -> bool {
    if new.form != old.form || new.name != old.name {
        return false;
    }
    // A property has one setter for each receiver, whatever type of value that setter takes.
    if new.is_setter() {
        return new.receiver_type() == old.receiver_type();
    }
    new.params.len() == old.params.len() && new.params.iter().zip(&old.params).all(|(new, old)| new.1 == old.1)
}

/// A native function that has just been registered, for further settings.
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

    /// Marks one of the engine's as newer than release 1, so that it gives way to a game's function of the same name,
    /// whatever types that takes. Mark all of its overloads.
    #[doc(hidden)]
    pub fn added(self) -> Self {
        self.api.natives[self.index].is_added = true;
        self
    }

    /// Lets local scripts use it too, and gives it the player's own `Sim` when they do. For a property, call it last.
    ///
    /// # Panics
    /// If it takes an entity, which would be the game's.
    #[doc(hidden)]
    #[track_caller]
    pub fn either_side(self) -> Self {
        let getter = self.api.natives[self.index].clone();
        assert!(getter.params.iter().all(|(_, ty)| *ty != Type::Entity), "`{}` takes the game's entity", getter.name);
        for (index, native) in self.api.natives.iter_mut().enumerate() {
            if index == self.index || native.is_setter_of(&getter) {
                native.bodies.player = native.bodies.game.clone();
            }
        }
        self
    }

    /// Says what it does in a local script. For a property, call it before [`set`](Self::set).
    ///
    /// # Panics
    /// If the closure has other parameters, or changes the game.
    #[track_caller]
    pub fn in_local_scripts<M>(self, f: impl NativeFn<M>) -> Self {
        self.set_player_body(f.erase())
    }

    #[track_caller]
    #[inline(never)]
    fn set_player_body(self, f: ErasedFn) -> Self {
        let native = &mut self.api.natives[self.index];
        let fits = native.params.iter().map(|(_, ty)| ty).eq(&f.params) && f.bodies.player.is_some();
        assert!(fits, "in local scripts `{}` must take the same parameters, and not `&mut Sim`", native.name);
        native.bodies.player = f.bodies.player;
        if matches!(native.form, CallForm::Get | CallForm::Index) { self.read_only() } else { self }
    }

    /// Says that a call takes about so many nanoseconds in a release build, so that a script which calls it without end
    /// is stopped in time. The sizes of its arguments and result are charged besides. For a cost that varies, see
    /// [`charge`](crate::charge). A setter that is added after this costs the same.
    pub fn cost(self, work: u32) -> Self {
        self.api.natives[self.index].cost = work;
        self
    }

    /// Makes a property or indexer writable. The closure takes the getter's parameters, then the value.
    /// If the receiver is a vector, rotation or colour, return the changed receiver.
    ///
    /// # Panics
    /// If the closure has another number of parameters.
    #[track_caller]
    pub fn set<M>(self, set: impl NativeFn<M>) -> Self {
        self.set_erased(set.erase())
    }

    #[track_caller]
    #[inline(never)]
    fn set_erased(self, setter: ErasedFn) -> Self {
        let ErasedFn { params, mut bodies, .. } = setter;
        let getter = &self.api.natives[self.index];
        assert_eq!(params.len(), getter.params.len() + 1, "the setter of `{}` needs one more parameter", getter.name);

        // Numeric setters are the hot ones, and never need the extra test.
        let value_type = params[params.len() - 1];
        let is_numeric = matches!(value_type, Type::Float | Type::Vec2 | Type::Vec3 | Type::Quat);
        for (get, set) in [(&getter.bodies.game, &mut bodies.game), (&getter.bodies.player, &mut bodies.player)] {
            if let (Some(get), Some(set @ NativeBody::Sim(_))) = (get, set)
                && !is_numeric
            {
                *set = ignore_write_backs(get.clone(), set.clone());
            }
        }
        let doc = getter.doc;
        self.add_setter(value_type, doc, bodies)
    }

    /// Adds a setter that refuses any change. With no setter, Rhai would silently ignore `e.children[0] = x`.
    fn read_only(self) -> Self {
        let getter = &self.api.natives[self.index];
        let name = getter.name;
        let refusal = |get: NativeBody| match get {
            NativeBody::Pure(_) => NativeBody::Pure(Rc::new(move |args: &[Val]| refuse_change(name, &get, None, args))),
            NativeBody::Read(_) | NativeBody::Sim(_) => {
                NativeBody::Sim(Rc::new(move |sim: &mut Sim, args: &[Val]| refuse_change(name, &get, Some(sim), args)))
            }
        };
        let Bodies { game, player } = getter.bodies.clone();
        self.add_setter(Type::Any, "", Bodies { game: game.map(refusal), player: player.map(refusal) })
    }

    fn add_setter(self, value: Type, doc: &'static str, bodies: Bodies) -> Self {
        let mut setter = Native { body: bodies.first().clone(), bodies, doc, ..self.api.natives[self.index].clone() };
        setter.form = if setter.form == CallForm::Index { CallForm::SetIndex } else { CallForm::Set };
        setter.params.push(("value", value));
        self.api.insert(setter);
        self
    }
}

/// Rhai writes every link of a chain back, so `e.parent.position.x = 1` also assigns `e.parent` to itself.
/// This wraps a setter so that such a write does nothing.
fn ignore_write_backs(get: NativeBody, set: NativeBody) -> NativeBody {
    NativeBody::Sim(Rc::new(move |sim: &mut Sim, args: &[Val]| {
        let may_be_link = matches!(args.last(), Some(Val::Entity(_) | Val::List(_) | Val::Map(_) | Val::Handle(_)));
        if may_be_link && is_unchanged(&get, Some(sim), args) {
            return Ok(Val::Unit);
        }
        set.call(Some(sim), args)
    }))
}

/// The setter of a read-only property or indexer. It lets Rhai write an unchanged value back.
fn refuse_change(name: &str, get: &NativeBody, sim: Option<&mut Sim>, args: &[Val]) -> Outcome<Val> {
    if is_unchanged(get, sim, args) {
        return Ok(Val::Unit);
    }
    match args {
        [_receiver, key, _value] => Err(Fault::new(format!("{key} cannot be assigned to"))),
        _ => Err(Fault::new(format!("`{name}` cannot be assigned to"))),
    }
}

/// Whether a setter's last argument is what the getter returns for the other arguments.
pub(super) fn is_unchanged(get: &NativeBody, sim: Option<&mut Sim>, args: &[Val]) -> bool {
    let Some((value, getter_args)) = args.split_last() else { return false };
    get.call(sim, getter_args).is_ok_and(|current| current == *value)
}

/// Splits `"name(a, b)"` into the name and the names of the parameters.
fn parse_signature(signature: &'static str) -> (&'static str, Vec<&'static str>) {
    let (name, params) = signature.split_once('(').unwrap_or((signature, ""));
    let params = params.trim_end_matches(')').split(',').map(str::trim);
    (name.trim(), params.filter(|param| !param.is_empty()).collect())
}
