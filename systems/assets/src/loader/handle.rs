//! A game's view of one queued task.

use std::cell::OnceCell;
use std::fmt;
use std::rc::Rc;
use std::sync::Arc;

use tickstone_data::Diagnostic;

use super::queue::TaskStatus;

/// A queued task, and in the end its result. The loader keeps the task whether or not a handle is kept.
///
/// A handle holds its result in memory, also after [`Assets::unload`](crate::Assets::unload).
pub struct Handle<T = ()> {
    pub(super) status: Rc<TaskStatus>,
    pub(super) value: Rc<OnceCell<Arc<T>>>,
}

impl<T> Handle<T> {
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
        self.status.add_dependency(&other.status);
        self
    }

    /// The name that the task was queued under.
    pub fn name(&self) -> &str {
        &self.status.name
    }

    /// Whether it has ended, with success or with an error.
    pub fn is_finished(&self) -> bool {
        self.status.is_finished()
    }

    /// From 0 to 1; it never falls.
    pub fn progress(&self) -> f32 {
        self.status.progress.get()
    }

    /// The result, once the task has succeeded. For an asset that may be reloaded, ask [`Assets`](crate::Assets)
    /// instead.
    pub fn get(&self) -> Option<Arc<T>> {
        self.result()?.ok()
    }

    /// Why the task failed, if it has.
    pub fn error(&self) -> Option<Diagnostic> {
        self.status.error().cloned()
    }

    /// `None` until the task has ended.
    pub fn result(&self) -> Option<Result<Arc<T>, Diagnostic>> {
        match self.status.result.get()? {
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
        let TaskStatus { name, progress, result, .. } = &*self.status;
        f.debug_struct("Handle")
            .field("name", name)
            .field("progress", &progress.get())
            .field("outcome", result)
            .finish()
    }
}
