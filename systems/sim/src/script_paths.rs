//! Finding the paths in the components and resources that a script writes.
//!
//! The rule itself is in the crate that opens files. This one only carries a [`Reach`] to it, beside each path.

use hecs::Entity;
use tickstone_data::{Diagnostic, Reader, Value};

use crate::{Reach, Sim};

/// A service: refuses a path, which is written in a folder, unless a script with this [`Reach`] may name it.
pub struct PathGate(pub fn(&Sim, &Reach, &str, &str) -> Result<(), Diagnostic>);

impl Sim {
    /// Refuses `value` for this component if it names a file out of `reach`, other than those that it names now.
    #[doc(hidden)]
    pub fn check_component_paths(
        &self,
        entity: Entity,
        name: &str,
        value: &Value,
        reach: &dyn Fn() -> Reach,
    ) -> Result<(), Diagnostic> {
        let Some(component) = self.registry.component_named(name) else { return Ok(()) };
        let read = |value: &Value, reader: &Reader| drop(component.column.load(std::slice::from_ref(value), reader));
        let current = || component.column.describe(self.world.entity(entity).ok()?);
        self.check_new_paths(entity, value, &read, &current, reach)
    }

    /// Like [`check_component_paths`](Self::check_component_paths), for a resource.
    #[doc(hidden)]
    pub fn check_resource_paths(&self, name: &str, value: &Value, reach: &dyn Fn() -> Reach) -> Result<(), Diagnostic> {
        let Some(position) = self.resources.position(name) else { return Ok(()) };
        let resource = &self.resources.slots[position].value;
        let read = |value: &Value, reader: &Reader| drop(resource.load_another(value, reader));
        self.check_new_paths(Entity::DANGLING, value, &read, &|| Some(resource.to_described()), reach)
    }

    /// Passes each of `paths`, which are written in `folder`, through the gate.
    pub(crate) fn check_paths(&self, reach: &Reach, folder: &str, paths: &[String]) -> Result<(), Diagnostic> {
        // A game that has no gate has no way to open a file either.
        let Some(gate) = self.registry.try_service::<PathGate>() else { return Ok(()) };
        for path in paths {
            gate.0(self, reach, folder, path)?;
        }
        Ok(())
    }

    /// `read` reads a value only for its paths. If the value is malformed, the write itself will say so.
    fn check_new_paths(
        &self,
        near: Entity,
        value: &Value,
        read: &dyn Fn(&Value, &Reader),
        current: &dyn Fn() -> Option<Value>,
        reach: &dyn Fn() -> Reach,
    ) -> Result<(), Diagnostic> {
        // Most writes are of numbers alone, and are spared the second reading.
        if !may_hold_text(value) {
            return Ok(());
        }
        let find = |id: &str| self.resolve(near, id);
        let reader = Reader::with_entities(&find).listing_paths();
        read(value, &reader);
        let mut paths = reader.take_paths();
        if paths.is_empty() {
            return Ok(());
        }

        // To change one field, a script writes all the others back, with whatever a level or Rust put in them.
        if let Some(current) = current() {
            read(&current, &reader);
            let mut held = reader.take_paths();
            held.sort();
            paths.retain(|path| held.binary_search(path).is_err());
        }
        self.check_paths(&reach(), "", &paths)
    }
}

fn may_hold_text(value: &Value) -> bool {
    match value {
        Value::Text(_) | Value::Bytes(_) => true,
        Value::List(items) => items.iter().any(may_hold_text),
        Value::Map(members) => members.values().any(may_hold_text),
        _ => false,
    }
}
