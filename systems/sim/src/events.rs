use std::any::Any;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Reader, Value, ValueError};

use crate::resources::unregistered;
use crate::{Sim, State, StateHasher};

/// A named event for one entity's behaviours, or for the game's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Message {
    /// Who receives it. `None` addresses the scripts that are attached to the game.
    pub target: Option<Entity>,
    /// Who it is from or about.
    pub source: Option<Entity>,
    /// What happened.
    pub name: Arc<str>,
    /// Any data that goes with it.
    pub payload: Value,
}

impl Message {
    /// A message with no source and no payload.
    pub fn new(target: Entity, name: &str) -> Self {
        Self { target: Some(target), ..Self::to_game(name) }
    }

    /// The same, for the scripts that are attached to the game.
    pub fn to_game(name: &str) -> Self {
        Self { target: None, source: None, name: name.into(), payload: Value::Null }
    }

    /// Says who it is from or about.
    pub fn with_source(self, source: impl Into<Option<Entity>>) -> Self {
        Self { source: source.into(), ..self }
    }

    /// Gives it data.
    pub fn with_payload(self, payload: impl Into<Value>) -> Self {
        Self { payload: payload.into(), ..self }
    }
}

/// A tick, and a place in its schedule: 0 before the first system, then 1 for the first system, and so on.
type Moment = (u64, u32);

#[derive(Clone)]
pub(crate) struct Queue<T>(Vec<(Moment, T)>);

impl<T> Default for Queue<T> {
    fn default() -> Self {
        Self(Vec::new())
    }
}

impl<T: 'static> Queue<T> {
    pub(crate) fn expire(queue: &mut dyn Any, tick: u64) {
        if let Some(Self(events)) = queue.downcast_mut() {
            events.retain(|((emitted, _), _)| *emitted >= tick);
        }
    }
}

impl<T: State> State for Queue<T> {
    /// Leaves the moments out, so that adding a system that does nothing changes no hash.
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.0.len() as u64);
        self.0.iter().for_each(|(_, event)| event.hash(hasher));
    }

    fn save(&self) -> Result<Value, ValueError> {
        let save = |(moment, event): &(Moment, T)| Ok(Value::List(vec![Value::of(moment)?, event.save()?]));
        self.0.iter().map(save).collect::<Result<_, _>>().map(Value::List)
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        let saved: Vec<(Moment, Value)> = reader.read(value)?;
        saved
            .into_iter()
            .map(|(moment, event)| Ok((moment, T::load(&event, reader)?)))
            .collect::<Result<_, _>>()
            .map(Self)
    }

    fn describe(&self) -> Value {
        Value::list(self.0.iter().map(|(_, event)| event.describe()))
    }
}

impl Sim {
    /// Emits an event. Every system sees it once, unless a pause skips it: later ones in this tick, the rest in the next.
    ///
    /// # Panics
    /// If `T` was never registered as an event.
    #[track_caller]
    pub fn emit<T: State>(&mut self, event: T) {
        let now = (self.time.tick, self.running);
        let Some(Queue(events)) = self.resources.try_get_mut::<Queue<T>>() else { unregistered::<T>("event") };
        events.push((now, event));
    }

    /// The events that the running system has not seen yet, oldest first. Between ticks: those of the last tick.
    ///
    /// # Panics
    /// If `T` was never registered as an event.
    #[track_caller]
    pub fn events<T: State>(&self) -> Vec<T> {
        let now = (self.time.tick, self.running);
        let Some(Queue(events)) = self.resources.try_get::<Queue<T>>() else { unregistered::<T>("event") };
        let unseen =
            |&&((tick, place), _): &&(Moment, T)| (tick, place) < now && now <= (tick.saturating_add(1), place);
        events.iter().filter(unseen).map(|(_, event)| event.clone()).collect()
    }

    /// Drops the queued events of this type for which `keep` is false.
    #[doc(hidden)]
    pub fn retain_events<T: State>(&mut self, mut keep: impl FnMut(&T) -> bool) {
        if let Some(Queue(events)) = self.resources.try_get_mut::<Queue<T>>() {
            events.retain(|(_, event)| keep(event));
        }
    }
}
