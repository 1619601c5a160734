//! Sharing one frame's budget among a loader's tasks.

use std::rc::Rc;
use std::thread;
use std::time::Duration;

use tickstone_data::Diagnostic;

use super::api::Loader;
use super::queue::QueuedTask;
use super::task::Step;
use crate::sync::catch_panic;

/// How long [`Loader::finish`] sleeps when no task can make progress. A worker that ends wakes it sooner.
const IDLE_SLEEP: Duration = Duration::from_millis(2);
/// How long a task may wait for something outside its loader, with no progress, before a warning.
const WAIT_WARNING_TIME: Duration = Duration::from_secs(10);
/// The most progress that an open batch reports, so that 1 always means finished.
const ALMOST_DONE: f32 = 1.0 - f32::EPSILON;

/// The time that one frame has used, and has left.
struct FrameBudget {
    clock: Rc<dyn Fn() -> Duration>,
    /// The clock's reading after the last step.
    now: Duration,
    deadline: Duration,
    /// How long the last step took; `None` until a step has been made.
    last_step_cost: Option<Duration>,
    /// Whether any task got further, rather than only waiting.
    made_progress: bool,
}

impl FrameBudget {
    fn has_room_for(&self, cost: Duration) -> bool {
        self.now < self.deadline && self.now.saturating_add(cost) <= self.deadline
    }
}

#[derive(Default)]
struct FrameResult {
    made_progress: bool,
    ended_batch: bool,
}

impl Loader {
    /// Steps the tasks in turn until the next step would overrun the budget, but at least once.
    ///
    /// Each frame starts one task further along than the last. Returns whether this frame ended a batch.
    pub fn run_frame(&self) -> bool {
        self.advance().ended_batch
    }

    /// Blocks until the batch has ended, and returns its errors. Other loaders that it waits for are run too.
    pub fn finish(&self) -> Vec<Diagnostic> {
        // A call from one of this loader's own tasks could never see the batch end, so it returns at once.
        while self.is_loading() && !self.0.is_running.get() {
            if !self.advance_with_awaited_loaders() {
                thread::park_timeout(IDLE_SLEEP);
            }
        }
        self.errors()
    }

    /// Runs one frame of this loader, and of each that it waits for, directly or not. Returns whether any made
    /// progress.
    fn advance_with_awaited_loaders(&self) -> bool {
        let mut made_progress = false;
        let mut loaders = vec![self.clone()];
        let mut next = 0;
        while let Some(loader) = loaders.get(next).cloned() {
            made_progress |= loader.advance().made_progress;
            for awaited in loader.awaited_loaders() {
                if !loaders.iter().any(|known| Rc::ptr_eq(&known.0, &awaited.0)) {
                    loaders.push(awaited);
                }
            }
            next += 1;
        }
        made_progress
    }

    fn advance(&self) -> FrameResult {
        let queue = &self.0;
        if !self.is_loading() || queue.is_running.get() {
            return FrameResult::default();
        }
        let _span = tracing::info_span!("loader frame", task = self.label().as_deref()).entered();

        queue.is_running.set(true);
        let clock = queue.clock.borrow().clone();
        let now = clock();
        let deadline = now.saturating_add(self.budget());
        let mut frame = FrameBudget { clock, now, deadline, last_step_cost: None, made_progress: false };
        self.step_tasks_in_turn(&mut frame);
        let ended_batch = self.update_batch();
        queue.is_running.set(false);

        if ended_batch {
            // It is cloned so that the callback may replace itself.
            let callback = queue.on_finished.borrow().clone();
            callback(&self.errors());
        }
        FrameResult { made_progress: frame.made_progress || ended_batch, ended_batch }
    }

    /// Gives each task one step per round, until the budget is spent or a round changes nothing.
    fn step_tasks_in_turn(&self, frame: &mut FrameBudget) {
        let queue = &self.0;
        // Start after the task that went first last time, so that a slow task cannot starve those behind it.
        let mut round = queue.tasks.borrow().clone();
        let first = round.iter().position(|task| task.number > queue.first_of_last_frame.get()).unwrap_or(0);
        round.rotate_left(first);
        let mut newest_seen = queue.newest_number.get();

        loop {
            let mut next_round = Vec::new();
            let mut has_changed = false;
            for task in round {
                task.status.inherit_failure();
                if task.status.is_finished() {
                    // One more round lets the tasks that wait for it see its result.
                    has_changed = true;
                    continue;
                }

                if let Some(blocker) = task.status.blocker() {
                    if blocker.queue.ptr_eq(&task.status.queue) {
                        task.waiting_since.set(None);
                    } else {
                        self.warn_if_waited_too_long(&task, frame.now, Some(&blocker.name));
                    }
                    next_round.push(task);
                    continue;
                }

                if let Some(last_step_cost) = frame.last_step_cost {
                    let expected_cost = task.step_cost.get().unwrap_or(last_step_cost);
                    if !frame.has_room_for(expected_cost) {
                        return;
                    }
                } else {
                    // A frame's first step is always made, so that loading goes on under any budget.
                    queue.first_of_last_frame.set(task.number);
                }

                has_changed = true;
                if self.step_task(&task, frame) {
                    next_round.push(task);
                }
            }
            if !has_changed {
                return;
            }

            // Tasks may have queued others, which join this frame.
            let tasks = queue.tasks.borrow();
            let first_new = tasks.partition_point(|task| task.number <= newest_seen);
            next_round.extend_from_slice(&tasks[first_new..]);
            newest_seen = queue.newest_number.get();
            round = next_round;
        }
    }

    /// Makes one step, and returns whether the task may have another in this frame.
    fn step_task(&self, task: &QueuedTask, frame: &mut FrameBudget) -> bool {
        let status = &task.status;
        let began = frame.now;
        let result = catch_panic(&status.name, || task.work.borrow_mut().step());
        frame.now = (frame.clock)();
        frame.last_step_cost = Some(frame.now.saturating_sub(began));
        task.step_cost.set(frame.last_step_cost);

        let progress_before = status.progress.get();
        match &result {
            Ok(Step::Progress(progress) | Step::Yield(progress) | Step::Waiting(progress)) => {
                // Progress never falls, and `max` also ignores a NaN.
                status.progress.set(progress_before.max(*progress).min(1.0));
            }
            Ok(Step::Done) => status.finish(Ok(())),
            Err(error) => status.finish(Err(error.clone())),
        }

        let has_advanced = status.progress.get() > progress_before;
        if matches!(result, Ok(Step::Waiting(_))) && !has_advanced {
            self.warn_if_waited_too_long(task, frame.now, None);
        } else {
            task.waiting_since.set(None);
        }

        let is_idle = matches!(result, Ok(Step::Waiting(_) | Step::Yield(_))) && !has_advanced;
        frame.made_progress |= !is_idle;
        matches!(result, Ok(Step::Progress(_))) && !status.once_a_frame.get()
    }

    /// Times a wait for something outside this loader. `awaited` names it, if it is another loader's task.
    fn warn_if_waited_too_long(&self, task: &QueuedTask, now: Duration, awaited: Option<&str>) {
        let since = task.waiting_since.get().unwrap_or(now);
        task.waiting_since.set(Some(since));
        if now.saturating_sub(since) < WAIT_WARNING_TIME || task.has_warned.get() {
            return;
        }
        task.has_warned.set(true);

        let name = &task.status.name;
        let seconds = WAIT_WARNING_TIME.as_secs();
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
    fn update_batch(&self) -> bool {
        // This is declared first so that it is dropped after the borrows below: dropping a task runs the game's code.
        let finished: Vec<_> = self.0.tasks.borrow_mut().extract_if(.., |task| task.status.is_finished()).collect();
        let unfinished = self.0.tasks.borrow();
        let mut batch = self.0.batch.borrow_mut();

        for task in &finished {
            batch.finished_weight += f64::from(task.status.weight.get());
            if let Some(error) = task.status.error() {
                batch.errors.push(error.clone());
            }
        }

        let mut done = batch.finished_weight;
        let mut total = batch.finished_weight;
        for task in unfinished.iter() {
            let weight = task.status.weight.get();
            done += f64::from(weight * task.status.progress.get());
            total += f64::from(weight);
        }
        // New tasks lower the fraction, and weights of zero make it NaN. `max` keeps the old progress in both cases.
        batch.progress = batch.progress.max((done / total) as f32).min(ALMOST_DONE);

        let has_ended = batch.is_open && unfinished.is_empty();
        if has_ended {
            batch.is_open = false;
        }
        has_ended
    }

    /// The loaders of the unfinished tasks that this one's tasks wait for.
    fn awaited_loaders(&self) -> Vec<Loader> {
        let mut loaders = Vec::new();
        for task in self.0.tasks.borrow().iter() {
            for dependency in task.status.dependencies.borrow().iter() {
                if !dependency.is_finished()
                    && let Some(queue) = dependency.queue.upgrade()
                {
                    loaders.push(Loader(queue));
                }
            }
        }
        loaders
    }
}
