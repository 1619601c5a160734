//! A player's exact copy of the server's game. It is this one that is recorded, prints and saves.

use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, VecDeque};
use std::rc::Rc;

use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Sim};

use crate::online::message::{ConfirmedTick, FileHashes, PackedGame, Ticks};
use crate::runtime::session::Session;

/// About half an hour of a busy game.
const MAX_WAITING_BYTES: usize = 32 << 20;
/// More than a lost packet takes to be sent again, several times over on a slow link.
const MAX_EARLY_TICKS: u64 = 256;

/// A state that the server has announced.
pub(super) struct ComingState {
    /// The confirmed game stops here until it has come, so that the two can be compared.
    pub(super) tick: u64,
    pub(super) files: Rc<FileHashes>,
    pub(super) game: Option<Box<PackedGame>>,
}

struct Waiting {
    tick: Rc<ConfirmedTick>,
    /// How many of the player's live inputs have been applied after it, if the server has said.
    applied: Option<u64>,
    bytes: usize,
}

/// What came of running a tick.
pub(super) struct RanTick {
    pub(super) commands: Vec<Command>,
    pub(super) applied: Option<u64>,
    pub(super) has_right_hash: bool,
}

pub(super) struct ConfirmedGame {
    pub(super) sim: Sim,
    /// The ticks that have come and have not been run.
    waiting: VecDeque<Waiting>,
    /// Of those, and of the early ones.
    waiting_bytes: usize,
    /// By number, the copies that have come before an earlier tick has.
    early: BTreeMap<u64, Waiting>,
    /// The number of the next tick to come.
    received: u64,
}

impl ConfirmedGame {
    /// `sim` is empty, and will be given the state after `tick` ticks.
    pub(super) fn new(sim: Sim, tick: u64) -> Self {
        Self { sim, waiting: VecDeque::new(), waiting_bytes: 0, early: BTreeMap::new(), received: tick }
    }

    pub(super) fn tick(&self) -> u64 {
        self.sim.time.tick
    }

    pub(super) fn received(&self) -> u64 {
        self.received
    }

    pub(super) fn ticks_waiting(&self) -> usize {
        self.waiting.len()
    }

    /// Keeps those that are new. Only those before tick `usable_end` are lined up to be run.
    pub(super) fn receive(&mut self, message: Ticks, bytes: usize, usable_end: u64) -> Result<(), Diagnostic> {
        let Ticks { done, ticks, applied, .. } = message;
        let bytes = size_of::<ConfirmedTick>() + bytes / ticks.len().max(1);
        for (number, tick) in (self.received..done).rev().zip(ticks.into_iter().rev()) {
            if number - self.received < MAX_EARLY_TICKS
                && let Entry::Vacant(entry) = self.early.entry(number)
            {
                entry.insert(Waiting { tick, applied: (number + 1 == done).then_some(applied), bytes });
                self.waiting_bytes += bytes;
            }
        }
        while self.received < usable_end
            && let Some(next) = self.early.remove(&self.received)
        {
            self.received += 1;
            self.waiting.push_back(next);
        }

        if self.waiting_bytes > MAX_WAITING_BYTES {
            let problem = Diagnostic::error(format!("this machine is {} ticks behind the server", self.waiting.len()));
            return Err(problem.help("it cannot run the game fast enough; use a release build"));
        }
        Ok(())
    }

    /// Runs the next tick, if it has come.
    pub(super) fn run_next(&mut self, session: &mut Session) -> Result<Option<RanTick>, Diagnostic> {
        let Some(Waiting { tick, applied, bytes }) = self.waiting.pop_front() else { return Ok(None) };
        self.waiting_bytes -= bytes;
        let commands = tick.input.commands(&self.sim);
        let hash = session.with_game(&mut self.sim, |session| session.step_confirmed(&commands))?;
        Ok(Some(RanTick { commands, applied, has_right_hash: hash.to_le_bytes() == tick.hash }))
    }
}
