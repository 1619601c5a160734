//! Sharing one frame's budget among the tasks.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::thread;
use std::time::Duration;

use tickstone_data::Diagnostic;

use super::handle::Status;
use super::{Loader, Step, Task};
use crate::sync::catch_panic;

/// How long [`Loader::finish`] sleeps when nothing can move. A worker that ends wakes it sooner.
const NAP: Duration = Duration::from_millis(2);
/// The most that an open batch reports, so that 1 always means finished.
const ALMOST_DONE: f32 = 1.0 - f32::EPSILON;

/// A task in the queue.
pub(super) struct Entry {
    /// Its place in the order of queueing, from 1.
    number: u64,
    pub status: Rc<Status>,
    task: RefCell<Box<dyn Task>>,
    /// How long its last step took, which is the best guess for its next.
    cost: Cell<Option<Duration>>,
    waiting_since: Cell<Option<Duration>>,
    has_warned: Cell<bool>,
}

/// One frame's accounts.
struct Frame {
    clock: Rc<dyn Fn() -> Duration>,
    now: Duration,
    deadline: Duration,
    /// `None` until a step has been made.
    last_cost: Option<Duration>,
    /// Whether any task got further, rather than only waiting.
    has_moved: bool,
}

impl Entry {
    pub fn new(number: u64, status: Rc<Status>, task: Box<dyn Task>) -> Self {
        let (cost, waiting_since, has_warned) = Default::default();
        Self { number, status, task: RefCell::new(task), cost, waiting_since, has_warned }
    }
}

impl Loader {
    /// Steps the tasks in turn until the next step would overrun the budget, but at least once.
    ///
    /// Each frame starts one task further along than the last. Returns whether this frame ended a batch.
    pub fn run_frame(&self) -> bool {
        self.advance().1
    }

    /// Blocks until the batch has ended, and returns its errors. Other loaders that it waits for are run too.
    pub fn finish(&self) -> Vec<Diagnostic> {
        while self.is_loading() && !self.0.is_running.get() {
            let mut loaders = vec![self.clone()];
            let mut has_moved = false;
            let mut next = 0;
            while let Some(loader) = loaders.get(next).cloned() {
                has_moved |= loader.advance().0;
                for other in loader.awaited_loaders() {
                    if !loaders.iter().any(|known| Rc::ptr_eq(&known.0, &other.0)) {
                        loaders.push(other);
                    }
                }
                next += 1;
            }
            if !has_moved {
                thread::park_timeout(NAP);
            }
        }
        self.errors()
    }

    /// Runs a frame, and returns whether anything moved and whether the batch ended.
    fn advance(&self) -> (bool, bool) {
        let queue = &self.0;
        if !self.is_loading() || queue.is_running.replace(true) {
            return (false, false);
        }
        let clock = queue.clock.borrow().clone();
        let now = clock();
        let mut frame =
            Frame { clock, now, deadline: now.saturating_add(self.budget()), last_cost: None, has_moved: false };
        self.take_turns(&mut frame);
        let has_ended = self.settle();
        queue.is_running.set(false);
        if has_ended {
            let callback = queue.on_finished.borrow().clone();
            callback(&self.errors());
        }
        (frame.has_moved || has_ended, has_ended)
    }

    fn take_turns(&self, frame: &mut Frame) {
        let queue = &self.0;
        let mut turns = queue.entries.borrow().clone();
        let first = turns.iter().position(|entry| entry.number > queue.led_last.get()).unwrap_or(0);
        turns.rotate_left(first);
        let mut seen = queue.queued.get();

        let mut is_moving = true;
        while std::mem::take(&mut is_moving) {
            for entry in std::mem::take(&mut turns) {
                let blocker = entry.status.blocker();
                if entry.status.outcome.get().is_some() {
                    // Those that wait for it can now learn so.
                    is_moving = true;
                } else if let Some(blocker) = blocker {
                    let is_foreign = !blocker.queue.ptr_eq(&entry.status.queue);
                    self.note_wait(&entry, is_foreign.then_some(frame.now), Some(&blocker.name));
                    turns.push(entry);
                } else if frame.last_cost.is_some_and(|last| !frame.has_room(entry.cost.get().unwrap_or(last))) {
                    return;
                } else {
                    if frame.last_cost.is_none() {
                        queue.led_last.set(entry.number);
                    }
                    let may_go_on = self.step(&entry, frame);
                    is_moving = true;
                    turns.extend(may_go_on.then_some(entry));
                }
            }
            // Tasks may have queued others.
            let entries = queue.entries.borrow();
            turns.extend_from_slice(&entries[entries.partition_point(|entry| entry.number <= seen)..]);
            seen = queue.queued.get();
        }
    }

    /// Makes one step, and returns whether the task may have another in this frame.
    fn step(&self, entry: &Entry, frame: &mut Frame) -> bool {
        let status = &entry.status;
        let result = catch_panic(&status.name, || entry.task.borrow_mut().step());
        let began = std::mem::replace(&mut frame.now, (frame.clock)());
        frame.last_cost = Some(frame.now.saturating_sub(began));
        entry.cost.set(frame.last_cost);

        let before = status.fraction.get();
        match &result {
            // `max` also passes over a NaN.
            Ok(Step::Progress(part) | Step::Yield(part) | Step::Waiting(part)) => {
                status.fraction.set(before.max(*part).min(1.0))
            }
            Ok(Step::Done) => status.finish(Ok(())),
            Err(error) => status.finish(Err(error.clone())),
        }
        let has_advanced = status.fraction.get() > before;
        let is_stuck = matches!(result, Ok(Step::Waiting(_))) && !has_advanced;
        self.note_wait(entry, is_stuck.then_some(frame.now), None);
        frame.has_moved |= has_advanced || !matches!(result, Ok(Step::Waiting(_) | Step::Yield(_)));
        matches!(result, Ok(Step::Progress(_))) && !status.once_a_frame.get()
    }

    /// `now` is `None` if the task is not waiting for anything outside this loader.
    fn note_wait(&self, entry: &Entry, now: Option<Duration>, awaited: Option<&str>) {
        entry.waiting_since.set(now.map(|now| entry.waiting_since.get().unwrap_or(now)));
        let waited = now.zip(entry.waiting_since.get()).map(|(now, since)| now.saturating_sub(since));
        if waited.is_none_or(|waited| waited < Self::PATIENCE) || entry.has_warned.replace(true) {
            return;
        }
        let (name, seconds) = (&entry.status.name, Self::PATIENCE.as_secs());
        let warning = match awaited {
            Some(other) => Diagnostic::warning(format!("\"{name}\" has waited {seconds} seconds for \"{other}\""))
                .help("that task belongs to another loader; check that that loader runs in every frame"),
            None => Diagnostic::warning(format!("\"{name}\" has waited {seconds} seconds with no progress"))
                .help("loading goes on; check whatever the task is waiting for"),
        };
        let callback = self.0.on_warning.borrow().clone();
        callback(warning);
    }

    /// Takes finished tasks out of the queue, updates the progress, and returns whether the batch has just ended.
    fn settle(&self) -> bool {
        // Dropped last, because dropping a task runs the game's code.
        let finished: Vec<_> =
            self.0.entries.borrow_mut().extract_if(.., |it| it.status.outcome.get().is_some()).collect();
        let (entries, mut batch) = (self.0.entries.borrow(), self.0.batch.borrow_mut());
        for entry in &finished {
            batch.finished_weight += f64::from(entry.status.weight.get());
            batch.errors.extend(entry.status.outcome.get().cloned().and_then(Result::err));
        }
        let (mut done, mut total) = (batch.finished_weight, batch.finished_weight);
        for Status { weight, fraction, .. } in entries.iter().map(|entry| &*entry.status) {
            done += f64::from(weight.get() * fraction.get());
            total += f64::from(weight.get());
        }
        batch.progress = batch.progress.max((done / total) as f32).min(ALMOST_DONE);
        entries.is_empty() && std::mem::take(&mut batch.is_open)
    }

    fn awaited_loaders(&self) -> Vec<Loader> {
        let entries = self.0.entries.borrow();
        let needs = entries.iter().flat_map(|entry| entry.status.needs.borrow().clone());
        needs.filter(|need| need.outcome.get().is_none()).filter_map(|need| need.queue.upgrade()).map(Loader).collect()
    }
}

impl Frame {
    fn has_room(&self, cost: Duration) -> bool {
        self.now < self.deadline && self.now.saturating_add(cost) <= self.deadline
    }
}
