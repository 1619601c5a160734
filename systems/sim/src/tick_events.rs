//! A copy of one tick's events, for readers outside the simulation.

use std::any::Any;

use crate::Sim;

/// The events of one tick, of every type.
#[derive(Default)]
pub struct TickEvents {
    /// A `Vec<T>` for each type that has any.
    lists: Vec<Box<dyn Any>>,
}

impl TickEvents {
    /// Whether nothing was emitted.
    pub fn is_empty(&self) -> bool {
        self.lists.is_empty()
    }

    /// Those of one type, oldest first.
    pub fn of<T: 'static>(&self) -> &[T] {
        for list in &self.lists {
            if let Some(events) = list.downcast_ref::<Vec<T>>() {
                return events;
            }
        }
        &[]
    }
}

impl Sim {
    /// Copies the events of the tick that has just run. Older ones expired at its end, so no event is in two copies.
    #[doc(hidden)]
    pub fn tick_events(&self) -> TickEvents {
        let mut lists = Vec::new();
        for slot in &self.resources.slots {
            if let Some(queue) = slot.queue
                && let Some(list) = (queue.copy)(&*slot.value as &dyn Any)
            {
                lists.push(list);
            }
        }
        TickEvents { lists }
    }
}
