//! Checking that a game is deterministic, by playing it several ways side by side.

mod blame;
mod twin;

use tickstone_data::Diagnostic;
use tickstone_sim::Output;

use crate::report::Progress;
use crate::{Game, InputList, Launch, Session};
use twin::{Reference, Trial, Twin};

/// A check that a game goes alike when it is run twice, rolled back on every tick, and saved and loaded.
///
/// ```
/// # use tickstone::prelude::*;
/// let input = InputList::default().with(10, "Jump", [1.0, 0.0]);
/// Verification::new(120).with_input(input).run(&Game::new(), &Launch::default())?;
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "it checks nothing until it is run"]
pub struct Verification {
    ticks: u64,
    rollback: usize,
    save_every: u64,
    input: InputList,
}

impl Verification {
    pub(crate) const DEFAULT_ROLLBACK: u16 = 8;
    pub(crate) const DEFAULT_SAVE_EVERY: u64 = 10;

    /// A check of this many ticks, with no input.
    pub fn new(ticks: u64) -> Self {
        let (rollback, save_every) = (Self::DEFAULT_ROLLBACK.into(), Self::DEFAULT_SAVE_EVERY);
        Self { ticks, rollback, save_every, input: InputList::default() }
    }

    /// Sets what the players do.
    pub fn with_input(self, input: InputList) -> Self {
        Self { input, ..self }
    }

    /// Sets how many ticks are undone and run again after each one: 8 unless set.
    pub fn with_rollback(self, ticks: u16) -> Self {
        Self { rollback: ticks.into(), ..self }
    }

    /// Sets the ticks between saves, after one on each of the first ten: 10 unless set.
    pub fn with_save_every(self, ticks: u64) -> Self {
        Self { save_every: ticks.max(1), ..self }
    }

    /// Gives the last hash. The error is the first that a script reports, or a divergence: its tick, the entity, the
    /// field, both values, and the system or script hook that wrote it.
    pub fn run(&self, game: &Game, launch: &Launch) -> Result<u64, Diagnostic> {
        let mut first_error = None;
        let hash = self.run_showing(game, launch, |output| match output {
            Output::Diagnostic(problem) if problem.is_error() => _ = first_error.get_or_insert(problem),
            _ => {}
        })?;
        first_error.map_or(Ok(hash), Err)
    }

    /// Like [`run`](Self::run), handing all that the game prints and reports to `show`, once.
    pub(crate) fn run_showing(
        &self,
        game: &Game,
        launch: &Launch,
        mut show: impl FnMut(Output),
    ) -> Result<u64, Diagnostic> {
        let launch = &Launch { players: launch.players.max(self.input.players()), ..launch.clone() };
        let mut reference = Reference::new(Session::start(game, launch)?, self.rollback)?;
        reference.take_output().into_iter().for_each(&mut show);
        if self.ticks > 0 {
            reference.step(self.input.commands(reference.sim()))?;
        }
        wait_for_the_clock_to_move();

        let trials = [Trial::Repeat, Trial::Rollback(self.rollback), Trial::Saves { every: self.save_every }];
        let twin = |trial| Twin::new(Session::start(game, launch)?, trial, &reference);
        let mut twins = trials.into_iter().map(twin).collect::<Result<Vec<_>, _>>()?;
        let progress = Progress::new("verifying", self.ticks);
        for done in 0..self.ticks {
            if done > 0 {
                reference.step(self.input.commands(reference.sim()))?;
            }
            reference.take_output().into_iter().for_each(&mut show);
            twins.iter_mut().try_for_each(|twin| twin.catch_up(&mut reference))?;
            progress.set(done);
        }
        Ok(reference.sim().hash())
    }
}

/// Games that run side by side read the same second on the clock, unless they start on either side of one.
#[allow(clippy::disallowed_methods, reason = "it exposes games that read the clock")]
fn wait_for_the_clock_to_move() {
    use std::time::{Duration, SystemTime};
    let into_second = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).map_or(0, |now| now.subsec_nanos());
    std::thread::sleep(Duration::from_secs(1) - Duration::from_nanos(into_second.into()));
}
