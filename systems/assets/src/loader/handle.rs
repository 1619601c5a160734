use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use tickstone_data::Diagnostic;

use super::Queue;

/// A queued task, and in the end its result. The loader keeps the task whether or not a handle is kept.
///
/// A handle holds its result in memory, also after [`Assets::unload`](crate::Assets::unload).
pub struct Handle<T = ()> {
    pub(super) status: Rc<Status>,
    pub(super) value: Rc<OnceCell<Arc<T>>>,
}

/// What a loader and its handles know about one task.
pub(super) struct Status {
    pub name: String,
    pub queue: Weak<Queue>,
    pub weight: Cell<f32>,
    pub once_a_frame: Cell<bool>,
    pub fraction: Cell<f32>,
    pub outcome: OnceCell<Result<(), Diagnostic>>,
    /// The tasks that have to finish first.
    pub needs: RefCell<Vec<Rc<Status>>>,
    is_needed: Cell<bool>,
}

impl<T> Handle<T> {
    pub(super) fn new(name: String, queue: Weak<Queue>) -> Self {
        let (once_a_frame, fraction, outcome, needs, is_needed) = Default::default();
        let status = Status { name, queue, weight: Cell::new(1.0), once_a_frame, fraction, outcome, needs, is_needed };
        Self { status: Rc::new(status), value: Rc::default() }
    }

    /// Sets the task's share of the loader's progress. It is 1 at first; a negative or non-finite weight counts as 0.
    pub fn weight(self, weight: f32) -> Self {
        self.status.weight.set(if weight.is_finite() { weight.max(0.0) } else { 0.0 });
        self
    }

    /// Steps the task at most once in each frame.
    pub fn once_a_frame(self) -> Self {
        self.status.once_a_frame.set(true);
        self
    }

    /// Holds the task back until `other`, which may belong to another loader, has finished.
    ///
    /// If that one fails, this one fails without running. If this closes a cycle, every task in it fails.
    pub fn after<U>(self, other: &Handle<U>) -> Self {
        if self.is_finished() {
            return self;
        }
        other.status.is_needed.set(true);
        match self.status.is_needed.get().then(|| chain(&other.status, &self.status)).flatten() {
            None => self.status.needs.borrow_mut().push(other.status.clone()),
            Some(cycle) => {
                let names: Vec<_> =
                    [&self.status].into_iter().chain(&cycle).map(|it| format!("\"{}\"", it.name)).collect();
                let error =
                    Diagnostic::error(format!("load tasks wait for each other in a cycle: {}", names.join(" -> ")));
                cycle.iter().for_each(|task| task.finish(Err(error.clone().help("remove one of the `after` calls"))));
            }
        }
        self
    }

    /// The name that the task was queued under.
    pub fn name(&self) -> &str {
        &self.status.name
    }

    /// Whether it has ended, well or badly.
    pub fn is_finished(&self) -> bool {
        self.status.outcome.get().is_some()
    }

    /// From 0 to 1; it never falls.
    pub fn progress(&self) -> f32 {
        self.status.fraction.get()
    }

    /// The result, once the task has succeeded. For an asset that may be reloaded, ask [`Assets`](crate::Assets) instead.
    pub fn get(&self) -> Option<Arc<T>> {
        self.result()?.ok()
    }

    /// Why the task failed, if it has.
    pub fn error(&self) -> Option<Diagnostic> {
        self.status.outcome.get()?.clone().err()
    }

    /// `None` until the task has ended.
    pub fn result(&self) -> Option<Result<Arc<T>, Diagnostic>> {
        match self.status.outcome.get()? {
            Ok(()) => self.value.get().cloned().map(Ok),
            Err(error) => Some(Err(error.clone())),
        }
    }
}

impl<T> Clone for Handle<T> {
    fn clone(&self) -> Self {
        Self { status: self.status.clone(), value: self.value.clone() }
    }
}

impl<T> fmt::Debug for Handle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Status { name, fraction, outcome, .. } = &*self.status;
        f.debug_struct("Handle")
            .field("name", name)
            .field("progress", &fraction.get())
            .field("outcome", outcome)
            .finish()
    }
}

impl Status {
    /// The first outcome stands.
    pub fn finish(&self, outcome: Result<(), Diagnostic>) {
        self.outcome.get_or_init(|| outcome);
        self.fraction.set(1.0);
        self.needs.take();
    }

    /// The first task that this one still waits for. If one has failed, this one now fails too.
    pub fn blocker(&self) -> Option<Rc<Status>> {
        let needs = self.needs.borrow();
        let failure = needs.iter().find_map(|need| Some((need.clone(), need.outcome.get()?.clone().err()?)));
        let Some((need, cause)) = failure else {
            return needs.iter().find(|need| need.outcome.get().is_none()).cloned();
        };
        drop(needs);
        let error = Diagnostic::error(format!("\"{}\" was not run, because \"{}\" failed", self.name, need.name));
        self.finish(Err(error.note(cause.message())));
        None
    }
}

/// The tasks through which `from` waits for `to`, both included.
fn chain(from: &Rc<Status>, to: &Rc<Status>) -> Option<Vec<Rc<Status>>> {
    let mut reached_from = BTreeMap::from([(Rc::as_ptr(from), None)]);
    let mut open = vec![from.clone()];
    while let Some(task) = open.pop() {
        if Rc::ptr_eq(&task, to) {
            let backwards = std::iter::successors(Some(task), |task| reached_from[&Rc::as_ptr(task)].clone());
            return Some(backwards.collect::<Vec<_>>().into_iter().rev().collect());
        }
        for need in task.needs.borrow().iter() {
            reached_from.entry(Rc::as_ptr(need)).or_insert_with(|| {
                open.push(need.clone());
                Some(task.clone())
            });
        }
    }
    None
}
