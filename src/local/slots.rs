//! Save slots, as local code lists, fills and deletes them.

use std::cell::{Cell, RefCell};
use std::collections::VecDeque;
use std::rc::Rc;

use tickstone_data::Diagnostic;
use tickstone_platform::fs;
use tickstone_sim::Output;

use super::handle::Local;
use super::slot_folder::{SaveSlot, SlotFolder};

/// How many results wait for a frame. Only a loop that steps a session and never runs a frame has more.
const MAX_WAITING_RESULTS: usize = 256;

/// What was asked of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotAction {
    /// To save the game in it.
    Save,
    /// To continue from it.
    Load,
}

/// How a save or a load went, whichever side asked for it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct SlotResult {
    /// The slot's name.
    pub slot: String,
    /// What was asked.
    pub action: SlotAction,
    /// Why it failed, if it did. The slot and the game are then as they were.
    pub error: Option<Diagnostic>,
}

/// A service of the player's own `Sim`, which the session uses too.
pub(crate) struct Slots {
    pub(crate) folder: RefCell<SlotFolder>,
    /// Set while a game is replayed, verified or measured, which must leave the player's saves alone.
    pub(crate) is_read_only: Cell<bool>,
    /// Since the last frame.
    results: RefCell<VecDeque<SlotResult>>,
}

impl Default for Slots {
    fn default() -> Self {
        let folder = SlotFolder { path: None, read_label: |_| String::new() };
        Self { folder: folder.into(), is_read_only: Cell::new(false), results: RefCell::default() }
    }
}

impl Slots {
    /// Keeps a result for the next frame.
    pub(crate) fn add_result(&self, slot: &str, action: SlotAction, error: Option<Diagnostic>) {
        let mut results = self.results.borrow_mut();
        if results.len() == MAX_WAITING_RESULTS {
            results.pop_front();
        }
        results.push_back(SlotResult { slot: slot.to_owned(), action, error });
    }

    pub(super) fn end_frame(&self) {
        self.results.borrow_mut().clear();
    }
}

impl Local<'_> {
    /// Saves the game under a name, once the frame is over. `label` is for [`save_slots`](Self::save_slots), and may
    /// be empty.
    pub fn save_game(&self, slot: &str, label: &str) {
        self.own.output(Output::SaveWithLabel { slot: slot.to_owned(), label: label.to_owned() });
    }

    /// Continues from a slot, once the frame is over. The player's side goes on as it is.
    pub fn load_game(&self, slot: &str) {
        self.own.output(Output::Load(slot.to_owned()));
    }

    /// The saves and loads that ended since the last frame, oldest first.
    pub fn slot_results(&self) -> Vec<SlotResult> {
        self.slots().results.borrow().iter().cloned().collect()
    }

    /// The game's saves on this machine, newest first. It reads the disk, so call it when a menu opens.
    pub fn save_slots(&self) -> Vec<SaveSlot> {
        let listed = self.slots().folder.borrow().list();
        listed.unwrap_or_else(|problem| {
            self.own.report_once(problem);
            Vec::new()
        })
    }

    /// Whether something has been saved in this slot.
    pub fn has_save(&self, slot: &str) -> bool {
        self.slots().folder.borrow().file_of(slot).is_ok_and(fs::is_file)
    }

    /// Deletes a slot at once, and says whether it did. A failure is reported. A replay deletes nothing.
    pub fn delete_save(&mut self, slot: &str) -> bool {
        let slots = self.slots();
        if slots.is_read_only.get() {
            return false;
        }
        let deleted = slots.folder.borrow().delete(slot);
        deleted.unwrap_or_else(|problem| {
            self.own.report_once(problem);
            false
        })
    }

    pub(crate) fn slots(&self) -> Rc<Slots> {
        self.own.service()
    }
}
