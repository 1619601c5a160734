//! Comparing the hash of every confirmed tick with each peer's.
//!
//! ggrs has such a check, but it never resends a lost report. Two peers could then name different ticks, and write
//! states that cannot be compared. Here hashes are resent until they are matched, and compared in order.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::Seat;

const MOST_HASHES_SENT: usize = 64;

/// Sent to each peer on every turn.
#[derive(Serialize, Deserialize)]
pub(super) struct Check {
    /// How many of the receiver's hashes the sender has found equal to its own.
    matched: u64,
    /// The sender's hashes after each tick, from tick `first`.
    first: u64,
    hashes: Vec<u64>,
    pub(super) is_leaving: bool,
}

#[derive(Clone, Copy, Default)]
struct Progress {
    matched_here: u64,
    matched_there: u64,
}

pub(super) struct Audit {
    /// After each confirmed tick.
    hashes: Vec<u64>,
    peers: BTreeMap<Seat, Progress>,
}

impl Audit {
    pub(super) fn new(peers: &[Seat]) -> Self {
        Self { hashes: Vec::new(), peers: peers.iter().map(|&seat| (seat, Progress::default())).collect() }
    }

    pub(super) fn confirm(&mut self, hash: u64) {
        self.hashes.push(hash);
    }

    pub(super) fn confirmed(&self) -> u64 {
        self.hashes.len() as u64
    }

    /// The number of ticks on which all remaining peers are known to agree.
    pub(super) fn agreed(&self) -> u64 {
        self.peers.values().map(|peer| peer.matched_here).min().unwrap_or(self.confirmed())
    }

    pub(super) fn peers(&self) -> Vec<Seat> {
        self.peers.keys().copied().collect()
    }

    /// Says whether the peer was still there.
    pub(super) fn remove(&mut self, seat: Seat) -> bool {
        self.peers.remove(&seat).is_some()
    }

    pub(super) fn check_for(&self, seat: Seat, is_leaving: bool) -> Check {
        let peer = self.peers.get(&seat).copied().unwrap_or_default();
        let hashes = self.hashes.iter().skip(peer.matched_there as usize).take(MOST_HASHES_SENT).copied().collect();
        Check { matched: peer.matched_here, first: peer.matched_there, hashes, is_leaving }
    }

    /// The error is the first tick after which the hashes differ.
    pub(super) fn compare(&mut self, seat: Seat, check: &Check) -> Result<(), u64> {
        let Some(peer) = self.peers.get_mut(&seat) else { return Ok(()) };
        peer.matched_there = peer.matched_there.max(check.matched.min(self.hashes.len() as u64));
        let Some(already_matched) = peer.matched_here.checked_sub(check.first) else { return Ok(()) };
        for (theirs, own) in
            check.hashes.iter().skip(already_matched as usize).zip(&self.hashes[peer.matched_here as usize..])
        {
            if theirs != own {
                return Err(peer.matched_here);
            }
            peer.matched_here += 1;
        }
        Ok(())
    }
}
