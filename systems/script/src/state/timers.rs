//! The timers that `after` and `every` start.

use std::collections::BTreeMap;
use std::rc::Rc;

use crate::fault::{Fault, Outcome};
use crate::value::{Text, Val};

/// The most timers that may be waiting.
const MAX_TIMERS: usize = 1 << 20;

#[derive(Clone, Default)]
pub(crate) struct Timers {
    /// Keyed by the update count at which each is due, then by id.
    pub waiting: Rc<BTreeMap<(u64, u64), Timer>>,
    pub last_id: u64,
    /// How many ticks have had an update. Timers count these, so they stand still in a pause.
    pub updates: u64,
    /// The tick after the last one that had an update.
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
    /// The timers' clock. It reads the same all through `tick`, before and after that tick's update has been counted.
    fn now(&self, tick: u64) -> u64 {
        self.updates.saturating_sub(u64::from(self.next_tick > tick))
    }

    pub fn begin_update(&mut self, tick: u64) {
        self.updates += 1;
        self.next_tick = tick + 1;
    }

    /// Adds a timer that is due `delay` ticks after `tick`, and gives its id.
    pub fn start(&mut self, tick: u64, delay: u64, timer: Timer) -> Outcome<u64> {
        if self.waiting.len() >= MAX_TIMERS {
            let fault = Fault::new(format!("{MAX_TIMERS} timers are waiting already"));
            return Err(fault.help("start each timer only once"));
        }
        self.last_id += 1;
        let due = self.now(tick).saturating_add(delay);
        Rc::make_mut(&mut self.waiting).insert((due, self.last_id), timer);
        Ok(self.last_id)
    }

    /// The ticks until the timer with this id is due, if it is waiting.
    pub fn remaining(&self, tick: u64, id: u64) -> Option<u64> {
        let due = self.due_time(id)?;
        Some(due.saturating_sub(self.now(tick)))
    }

    fn due_time(&self, id: u64) -> Option<u64> {
        let (due, _) = self.waiting.keys().find(|(_, timer_id)| *timer_id == id)?;
        Some(*due)
    }

    /// Stops a timer, and returns whether it was waiting.
    pub fn cancel(&mut self, id: u64) -> bool {
        let Some(due) = self.due_time(id) else { return false };
        Rc::make_mut(&mut self.waiting).remove(&(due, id));
        true
    }

    /// Takes the next timer that is due, and restarts it if it repeats. One whose owner `must_wait` is delayed a tick.
    pub fn next_due(&mut self, tick: u64, must_wait: impl Fn(u64) -> bool) -> Option<Timer> {
        let now = self.now(tick);
        loop {
            // Look before changing anything, so that an idle tick does not copy a map that snapshots share.
            let (&(due, _), _) = self.waiting.first_key_value()?;
            if due > now {
                return None;
            }
            let waiting = Rc::make_mut(&mut self.waiting);
            let ((_, id), timer) = waiting.pop_first()?;
            if must_wait(timer.owner) {
                waiting.insert((now + 1, id), timer);
                continue;
            }
            if let Some(period) = timer.period {
                waiting.insert((now.saturating_add(period.max(1)), id), timer.clone());
            }
            return Some(timer);
        }
    }

    /// Drops the timers of the instances that `keep` rejects. The shared map is copied only if there are any.
    pub fn retain_owners(&mut self, keep: impl Fn(u64) -> bool) {
        if !self.waiting.values().all(|timer| keep(timer.owner)) {
            Rc::make_mut(&mut self.waiting).retain(|_, timer| keep(timer.owner));
        }
    }
}
