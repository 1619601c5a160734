//! Comparing two whole games, field by field.

use hecs::Entity;
use tickstone_data::{Value, ValuePath};

use crate::{Difference, Differences, Sim};

impl Sim {
    /// Every field on which this game and `other` disagree: entities first, in order of their handles, then resources.
    /// Both must have been built with the same registrations.
    pub fn diff(&self, other: &Sim) -> Vec<Difference> {
        let mut differences = Differences::default();
        let left_order = self.entities_in_query_order();
        let right_order = other.entities_in_query_order();

        let mut entities = [left_order.as_slice(), right_order.as_slice()].concat();
        entities.sort_by_key(|entity| (entity.id(), entity.to_bits()));
        entities.dedup();
        for entity in entities {
            self.diff_entity(other, entity, &mut differences);
        }

        self.resources.diff(&other.resources, &mut differences);
        let right_core = other.save_core();
        for (name, value) in &self.save_core() {
            differences.about(None, &**name).compare_at(&ValuePath::default(), Some(value), right_core.get(name));
        }

        // Nearly any other difference changes these two as well, so they are only worth reporting alone.
        if differences.found.is_empty() {
            differences.about(None, "query order").compare(&Value::list(left_order), &Value::list(right_order));
            let left_free = Value::list(self.world.freelist());
            differences.about(None, "free handles").compare(&left_free, &Value::list(other.world.freelist()));
        }

        for difference in &mut differences.found {
            if let Some(entity) = difference.entity {
                let holder = if self.world.contains(entity) { self } else { other };
                difference.entity_label = holder.label(entity);
            }
        }
        differences.found
    }

    fn entities_in_query_order(&self) -> Vec<Entity> {
        self.world.query::<Entity>().iter().collect()
    }

    fn diff_entity(&self, other: &Sim, entity: Entity, differences: &mut Differences) {
        let (Ok(left), Ok(right)) = (self.world.entity(entity), other.world.entity(entity)) else {
            let in_left = Value::Bool(self.world.contains(entity));
            let in_right = Value::Bool(other.world.contains(entity));
            differences.about(Some(entity), "exists").compare(&in_left, &in_right);
            return;
        };
        for component in self.registry.components() {
            component.column.diff(left, right, differences.about(Some(entity), &*component.name));
        }
    }
}
