//! What a session keeps in the user's folder: the slots that the game saves in, and the player's settings.

use std::path::PathBuf;

use tickstone_data::Diagnostic;
use tickstone_platform::fs;
use tickstone_sim::{Command, Output};

use super::Session;
use crate::game::Game;
use crate::local::{SlotAction, SlotFolder, is_safe_in_file_name};
use crate::runtime::content::Origin;
use crate::runtime::save::SaveFile;

/// Where the slots of a network game go on a guest's machine. No slot or project has a dot in its name.
const GUEST_FOLDER: &str = "guest.saves";

/// The game's own folder among the user's, unless the user has none.
///
/// A program with a game inside, such as `tickstone`, has a subfolder for each project that it plays from disk, so that
/// no project replaces another's saves.
pub(crate) fn user_folder(game: &Game, origin: &Origin) -> Option<PathBuf> {
    if game.user_folder.is_some() {
        return game.user_folder.clone();
    }
    let mut folder = fs::data_folder()?.join(safe_name(&game.title()));
    if let Some(project) = origin.project_name(game) {
        folder.push(safe_name(&project));
    }
    Some(folder)
}

fn safe_name(name: &str) -> String {
    name.replace(|letter| !is_safe_in_file_name(letter), "_")
}

impl Session {
    /// Reads the player's settings from the [user's folder](Game::user_folder), and writes changes there from now on.
    ///
    /// [`Game::run`] does this when it plays. Without it a session starts with no settings and keeps them in memory, so
    /// that a test neither depends on its developer's nor changes them.
    pub fn keep_settings(&mut self) {
        self.open_settings(true);
    }

    /// Like [`keep_settings`](Self::keep_settings), with or without the writing.
    pub(crate) fn open_settings(&mut self, is_writable: bool) {
        match self.user_folder.clone() {
            Some(folder) => self.local().open_settings(&folder, is_writable),
            None => self.local().report(Diagnostic::warning("there is no folder for settings").help("set HOME")),
        }
        self.output.extend(self.side.take_output());
    }

    /// Writes the settings that have changed, without waiting for their turn.
    pub(crate) fn write_settings(&mut self) {
        self.side.local().write_settings(None);
        self.output.extend(self.side.take_output());
    }

    /// Makes `folder` that of the slots.
    pub(super) fn keep_slots_in(&mut self, folder: Option<PathBuf>) {
        self.side.local().slots().folder.replace(SlotFolder { path: folder, read_label: SaveFile::read_label });
    }

    /// Keeps the saves of another's game apart from those of the player's own, which have the same names.
    pub(crate) fn keep_slots_as_guest(&mut self) {
        self.keep_slots_in(self.user_folder.as_ref().map(|folder| folder.join(GUEST_FOLDER)));
    }

    /// Undoes [`keep_slots_as_guest`](Self::keep_slots_as_guest).
    pub(crate) fn keep_own_slots(&mut self) {
        self.keep_slots_in(self.user_folder.clone());
    }

    /// Drops each request to fill, load or delete a slot from now on.
    pub(super) fn leave_slots_alone(&mut self) {
        self.side.local().slots().is_read_only.set(true);
    }

    /// Carries out what the first level's `on_start` asked for.
    ///
    /// That waits until the game is played: one that is only checked, packed or replayed must not touch a save.
    pub(crate) fn handle_opening_requests(&mut self) {
        for request in std::mem::take(&mut self.opening_requests) {
            self.handle_output(request);
        }
    }

    pub(super) fn save_slot(&mut self, slot: &str, label: &str) {
        if self.side.local().slots().is_read_only.get() {
            return;
        }
        let saved = self
            .slot_file(slot)
            .and_then(|file| SaveFile::write_with_label(&self.sim, &self.setup.origin, &file, label));
        self.last_load = None;
        self.tell_result(slot, SlotAction::Save, saved);
    }

    pub(super) fn load_slot(&mut self, slot: &str) {
        if self.side.local().slots().is_read_only.get() {
            return;
        }
        let loaded = self.try_load_slot(slot);
        self.tell_result(slot, SlotAction::Load, loaded);
    }

    fn try_load_slot(&mut self, slot: &str) -> Result<(), Diagnostic> {
        self.check_unlocked("a save cannot be loaded")?;
        let file = self.slot_file(slot)?;
        // An empty slot is only a warning, since a player can always pick one.
        if !fs::exists(&file) {
            return Err(Diagnostic::warning(format!("nothing has been saved in slot \"{slot}\"")));
        }
        self.load_file(&file)?;
        self.last_load = Some((slot.to_owned(), self.sim.time.tick));

        // The slot may have been filled in a network game, whose other players are not at this machine.
        let present = self.sim.players();
        let local_players = self.setup.players.max(1);
        if !present.contains(&0) {
            self.queue(Command::player_joined(0, ""));
        }
        for player in present.into_iter().filter(|&player| player >= local_players) {
            self.queue(Command::player_left(player));
        }
        Ok(())
    }

    /// Like [`load_slot`](Self::load_slot), for a request of the tick that has just run.
    ///
    /// A save that was made just before a level's `on_start` runs that again. If that loads it, no load would be the last.
    pub(super) fn load_slot_after_tick(&mut self, slot: &str) {
        let is_loop = self.last_load.take().is_some_and(|(last, tick)| last == slot && tick + 1 == self.sim.time.tick);
        if !is_loop {
            self.load_slot(slot);
        } else if !self.has_new_press() {
            let problem = Diagnostic::warning(format!("slot \"{slot}\" asks for itself as soon as it is loaded"));
            self.tell_result(slot, SlotAction::Load, Err(problem.note("it is not loaded again")));
        }
    }

    /// Whether an action was pressed in the last tick. To a loaded game, a quick-load key that is still held just was.
    fn has_new_press(&self) -> bool {
        let input = &self.sim.input;
        input.actions().any(|(map, action)| input.just_pressed(&format!("{}/{}", map.name, action.name)))
    }

    fn slot_file(&mut self, slot: &str) -> Result<PathBuf, Diagnostic> {
        self.side.local().slots().folder.borrow().file_of(slot)
    }

    fn tell_result(&mut self, slot: &str, action: SlotAction, result: Result<(), Diagnostic>) {
        let error = result.err();
        self.output.extend(error.clone().map(Output::Diagnostic));
        self.side.local().slots().add_result(slot, action, error);
    }
}
