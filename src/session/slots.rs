//! Where the saves that a game itself asks for are kept.

use std::path::{Path, PathBuf};

use tickstone_data::Diagnostic;

use crate::Game;
use crate::content::Origin;

const LONGEST_NAME: usize = 64;

fn is_plain(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_')
}

/// The game's own folder, from the user's data folder. A program with a game inside, such as `tickstone`, has one more
/// for each project that it plays from disk, so that no project replaces another's saves.
pub(super) fn folder(game: &Game, origin: &Origin) -> PathBuf {
    let has_game_inside = game.level.as_deref().is_some_and(|level| game.embeds(level));
    let names = [game.title()].into_iter().chain(origin.folder_name().filter(|_| has_game_inside));
    names.map(|name| name.replace(|letter| !is_plain(letter), "_")).collect()
}

/// `SLOT.save` in a game's [`folder`]. A slot's name cannot lead out of it.
pub(super) fn path(game: &Path, slot: &str) -> Result<PathBuf, Diagnostic> {
    if slot.is_empty() || slot.len() > LONGEST_NAME || !slot.chars().all(is_plain) {
        let help = format!("use up to {LONGEST_NAME} letters, digits, spaces, hyphens and underscores");
        return Err(Diagnostic::error(format!("\"{slot}\" cannot name a save slot")).help(help));
    }
    let folder = dirs::data_dir().ok_or_else(|| Diagnostic::error("there is no folder for saves").help("set HOME"))?;
    Ok(folder.join(game).join(format!("{slot}.save")))
}

/// Like [`path`]. An empty slot only warns, since a player can always pick one.
pub(super) fn existing(game: &Path, slot: &str) -> Result<PathBuf, Diagnostic> {
    let path = path(game, slot)?;
    if path.exists() {
        Ok(path)
    } else {
        Err(Diagnostic::warning(format!("nothing has been saved in slot \"{slot}\"")))
    }
}
