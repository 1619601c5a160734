//! Where a game's files are.
//!
//! Paths in the simulation start from the game's root folder, so that no hash depends on where that folder is, or on
//! whether it is on disk.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, path};
use tickstone_data::Diagnostic;
use tickstone_platform::fs;
use tickstone_script::SCRIPT_EXTENSION;

use crate::game::Game;

/// The level that a game started from.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) enum Origin {
    /// There was none, and paths start from the working folder.
    Nothing,
    Embedded(String),
    Url(String),
    Disk {
        /// The game's root folder, as the user named it.
        root: PathBuf,
        /// The level's path from there.
        level: String,
        /// In a save or a recording: the root relative to that file, which stays right when both are moved together.
        #[serde(default)]
        from_file: Option<PathBuf>,
    },
}

impl Origin {
    /// The level that the user named, or else the game's own.
    pub(crate) fn choose(game: &Game, named: Option<&str>) -> Self {
        let Some(level) = named.or(game.level.as_deref()) else { return Self::Nothing };
        if path::is_url(level) {
            Self::Url(level.to_owned())
        } else if named.is_some() {
            Self::on_disk(&level_in_folder(level.into()))
        } else if game.embeds(level) {
            Self::Embedded(path::normalise(level).into_owned())
        } else {
            Self::on_disk(&find_own_level(level))
        }
    }

    /// Finds the root of the game that a level belongs to. That is the nearest folder, from the level's own upwards,
    /// that has Rhai files in a `scripts/`. If there is none, it is the level's own folder.
    pub(crate) fn on_disk(level: &Path) -> Self {
        let folder = level.parent().unwrap_or(Path::new(""));
        let real_folder = real_path(folder).unwrap_or_default();
        let depth = real_folder.ancestors().position(has_scripts_folder).unwrap_or(0);

        // The names of the folders that lead from the root down to the level.
        let mut names: Vec<_> = real_folder.iter().rev().take(depth).map(|name| name.to_string_lossy()).collect();
        names.reverse();

        // Messages show the root, so keep the user's spelling of it if their path goes through it.
        let root = match folder.ancestors().nth(depth) {
            Some(root) if *folder == root.join(names.join("/")) => root.to_owned(),
            _ => folder.join("../".repeat(depth)),
        };

        names.push(level.file_name().unwrap_or(level.as_os_str()).to_string_lossy());
        Self::Disk { root, level: names.join("/"), from_file: None }
    }

    /// The game's files, and the level's path among them.
    pub(crate) fn open(&self, game: &Game) -> Result<(Assets, Option<String>), Diagnostic> {
        let embedded = || Assets::memory(game.embedded.iter().cloned());
        match self {
            Self::Nothing if game.embedded.is_empty() => Ok((Assets::folder(""), None)),
            Self::Nothing => Ok((embedded(), None)),
            Self::Url(url) => Ok((Assets::folder(""), Some(url.clone()))),
            Self::Embedded(level) if game.embeds(level) => Ok((embedded(), Some(level.clone()))),
            Self::Embedded(level) => {
                let problem = Diagnostic::error(format!("the level \"{level}\" is part of another program"));
                Err(problem.help("use the game that wrote this file, or name a copy of the level"))
            }
            Self::Disk { root, level, .. } => Ok((Assets::folder(root), Some(level.clone()))),
        }
    }

    /// The level's path among the game's files, which is the same on every machine.
    pub(crate) fn level(&self) -> Option<&str> {
        match self {
            Self::Nothing => None,
            Self::Embedded(level) | Self::Url(level) | Self::Disk { level, .. } => Some(level),
        }
    }

    /// The name of the game's root folder, if it is on disk.
    pub(crate) fn folder_name(&self) -> Option<String> {
        let Self::Disk { root, .. } = self else { return None };
        let real_root = real_path(root)?;
        Some(real_root.file_name()?.to_string_lossy().into_owned())
    }

    /// The name of a project that is played from disk by a program with another game inside, such as `tickstone`.
    pub(crate) fn project_name(&self, game: &Game) -> Option<String> {
        let has_game_inside = game.level.as_deref().is_some_and(|level| game.embeds(level));
        self.folder_name().filter(|_| has_game_inside)
    }

    /// The form to store in `file`, which is a save or a recording.
    pub(super) fn written_in(&self, file: &Path) -> Self {
        let Self::Disk { root, level, .. } = self else { return self.clone() };
        let from_file = relative_path(file, root);
        Self::Disk { root: with_forward_slashes(root), level: level.clone(), from_file }
    }

    /// Where the level is now, given that this origin was read from `file`.
    pub(super) fn read_from(self, file: &Path) -> Self {
        let Self::Disk { mut root, level, from_file } = self else { return self };
        if let (Some(folder), Some(from_file)) = (file.parent(), from_file) {
            let moved_root = folder.join(from_file);
            // Messages show the root, so keep the user's spelling of it unless that now leads elsewhere.
            if fs::exists(moved_root.join(&level)) && real_path(&moved_root) != real_path(&root) {
                root = moved_root;
            }
        }
        Self::Disk { root, level, from_file: None }
    }
}

/// Whether the path has a script's extension.
pub(crate) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(SCRIPT_EXTENSION))
}

/// The absolute path with no links in it. An empty path is the working folder.
fn real_path(path: &Path) -> Option<PathBuf> {
    fs::canonicalize(Path::new(".").join(path)).ok()
}

fn has_scripts_folder(folder: &Path) -> bool {
    let Ok(entries) = fs::read_dir(folder.join("scripts")) else { return false };
    entries.flatten().any(|entry| is_script(&entry.path()))
}

/// A folder stands for its only level, or else for its `main.scene.json`. Any other path stands for itself.
fn level_in_folder(path: PathBuf) -> PathBuf {
    let Ok(entries) = fs::read_dir(&path) else { return path };
    let mut levels = Vec::new();
    for entry in entries.flatten() {
        if entry.file_name().to_string_lossy().to_lowercase().ends_with(".scene.json") {
            levels.push(entry.path());
        }
    }
    if levels.len() == 1 { levels.remove(0) } else { path.join("main.scene.json") }
}

/// Looks for a game's own level in the working folder, in its Cargo package, and beside the program.
fn find_own_level(level: &str) -> PathBuf {
    let mut candidates = vec![PathBuf::from(level)];
    if let Some(package) = std::env::var_os("CARGO_MANIFEST_DIR") {
        candidates.push(Path::new(&package).join(level));
    }
    if let Ok(program) = std::env::current_exe()
        && let Some(folder) = program.parent()
    {
        candidates.push(folder.join(level));
    }
    candidates.into_iter().find(|path| fs::exists(path)).unwrap_or_else(|| level.into())
}

/// A relative path as every platform can read it. An absolute one means nothing to another platform anyway.
fn with_forward_slashes(path: &Path) -> PathBuf {
    match path.to_str() {
        Some(text) if path.is_relative() => text.replace(std::path::MAIN_SEPARATOR, "/").into(),
        _ => path.to_owned(),
    }
}

/// The path from the folder of `file` to `target`, unless they are on different drives. It is written with `/`, so that
/// every platform can read it.
fn relative_path(file: &Path, target: &Path) -> Option<PathBuf> {
    let folder = real_path(file.parent()?)?;
    let target = real_path(target)?;
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    if shared == 0 {
        return None;
    }

    let mut names = vec!["..".into(); folder.components().count() - shared];
    for component in target.components().skip(shared) {
        names.push(component.as_os_str().to_string_lossy());
    }
    Some(names.join("/").into())
}
