//! Playing a game in several builds of its program, each in several ways, beside the reference.

use tickstone_data::Diagnostic;
use tickstone_script::Mode;
use tickstone_sim::Output;

use super::call::Call;
use super::message::Start;
use super::process::{Process, Program};
use super::reference::ReferenceRun;
use super::remote::{RemoteFailure, RemoteRun};
use crate::game::Game;
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::save::save_state;

/// How one build plays the game. None of these ways may change the result.
#[derive(Clone, Copy)]
pub(crate) enum RunMode {
    Threads(usize),
    /// It continues from a save that the reference makes half way.
    Resumed,
    Scripts(Mode),
    /// After every tick, this many are undone and run again.
    Rollback(usize),
}

/// How a run of another build ended.
pub(crate) enum RunResult {
    /// It had the reference's hash after every tick.
    Same,
    Failed(RemoteFailure),
    /// The program never came to play.
    NotRun(Diagnostic),
}

enum RunState {
    Waiting(Process),
    Playing(RemoteRun),
    Ended(RunResult),
}

/// A game, and the runs to make of it.
pub(crate) struct CrossBuild<'a> {
    pub(crate) game: &'a Game,
    pub(crate) launch: &'a Launch,
    pub(crate) input: &'a InputList,
    pub(crate) ticks: u64,
    pub(crate) runs: &'a [(&'a Program, RunMode)],
}

impl CrossBuild<'_> {
    /// Returns the reference's last hash, and the result of each run. The callbacks are those of a `Verification`.
    pub(crate) fn play(
        &self,
        call: &Call,
        on_output: &mut dyn FnMut(Output),
        on_progress: &mut dyn FnMut(u64, u64),
    ) -> Result<(u64, Vec<RunResult>), Diagnostic> {
        let mut states = Vec::new();
        for (program, mode) in self.runs {
            let threads = if let RunMode::Threads(count) = mode { *count } else { 2 };
            states.push(match call.start_worker(program, threads) {
                Ok(process) => RunState::Waiting(process),
                Err(reason) => RunState::Ended(RunResult::NotRun(reason)),
            });
        }

        // The workers stay one tick behind, so that they and the reference run side by side.
        let mut reference = ReferenceRun::start(self.game, self.launch, 2)?;
        for ticks_done in 0..=self.ticks {
            if ticks_done > 0 {
                reference.step(self.input)?;
                for state in &mut states {
                    check(state, &mut reference);
                    if let RunState::Playing(run) = state {
                        run.step(&reference)?;
                    }
                }
            }
            reference.show_output(on_output);
            self.start_runs(&mut states, &reference, ticks_done)?;
            on_progress(ticks_done, self.ticks);
        }
        for state in &mut states {
            check(state, &mut reference);
        }

        let results = states.into_iter().map(|state| match state {
            RunState::Ended(result) => result,
            RunState::Playing(_) => RunResult::Same,
            RunState::Waiting(_) => unreachable!("every run starts by the half-way tick"),
        });
        Ok((reference.sim().hash(), results.collect()))
    }

    /// Starts the runs whose turn it is.
    fn start_runs(&self, states: &mut [RunState], reference: &ReferenceRun, ticks_done: u64) -> Result<(), Diagnostic> {
        for (state, &(_, mode)) in states.iter_mut().zip(self.runs) {
            let turn = if let RunMode::Resumed = mode { self.ticks / 2 } else { 0 };
            if turn != ticks_done {
                continue;
            }
            *state = match std::mem::replace(state, RunState::Ended(RunResult::Same)) {
                RunState::Waiting(process) => {
                    RunState::Playing(RemoteRun::start(process, self.start_of(mode, reference)?, reference)?)
                }
                ended => ended,
            };
        }
        Ok(())
    }

    fn start_of(&self, mode: RunMode, reference: &ReferenceRun) -> Result<Start, Diagnostic> {
        let needs_save = matches!(mode, RunMode::Resumed) || reference.is_resumed;
        let saved = if needs_save { Some(save_state(reference.sim())?) } else { None };
        let mut start = Start { setup: reference.absolute_setup(self.game), saved, rollback: 0 };
        match mode {
            RunMode::Scripts(scripts) => start.setup.scripts = scripts,
            RunMode::Rollback(ticks) => start.rollback = ticks,
            RunMode::Threads(_) | RunMode::Resumed => {}
        }
        Ok(start)
    }
}

fn check(state: &mut RunState, reference: &mut ReferenceRun) {
    if let RunState::Playing(run) = state
        && let Err(failure) = run.check(reference)
    {
        *state = RunState::Ended(RunResult::Failed(failure));
    }
}
