//! The recent states of a network game, to which it can roll back.

use std::collections::{BTreeSet, VecDeque};

use tickstone_data::Diagnostic;
use tickstone_sim::{Output, Sim, Snapshot, StateHasher};

use super::command_stream::StreamReader;
use super::input_frame::InputFrame;
use crate::runtime::session::{Session, TickEffects};

/// The game after one tick.
pub(super) struct HistoryEntry {
    pub(super) snapshot: Snapshot,
    pub(super) hash: u64,
    /// Each player's input for that tick.
    inputs: Vec<InputFrame>,
    /// How far each player's stream of commands had been read.
    streams: Vec<StreamReader>,
    /// What the tick printed, emitted and asked for, which waits until it is confirmed.
    pub(super) effects: TickEffects,
}

/// The game after each recent tick, from the last on which all peers agree up to the present.
pub(super) struct SnapshotHistory {
    /// Oldest first, and never empty.
    entries: VecDeque<HistoryEntry>,
    /// Snapshots that are no longer needed, kept for their memory.
    spare_snapshots: Vec<Snapshot>,
    /// The hashes of the diagnostics that have been shown, since a tick that runs again reports them again.
    reported: BTreeSet<u64>,
}

impl SnapshotHistory {
    pub(super) fn new(sim: &Sim) -> Result<Self, Diagnostic> {
        let inputs = vec![InputFrame::default(); sim.input.players.into()];
        let streams = vec![StreamReader::default(); inputs.len()];
        let first = HistoryEntry {
            snapshot: sim.snapshot()?,
            hash: sim.hash(),
            inputs,
            streams,
            effects: TickEffects::default(),
        };
        Ok(Self { entries: VecDeque::from([first]), spare_snapshots: Vec::new(), reported: BTreeSet::new() })
    }

    /// The game after `ticks_done` ticks, which must still be kept.
    pub(super) fn after(&mut self, ticks_done: u64) -> &mut HistoryEntry {
        let index = ticks_done - self.entries[0].snapshot.tick();
        &mut self.entries[index as usize]
    }

    /// Each player's input for the latest tick.
    pub(super) fn last_inputs(&self) -> &[InputFrame] {
        &self.present().inputs
    }

    fn present(&self) -> &HistoryEntry {
        self.entries.back().expect("the present is always kept")
    }

    /// Runs one tick with each player's input, and keeps the state after it.
    pub(super) fn step(&mut self, session: &mut Session, inputs: Vec<InputFrame>) -> Result<(), Diagnostic> {
        let mut streams = self.present().streams.clone();
        for (player, (input, previous)) in inputs.iter().zip(self.last_inputs()).enumerate() {
            let mut commands = input.commands(previous, player as u8, &session.sim().input);
            commands.extend(streams[player].read(&input.chunk, player as u8, session.sim()));
            for command in commands {
                session.queue(command);
            }
        }
        let (mut effects, hash) = session.step_unconfirmed()?;

        // Diagnostics do not wait for confirmation: one that is reported only once would be lost in a rollback.
        for problem in effects.output.extract_if(.., |output| matches!(output, Output::Diagnostic(_))) {
            let is_new = self.reported.insert(StateHasher::digest(&format!("{problem:?}")));
            if is_new {
                session.handle_output(problem);
            }
        }

        let sim = session.sim();
        let snapshot = self.take_snapshot(sim)?;
        let hash = hash.unwrap_or_else(|| sim.hash());
        self.entries.push_back(HistoryEntry { snapshot, hash, inputs, streams, effects });
        Ok(())
    }

    fn take_snapshot(&mut self, sim: &Sim) -> Result<Snapshot, Diagnostic> {
        let Some(mut snapshot) = self.spare_snapshots.pop() else { return sim.snapshot() };
        sim.snapshot_into(&mut snapshot)?;
        Ok(snapshot)
    }

    /// Restores the game after `ticks_done` ticks, and forgets the later ones.
    pub(super) fn roll_back(&mut self, session: &mut Session, ticks_done: u64) {
        let _span = tracing::info_span!("rollback", from = session.sim().time.tick, to = ticks_done).entered();
        session.restore(&self.after(ticks_done).snapshot);
        while let Some(undone) = self.entries.pop_back_if(|entry| entry.snapshot.tick() > ticks_done) {
            self.spare_snapshots.push(undone.snapshot);
        }
    }

    pub(super) fn forget_before(&mut self, ticks_done: u64) {
        while let Some(old) = self.entries.pop_front_if(|entry| entry.snapshot.tick() < ticks_done) {
            self.spare_snapshots.push(old.snapshot);
        }
    }
}
