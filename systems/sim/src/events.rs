//! Emitting and reading events.

use crate::event_queue::{EventQueue, Moment};
use crate::resources::unregistered;
use crate::{Sim, State};

impl Sim {
    /// Emits an event. Every system sees it once, unless a pause skips it: later ones in this tick, the rest in the next.
    ///
    /// # Panics
    /// If `T` was never registered as an event.
    #[track_caller]
    pub fn emit<T: State>(&mut self, event: T) {
        let now = self.now();
        let Some(queue) = self.resources.try_get_mut::<EventQueue<T>>() else { unregistered::<T>("event") };
        queue.push(now, event);
    }

    /// The events that the running system has not seen yet, oldest first. Between ticks: those of the last tick.
    ///
    /// # Panics
    /// If `T` was never registered as an event.
    #[track_caller]
    pub fn events<T: State>(&self) -> Vec<T> {
        let Some(queue) = self.resources.try_get::<EventQueue<T>>() else { unregistered::<T>("event") };
        queue.unseen_at(self.now())
    }

    /// Drops the queued events of this type for which `keep` is false.
    #[doc(hidden)]
    pub fn retain_events<T: State>(&mut self, keep: impl FnMut(&T) -> bool) {
        if let Some(queue) = self.resources.try_get_mut::<EventQueue<T>>() {
            queue.retain(keep);
        }
    }

    fn now(&self) -> Moment {
        Moment { tick: self.time.tick, position: self.position }
    }
}
