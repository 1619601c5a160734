//! The trait for work that is spread over frames.

use tickstone_data::Diagnostic;

/// Work that a [`Loader`](crate::Loader) does a little at a time, on the main thread.
///
/// A closure that returns `Result<Step, Diagnostic>` is a task. A task never gets the simulation: it fills something of
/// its own, which enters the game when loading ends.
pub trait Task: 'static {
    /// Does a little, ideally under a millisecond's worth. An error or a panic ends the task.
    fn step(&mut self) -> Result<Step, Diagnostic>;
}

impl<F: FnMut() -> Result<Step, Diagnostic> + 'static> Task for F {
    fn step(&mut self) -> Result<Step, Diagnostic> {
        self()
    }
}

/// Where a [`Task`] stands after a step. Each number is the part that is done, from 0 to 1.
#[doc(alias = "task status", alias = "poll")]
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Step {
    /// Finished.
    Done,
    /// There is more, which can follow in this frame.
    Progress(f32),
    /// There is more, for a later frame.
    Yield(f32),
    /// Like `Yield`, but held up by something outside. Ten seconds of this with no progress log a warning.
    Waiting(f32),
}
