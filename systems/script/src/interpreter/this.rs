//! An instance's fields as the object map that Rhai calls `this`, and back.

use hecs::Entity;
use rhai::{Dynamic, Map, Position};

use super::RhaiResult;
use crate::api::{Fault, Outcome};
use crate::program::Reach;
use crate::settings::Limits;
use crate::value::dynamic::{from_dynamic, to_dynamic};
use crate::value::{Fields, Size, Val};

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

    /// Leaves out what is beyond the function's `reach`, so that a large field costs only the hooks that use it.
    pub(super) fn to_object(&self, reach: &Reach) -> Dynamic {
        let mut object = Map::new();
        for (name, value) in self.fields.iter().filter(|(name, _)| reach.includes(name)) {
            object.insert(name.as_str().into(), to_dynamic(value));
        }
        for (index, name) in Self::SUPPLIED.into_iter().enumerate().filter(|(_, name)| reach.includes(name)) {
            object.insert(name.into(), to_dynamic(&self.supplied(index)));
        }
        Dynamic::from_map(object)
    }

    /// Takes the fields back, as they are.
    pub(super) fn store(&mut self, object: &Dynamic, reach: &Reach) -> Outcome<()> {
        let Ok(object) = object.as_map_ref() else {
            return Err(Fault::new("`this` itself cannot be replaced").help("assign to its fields"));
        };
        let mut outcome = Ok(());
        for (name, value) in object.iter() {
            match Self::SUPPLIED.iter().position(|supplied| supplied == name) {
                None => self.fields.set(name, from_dynamic(value)),
                Some(index) if from_dynamic(value) != self.supplied(index) => outcome = Err(Self::not_assignable(name)),
                Some(_) => {}
            }
        }
        if *reach == Reach::Everything {
            self.fields.retain(|name| object.contains_key(name));
        }
        outcome
    }

    /// Makes the fields fit to save once a hook is over. What cannot be saved becomes `()`, and is named in the error.
    pub fn settle(&mut self, reach: &Reach, limits: &Limits) -> RhaiResult<()> {
        let mut outcome = Ok(());
        let shape = self.fields.shape().clone();
        let reached = || shape.iter().enumerate().filter(|(_, name)| reach.includes(name));
        for (slot, name) in reached() {
            if !self.fields.values()[slot].is_plain()
                && let Err(part) = self.fields.values_mut()[slot].make_plain()
            {
                let fault =
                    Fault::new(format!("`this.{name}{}` holds {}, which cannot be saved", part.path, part.what));
                outcome = outcome.and(Err(fault.help("keep plain data in `this`; `Fn(\"name\")` is plain data too")));
            }
        }
        Size::of_entries(reached().map(|(slot, _)| &self.fields.values()[slot])).check(limits, Position::NONE)?;
        Ok(outcome?)
    }
}
