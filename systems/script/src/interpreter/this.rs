//! An instance's fields as a hook sees them, and what must hold for them once it has finished.

use std::collections::BTreeSet;

use hecs::Entity;
use rhai::{Dynamic, EvalAltResult, Map, Position};

use crate::fault::{Fault, Outcome, RhaiResult};
use crate::limits::Limits;
use crate::meter;
use crate::value::{Fields, Text, Val, ValueSize, from_dynamic, to_dynamic};

/// A hook's result that is larger is dropped. Lists that share their items can be far larger than the memory.
const MAX_RESULT_BYTES: u64 = 64 << 20;

/// The fields of `this` that a function, and the helpers that it calls on `this`, can read or write.
#[derive(PartialEq)]
pub(crate) enum FieldAccess {
    Only(BTreeSet<Text>),
    /// It uses `this` as a whole, as in `this[name]` or `name in this`.
    Everything,
}

impl FieldAccess {
    fn includes(&self, field: &str) -> bool {
        match self {
            Self::Only(fields) => fields.contains(field),
            Self::Everything => true,
        }
    }
}

/// What a hook sees as `this`.
pub(crate) struct This<'a> {
    pub fields: &'a mut Fields,
    /// `this.entity`; a script attached to the game has none.
    pub entity: Option<Entity>,
    /// `this.input`.
    pub input: &'a Val,
}

impl This<'_> {
    /// The fields that the engine supplies, which are not state.
    pub const SUPPLIED: [&'static str; 2] = ["entity", "input"];

    /// The value of one of [`SUPPLIED`](Self::SUPPLIED).
    #[inline]
    pub fn supplied(&self, index: usize) -> Val {
        if index == 0 { self.entity.map_or(Val::Unit, Val::Entity) } else { self.input.clone() }
    }

    pub fn not_assignable(supplied: &str) -> Fault {
        Fault::new(format!("`this.{supplied}` is supplied by the engine, and cannot be assigned to"))
            .help("give your field another name")
    }

    /// The object map that Rhai calls `this`. It has only the fields in `access`, so that a large field costs only
    /// the hooks that use it.
    pub fn to_object(&self, access: &FieldAccess) -> Dynamic {
        let mut object = Map::new();
        let mut size = ValueSize::default();
        for (name, value) in self.fields.iter() {
            if access.includes(name) {
                size.add_entry(name, value);
                object.insert(name.as_str().into(), to_dynamic(value));
            }
        }
        for (index, name) in Self::SUPPLIED.into_iter().enumerate() {
            if access.includes(name) {
                object.insert(name.into(), to_dynamic(&self.supplied(index)));
            }
        }
        // The fields are copied here, and back again afterwards. If that is too much, the first operation fails.
        let _ = size.charge_made(2 * size.copy_work());
        Dynamic::from_map(object)
    }

    /// Copies the fields back from the map that [`to_object`](Self::to_object) made, without validating them.
    pub fn store(&mut self, object: &Dynamic, access: &FieldAccess) -> Outcome<()> {
        let Ok(object) = object.as_map_ref() else {
            return Err(Fault::new("`this` itself cannot be replaced").help("assign to its fields"));
        };
        // The loop goes on after an error, so that the other fields keep what the hook wrote.
        let mut result = Ok(());
        let mut new_fields = Vec::new();
        for (name, value) in object.iter() {
            let value = from_dynamic(value);
            match Self::SUPPLIED.iter().position(|supplied| supplied == name) {
                None => match self.fields.slot(name) {
                    Some(slot) => self.fields.set_at(slot, value),
                    None => new_fields.push((Text::from(name), value)),
                },
                Some(index) if value != self.supplied(index) => result = Err(Self::not_assignable(name)),
                Some(_) => {}
            }
        }
        // Adding a field rebuilds them all, so that is done once.
        if !new_fields.is_empty() {
            *self.fields = self.fields.to_entries().into_iter().chain(new_fields).collect();
        }
        // Only a function that had all the fields can have removed one.
        if *access == FieldAccess::Everything {
            self.fields.retain(|name| object.contains_key(name));
        }
        result
    }

    /// Makes the fields fit to save once a hook is over, and checks their total size.
    /// Whatever cannot be saved becomes `()`, and the error names the first such part.
    pub fn validate(&mut self, access: &FieldAccess, limits: &Limits) -> RhaiResult<()> {
        let mut size = ValueSize::default();
        for (name, value) in self.fields.iter() {
            if access.includes(name) {
                size.add_entry(name, value);
            }
        }
        meter::add_work(2 * size.scan_work());
        meter::store(size.memory());
        let within_limits = size.check(limits, Position::NONE);
        // What a stopped hook wrote stays, unless it is so large that no hash or save of the game would finish.
        if within_limits.is_err() && size.memory() > limits.state_bytes / 8 {
            self.fields.drop_large_values();
        }

        let mut result = Ok(());
        let shape = self.fields.shape().clone();
        for (slot, name) in shape.iter().enumerate() {
            if !access.includes(name) {
                continue;
            }
            // Test first, because `values_mut` copies the values if a snapshot shares them.
            if !self.fields.values()[slot].is_storable()
                && let Err(part) = self.fields.values_mut()[slot].make_storable()
                && result.is_ok()
            {
                let fault =
                    Fault::new(format!("`this.{name}{}` holds {}, which cannot be saved", part.path, part.what));
                result = Err(fault.help("keep plain data in `this`; `Fn(\"name\")` is plain data too"));
            }
        }
        within_limits?;
        Ok(result?)
    }
}

/// The result of a hook, from that of its code and that of validating its fields. An error in the code comes first.
#[inline]
pub(crate) fn hook_result(returned: RhaiResult<Val>, validated: RhaiResult<()>) -> RhaiResult<Val> {
    let mut value = match returned {
        Ok(value) => value,
        // Rhai passes `exit(value)` up as an error.
        Err(error) => match *error {
            EvalAltResult::Exit(value, _) => from_dynamic(&value),
            _ => return Err(error),
        },
    };
    validated?;
    if value.has_size() && ValueSize::of(&value).memory() > MAX_RESULT_BYTES {
        return Ok(Val::Unit);
    }
    // Most hooks end on a statement whose value nobody wants, so one that cannot be kept is no error.
    if !value.is_storable() {
        let _ = value.make_storable();
    }
    Ok(value)
}
