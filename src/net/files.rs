//! Comparing the files that peers have read, since a level may read more as it goes.

use std::collections::BTreeMap;

use tickstone_assets::Assets;
use tickstone_sim::Sim;

use super::packet::{Page, page};

/// This peer's files, as they were when it last began to list them.
#[derive(Default)]
pub(super) struct FileList {
    hashes: BTreeMap<String, u64>,
    sent: usize,
}

impl FileList {
    pub(super) fn refresh(&mut self, sim: &Sim) {
        (self.hashes, self.sent) = (sim.service::<Assets>().hashes(), 0);
    }

    pub(super) fn is_all_sent(&self) -> bool {
        self.sent == self.hashes.len()
    }

    /// After the last page comes the first again.
    pub(super) fn next_page(&mut self) -> Page {
        let from = if self.is_all_sent() { 0 } else { self.sent };
        let files = page(self.hashes.iter().skip(from));
        self.sent = from + files.len();
        files
    }

    /// The first of a peer's files of which this one has another version.
    pub(super) fn first_difference<'a>(&self, theirs: &'a Page) -> Option<&'a str> {
        let differs = |(path, hash): &&(String, u64)| self.hashes.get(path).is_some_and(|own| own != hash);
        theirs.iter().find(differs).map(|(path, _)| path.as_str())
    }
}
