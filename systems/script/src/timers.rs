//! Calls that a script has asked for later.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::api::{Fault, Outcome};
use crate::value::{Text, Val};

/// The most timers that may be waiting.
const MAX_TIMERS: usize = 1 << 20;

#[derive(Clone, Default)]
pub(crate) struct Timers {
    /// By when they are due, then by id.
    pub waiting: Rc<BTreeMap<(u64, u64), Timer>>,
    pub last_id: u64,
    /// How many ticks have had an update. Timers count these, so they stand still in a pause.
    pub updates: u64,
    /// The tick after the last that had one.
    pub next_tick: u64,
}

#[derive(Clone)]
pub(crate) struct Timer {
    /// The id of the instance to call.
    pub owner: u64,
    pub function: Text,
    pub argument: Option<Val>,
    /// Ticks between calls, if it repeats.
    pub period: Option<u64>,
}

impl Timers {
    /// The time by the timers' clock, which is the same all through `tick`.
    fn now(&self, tick: u64) -> u64 {
        self.updates.saturating_sub(u64::from(self.next_tick > tick))
    }

    pub fn begin_update(&mut self, tick: u64) {
        (self.updates, self.next_tick) = (self.updates + 1, tick + 1);
    }

    /// Adds a timer that is due `delay` ticks after `tick`, and gives its id.
    pub fn start(&mut self, tick: u64, delay: u64, timer: Timer) -> Outcome<u64> {
        if self.waiting.len() >= MAX_TIMERS {
            return Err(
                Fault::new(format!("{MAX_TIMERS} timers are waiting already")).help("start each timer only once")
            );
        }
        self.last_id += 1;
        let due = self.now(tick).saturating_add(delay);
        Rc::make_mut(&mut self.waiting).insert((due, self.last_id), timer);
        Ok(self.last_id)
    }

    /// The ticks until the timer with this id is due, if it is waiting.
    pub fn remaining(&self, tick: u64, id: u64) -> Option<u64> {
        self.waiting.keys().find(|key| key.1 == id).map(|key| key.0.saturating_sub(self.now(tick)))
    }

    pub fn cancel(&mut self, id: u64) -> bool {
        let key = self.waiting.keys().find(|key| key.1 == id).copied();
        key.is_some_and(|key| Rc::make_mut(&mut self.waiting).remove(&key).is_some())
    }

    /// Takes the next timer that is due, and sets it again if it repeats. One whose owner `must_wait` is put off a tick.
    pub fn next_due(&mut self, tick: u64, must_wait: impl Fn(u64) -> bool) -> Option<Timer> {
        let now = self.now(tick);
        loop {
            self.waiting.first_key_value().filter(|((due, _), _)| *due <= now)?;
            let waiting = Rc::make_mut(&mut self.waiting);
            let ((_, id), timer) = waiting.pop_first()?;
            if must_wait(timer.owner) {
                waiting.insert((now + 1, id), timer);
                continue;
            }
            waiting.extend(timer.period.map(|period| ((now.saturating_add(period.max(1)), id), timer.clone())));
            return Some(timer);
        }
    }

    pub fn retain_owners(&mut self, keep: impl Fn(u64) -> bool) {
        if !self.waiting.values().all(|timer| keep(timer.owner)) {
            Rc::make_mut(&mut self.waiting).retain(|_, timer| keep(timer.owner));
        }
    }
}
