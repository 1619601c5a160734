//! Follows a chain's links at run time, exactly as Rhai does.
//!
//! Lists and maps are entered in place. A getter returns a copy, which goes back through the setter if the last link
//! changed something. So `e.position.x = 1` gets the position, changes its `x`, and sets the position.

use std::ops::Range;

use rhai::{Dynamic, Position};

use super::builtins::Builtin;
use super::copies::Copies;
use super::fallback::InterpreterFallback;
use super::frame::{self, EvalResult, HookRun, charge_text};
use super::natives::Overloads;
use super::operators::Assignment;
use crate::api::Native;
use crate::interpreter::WriteBackProbe;
use crate::meter::{self, Exceeded, Metered};
use crate::probes::charge_copy;
use crate::value::{Fields, Text, Val, ValueSize, from_dynamic, to_dynamic};

/// The links of a chain after its root.
pub(super) struct Chain {
    pub links: Vec<Link>,
    /// How many slots its indices and arguments take.
    pub slots: usize,
    pub assignment: Option<Assignment>,
    /// Whether it is known to change what it reaches, so that the lists on the way should not be copied first.
    pub is_mutating: bool,
}

pub(super) struct Link {
    pub kind: LinkKind,
    /// `?.` or `?[`.
    pub is_optional: bool,
    /// This link and all after it, for Rhai to follow.
    pub fallback: InterpreterFallback,
    /// The same, starting from the value inside a [`WriteBackProbe`].
    pub probed_fallback: InterpreterFallback,
}

impl Link {
    pub fn changes_receiver(&self) -> bool {
        matches!(&self.kind, LinkKind::Method(method) if method.builtin.is_some_and(Builtin::changes_receiver))
    }
}

pub(super) enum LinkKind {
    Property(Property),
    /// The index is in this slot.
    Index(usize, Accessor),
    Method(Method),
}

pub(super) struct Property {
    pub name: Val,
    /// Which axis of a `Vec3` it names, if it names one and ends the chain.
    pub vec3_axis: Option<usize>,
    pub accessor: Accessor,
    /// The indexer that answers for a type without this property, as in `game.score`.
    /// It is `None` if Rhai may have a property of this name.
    pub indexer: Option<Accessor>,
    /// For `list.len` and the like.
    pub builtin: Option<Builtin>,
}

pub(super) struct Method {
    pub name: Text,
    /// The slot for the receiver, then those of the arguments.
    pub slots: Range<usize>,
    pub natives: Overloads,
    pub builtin: Option<Builtin>,
    pub position: Position,
}

/// The natives behind a property or an indexer.
pub(super) struct Accessor {
    pub get: Overloads,
    pub set: Overloads,
    pub position: Position,
}

/// What the value is that a link is applied to. A fallback must present it to Rhai in the same way.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum TargetKind {
    /// A variable, a field or a temporary, or a part of one.
    Place,
    Constant,
    /// A copy that came from a getter, or a part of one.
    GetterResult,
}

/// One pass along a [`Chain`]. Its methods take the index of the current link as `at`.
pub(super) struct ChainWalker<'a, 'run> {
    run: &'a mut HookRun<'run>,
    chain: &'a Chain,
    /// The indices and arguments of the links, already evaluated.
    pub slots: &'a mut [Val],
    /// What is being assigned.
    value: Val,
    target_kind: TargetKind,
    /// Whether Rhai would take the last link for a change, and so call the setters on the way back.
    calls_setters: bool,
    /// Whether any value on the way may really have changed.
    may_have_changed: bool,
    /// Whether that change may be more than a number, so that the fields need validating.
    pub may_have_grown: bool,
}

impl<'a, 'run> ChainWalker<'a, 'run> {
    #[inline(always)]
    pub fn new(
        run: &'a mut HookRun<'run>,
        chain: &'a Chain,
        slots: &'a mut [Val],
        value: Val,
        target_kind: TargetKind,
    ) -> Self {
        Self {
            run,
            chain,
            slots,
            value,
            target_kind,
            calls_setters: false,
            may_have_changed: false,
            may_have_grown: false,
        }
    }

    /// Follows the chain from a field, which stays shared with snapshots unless it changes.
    #[inline]
    pub fn follow_field(&mut self, fields: &mut Fields, slot: usize) -> EvalResult {
        let result = if self.changes_in_place(&fields.values()[slot]) {
            self.follow(&mut fields.values_mut()[slot], 0)
        } else {
            let mut copy = fields.values()[slot].clone_fast();
            let result = self.follow(&mut copy, 0);
            if self.may_have_changed {
                fields.set_at(slot, copy);
            } else {
                copy.drop_fast();
            }
            result
        };
        self.run.must_validate |= self.may_have_grown;
        result
    }

    /// A copy of a list shares its items with the original, so changing the copy would duplicate them all.
    #[inline]
    fn changes_in_place(&self, value: &Val) -> bool {
        self.chain.is_mutating && matches!(value, Val::List(_) | Val::Map(_))
    }

    /// The assignment, if the link `at` is its target.
    #[inline]
    fn assignment(&self, at: usize) -> Option<&'a Assignment> {
        if self.is_last(at) { self.chain.assignment.as_ref() } else { None }
    }

    #[inline]
    fn is_last(&self, at: usize) -> bool {
        at + 1 == self.chain.links.len()
    }

    /// Follows the links from `at` on.
    #[inline(always)]
    pub fn follow(&mut self, target: &mut Val, at: usize) -> EvalResult {
        match self.try_vec3_axis(target, at) {
            Some(result) => Ok(result),
            None => self.follow_link(target, at),
        }
    }

    /// The fast path for the commonest last link: reading or writing one number of a `Vec3`.
    #[inline(always)]
    fn try_vec3_axis(&mut self, target: &mut Val, at: usize) -> Option<Val> {
        let chain = self.chain;
        let LinkKind::Property(property) = &chain.links[at].kind else { return None };
        let Val::Vec3(vector) = target else { return None };
        let number = &mut vector[property.vec3_axis?];
        let Some(assignment) = &chain.assignment else { return Some(Val::Float(*number)) };

        // Anything but a number is left to the general path, which has the right error for it.
        let new_value = assignment.try_simple(&Val::Float(*number), self.value.clone_fast()).ok()?;
        *number = new_value.to::<f32>()?;
        self.calls_setters = true;
        self.may_have_changed = true;
        Some(Val::Unit)
    }

    #[inline(never)]
    fn follow_link(&mut self, target: &mut Val, at: usize) -> EvalResult {
        let link = &self.chain.links[at];
        match (&link.kind, &*target) {
            (_, Val::Unit) if link.is_optional => Ok(Val::Unit),
            (LinkKind::Method(method), _) => self.call_method(method, target, at),
            (LinkKind::Property(property), Val::Map(_)) => self.follow_item(target, &property.name, at),
            (LinkKind::Property(property), _) => match property.accessor.get.find(std::slice::from_ref(target)) {
                Some(getter) => self.follow_getter(&property.accessor, getter, target, None, at),
                None => self.follow_property_without_getter(property, target, at),
            },
            (LinkKind::Index(slot, _), Val::List(_) | Val::Map(_)) => {
                charge_text(&self.slots[*slot])?;
                self.follow_item(target, &self.slots[*slot].clone_fast(), at)
            }
            // Rhai itself indexes bits, characters and bytes.
            (LinkKind::Index(..), Val::Int(_) | Val::Text(_) | Val::Bytes(_)) => self.fall_back(target, at),
            (LinkKind::Index(slot, indexer), _) => {
                self.follow_indexer(indexer, target, &self.slots[*slot].clone_fast(), at)
            }
        }
    }

    /// Goes on from the value that the method at `at` returned.
    #[inline]
    fn follow_result(&mut self, mut value: Val, at: usize) -> EvalResult {
        if self.is_last(at) {
            return Ok(value);
        }
        // What a method returns is a new value, even if its receiver was a constant.
        if self.target_kind == TargetKind::Constant {
            self.target_kind = TargetKind::Place;
        }
        self.follow(&mut value, at + 1)
    }

    #[inline(never)]
    fn call_method(&mut self, method: &Method, target: &mut Val, at: usize) -> EvalResult {
        // A function that a map holds under the method's name comes first.
        if matches!(target, Val::Map(map) if map.contains_key(&method.name)) {
            return self.fall_back(target, at);
        }

        let args = &mut self.slots[method.slots.clone()];
        if !method.natives.is_empty() {
            args[0].assign(target.clone_fast());
            if let Some(native) = method.natives.find(args) {
                let result = self.run.call_native(native, args, method.position)?;
                return self.follow_result(result, at);
            }
            // Drop the copy, or a `push` below would find the list shared and duplicate it.
            args[0].assign(Val::Unit);
        }

        let Some(builtin) = method.builtin else { return self.fall_back(target, at) };
        let result = if let Some(result) = builtin.read(target, &args[1..]) {
            frame::at(result, method.position)?
        } else {
            self.may_have_grown |= builtin == Builtin::Push;
            let Some(result) = builtin.change(self.run, target, &mut args[1..], method.position) else {
                return self.fall_back(target, at);
            };
            // A `push` that exceeds the limit has still added its item.
            self.may_have_changed = true;
            result?
        };
        // Rhai's functions borrow a list or a map as if to change it, even `len`.
        self.calls_setters = self.is_last(at) && !matches!(target, Val::Text(_));
        self.follow_result(result, at)
    }

    /// Goes into a list or a map.
    #[inline(never)]
    fn follow_item(&mut self, container: &mut Val, key: &Val, at: usize) -> EvalResult {
        if let Some(assignment) = self.assignment(at) {
            return self.assign_item(assignment, container, key, at);
        }
        let Some(found) = item(container, key) else { return self.fall_back(container, at) };
        if self.is_last(at) {
            return Ok(found.clone_fast());
        }
        if self.changes_in_place(found) {
            self.may_have_changed = true;
            let found = item_mut(&mut self.run.copies, container, key)?;
            return self.follow(found, at + 1);
        }

        // Work on a copy, so that a mere read does not separate the container from the snapshots that share it.
        let mut copy = found.clone_fast();
        let result = self.follow(&mut copy, at + 1);
        if self.may_have_changed {
            item_mut(&mut self.run.copies, container, key)?.assign(copy);
        }
        result
    }

    fn assign_item(&mut self, assignment: &Assignment, container: &mut Val, key: &Val, at: usize) -> EvalResult {
        // A map gains the key. Anything else, such as an index out of range, is an error for Rhai to give.
        let is_new = item(container, key).is_none();
        if is_new {
            let (Val::Map(map), Val::Text(key)) = (&mut *container, key) else { return self.fall_back(container, at) };
            self.run.copies.map(map)?.insert(key.clone(), Val::Unit);
        }

        let item = item_mut(&mut self.run.copies, container, key)?;
        let result = assignment.apply(self.run, item, std::mem::take(&mut self.value));
        // An assignment that failed may still have changed the container.
        self.calls_setters = true;
        self.may_have_changed = true;
        self.may_have_grown |= is_new || item.needs_validation();
        result?;

        // Lists share their items, so this is where one could come to hold far more than was ever paid for.
        if !assignment.has_operator() && matches!(item, Val::List(_) | Val::Map(_) | Val::Foreign(_)) {
            let size = ValueSize::of(item);
            if size.is_too_deep() {
                return Err(meter::trip(Exceeded::Nesting).into());
            }
            if size.memory() > self.run.limits().memory_bytes {
                return Err(meter::trip(Exceeded::Memory).into());
            }
            meter::spend(size.scan_work())?;
        }
        Ok(Val::Unit)
    }

    #[inline(never)]
    fn follow_property_without_getter(&mut self, property: &Property, target: &mut Val, at: usize) -> EvalResult {
        let is_final_read = self.chain.assignment.is_none() && self.is_last(at);
        if is_final_read
            && let Some(builtin) = property.builtin
            && let Some(value) = builtin.read(target, &[])
        {
            return frame::at(value, property.accessor.position);
        }
        match &property.indexer {
            Some(indexer) => self.follow_indexer(indexer, target, &property.name, at),
            None => self.fall_back(target, at),
        }
    }

    #[inline(never)]
    fn follow_indexer(&mut self, indexer: &Accessor, target: &mut Val, key: &Val, at: usize) -> EvalResult {
        // The setter must be certain as well, because it is too late to fall back once the getter has run.
        let args = [target.clone_fast(), key.clone_fast(), Val::Unit];
        match (indexer.get.find(&args[..2]), indexer.set.find(&args)) {
            (Some(getter), Some(_)) => self.follow_getter(indexer, getter, target, Some(key), at),
            _ => self.fall_back(target, at),
        }
    }

    /// Goes through a property's getter or, with a `key`, through an indexer's.
    #[inline(always)]
    fn follow_getter(
        &mut self,
        accessor: &Accessor,
        getter: &Native,
        target: &mut Val,
        key: Option<&Val>,
        at: usize,
    ) -> EvalResult {
        let get = |run: &mut HookRun| match key {
            None => run.call_native(getter, std::slice::from_ref(target), accessor.position),
            Some(key) => run.call_native(getter, &[target.clone_fast(), key.clone_fast()], accessor.position),
        };

        if let Some(assignment) = self.assignment(at) {
            let is_index = matches!(self.chain.links[at].kind, LinkKind::Index(..));
            let mut value = std::mem::take(&mut self.value);
            if assignment.has_operator() {
                match get(self.run) {
                    Ok(mut current) => {
                        assignment.apply(self.run, &mut current, value)?;
                        value = current;
                    }
                    // If an indexer's getter fails, Rhai treats `+=` as `=`.
                    Err(_) if is_index => {}
                    Err(interrupt) => return Err(interrupt),
                }
            }
            let replaces_receiver = self.call_setter(accessor, target, key, value)?;
            self.calls_setters = replaces_receiver || is_index;
            return Ok(Val::Unit);
        }

        let mut copy = get(self.run)?;
        if self.is_last(at) {
            return Ok(copy);
        }
        self.target_kind = TargetKind::GetterResult;
        let result = self.follow(&mut copy, at + 1)?;
        if self.calls_setters {
            self.run.usage.operations += 1;
            self.call_setter(accessor, target, key, copy)?;
        } else {
            copy.drop_fast();
        }
        Ok(result)
    }

    /// Returns whether the setter is one that replaces its receiver, as a vector's does.
    fn call_setter(
        &mut self,
        accessor: &Accessor,
        target: &mut Val,
        key: Option<&Val>,
        value: Val,
    ) -> EvalResult<bool> {
        let mut call = |args: &[Val]| match accessor.set.find(args) {
            Some(setter) => self.run.call_native(setter, args, accessor.position),
            None => unreachable!("every getter is registered with a setter for the same receiver"),
        };
        let result = match key {
            None => call(&[target.clone_fast(), value])?,
            Some(key) => call(&[target.clone_fast(), key.clone_fast(), value])?,
        };

        let replaces_receiver =
            key.is_none() && matches!(target, Val::Vec2(_) | Val::Vec3(_) | Val::Quat(_) | Val::Color(_));
        if replaces_receiver && !matches!(result, Val::Unit) {
            target.assign(result);
            self.may_have_changed = true;
        }
        Ok(replaces_receiver)
    }

    /// Hands the link `at`, which has done nothing yet, and all after it to Rhai.
    #[cold]
    fn fall_back(&mut self, target: &mut Val, at: usize) -> EvalResult {
        let link = &self.chain.links[at];
        let mut operands = Vec::with_capacity(1 + self.slots.len());
        operands.push(std::mem::take(&mut self.value));
        operands.extend_from_slice(self.slots);
        // There is no telling what Rhai does.
        self.may_have_changed = true;
        self.may_have_grown = true;

        match self.target_kind {
            TargetKind::Place => link.fallback.eval_mutating(self.run, target, &operands),
            TargetKind::Constant => link.fallback.eval_on_constant(self.run, target, &operands),
            TargetKind::GetterResult => {
                // Whether the setters are called is Rhai's decision. The probe is a getter that records it.
                link.probed_fallback.charge_operands(Some(target), &operands)?;
                let probe = Dynamic::from(WriteBackProbe { value: to_dynamic(target), is_set: false });
                let (result, probe) = link.probed_fallback.eval_dynamic(self.run, probe, &operands);
                if let Some(WriteBackProbe { value, is_set: true }) = probe.try_cast() {
                    charge_copy(&value)?;
                    *target = from_dynamic(&value);
                    self.calls_setters = true;
                }
                Ok(from_dynamic(&result?))
            }
        }
    }
}

/// An index counts from the end if it is negative.
#[inline]
fn list_index(length: usize, index: i64) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

#[inline]
fn item<'a>(container: &'a Val, key: &Val) -> Option<&'a Val> {
    match (container, key) {
        (Val::List(items), Val::Int(index)) => items.get(list_index(items.len(), *index)?),
        (Val::Map(map), Val::Text(key)) => map.get(key),
        _ => None,
    }
}

/// The same item as [`item`], which must exist. The container is copied first if it is shared.
#[inline]
fn item_mut<'a>(copies: &mut Copies, container: &'a mut Val, key: &Val) -> Metered<&'a mut Val> {
    let found = match (container, key) {
        (Val::List(items), Val::Int(index)) => {
            let items = copies.list(items)?;
            list_index(items.len(), *index).and_then(|at| items.get_mut(at))
        }
        (Val::Map(map), Val::Text(key)) => copies.map(map)?.get_mut(key),
        _ => None,
    };
    Ok(found.expect("`item` has just found it"))
}
