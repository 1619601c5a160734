//! Comparing the files that peers have read, since a level may read more as it goes.

use std::collections::BTreeMap;

use tickstone_assets::Assets;
use tickstone_sim::Sim;

use super::packet::{FilePage, file_page};

/// This peer's files, as they were when it last began to list them.
#[derive(Default)]
pub(super) struct FileList {
    hashes: BTreeMap<String, u64>,
    /// How many of them have been sent in this round.
    sent: usize,
}

impl FileList {
    pub(super) fn refresh(&mut self, sim: &Sim) {
        self.hashes = sim.service::<Assets>().hashes();
        self.sent = 0;
    }

    pub(super) fn is_all_sent(&self) -> bool {
        self.sent == self.hashes.len()
    }

    /// After the last page comes the first again.
    pub(super) fn next_page(&mut self) -> FilePage {
        if self.is_all_sent() {
            self.sent = 0;
        }
        let page = file_page(&self.hashes, self.sent);
        self.sent += page.len();
        page
    }

    /// The first of a peer's files of which this peer has another version.
    pub(super) fn first_difference<'a>(&self, theirs: &'a FilePage) -> Option<&'a str> {
        for (path, hash) in theirs {
            if self.hashes.get(path).is_some_and(|own| own != hash) {
                return Some(path);
            }
        }
        None
    }
}
