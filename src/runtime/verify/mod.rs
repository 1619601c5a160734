//! Checking that a game is deterministic, by playing it several ways side by side.

mod blame;
mod recent_snapshots;
mod runs;

use std::time::{Duration, SystemTime};

use tickstone_data::Diagnostic;
use tickstone_sim::Output;

use super::input_list::InputList;
use super::launch::Launch;
use super::session::Session;
use crate::game::Game;
use runs::{ComparisonRun, ReferenceRun, RunKind};

/// A check that a game is deterministic when it is run twice, rolled back on every tick, and saved and loaded.
///
/// ```
/// # use tickstone::prelude::*;
/// let input = InputList::default().with(10, "Jump", [1.0, 0.0]);
/// Verification::new(120).with_input(input).run(&Game::new(), &Launch::default())?;
/// # Ok::<(), Diagnostic>(())
/// ```
#[derive(Clone, Debug)]
#[must_use = "it checks nothing until it is run"]
#[doc(alias("determinism check", "sync test"))]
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
        Self {
            ticks,
            rollback: Self::DEFAULT_ROLLBACK.into(),
            save_every: Self::DEFAULT_SAVE_EVERY,
            input: InputList::default(),
        }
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

    /// Runs the check, and returns the last hash.
    ///
    /// `on_output` gets all that the game prints and reports, once. `on_progress` gets the number of the tick that has
    /// just been checked, and the number of ticks in all.
    pub(crate) fn check(
        &self,
        game: &Game,
        launch: &Launch,
        on_output: &mut dyn FnMut(Output),
        on_progress: &mut dyn FnMut(u64, u64),
    ) -> Result<u64, Diagnostic> {
        let launch = Launch { players: launch.players.max(self.input.players()), ..launch.clone() };
        let mut reference = ReferenceRun::new(Session::start(game, &launch)?, self.rollback)?;
        for output in reference.take_output() {
            on_output(output);
        }

        // The reference runs its first tick before the wait, so that a system which reads the clock diverges at once.
        if self.ticks > 0 {
            reference.step(self.input.commands(reference.sim()))?;
        }
        wait_for_the_next_second();

        let mut comparisons = Vec::new();
        for kind in [RunKind::Repeat, RunKind::Rollback(self.rollback), RunKind::Saves { every: self.save_every }] {
            comparisons.push(ComparisonRun::new(Session::start(game, &launch)?, kind, &reference)?);
        }

        for tick in 0..self.ticks {
            if tick > 0 {
                reference.step(self.input.commands(reference.sim()))?;
            }
            for output in reference.take_output() {
                on_output(output);
            }
            for comparison in &mut comparisons {
                comparison.catch_up(&mut reference)?;
            }
            on_progress(tick, self.ticks);
        }
        Ok(reference.sim().hash())
    }
}

/// Sleeps until the clock's second changes, so that a game which reads the clock gets another value in the later runs.
#[allow(clippy::disallowed_methods, reason = "it exposes games that read the clock")]
fn wait_for_the_next_second() {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    std::thread::sleep(Duration::from_secs(1) - Duration::from_nanos(now.subsec_nanos().into()));
}
