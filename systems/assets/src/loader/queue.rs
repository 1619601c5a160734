//! The state of a loader: its tasks, what each waits for, and the current batch.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::io::Write;
use std::rc::{Rc, Weak};
use std::sync::Arc;
use std::time::Duration;

use tickstone_data::Diagnostic;
use tickstone_platform::Instant;

use super::task::Task;
use super::thread_pool::ThreadPool;
use crate::{AnyAsset, Assets};

/// Makes the task that copies a decoded model or image to the GPU in slices; `None` if there is nothing to copy.
type Uploader = Rc<dyn Fn(&AnyAsset) -> Option<Box<dyn Task>>>;
type OnFinished = Rc<dyn Fn(&[Diagnostic])>;

/// What the clones of a [`Loader`](crate::Loader) share.
pub(super) struct Queue {
    pub assets: Assets,
    pub thread_pool: Arc<ThreadPool>,
    pub budget: Cell<Duration>,
    pub clock: RefCell<Rc<dyn Fn() -> Duration>>,
    /// In the order queued. It is never borrowed while a task or a callback runs, since those may queue more.
    pub tasks: RefCell<Vec<Rc<QueuedTask>>>,
    pub batch: RefCell<Batch>,
    /// The number of the task that was queued last.
    pub newest_number: Cell<u64>,
    /// The number of the task that went first in the last frame.
    pub first_of_last_frame: Cell<u64>,
    /// Set during a frame, so that a task cannot run its own loader.
    pub is_running: Cell<bool>,
    pub uploader: RefCell<Option<Uploader>>,
    pub on_finished: RefCell<OnFinished>,
    pub on_warning: RefCell<Rc<dyn Fn(Diagnostic)>>,
}

/// The tasks that have been queued since the queue was last empty.
#[derive(Default)]
pub(super) struct Batch {
    pub is_open: bool,
    /// The summed weights of the tasks that have left the queue.
    pub finished_weight: f64,
    pub progress: f32,
    pub errors: Vec<Diagnostic>,
}

pub(super) struct QueuedTask {
    /// Its place in the order of queueing, from 1.
    pub number: u64,
    pub status: Rc<TaskStatus>,
    pub work: RefCell<Box<dyn Task>>,
    /// How long its last step took, which is the best guess for its next.
    pub step_cost: Cell<Option<Duration>>,
    /// When it began to wait for something outside this loader.
    pub waiting_since: Cell<Option<Duration>>,
    pub has_warned: Cell<bool>,
}

/// What a loader and its handles know about one task.
pub(super) struct TaskStatus {
    pub name: String,
    pub queue: Weak<Queue>,
    pub weight: Cell<f32>,
    pub once_a_frame: Cell<bool>,
    /// From 0 to 1.
    pub progress: Cell<f32>,
    pub result: OnceCell<Result<(), Diagnostic>>,
    /// The tasks that have to finish first.
    pub dependencies: RefCell<Vec<Rc<TaskStatus>>>,
    has_dependants: Cell<bool>,
}

impl Queue {
    #[allow(clippy::disallowed_methods, reason = "load timing reaches the simulation only through the journal")]
    pub fn new(assets: Assets, budget: Duration) -> Self {
        let start = Instant::now();
        Self {
            assets,
            thread_pool: Arc::default(),
            budget: Cell::new(budget),
            clock: RefCell::new(Rc::new(move || start.elapsed())),
            tasks: RefCell::default(),
            batch: RefCell::default(),
            newest_number: Cell::new(0),
            first_of_last_frame: Cell::new(0),
            is_running: Cell::new(false),
            uploader: RefCell::default(),
            on_finished: RefCell::new(Rc::new(|_| {})),
            on_warning: RefCell::new(Rc::new(|warning| _ = writeln!(std::io::stderr(), "{warning}"))),
        }
    }

    /// Adds a task, and begins a batch if none is open.
    pub fn push(self: &Rc<Self>, name: String, work: Box<dyn Task>) -> Rc<TaskStatus> {
        let is_open = self.batch.borrow().is_open;
        if !is_open {
            self.batch.replace(Batch { is_open: true, ..Batch::default() });
        }

        let status = Rc::new(TaskStatus {
            name,
            queue: Rc::downgrade(self),
            weight: Cell::new(1.0),
            once_a_frame: Cell::new(false),
            progress: Cell::new(0.0),
            result: OnceCell::new(),
            dependencies: RefCell::default(),
            has_dependants: Cell::new(false),
        });
        self.newest_number.update(|number| number + 1);
        let task = QueuedTask {
            number: self.newest_number.get(),
            status: status.clone(),
            work: RefCell::new(work),
            step_cost: Cell::new(None),
            waiting_since: Cell::new(None),
            has_warned: Cell::new(false),
        };
        self.tasks.borrow_mut().push(Rc::new(task));
        status
    }

    pub fn cancel(&self) {
        for task in self.tasks.take() {
            task.status.finish(Err(Diagnostic::error(format!("loading \"{}\" was cancelled", task.status.name))));
        }
        self.batch.borrow_mut().is_open = false;
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.cancel();
    }
}

impl TaskStatus {
    pub fn is_finished(&self) -> bool {
        self.result.get().is_some()
    }

    pub fn error(&self) -> Option<&Diagnostic> {
        self.result.get()?.as_ref().err()
    }

    /// Ends the task. If it has ended already, it keeps its first result.
    pub fn finish(&self, result: Result<(), Diagnostic>) {
        self.result.get_or_init(|| result);
        self.progress.set(1.0);
        self.dependencies.take();
    }

    pub fn is_blocked(&self) -> bool {
        self.blocker().is_some()
    }

    /// The first task that this one still waits for.
    pub fn blocker(&self) -> Option<Rc<Self>> {
        self.dependencies.borrow().iter().find(|dependency| !dependency.is_finished()).cloned()
    }

    /// Fails this task if one that it waits for has failed.
    pub fn inherit_failure(&self) {
        let failed = self.dependencies.borrow().iter().find(|dependency| dependency.error().is_some()).cloned();
        if let Some(failed) = &failed
            && let Some(cause) = failed.error()
        {
            let error = Diagnostic::error(format!("\"{}\" was not run, because \"{}\" failed", self.name, failed.name));
            self.finish(Err(error.note(cause.message())));
        }
    }

    /// Makes this task wait for `other`. If that closes a cycle, every task in the cycle fails.
    pub fn add_dependency(self: &Rc<Self>, other: &Rc<Self>) {
        if self.is_finished() {
            return;
        }
        other.has_dependants.set(true);

        // A task that nothing waits for cannot be in a cycle. Skipping the search keeps long chains cheap to build.
        if self.has_dependants.get()
            && let Some(cycle) = dependency_chain(other, self)
        {
            let mut names = format!("\"{}\"", self.name);
            for task in &cycle {
                names += &format!(" -> \"{}\"", task.name);
            }
            let error = Diagnostic::error(format!("load tasks wait for each other in a cycle: {names}"))
                .help("remove one of the `after` calls");
            for task in &cycle {
                task.finish(Err(error.clone()));
            }
            return;
        }
        self.dependencies.borrow_mut().push(other.clone());
    }
}

/// The tasks through which `from` waits for `to`, both included.
fn dependency_chain(from: &Rc<TaskStatus>, to: &Rc<TaskStatus>) -> Option<Vec<Rc<TaskStatus>>> {
    // A depth-first search, which records for each task the one that it was reached from.
    let mut reached_from: BTreeMap<*const TaskStatus, Option<Rc<TaskStatus>>> = BTreeMap::new();
    reached_from.insert(Rc::as_ptr(from), None);
    let mut stack = vec![from.clone()];

    while let Some(task) = stack.pop() {
        if Rc::ptr_eq(&task, to) {
            let mut chain = Vec::new();
            let mut link = Some(task);
            while let Some(task) = link {
                link = reached_from[&Rc::as_ptr(&task)].clone();
                chain.push(task);
            }
            chain.reverse();
            return Some(chain);
        }

        for dependency in task.dependencies.borrow().iter() {
            if let Entry::Vacant(unvisited) = reached_from.entry(Rc::as_ptr(dependency)) {
                unvisited.insert(Some(task.clone()));
                stack.push(dependency.clone());
            }
        }
    }
    None
}
