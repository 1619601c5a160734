//! The side of a verification that runs in another process: it plays one game, as it is told to.

use std::panic::{self, AssertUnwindSafe};

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Command;

use super::blame::{LocalRerun, Rerun};
use super::message::{Reply, Request, Start};
use super::process::{self, Parent};
use super::recent_snapshots::RecentSnapshots;
use crate::game::Game;
use crate::runtime::save::save_state;
use crate::runtime::session::Session;

/// Answers requests until the parent ends this process.
pub(super) fn serve(game: &Game, parent: &Parent) -> ! {
    process::change_working_folder();
    // A panic must not unwind into the caller, which would go on as if it were the first process.
    let _ = panic::catch_unwind(AssertUnwindSafe(|| {
        let mut run = None;
        loop {
            let reply: Reply<Value> = answer(game, &mut run, &parent.receive()).map_err(Into::into);
            parent.send(&Value::of(&reply).expect("a reply always serialises"));
        }
    }));
    process::exit(101)
}

fn answer(game: &Game, run: &mut Option<WorkerRun>, request: &Value) -> Result<Value, Diagnostic> {
    Ok(match (request.to()?, run) {
        (Request::Registrations, _) => Value::of(&registrations(game))?,
        (Request::Start(start), run) => run.insert(WorkerRun::start(game, start)?).session.sim().hash().into(),
        (_, None) => return Err(Diagnostic::error("the game has not started")),
        (Request::Step(commands), Some(run)) => run.step(commands)?.into(),
        (Request::State, Some(run)) => save_state(run.session.sim())?,
        (Request::Trace, Some(run)) => Value::of(&run.last_tick().trace())?,
        (Request::StateAfterSpan(index), Some(run)) => match run.last_tick().state_after_span(index) {
            Some(state) => save_state(&state)?,
            None => Value::Null,
        },
        (Request::FirstToWrite(entity, owner), Some(run)) => run.last_tick().first_to_write(entity, &owner).into(),
    })
}

/// The names of the game's systems, components and resources.
pub(super) fn registrations(game: &Game) -> Vec<String> {
    let registry = game.build_registry(Assets::memory(game.embedded.iter().cloned()), None);
    let mut names: Vec<_> = registry.systems().map(|(_, name)| name.to_owned()).collect();
    names.extend(registry.component_names().map(|name| name.to_string()));
    names.extend(registry.resource_names().map(|name| name.to_string()));
    names
}

struct WorkerRun {
    session: Session,
    recent: RecentSnapshots,
    rollback: usize,
    /// The commands of each tick so far.
    journal: Vec<Vec<Command>>,
}

impl WorkerRun {
    fn start(game: &Game, Start { setup, saved, rollback }: Start) -> Result<Self, Diagnostic> {
        let (sim, level) = setup.build_empty(game)?;
        // A game with no level is sent with an empty one, so that its root is known.
        let level = level.filter(|level| !level.is_empty());
        let mut session = Session::open_in(game, setup, sim, level.as_deref(), saved.as_ref())?;
        session.finish_opening()?;
        Ok(Self { recent: RecentSnapshots::new(session.sim(), rollback)?, session, rollback, journal: Vec::new() })
    }

    /// Returns the hash after the tick.
    fn step(&mut self, commands: Vec<Command>) -> Result<u64, Diagnostic> {
        let sim = self.session.sim_mut();
        sim.step(&commands);
        self.journal.push(commands);
        self.recent.push(sim)?;

        if self.rollback > 0 {
            let undone = (sim.time.tick - self.recent.oldest().tick()) as usize;
            sim.restore(self.recent.oldest());
            for commands in &self.journal[self.journal.len() - undone..] {
                sim.step(commands);
                self.recent.push(sim)?;
            }
        }

        // Only the reference's output is shown.
        self.session.take_output();
        Ok(self.session.sim().hash())
    }

    /// The parent asks for this only after a step.
    fn last_tick(&mut self) -> LocalRerun<'_> {
        let sim = self.session.sim_mut();
        let before = self.recent.after(sim.time.tick - 1);
        LocalRerun { sim, before, commands: self.journal.last().expect("a tick has run") }
    }
}
