//! Printing, reporting problems, and drawing debug lines: what a game says that is not state.

use glam::Vec3;
use tickstone_data::Diagnostic;

use crate::{Output, Pen, Sim, Work};

impl Sim {
    /// Queues something for the program around the simulation.
    pub fn output(&self, output: Output) {
        self.outbox.borrow_mut().push(output);
    }

    /// Prints a line, once however often rollback repeats the tick.
    pub fn print(&self, line: impl Into<String>) {
        self.output(Output::Print(line.into()));
    }

    /// Reports a warning or an error.
    pub fn report(&self, diagnostic: Diagnostic) {
        self.output(Output::Diagnostic(diagnostic));
    }

    /// Reports a problem unless the very same one has been reported this way before.
    pub fn report_once(&self, diagnostic: Diagnostic) {
        // Whether it has been reported before is not state, so a repeat costs as much.
        self.charge(Work::Build, 4);
        self.charge_memory(4 * diagnostic.message().len());
        self.outbox.borrow_mut().push_once(diagnostic);
    }

    /// How many errors have been reported, taken or not. Compare two readings to learn whether a step failed.
    #[doc(hidden)]
    pub fn error_count(&self) -> u64 {
        self.outbox.borrow().errors
    }

    /// Removes and returns all that is waiting, oldest first.
    pub fn take_output(&self) -> Vec<Output> {
        std::mem::take(&mut self.outbox.borrow_mut().waiting)
    }

    /// Removes and returns only the waiting warnings and errors.
    pub fn take_diagnostics(&self) -> Vec<Diagnostic> {
        self.outbox.borrow_mut().take_diagnostics()
    }

    /// Runs `work`. If it reports errors, the first is taken back and returned; all else stays reported.
    #[doc(hidden)]
    pub fn attempt<R>(&mut self, work: impl FnOnce(&mut Self) -> R) -> Result<R, Diagnostic> {
        self.attempt_except(|_| false, work)
    }

    /// Like [`attempt`](Self::attempt), but an error that `is_tolerated` stays reported, and does not fail it.
    #[doc(hidden)]
    pub fn attempt_except<R>(
        &mut self,
        is_tolerated: impl Fn(&Diagnostic) -> bool,
        work: impl FnOnce(&mut Self) -> R,
    ) -> Result<R, Diagnostic> {
        let mark = self.outbox.get_mut().mark();
        let result = work(self);
        match self.outbox.get_mut().withdraw_first_error(mark, &is_tolerated) {
            Some(error) => Err(error),
            None => Ok(result),
        }
    }

    /// A pen of this linear colour, whose lines show until the next tick.
    ///
    /// Lines are not state: no hash or save covers them, and a build with no window accepts them too.
    ///
    /// ```
    /// # let sim = tickstone_sim::Sim::new(tickstone_sim::Registry::new(), 0);
    /// # use glam::Vec3;
    /// sim.pen(Vec3::X).line(Vec3::ZERO, Vec3::Y).lasting(2.0).sphere(Vec3::Y, 0.1);
    /// ```
    pub fn pen(&self, color: Vec3) -> Pen<'_> {
        Pen::new(&self.debug_lines, color, &self.time)
    }

    /// Calls `visit` with the two ends and the colour of each debug line that shows now.
    #[doc(hidden)]
    pub fn debug_lines(&self, mut visit: impl FnMut(Vec3, Vec3, Vec3)) {
        self.debug_lines.borrow().visit(self.time.tick, &mut visit);
    }
}
