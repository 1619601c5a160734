//! The run of a game that all others are compared with.

use std::path::Path;

use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Output, Sim};

use super::blame::{self, LocalRerun, Rerun};
use super::divergence::Divergence;
use super::recent_snapshots::RecentSnapshots;
use crate::game::Game;
use crate::runtime::content::Origin;
use crate::runtime::input_list::InputList;
use crate::runtime::launch::Launch;
use crate::runtime::session::Session;
use crate::runtime::setup::Setup;

/// The game, played straight through.
pub(super) struct ReferenceRun {
    session: Session,
    recent: RecentSnapshots,
    first_tick: u64,
    /// Whether it started from a save.
    pub(super) is_resumed: bool,
    /// The hash at the start, and after each tick.
    hashes: Vec<u64>,
    /// The commands of each tick.
    journal: Vec<Vec<Command>>,
}

impl ReferenceRun {
    pub(super) fn start(game: &Game, launch: &Launch, rollback: usize) -> Result<Self, Diagnostic> {
        let mut session = Session::start(game, launch)?;
        session.lock_reason = Some("while the game is verified");
        let sim = session.sim();
        Ok(Self {
            recent: RecentSnapshots::new(sim, rollback)?,
            first_tick: sim.time.tick,
            is_resumed: launch.save.is_some(),
            hashes: vec![sim.hash()],
            journal: Vec::new(),
            session,
        })
    }

    pub(super) fn sim(&self) -> &Sim {
        self.session.sim()
    }

    /// It is not 0 if the game started from a save.
    pub(super) fn first_tick(&self) -> u64 {
        self.first_tick
    }

    /// How the game was started, in a form that holds in any working folder.
    pub(super) fn absolute_setup(&self, game: &Game) -> Setup {
        let mut setup = self.session.setup.clone();
        if matches!(setup.origin, Origin::Nothing) && game.embedded.is_empty() {
            setup.origin = Origin::Disk { root: "".into(), level: String::new(), from_file: None };
        }
        if let Origin::Disk { root, .. } = &mut setup.origin
            && let Ok(absolute) = std::path::absolute(Path::new(".").join(&*root))
        {
            *root = absolute;
        }
        setup
    }

    pub(super) fn show_output(&mut self, on_output: &mut dyn FnMut(Output)) {
        for output in self.session.take_output() {
            on_output(output);
        }
    }

    /// Runs the next tick. Only this run has a player's side; the others get what that sent from the journal.
    pub(super) fn step(&mut self, input: &InputList) -> Result<(), Diagnostic> {
        self.journal.push(self.session.step_for_journal(input)?);
        self.hashes.push(self.sim().hash());
        self.recent.push(self.session.sim())
    }

    pub(super) fn commands(&self, tick: u64) -> &[Command] {
        &self.journal[(tick - self.first_tick) as usize]
    }

    /// The hash that this run had when `tick` was the next to run.
    pub(super) fn hash_before(&self, tick: u64) -> u64 {
        self.hashes[(tick - self.first_tick) as usize]
    }

    /// Whether `sim` has the hash that this run had at the same tick.
    pub(super) fn agrees_with(&self, sim: &Sim) -> bool {
        self.hash_before(sim.time.tick) == sim.hash()
    }

    /// Compares `sim` with this run as it was when `tick` was the next to run.
    pub(super) fn compare(&self, tick: u64, sim: &Sim, is_at_start: bool) -> Divergence {
        let mut expected = Sim::new(self.sim().registry().clone(), 0);
        expected.restore(self.recent.after(tick));
        Divergence::between(&expected, sim, is_at_start)
    }

    /// Finds the writer, by running the tick again here and in `other`.
    pub(super) fn blame(&mut self, divergence: &mut Divergence, other: &mut dyn Rerun) {
        let differences = std::mem::take(&mut divergence.differences);
        (divergence.writer, divergence.differences) =
            self.rerun(divergence.tick, |own| blame::find_writer(own, other, differences));
    }

    /// Lets `work` run a recent tick again, and then returns to the present.
    pub(super) fn rerun<R>(&mut self, tick: u64, work: impl FnOnce(&mut LocalRerun) -> R) -> R {
        let commands = &self.journal[(tick - self.first_tick) as usize];
        let sim = self.session.sim_mut();
        let present = self.recent.after(sim.time.tick);
        let result = work(&mut LocalRerun { sim, before: self.recent.after(tick), commands });
        sim.restore(present);
        // The tick's output has been shown already.
        sim.take_output();
        result
    }
}
