//! Following a chain's links as Rhai does: into lists and maps in place, and through getters on a copy, which goes
//! back through the setter if the last link says that it changed something.

use std::ops::Range;
use std::rc::Rc;

use rhai::{Dynamic, Position};

use super::builtins::Builtin;
use super::detour::Detour;
use super::frame::{Flow, Run};
use super::natives::Overloads;
use super::operators::Assignment;
use crate::api::Native;
use crate::interpreter::Probe;
use crate::value::dynamic::{from_dynamic, to_dynamic};
use crate::value::{Fields, Text, Val};

pub(super) struct Chain {
    pub links: Vec<Link>,
    /// How many slots its indices and arguments take.
    pub slots: usize,
    pub assignment: Option<Assignment>,
    /// Whether it is known to change what it reaches, so that lists on the way had better not be copied.
    pub is_change: bool,
}

pub(super) struct Link {
    pub step: Step,
    /// `?.` or `?[`.
    pub is_optional: bool,
    /// This link and all after it, on operand 0, with operand 1 assigned and the chain's slots after that.
    pub rest: Detour,
    /// The same, on what a [`Probe`] holds.
    pub probed_rest: Detour,
}

pub(super) enum Step {
    Property(Property),
    /// The index is in this slot.
    Index(usize, Accessor),
    Method(Method),
}

pub(super) struct Property {
    pub name: Val,
    /// Which part of a vector it is, if it is one and ends the chain.
    pub part: Option<usize>,
    pub accessor: Accessor,
    /// What answers for a type without this property, unless Rhai has one of the same name.
    pub indexer: Option<Accessor>,
    pub builtin: Option<Builtin>,
}

pub(super) struct Method {
    pub name: Text,
    /// The receiver's, then the arguments'.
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

/// How the value under a link is held.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Hold {
    Place,
    Constant,
    /// It came through a getter.
    Copy,
}

pub(super) struct Walk<'a, 'run> {
    run: &'a mut Run<'run>,
    chain: &'a Chain,
    pub slots: &'a mut [Val],
    /// What is being assigned.
    value: Val,
    hold: Hold,
    /// Rhai's verdict on the last link, on which it calls the setters.
    calls_setters: bool,
    /// Whether any value on the way may really have changed.
    has_changed: bool,
    /// Whether it may have gained more than a number.
    pub has_grown: bool,
}

impl<'a, 'run> Walk<'a, 'run> {
    #[inline(always)]
    pub fn new(run: &'a mut Run<'run>, chain: &'a Chain, slots: &'a mut [Val], value: Val, hold: Hold) -> Self {
        Self { run, chain, slots, value, hold, calls_setters: false, has_changed: false, has_grown: false }
    }

    /// Follows the chain from a field, which stays shared with snapshots unless it changes.
    #[inline]
    pub fn follow_field(&mut self, fields: &mut Fields, slot: usize) -> Flow {
        let result = if self.is_in_place(&fields.values()[slot]) {
            self.follow(&mut fields.values_mut()[slot], 0)
        } else {
            let mut copy = fields.values()[slot].copy();
            let result = self.follow(&mut copy, 0);
            if self.has_changed {
                fields.set_at(slot, copy)
            } else {
                copy.discard()
            }
            result
        };
        self.run.must_settle |= self.has_grown;
        result
    }

    #[inline]
    fn is_in_place(&self, value: &Val) -> bool {
        self.chain.is_change && matches!(value, Val::List(_) | Val::Map(_))
    }

    /// The assignment, if the link `at` is its target.
    #[inline]
    fn assignment(&self, at: usize) -> Option<&'a Assignment> {
        self.chain.assignment.as_ref().filter(|_| self.is_last(at))
    }

    #[inline]
    fn is_last(&self, at: usize) -> bool {
        at + 1 == self.chain.links.len()
    }

    /// Follows the links from `at` on.
    #[inline(always)]
    pub fn follow(&mut self, target: &mut Val, at: usize) -> Flow {
        match self.vector_part(target, at) {
            Some(result) => Ok(result),
            None => self.follow_link(target, at),
        }
    }

    /// Reads or writes a number in a vector, the commonest last link, with no call.
    #[inline(always)]
    fn vector_part(&mut self, target: &mut Val, at: usize) -> Option<Val> {
        let chain = self.chain;
        let (Step::Property(property), Val::Vec3(vector)) = (&chain.links[at].step, target) else { return None };
        let part = &mut vector[property.part?];
        let Some(assignment) = &chain.assignment else { return Some(Val::Float(*part)) };
        *part = assignment.outcome(&Val::Float(*part), self.value.copy()).ok()?.to::<f32>()?;
        (self.calls_setters, self.has_changed) = (true, true);
        Some(Val::Unit)
    }

    #[inline(never)]
    fn follow_link(&mut self, target: &mut Val, at: usize) -> Flow {
        let link = &self.chain.links[at];
        match (&link.step, &*target) {
            (_, Val::Unit) if link.is_optional => Ok(Val::Unit),
            (Step::Method(method), _) => self.call(method, target, at),
            (Step::Property(property), Val::Map(_)) => self.enter(target, &property.name, at),
            (Step::Property(property), _) => match property.accessor.get.find(std::slice::from_ref(target)) {
                Some(getter) => self.access(&property.accessor, getter, target, None, at),
                None => self.unusual_property(property, target, at),
            },
            (Step::Index(slot, _), Val::List(_) | Val::Map(_)) => self.enter(target, &self.slots[*slot].copy(), at),
            (Step::Index(..), Val::Int(_) | Val::Text(_) | Val::Bytes(_)) => self.detour(target, at),
            (Step::Index(slot, indexer), _) => self.index(indexer, target, &self.slots[*slot].copy(), at),
        }
    }

    /// Goes on from a value that the link `at` made.
    #[inline]
    fn follow_result(&mut self, mut value: Val, at: usize) -> Flow {
        if self.is_last(at) {
            return Ok(value);
        }
        if self.hold == Hold::Constant {
            self.hold = Hold::Place;
        }
        self.follow(&mut value, at + 1)
    }

    #[inline(never)]
    fn call(&mut self, method: &Method, target: &mut Val, at: usize) -> Flow {
        // A function that a map holds under the method's name comes first.
        if matches!(target, Val::Map(map) if map.contains_key(&method.name)) {
            return self.detour(target, at);
        }
        let args = &mut self.slots[method.slots.clone()];
        if !method.natives.is_empty() {
            args[0].put(target.copy());
            if let Some(native) = method.natives.find(args) {
                let result = self.run.call_native(native, args, method.position)?;
                return self.follow_result(result, at);
            }
            args[0].put(Val::Unit);
        }
        let Some(builtin) = method.builtin else { return self.detour(target, at) };
        let result = if let Some(result) = builtin.read(target, &args[1..]) {
            result
        } else {
            self.has_grown |= builtin == Builtin::Push;
            let Some(result) = builtin.change(self.run, target, &mut args[1..], method.position) else {
                return self.detour(target, at);
            };
            self.has_changed = true;
            result?
        };
        // Rhai's functions borrow a list or a map as if to change it, even `len`.
        self.calls_setters = self.is_last(at) && !matches!(target, Val::Text(_));
        self.follow_result(result, at)
    }

    /// Goes into a list or a map.
    #[inline(never)]
    fn enter(&mut self, container: &mut Val, key: &Val, at: usize) -> Flow {
        if let Some(assignment) = self.assignment(at) {
            return self.store(assignment, container, key, at);
        }
        let Some(found) = item(container, key) else { return self.detour(container, at) };
        if self.is_last(at) {
            return Ok(found.copy());
        }
        if self.is_in_place(found) {
            self.has_changed = true;
            return self.follow(item_mut(container, key), at + 1);
        }
        let mut copy = found.copy();
        let result = self.follow(&mut copy, at + 1);
        if self.has_changed {
            item_mut(container, key).put(copy);
        }
        result
    }

    fn store(&mut self, assignment: &Assignment, container: &mut Val, key: &Val, at: usize) -> Flow {
        let is_new = item(container, key).is_none();
        if is_new {
            let (Val::Map(map), Val::Text(key)) = (&mut *container, key) else { return self.detour(container, at) };
            Rc::make_mut(map).insert(key.clone(), Val::Unit);
        }
        let item = item_mut(container, key);
        let result = assignment.apply(self.run, item, std::mem::take(&mut self.value));
        (self.calls_setters, self.has_changed) = (true, true);
        self.has_grown |= is_new || item.is_bulky();
        result?;
        // Rhai measures the map after `map.name = ..`, but only the item after `map[name] = ..`.
        match &self.chain.links[at].step {
            Step::Property(it) if self.has_grown => self.run.check_size(container, it.accessor.position)?,
            Step::Index(_, indexer) => self.run.check_size(item, indexer.position)?,
            _ => {}
        }
        Ok(Val::Unit)
    }

    #[inline(never)]
    fn unusual_property(&mut self, property: &Property, target: &mut Val, at: usize) -> Flow {
        let builtin = property.builtin.filter(|_| self.chain.assignment.is_none() && self.is_last(at));
        match (builtin.and_then(|builtin| builtin.read(target, &[])), &property.indexer) {
            (Some(value), _) => Ok(value),
            (None, Some(indexer)) => self.index(indexer, target, &property.name, at),
            (None, None) => self.detour(target, at),
        }
    }

    #[inline(never)]
    fn index(&mut self, indexer: &Accessor, target: &mut Val, key: &Val, at: usize) -> Flow {
        let args = [target.copy(), key.copy(), Val::Unit];
        match (indexer.get.find(&args[..2]), indexer.set.find(&args)) {
            (Some(getter), Some(_)) => self.access(indexer, getter, target, Some(key), at),
            _ => self.detour(target, at),
        }
    }

    /// Goes through a getter, or with a `key` through an indexer.
    #[inline(always)]
    fn access(&mut self, accessor: &Accessor, getter: &Native, target: &mut Val, key: Option<&Val>, at: usize) -> Flow {
        let get = |run: &mut Run| match key {
            None => run.call_native(getter, std::slice::from_ref(target), accessor.position),
            Some(key) => run.call_native(getter, &[target.copy(), key.copy()], accessor.position),
        };
        let Some(assignment) = self.assignment(at) else {
            let mut copy = get(self.run)?;
            if self.is_last(at) {
                return Ok(copy);
            }
            self.hold = Hold::Copy;
            let result = self.follow(&mut copy, at + 1)?;
            self.run.usage.operations += u64::from(self.calls_setters);
            if self.calls_setters {
                _ = self.set(accessor, target, key, copy)?
            } else {
                copy.discard()
            }
            return Ok(result);
        };
        let is_index = matches!(self.chain.links[at].step, Step::Index(..));
        let mut value = std::mem::take(&mut self.value);
        if assignment.has_operator() {
            match get(self.run) {
                Ok(mut old) => value = assignment.apply(self.run, &mut old, value).map(|()| old)?,
                // Rhai assigns the operand as it is.
                Err(_) if is_index => {}
                Err(stop) => return Err(stop),
            }
        }
        self.calls_setters = self.set(accessor, target, key, value)? || is_index;
        Ok(Val::Unit)
    }

    /// Calls the setter, and says whether it was one that replaces its receiver, as a vector's does.
    fn set(&mut self, accessor: &Accessor, target: &mut Val, key: Option<&Val>, value: Val) -> Flow<bool> {
        let mut call = |args: &[Val]| match accessor.set.find(args) {
            Some(setter) => self.run.call_native(setter, args, accessor.position),
            None => unreachable!("every getter is registered with a setter for the same receiver"),
        };
        let result = match key {
            None => call(&[target.copy(), value])?,
            Some(key) => call(&[target.copy(), key.copy(), value])?,
        };
        let replaces = key.is_none() && matches!(target, Val::Vec2(_) | Val::Vec3(_) | Val::Quat(_) | Val::Color(_));
        if replaces && !matches!(result, Val::Unit) {
            target.put(result);
            self.has_changed = true;
        }
        Ok(replaces)
    }

    /// Hands the link `at`, which has done nothing yet, and all after it to Rhai.
    #[cold]
    fn detour(&mut self, target: &mut Val, at: usize) -> Flow {
        let link = &self.chain.links[at];
        let rest: Vec<Val> = [std::mem::take(&mut self.value)].into_iter().chain(self.slots.iter().cloned()).collect();
        (self.has_changed, self.has_grown) = (true, true);
        match self.hold {
            Hold::Place => link.rest.take_changing(self.run, target, &rest),
            Hold::Constant => link.rest.take_on_constant(self.run, target, &rest),
            Hold::Copy => {
                let probe = Dynamic::from(Probe { value: to_dynamic(target), is_set: false });
                let operands = [probe].into_iter().chain(rest.iter().map(to_dynamic));
                let (result, probe) = link.probed_rest.evaluate(self.run, operands);
                if let Some(Probe { value, is_set: true }) = probe.try_cast() {
                    (*target, self.calls_setters) = (from_dynamic(&value), true);
                }
                Ok(from_dynamic(&result?))
            }
        }
    }
}

/// An index counts from the end if it is negative.
#[inline]
fn place(length: usize, index: i64) -> Option<usize> {
    usize::try_from(if index < 0 { index + length as i64 } else { index }).ok()
}

#[inline]
fn item<'a>(container: &'a Val, key: &Val) -> Option<&'a Val> {
    match (container, key) {
        (Val::List(items), Val::Int(index)) => items.get(place(items.len(), *index)?),
        (Val::Map(map), Val::Text(key)) => map.get(key),
        _ => None,
    }
}

#[inline]
fn item_mut<'a>(container: &'a mut Val, key: &Val) -> &'a mut Val {
    let found = match (container, key) {
        (Val::List(items), Val::Int(index)) => {
            place(items.len(), *index).and_then(|at| Rc::make_mut(items).get_mut(at))
        }
        (Val::Map(map), Val::Text(key)) => Rc::make_mut(map).get_mut(key),
        _ => None,
    };
    found.expect("`item` has just found it")
}
