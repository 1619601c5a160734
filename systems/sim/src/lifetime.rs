//! Destroying entities: at once for the game, and at the end of the tick for the world.

use hecs::Entity;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use crate::{Parent, Sim};

/// Entities that have been destroyed but not yet removed, in order.
#[derive(Clone, Default, Serialize, Deserialize)]
pub(crate) struct DestroyQueue(IndexSet<Entity>);

impl Sim {
    /// Destroys an entity and all under it. They stop being [alive](Self::is_alive) at once, and leave the world at
    /// the end of the tick, after their scripts' `on_destroy`. Destroying a dead entity does nothing.
    #[doc(alias = "despawn")]
    pub fn destroy(&mut self, entity: Entity) {
        if self.is_alive(entity) {
            let below = self.descendants(entity);
            let DestroyQueue(queue) = self.resource_mut();
            queue.insert(entity);
            queue.extend(below);
        }
    }

    /// Whether the entity exists and has not been destroyed.
    #[inline]
    pub fn is_alive(&self, entity: Entity) -> bool {
        self.world.contains(entity) && !self.resource::<DestroyQueue>().0.contains(&entity)
    }

    /// The entities waiting to be removed, in the order destroyed, each parent before its children.
    #[doc(hidden)]
    pub fn destroyed(&self) -> impl ExactSizeIterator<Item = Entity> {
        self.resource::<DestroyQueue>().0.iter().copied()
    }

    /// Frees the attachment rows of every destroyed entity and despawns it. Every tick ends with this.
    #[doc(hidden)]
    pub fn remove_destroyed(&mut self) {
        // Freeing a row can destroy more, and can give a destroyed entity a child.
        let mut freed = 0;
        while let Some(&entity) = self.resource::<DestroyQueue>().0.get_index(freed) {
            self.free_attachments(entity);
            for child in self.children(entity) {
                self.destroy(child);
            }
            freed += 1;
        }
        self.forget_destroyed_children();
        for index in 0..freed {
            let entity = self.resource::<DestroyQueue>().0[index];
            // This moves it to another archetype, and the order of archetypes is state.
            if self.parent(entity).is_some_and(|parent| self.is_alive(parent)) {
                let _ = self.world.remove_one::<Parent>(entity);
            }
            let _ = self.world.despawn(entity);
        }
        self.resource_mut::<DestroyQueue>().0.clear();
    }
}
