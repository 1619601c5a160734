//! Comparing the hash of every confirmed tick with each peer's.
//!
//! ggrs has such a check, but it never resends a lost report. Two peers could then name different ticks, and write
//! states that cannot be compared. Here hashes are resent until they are matched, and compared in order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::peer::PeerId;
use super::program::Program;

const MAX_HASHES_PER_REPORT: usize = 64;

/// Sent to each peer in every update.
#[derive(Serialize, Deserialize)]
pub(super) struct HashReport {
    /// How many of the receiver's hashes the sender has found equal to its own.
    matched: u64,
    /// The tick of the first hash.
    first: u64,
    /// The sender's hashes after each tick.
    hashes: Vec<u64>,
    pub(super) is_leaving: bool,
    /// The sender's, once it has found that its hashes differ from the receiver's.
    program: Option<Program>,
}

/// How far the comparison with one peer has got, in ticks.
#[derive(Clone, Copy, Default)]
struct PeerProgress {
    /// How many of its hashes this peer has found equal.
    matched_here: u64,
    /// How many of this peer's hashes it says it has found equal.
    matched_there: u64,
}

pub(super) struct DesyncDetector {
    /// This peer's hash after each confirmed tick.
    hashes: Vec<u64>,
    /// The peers that are still in the game.
    peers: BTreeMap<PeerId, PeerProgress>,
    /// The peers whose hashes have differed, each with its program if it has named it yet.
    diverged: BTreeMap<PeerId, Option<Program>>,
}

impl DesyncDetector {
    pub(super) fn new(peers: &[PeerId]) -> Self {
        let peers = peers.iter().map(|&peer| (peer, PeerProgress::default())).collect();
        Self { hashes: Vec::new(), peers, diverged: BTreeMap::new() }
    }

    pub(super) fn add_confirmed_tick(&mut self, hash: u64) {
        self.hashes.push(hash);
    }

    pub(super) fn confirmed_ticks(&self) -> u64 {
        self.hashes.len() as u64
    }

    /// The number of ticks on which all remaining peers are known to agree.
    pub(super) fn agreed_ticks(&self) -> u64 {
        self.peers.values().map(|progress| progress.matched_here).min().unwrap_or(self.confirmed_ticks())
    }

    pub(super) fn peers(&self) -> Vec<PeerId> {
        self.peers.keys().copied().collect()
    }

    /// Says whether the peer was still there.
    pub(super) fn remove(&mut self, peer: PeerId) -> bool {
        self.peers.remove(&peer).is_some()
    }

    /// A report with the hashes that `peer` has not acknowledged yet.
    pub(super) fn report_for(&self, peer: PeerId, is_leaving: bool) -> HashReport {
        let progress = self.peers.get(&peer).copied().unwrap_or_default();
        let first = progress.matched_there;
        let hashes = self.hashes.iter().skip(first as usize).take(MAX_HASHES_PER_REPORT).copied().collect();
        let program = self.diverged.contains_key(&peer).then(|| Program::this().clone());
        HashReport { matched: progress.matched_here, first, hashes, is_leaving, program }
    }

    /// The peers whose hashes have differed, and that have named their programs.
    pub(super) fn diverged_programs(&self) -> impl Iterator<Item = (PeerId, &Program)> {
        self.diverged.iter().filter_map(|(&peer, program)| Some((peer, program.as_ref()?)))
    }

    /// Takes in a peer's report. Returns the first tick after which the hashes differ, if there is one.
    pub(super) fn find_desync(&mut self, peer: PeerId, report: &HashReport) -> Option<u64> {
        let progress = self.peers.get_mut(&peer)?;
        if report.program.is_some() {
            self.diverged.insert(peer, report.program.clone());
        }

        // Reports may arrive out of order, and no peer can have matched more hashes than there are.
        let acknowledged = report.matched.min(self.hashes.len() as u64);
        progress.matched_there = progress.matched_there.max(acknowledged);

        // A report that starts beyond the next tick to compare is of no use.
        let already_matched = progress.matched_here.checked_sub(report.first)?;
        let their_hashes = report.hashes.iter().skip(already_matched as usize);
        let own_hashes = &self.hashes[progress.matched_here as usize..];
        for (theirs, own) in their_hashes.zip(own_hashes) {
            if theirs != own {
                self.diverged.entry(peer).or_default();
                return Some(progress.matched_here);
            }
            progress.matched_here += 1;
        }
        None
    }
}
