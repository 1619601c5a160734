//! Which text of a GUI file is in force.
//!
//! That is what the file held when this run first read it, until an edit arrives as a command. So a tick gives the same
//! GUI after a rewind and in a replay, whatever is on the disk by then.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_assets::json_file::Parsed;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::file::GuiFile;

pub(super) type Version = Arc<Parsed<GuiFile>>;

/// The resource with the new text of each file that has been edited, by path.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub(crate) struct GuiEdits(pub(super) BTreeMap<Arc<str>, Arc<str>>);

/// The service that remembers what this run has read, by path.
#[derive(Default)]
pub(crate) struct GuiVersions {
    pub(super) originals: RefCell<BTreeMap<Arc<str>, Version>>,
    /// The edit that was last parsed.
    parsed: RefCell<BTreeMap<Arc<str>, Version>>,
    /// The edits that have arrived last, which a rewind does not undo.
    pub(super) latest: RefCell<GuiEdits>,
    /// The files that were asked for, and were missing or broken.
    pub(super) missed: RefCell<BTreeSet<Arc<str>>>,
}

impl GuiVersions {
    fn original(&self, sim: &Sim, path: &str) -> Result<Version, Diagnostic> {
        if let Some(original) = self.originals.borrow().get(path) {
            return Ok(original.clone());
        }
        let read = GuiFile::parse(&sim.service(), path);
        match &read {
            Ok(original) => _ = self.originals.borrow_mut().insert(path.into(), original.clone()),
            Err(_) => _ = self.missed.borrow_mut().insert(path.into()),
        }
        read
    }

    /// The file at `path`, as if it held `text`.
    pub(super) fn with_text(&self, sim: &Sim, path: &str, text: &Arc<str>) -> Result<Version, Diagnostic> {
        if let Some(known) = self.parsed.borrow().get(path).filter(|known| known.text == *text) {
            return Ok(known.clone());
        }
        let version = Arc::new(GuiFile::parse_text(&sim.service(), path, text.clone())?);
        self.parsed.borrow_mut().insert(path.into(), version.clone());
        Ok(version)
    }
}

/// The file at `path`, as this tick knows it.
pub(super) fn file_in_force(sim: &Sim, path: &str) -> Result<Version, Diagnostic> {
    let versions = sim.service::<GuiVersions>();
    match sim.resource::<GuiEdits>().0.get(path) {
        Some(text) => versions.with_text(sim, path, text),
        None => versions.original(sim, path),
    }
}

/// Puts this run's edits in force, in place of those that a save has brought.
pub(super) fn use_latest_edits(sim: &mut Sim) {
    let latest = sim.service::<GuiVersions>().latest.borrow().clone();
    *sim.resource_mut() = latest;
}
