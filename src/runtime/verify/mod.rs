//! Checking that a game is deterministic, by playing it several ways side by side.
//!
//! One run is the `reference`. The `runs` beside it are in this process. The `fresh` ones, and those of a `cross_build`,
//! are in other processes: each is `remote` on this side and a `worker` on that, and `call` brings the two together.

mod blame;
mod call;
mod cross_build;
mod divergence;
mod fresh;
mod message;
mod process;
mod recent_snapshots;
mod reference;
mod remote;
mod runs;
mod worker;

use std::time::{Duration, SystemTime};

use tickstone_data::Diagnostic;
use tickstone_sim::Output;

use super::input_list::InputList;
use super::launch::Launch;
use super::session::Session;
use crate::game::Game;
pub(crate) use call::Call;
pub(crate) use cross_build::{CrossBuild, RunMode, RunResult};
use fresh::FreshRuns;
pub(crate) use process::Program;
use reference::ReferenceRun;
pub(crate) use remote::RemoteFailure;
use runs::{ComparisonRun, RunKind};

/// A check that a game is deterministic when it is run twice, rolled back on every tick, and saved and loaded, and when
/// it is started and resumed in fresh processes.
///
/// Each fresh process is this program, or in a test program this test alone, run again as far as the check. So the code
/// before the check runs up to five more times, and must make the same [`Game`]. The [`Launch`] and the input may differ.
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
    is_in_one_process: bool,
}

/// What a check that has passed found.
pub(crate) struct Verified {
    pub(crate) hash: u64,
    /// If fresh processes were wanted and could not be had, the warning that says why.
    pub(crate) warning: Option<Diagnostic>,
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
            is_in_one_process: false,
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

    /// Starts no fresh process, for a program that must not run again. Statics and caches may then go unseen.
    pub fn in_one_process(self) -> Self {
        Self { is_in_one_process: true, ..self }
    }

    /// Runs the check.
    ///
    /// `on_output` gets all that the game prints and reports, once. `on_progress` gets the number of the tick that has
    /// just been checked, and the number of ticks in all.
    pub(crate) fn check(
        &self,
        call: &Call,
        game: &Game,
        launch: &Launch,
        on_output: &mut dyn FnMut(Output),
        on_progress: &mut dyn FnMut(u64, u64),
    ) -> Result<Verified, Diagnostic> {
        let mut fresh = if self.is_in_one_process {
            FreshRuns::none(call, game)
        } else {
            FreshRuns::prepare(call, game, self.ticks)
        };
        let launch = Launch { players: launch.players.max(Some(self.input.players())), ..launch.clone() };
        let mut reference = ReferenceRun::start(game, &launch, self.rollback)?;
        reference.show_output(on_output);
        fresh.start_next(&reference)?;

        // The reference runs its first tick before the wait, so that a system which reads the clock diverges at once.
        if self.ticks > 0 {
            reference.step(&self.input)?;
        }
        wait_for_the_next_second();

        let mut comparisons = Vec::new();
        for kind in [RunKind::Repeat, RunKind::Rollback(self.rollback), RunKind::Saves { every: self.save_every }] {
            comparisons.push(ComparisonRun::new(Session::start(game, &launch)?, kind, &reference)?);
        }
        fresh.check_start(&mut reference)?;

        for tick in 0..self.ticks {
            if tick > 0 {
                reference.step(&self.input)?;
            }
            reference.show_output(on_output);

            // The other processes work meanwhile, but are asked last: a fault that shows here has fewer possible causes.
            fresh.step(&reference)?;
            for comparison in &mut comparisons {
                comparison.catch_up(&mut reference)?;
            }
            fresh.check_step(&mut reference)?;
            if fresh.start_next(&reference)? {
                fresh.check_start(&mut reference)?;
            }
            on_progress(tick, self.ticks);
        }
        Ok(Verified { hash: reference.sim().hash(), warning: fresh.warning })
    }
}

/// Sleeps until the clock's second changes, so that a game which reads the clock gets another value in the later runs.
#[allow(clippy::disallowed_methods, reason = "it exposes games that read the clock")]
fn wait_for_the_next_second() {
    let now = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
    std::thread::sleep(Duration::from_secs(1) - Duration::from_nanos(now.subsec_nanos().into()));
}
