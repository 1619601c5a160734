//! An instance's fields as the object map that Rhai calls `this`, and back.

use hecs::Entity;
use rhai::{Dynamic, Map};

use crate::api::{Fault, Outcome};
use crate::program::Reach;
use crate::value::dynamic::{from_dynamic, to_dynamic};
use crate::value::{Fields, Val};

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

    fn supplied(&self) -> impl Iterator<Item = (&'static str, Val)> + use<> {
        Self::SUPPLIED.into_iter().zip([self.entity.map_or(Val::Unit, Val::Entity), self.input.clone()])
    }

    /// Leaves out what is beyond the function's `reach`, so that a large field costs only the hooks that use it.
    pub(super) fn to_object(&self, reach: &Reach) -> Dynamic {
        let mut object = Map::new();
        for (name, value) in self.fields.iter().filter(|(name, _)| reach.includes(name)) {
            object.insert(name.as_str().into(), to_dynamic(value));
        }
        for (name, value) in self.supplied().filter(|(name, _)| reach.includes(name)) {
            object.insert(name.into(), to_dynamic(&value));
        }
        Dynamic::from_map(object)
    }

    /// Takes the fields back. One that cannot be saved keeps its old value, and is named in the fault.
    pub(super) fn store(&mut self, object: &Dynamic, reach: &Reach) -> Outcome<()> {
        let Ok(object) = object.as_map_ref() else {
            return Err(Fault::new("`this` itself cannot be replaced").help("assign to its fields"));
        };
        let mut outcome = Ok(());
        for (name, value) in object.iter().filter(|(name, _)| !Self::SUPPLIED.contains(&name.as_str())) {
            match from_dynamic(value) {
                Ok(value) => self.fields.set(name, value),
                Err(part) => {
                    let fault =
                        Fault::new(format!("`this.{name}{}` holds {}, which cannot be saved", part.path, part.what));
                    outcome =
                        outcome.and(Err(fault.help("keep plain data in `this`; `Fn(\"name\")` is plain data too")));
                }
            }
        }
        if *reach == Reach::Everything {
            self.fields.retain(|name| object.contains_key(name));
        }
        for (name, supplied) in self.supplied() {
            if object.get(name).is_some_and(|value| !from_dynamic(value).is_ok_and(|value| value == supplied)) {
                let fault = Fault::new(format!("`this.{name}` is supplied by the engine, and cannot be assigned to"));
                outcome = outcome.and(Err(fault.help("give your field another name")));
            }
        }
        outcome
    }
}
