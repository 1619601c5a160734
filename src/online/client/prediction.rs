//! The game that a player sees: the confirmed one, run on with their own input, and with everyone else's as it was.

use std::collections::VecDeque;

use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Sim, Snapshot};

use super::confirmed::RanTick;
use crate::online::input::{PlayerInput, TickInput};
use crate::online::input_queue::{InputQueue, Lane};
use crate::runtime::session::Session;

#[derive(Default)]
pub(super) struct Prediction {
    pub(super) player: Option<u8>,
    /// The game's tick that is the player's first, once they are seated.
    pub(super) first_tick: Option<u64>,

    /// The live inputs that no confirmed tick has applied, oldest first.
    pub(super) unapplied: VecDeque<PlayerInput>,
    /// The number of the first of them.
    pub(super) applied: u64,
    /// The listed inputs whose ticks are not confirmed.
    listed: VecDeque<PlayerInput>,
    /// Those of both kinds that no predicted tick has applied either.
    queue: InputQueue,

    /// The commands of each tick from the confirmed one to the shown one.
    guesses: VecDeque<Vec<Command>>,
    is_wrong: bool,
    /// Kept for its memory.
    snapshot: Option<Snapshot>,
}

impl Prediction {
    /// How many of the player's own ticks `sim` has run.
    pub(super) fn own_tick(&self, sim: &Sim) -> u64 {
        self.first_tick.map_or(0, |first| sim.time.tick.saturating_sub(first))
    }

    pub(super) fn add_input(&mut self, lane: Lane, input: PlayerInput) {
        self.queue.push(lane, input.clone());
        match lane {
            Lane::Live => self.unapplied.push_back(input),
            Lane::Listed => self.listed.push_back(input),
        }
    }

    /// Takes note of the next confirmed tick.
    pub(super) fn compare(&mut self, tick: &RanTick) {
        self.is_wrong |= self.guesses.pop_front().is_none_or(|guess| guess != tick.commands);
        while tick.applied.is_some_and(|applied| self.applied < applied) && self.unapplied.pop_front().is_some() {
            self.applied += 1;
        }
    }

    pub(super) fn distrust(&mut self) {
        self.is_wrong = true;
    }

    /// If a guess was wrong, goes back to the confirmed game, and predicts again up to tick `end`.
    pub(super) fn correct(&mut self, session: &mut Session, confirmed: &Sim, end: u64) -> Result<(), Diagnostic> {
        let own_tick = self.own_tick(confirmed);
        while self.listed.pop_front_if(|input| input.tick < own_tick).is_some() {}
        if !std::mem::take(&mut self.is_wrong) {
            return Ok(());
        }
        let _span = tracing::info_span!("rollback", from = session.sim().time.tick, to = confirmed.time.tick).entered();

        self.guesses.clear();
        self.queue = InputQueue::default();
        for (lane, inputs) in [(Lane::Live, &self.unapplied), (Lane::Listed, &self.listed)] {
            for input in inputs {
                self.queue.push(lane, input.clone());
            }
        }
        let snapshot = match self.snapshot.take() {
            Some(mut snapshot) => confirmed.snapshot_into(&mut snapshot).map(|()| snapshot)?,
            None => confirmed.snapshot()?,
        };
        session.with_correction(|session| {
            session.sim_mut().restore(&snapshot);
            while session.sim().time.tick < end {
                self.step(session);
            }
        });
        self.snapshot = Some(snapshot);
        Ok(())
    }

    pub(super) fn step(&mut self, session: &mut Session) {
        let sim = session.sim();
        let mut input = TickInput::default();
        if let Some(player) = self.player
            && let Some(own_tick) = self.first_tick.and_then(|first| sim.time.tick.checked_sub(first))
        {
            self.queue.take(player, own_tick, false, &sim.input, &mut input);
        }
        let commands = input.commands(sim);
        session.step_predicted(&commands);
        self.guesses.push_back(commands);
    }
}
