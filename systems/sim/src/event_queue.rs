//! The events of one type. Each is stamped with when it was emitted, so that no reader needs a cursor of its own.

use std::any::Any;

use tickstone_data::{Reader, Value, ValueError};

use crate::{State, StateHasher};

/// How far a tick has got through the schedule.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct SchedulePosition {
    /// 0 before the first system, then 1 for the first, and so on. Saves hold it, so added systems do not count.
    pub(crate) system: u32,
    /// How many [added systems](crate::Registry::added_system) have started since that one.
    pub(crate) added: u32,
}

/// A point in the game's time, finer than a tick.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Moment {
    pub(crate) tick: u64,
    pub(crate) position: SchedulePosition,
}

impl Moment {
    /// `[tick, system]`, and `added` as a third item unless it is 0.
    fn save(self) -> Value {
        let mut items = vec![self.tick.into(), self.position.system.into()];
        if self.position.added > 0 {
            items.push(self.position.added.into());
        }
        Value::List(items)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        let (tick, system, added) = if value.as_list().is_some_and(|items| items.len() == 3) {
            reader.read(value)?
        } else {
            let (tick, system) = reader.read(value)?;
            (tick, system, 0)
        };
        Ok(Self { tick, position: SchedulePosition { system, added } })
    }
}

/// What can be done with a queue whose type of event is not known.
#[derive(Clone, Copy)]
pub(crate) struct QueueFns {
    /// Drops what was emitted before this tick.
    pub(crate) expire: fn(&mut dyn Any, u64),
    /// The events as a `Vec`, unless there are none.
    pub(crate) copy: fn(&dyn Any) -> Option<Box<dyn Any>>,
}

#[derive(Clone)]
pub(crate) struct EventQueue<T>(Vec<(Moment, T)>);

impl<T> Default for EventQueue<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: State> EventQueue<T> {
    pub(crate) const FNS: QueueFns = QueueFns { expire: Self::expire, copy: Self::copy };

    pub(crate) fn push(&mut self, now: Moment, event: T) {
        self.0.push((now, event));
    }

    /// An event is visible from just after it is emitted until the same position in the next tick. In that time, each
    /// system runs exactly once.
    pub(crate) fn unseen_at(&self, now: Moment) -> Vec<T> {
        let mut unseen = Vec::new();
        for (emitted, event) in &self.0 {
            let last_visible = Moment { tick: emitted.tick.saturating_add(1), ..*emitted };
            if *emitted < now && now <= last_visible {
                unseen.push(event.clone());
            }
        }
        unseen
    }

    pub(crate) fn retain(&mut self, mut keep: impl FnMut(&T) -> bool) {
        self.0.retain(|(_, event)| keep(event));
    }

    fn copy(queue: &dyn Any) -> Option<Box<dyn Any>> {
        let Self(events) = queue.downcast_ref()?;
        if events.is_empty() {
            return None;
        }
        Some(Box::new(events.iter().map(|(_, event)| event.clone()).collect::<Vec<T>>()))
    }

    fn expire(queue: &mut dyn Any, tick: u64) {
        if let Some(Self(events)) = queue.downcast_mut() {
            events.retain(|(emitted, _)| emitted.tick >= tick);
        }
    }
}

impl<T: State> State for EventQueue<T> {
    /// Leaves the moments out, so that adding a system that does nothing changes no hash.
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.0.len() as u64);
        for (_, event) in &self.0 {
            event.hash(hasher);
        }
    }

    fn save(&self) -> Result<Value, ValueError> {
        let mut saved = Vec::new();
        for (emitted, event) in &self.0 {
            saved.push(Value::List(vec![emitted.save(), event.save()?]));
        }
        Ok(Value::List(saved))
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        let mut events = Vec::new();
        for (emitted, event) in load_stamped(value, reader)? {
            events.push((emitted, T::load(event, reader)?));
        }
        Ok(Self(events))
    }

    fn describe(&self) -> Value {
        let mut described = Vec::new();
        for (_, event) in &self.0 {
            described.push(event.describe());
        }
        Value::List(described)
    }
}

/// A saved queue's moments, each with its event still as a value.
fn load_stamped<'a>(value: &'a Value, reader: &Reader) -> Result<Vec<(Moment, &'a Value)>, ValueError> {
    let entries = value.as_list().ok_or_else(|| ValueError::new("expected a list of events"))?;
    let mut stamped = Vec::new();
    for (index, entry) in entries.iter().enumerate() {
        let Some([emitted, event]) = entry.as_list() else {
            return Err(ValueError::new("expected a moment and an event").inside(index));
        };
        let emitted = Moment::load(emitted, reader).map_err(|error| error.inside(0).inside(index))?;
        stamped.push((emitted, event));
    }
    Ok(stamped)
}
