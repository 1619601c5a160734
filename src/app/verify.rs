//! Running a verification behind a progress bar.

use tickstone_data::Diagnostic;
use tickstone_sim::Output;

use super::progress::Progress;
use crate::game::Game;
use crate::runtime::launch::Launch;
use crate::runtime::verify::Verification;

impl Game {
    /// Checks that `ticks` ticks are deterministic when repeated, rolled back, and saved and loaded, and returns the
    /// last hash. The error names the tick, the field and the system. [`Verification`] has the options.
    pub fn verify(&self, ticks: u64) -> Result<u64, Diagnostic> {
        Verification::new(ticks).run(self, &Launch::default())
    }
}

impl Verification {
    /// Returns the last hash. The error is the first that a script reports, or a divergence: its tick, the entity, the
    /// field, both values, and the system or script hook that wrote it.
    pub fn run(&self, game: &Game, launch: &Launch) -> Result<u64, Diagnostic> {
        let mut first_error = None;
        let hash = self.run_with_output(game, launch, &mut |output| {
            if let Output::Diagnostic(problem) = output
                && problem.is_error()
                && first_error.is_none()
            {
                first_error = Some(problem);
            }
        })?;
        match first_error {
            Some(error) => Err(error),
            None => Ok(hash),
        }
    }

    /// Like [`run`](Self::run), but hands all that the game prints and reports to `on_output`.
    pub(crate) fn run_with_output(
        &self,
        game: &Game,
        launch: &Launch,
        on_output: &mut dyn FnMut(Output),
    ) -> Result<u64, Diagnostic> {
        // The bar starts with the first tick, so that it does not count the time spent on starting the games.
        let mut progress = None;
        self.check(game, launch, on_output, &mut |done, total| {
            progress.get_or_insert_with(|| Progress::new("verifying", total)).set(done);
        })
    }
}
