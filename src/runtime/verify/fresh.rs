//! The runs that `verify` makes in fresh processes, where no static, cache or hash seed is shared with the reference.

use std::collections::BTreeSet;

use tickstone_data::{Diagnostic, Severity};

use super::blame;
use super::call::Call;
use super::message::Start;
use super::process::{self, Process, Program};
use super::reference::ReferenceRun;
use super::remote::{RemoteFailure, RemoteRun};
use crate::game::Game;
use crate::runtime::save::save_state;

const FRESH_HELP: &str = "look for a static that differs between processes, such as a HashMap or a seed, and for the \
                          working folder, the environment or the number of threads; use a resource, a BTreeMap or sim.rng";
const RESUMED_HELP: &str = "look for a static or thread-local cache, or a field that serde skips; a player who loads a \
                            save has neither, so keep it in a component or a resource";

/// One run from the start, and some that resume from saves of the reference.
pub(super) struct FreshRuns<'a> {
    call: &'a Call,
    game: &'a Game,
    /// Processes whose turn has not come, each with the number of ticks after which it does. The next one is last.
    waiting: Vec<(u64, Process)>,
    /// Each with the tick of its save, if it resumed from one.
    playing: Vec<(RemoteRun, Option<u64>)>,
    /// If these runs could not be made, the warning that says why.
    pub(super) warning: Option<Diagnostic>,
}

impl<'a> FreshRuns<'a> {
    pub(super) fn none(call: &'a Call, game: &'a Game) -> Self {
        Self { call, game, waiting: Vec::new(), playing: Vec::new(), warning: None }
    }

    /// Brings every process to the call, one at a time. On the way they may write the very files that the game reads,
    /// so this comes before any game starts.
    pub(super) fn prepare(call: &'a Call, game: &'a Game, ticks: u64) -> Self {
        let mut runs = Self::none(call, game);
        let own_threads = process::thread_count();
        for ticks_done in starting_points(ticks).into_iter().rev() {
            let threads = if ticks_done == 0 && own_threads > 1 { 1 } else { own_threads + 1 };
            match Program::running().and_then(|program| call.start_worker(&program, threads)) {
                Ok(process) => runs.waiting.push((ticks_done, process)),
                Err(reason) => {
                    runs.give_up(reason);
                    break;
                }
            }
        }
        runs
    }

    /// Starts the run whose turn it is, and says whether there was one.
    pub(super) fn start_next(&mut self, reference: &ReferenceRun) -> Result<bool, Diagnostic> {
        let tick = reference.sim().time.tick;
        let ticks_done = tick - reference.first_tick();
        let Some((_, process)) = self.waiting.pop_if(|(turn, _)| *turn == ticks_done) else { return Ok(false) };

        let saved = if ticks_done > 0 || reference.is_resumed { Some(save_state(reference.sim())?) } else { None };
        let resumed_at = saved.is_some().then_some(tick);
        let start = Start { setup: reference.absolute_setup(self.game), saved, rollback: 0 };
        match RemoteRun::start(process, start, reference) {
            Ok(run) => self.playing.push((run, resumed_at)),
            Err(reason) => self.give_up(reason),
        }
        Ok(true)
    }

    /// Sends the tick that the reference has just run.
    pub(super) fn step(&mut self, reference: &ReferenceRun) -> Result<(), Diagnostic> {
        for (run, _) in &mut self.playing {
            run.step(reference)?;
        }
        Ok(())
    }

    /// Waits for the run that has just been started.
    pub(super) fn check_start(&mut self, reference: &mut ReferenceRun) -> Result<(), Diagnostic> {
        self.check_from(self.playing.len().saturating_sub(1), reference)
    }

    /// Waits for the tick that has been sent.
    pub(super) fn check_step(&mut self, reference: &mut ReferenceRun) -> Result<(), Diagnostic> {
        self.check_from(0, reference)
    }

    fn check_from(&mut self, first: usize, reference: &mut ReferenceRun) -> Result<(), Diagnostic> {
        for (run, resumed_at) in &mut self.playing[first..] {
            let Err(failure) = run.check(reference) else { continue };

            // The game is not to blame if the worker has been playing another.
            let reason = if self.call.is_ambiguous() {
                "several threads made this call at once, and a fresh process cannot tell them apart"
            } else if run.plays_another_game(self.game) {
                "the process came to this call with another game"
            } else {
                return Err(explain(failure, *resumed_at, reference));
            };
            self.give_up(Diagnostic::error(reason));
            break;
        }
        Ok(())
    }

    fn give_up(&mut self, reason: Diagnostic) {
        self.waiting.clear();
        self.playing.clear();
        let warning =
            Diagnostic::warning("the game was verified in one process only, where statics and caches may hide");
        let help = "`verify` starts this program or test again, and it must come to the same call; \
                    to do without, use `Verification::in_one_process` or `--one-process`";
        self.warning = Some(warning.and(reason.with_severity(Severity::Warning).help(help)));
    }
}

/// The numbers of ticks after which a run starts. A stale cache shows only in a process that starts after it has gone
/// stale and before it is read, so the saves are spread from the first tick to the last.
fn starting_points(ticks: u64) -> BTreeSet<u64> {
    BTreeSet::from([0, ticks.min(1), ticks / 8, ticks / 2, ticks.saturating_sub(1)])
}

fn explain(failure: RemoteFailure, resumed_at: Option<u64>, reference: &mut ReferenceRun) -> Diagnostic {
    let (when, help) = match resumed_at {
        Some(tick) => (format!("in a fresh process that resumed from a save of tick {tick}"), RESUMED_HELP),
        None => ("in a fresh process".to_owned(), FRESH_HELP),
    };
    let divergence = match failure {
        RemoteFailure::Diverged(divergence) => divergence,
        RemoteFailure::Stopped(cause) => {
            return Diagnostic::error(format!("the game failed {when}")).help(help).and(cause);
        }
    };

    let problem = divergence.to_diagnostic(&when, help);
    match (resumed_at, divergence.is_at_start) {
        (None, true) => problem.note(blame::WRITTEN_AT_START),
        (Some(_), false) => reference.rerun(divergence.tick, |rerun| blame::note_lossy_state(problem, rerun)),
        _ => problem,
    }
}
