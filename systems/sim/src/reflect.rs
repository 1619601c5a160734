//! Components and resources by name, for scripts and the inspector.

use std::sync::Arc;

use hecs::Entity;
use tickstone_data::{Diagnostic, Reader, Value, ValueError, suggestion};

use crate::accounts::value_bytes;
use crate::registry::ComponentType;
use crate::{Command, Registry, Sim, Work};

const EDIT_COMPONENT: &str = "edit component";
const EDIT_RESOURCE: &str = "edit resource";
const EDIT_ROW: &str = "edit row";

pub(crate) fn register_edits(registry: &mut Registry) {
    registry.command(EDIT_COMPONENT, |sim, data| {
        let (entity, name, value): (Entity, String, Value) = data.to()?;
        sim.set_component_value(entity, &name, &value)
    });
    registry.command(EDIT_RESOURCE, |sim, data| {
        let (name, value): (String, Value) = data.to()?;
        sim.set_resource_value(&name, &value)
    });
    registry.command(EDIT_ROW, |sim, data| {
        let (entity, index, fields) = data.to()?;
        sim.replace_row(entity, index, fields)
    });
}

impl Command {
    /// Sets a component, as [`Sim::set_component_value`] does.
    pub fn edit_component(entity: Entity, name: &str, value: Value) -> Self {
        Self::custom(EDIT_COMPONENT, vec![entity.into(), name.into(), value])
    }

    /// Sets a resource, as [`Sim::set_resource_value`] does.
    pub fn edit_resource(name: &str, value: Value) -> Self {
        Self::custom(EDIT_RESOURCE, vec![name.into(), value])
    }

    /// Gives an attachment row new fields, as [`Sim::replace_row`] does.
    pub fn edit_row(entity: Entity, index: usize, fields: Value) -> Self {
        Self::custom(EDIT_ROW, vec![entity.into(), (index as u64).into(), fields])
    }
}

impl Sim {
    /// The names of the entity's registered components, each with whether it may be written by name.
    #[doc(hidden)]
    pub fn components_of(&self, entity: Entity) -> Vec<(Arc<str>, bool)> {
        let Ok(entity) = self.world.entity(entity) else { return Vec::new() };
        self.charge(Work::Test, 1);
        let mut found = Vec::new();
        for component in self.registry.components() {
            // A game's component hides the engine's of the same name.
            let is_shadowed =
                || self.registry.component_named(&component.name).is_some_and(|named| named.id != component.id);
            if entity.component_types().any(|id| id == component.id) && !is_shadowed() {
                found.push((component.name.clone(), component.writable));
            }
        }
        found
    }

    /// A component by name, or `None` if the entity lacks it. An unknown name is an error.
    pub fn component_value(&self, entity: Entity, name: &str) -> Result<Option<Value>, Diagnostic> {
        let component = self.component_type(name)?;
        let Ok(entity) = self.world.entity(entity) else { return Ok(None) };
        let value = component.column.describe(entity);
        if let Some(value) = &value {
            self.charge_copy(value);
        }
        Ok(value)
    }

    /// Sets or adds a component by name. An unknown field is an error; a dead entity is left alone.
    pub fn set_component_value(&mut self, entity: Entity, name: &str, value: &Value) -> Result<(), Diagnostic> {
        let column = self.writable_component(name)?.column.clone();
        let loaded = self.read_strictly(entity, name, |reader| column.load(std::slice::from_ref(value), reader))?;
        if self.is_metered() {
            let old = self.world.entity(entity).ok().and_then(|entity| column.describe(entity));
            self.charge_memory(value_bytes(value).saturating_sub(old.as_ref().map_or(0, value_bytes)));
            self.charge_copy(value);
        }
        column.set(&mut self.world, entity, loaded);
        Ok(())
    }

    /// Removes a component by name, and says whether the entity had it.
    pub fn remove_component(&mut self, entity: Entity, name: &str) -> Result<bool, Diagnostic> {
        Ok(self.writable_component(name)?.column.clone().remove(&mut self.world, entity))
    }

    /// A resource by name.
    pub fn resource_value(&self, name: &str) -> Result<Value, Diagnostic> {
        let value = self.resources.slots[self.resource_position(name)?].value.to_described();
        self.charge_copy(&value);
        Ok(value)
    }

    /// Sets a resource by name. An unknown field is an error.
    pub fn set_resource_value(&mut self, name: &str, value: &Value) -> Result<(), Diagnostic> {
        let position = self.resource_position(name)?;
        let slot = &self.resources.slots[position];
        if !slot.writable {
            return Err(read_only(name));
        }
        let loaded = self.read_strictly(Entity::DANGLING, name, |reader| slot.value.load_another(value, reader))?;
        self.charge_copy(value);
        self.resources.slots[position].value = loaded;
        Ok(())
    }

    fn read_strictly<T>(
        &self,
        near: Entity,
        name: &str,
        read: impl FnOnce(&Reader) -> Result<T, ValueError>,
    ) -> Result<T, Diagnostic> {
        let find = |id: &str| self.resolve(near, id);
        let reader = Reader::with_entities(&find);
        let loaded = read(&reader);
        // An unknown field comes first: it is often a misspelling, and so the cause of a missing one.
        let loaded = match reader.into_warnings().into_iter().next() {
            Some(unknown_field) => Err(unknown_field),
            None => loaded,
        };
        loaded.map_err(|error| error.inside(name).to_diagnostic())
    }

    fn component_type(&self, name: &str) -> Result<&ComponentType, Diagnostic> {
        self.registry.component_named(name).ok_or_else(|| {
            let help = suggestion(name, "components", self.registry.component_names());
            Diagnostic::error(format!("unknown component \"{name}\"")).help(help)
        })
    }

    fn writable_component(&self, name: &str) -> Result<&ComponentType, Diagnostic> {
        let component = self.component_type(name)?;
        if !component.writable {
            return Err(read_only(name));
        }
        Ok(component)
    }

    fn resource_position(&self, name: &str) -> Result<usize, Diagnostic> {
        self.resources.position(name).ok_or_else(|| {
            let help = suggestion(name, "resources", self.registry.resource_names());
            Diagnostic::error(format!("unknown resource \"{name}\"")).help(help)
        })
    }
}

fn read_only(name: &str) -> Diagnostic {
    Diagnostic::error(format!("{name} is read-only")).help("the engine keeps it; use the function that changes it")
}
