//! Where the saves that a game itself asks for are kept.

use std::path::{Path, PathBuf};

use tickstone_assets::path::is_device_name;
use tickstone_data::Diagnostic;

use crate::game::Game;
use crate::runtime::content::Origin;

const MAX_NAME_BYTES: usize = 64;

/// The game's own folder, relative to the user's data folder.
///
/// A program with a game inside, such as `tickstone`, has a subfolder for each project that it plays from disk, so that
/// no project replaces another's saves.
pub(super) fn folder(game: &Game, origin: &Origin) -> PathBuf {
    let mut folder = PathBuf::from(safe_name(&game.title()));
    let has_game_inside = game.level.as_deref().is_some_and(|level| game.embeds(level));
    if has_game_inside && let Some(project) = origin.folder_name() {
        folder.push(safe_name(&project));
    }
    folder
}

/// `SLOT.save` in a game's [`folder`]. A slot's name cannot lead out of it.
pub(super) fn path(game_folder: &Path, slot: &str) -> Result<PathBuf, Diagnostic> {
    if slot.is_empty() || slot.len() > MAX_NAME_BYTES || !slot.chars().all(is_safe) {
        let help = format!("use up to {MAX_NAME_BYTES} letters, digits, spaces, hyphens and underscores");
        return Err(Diagnostic::error(format!("\"{slot}\" cannot name a save slot")).help(help));
    }
    if cfg!(windows) && is_device_name(slot) {
        return Err(
            Diagnostic::error(format!("\"{slot}\" is the name of a device")).help("choose another for the slot")
        );
    }
    let Some(data_folder) = dirs::data_dir() else {
        return Err(Diagnostic::error("there is no folder for saves").help("set HOME"));
    };
    Ok(data_folder.join(game_folder).join(format!("{slot}.save")))
}

/// Like [`path`], for a slot to load. An empty slot is only a warning, since a player can always pick one.
pub(super) fn existing_path(game_folder: &Path, slot: &str) -> Result<PathBuf, Diagnostic> {
    let path = path(game_folder, slot)?;
    if !path.exists() {
        return Err(Diagnostic::warning(format!("nothing has been saved in slot \"{slot}\"")));
    }
    Ok(path)
}

/// Whether a file's name may hold this character on every platform.
fn is_safe(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_')
}

fn safe_name(name: &str) -> String {
    name.replace(|letter| !is_safe(letter), "_")
}
