//! Where the saves that a game itself asks for are kept.

use std::path::PathBuf;

use tickstone_sim::Diagnostic;

const LONGEST_NAME: usize = 64;

fn is_plain(letter: char) -> bool {
    letter.is_alphanumeric() || matches!(letter, ' ' | '-' | '_')
}

/// `GAME/SLOT.save` in the user's data folder. A slot's name cannot lead out of it.
pub(super) fn path(game: &str, slot: &str) -> Result<PathBuf, Diagnostic> {
    if slot.is_empty() || slot.len() > LONGEST_NAME || !slot.chars().all(is_plain) {
        let help = format!("use up to {LONGEST_NAME} letters, digits, spaces, hyphens and underscores");
        return Err(Diagnostic::error(format!("\"{slot}\" cannot name a save slot")).help(help));
    }
    let folder = dirs::data_dir().ok_or_else(|| Diagnostic::error("there is no folder for saves").help("set HOME"))?;
    Ok(folder.join(game.replace(|letter| !is_plain(letter), "_")).join(format!("{slot}.save")))
}

/// Like [`path`]. An empty slot only warns, since a player can always pick one.
pub(super) fn existing(game: &str, slot: &str) -> Result<PathBuf, Diagnostic> {
    let path = path(game, slot)?;
    if path.exists() {
        Ok(path)
    } else {
        Err(Diagnostic::warning(format!("nothing has been saved in slot \"{slot}\"")))
    }
}
