//! Running a verification behind a progress bar.

use std::panic::Location;

use tickstone_data::Diagnostic;
use tickstone_sim::Output;

use super::console::Console;
use super::progress::Progress;
use crate::game::Game;
use crate::runtime::launch::Launch;
use crate::runtime::verify::{Call, Verification};

impl Game {
    /// Checks that `ticks` ticks are deterministic when repeated, rolled back, saved and loaded, and run in fresh
    /// processes, and returns the last hash. The error names the tick, the field and the system.
    ///
    /// The fresh processes run this test or program again, as far as this call. [`Verification`] has the options.
    #[track_caller]
    pub fn verify(&self, ticks: u64) -> Result<u64, Diagnostic> {
        Verification::new(ticks).run(self, &Launch::default())
    }
}

impl Verification {
    /// Returns the last hash. The error is the first that a script reports, or a divergence: its tick, the entity, the
    /// field, both values, and the system or script hook that wrote it.
    ///
    /// Where no fresh process can be had, the rest is checked, and a warning goes to standard error, which a test
    /// harness does not hide.
    #[track_caller]
    pub fn run(&self, game: &Game, launch: &Launch) -> Result<u64, Diagnostic> {
        Call::make(&Location::caller().to_string(), game, &mut |call| {
            let mut first_error = None;
            let mut on_output = |output| {
                if let Output::Diagnostic(problem) = output
                    && problem.is_error()
                    && first_error.is_none()
                {
                    first_error = Some(problem);
                }
            };
            let verified = self.check(call, game, launch, &mut on_output, &mut progress_bar())?;
            if let Some(warning) = verified.warning {
                Console::default().report(warning);
            }
            match first_error {
                Some(error) => Err(error),
                None => Ok(verified.hash),
            }
        })
    }
}

/// Takes the ticks done and their total. The bar starts with the first tick, so that it does not count the time spent
/// on starting the games.
pub(crate) fn progress_bar() -> impl FnMut(u64, u64) {
    let mut progress = None;
    move |done, total| progress.get_or_insert_with(|| Progress::new("verifying", total)).set(done)
}
