//! Where a game's files are. Paths in the simulation start from the game's root folder, so that no hash depends on
//! where that folder is, or on whether it is on disk.

use std::fs::{File, Metadata};
use std::io::{self, Read};
use std::path::{Component, Path, PathBuf};

use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, path};
use tickstone_data::Diagnostic;

use crate::Game;

/// The level that a game started from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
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
        /// In a save or a recording: the way to the root from that file, which holds when both are moved together.
        #[serde(default)]
        from_file: Option<PathBuf>,
    },
}

impl Origin {
    /// The level that the user named, or else the game's own.
    pub(crate) fn choose(game: &Game, named: Option<&str>) -> Self {
        match (named, game.level.as_deref()) {
            (None, None) => Self::Nothing,
            (Some(url), _) | (None, Some(url)) if path::is_url(url) => Self::Url(url.to_owned()),
            (Some(level), _) => Self::on_disk(&level_in_folder(level.into())),
            (None, Some(level)) if game.embeds(level) => Self::Embedded(path::normalise(level).into_owned()),
            (None, Some(level)) => Self::on_disk(&near_program(level)),
        }
    }

    /// The root is the nearest folder, from the level's own upwards, that has Rhai files in a `scripts/`; or else the
    /// level's own.
    pub(crate) fn on_disk(level: &Path) -> Self {
        let folder = level.parent().unwrap_or(Path::new(""));
        let real_folder = Path::new(".").join(folder).canonicalize().unwrap_or_default();
        let has_scripts = |folder: &Path| {
            let files = folder.join("scripts").read_dir().into_iter().flatten().flatten();
            files.into_iter().any(|file| file.path().extension().is_some_and(|kind| kind.eq_ignore_ascii_case("rhai")))
        };
        let depth = real_folder.ancestors().position(has_scripts).unwrap_or(0);

        let mut steps: Vec<_> = real_folder.iter().rev().take(depth).map(|step| step.to_string_lossy()).collect();
        steps.reverse();
        let as_named = folder.ancestors().nth(depth).filter(|root| *folder == root.join(steps.join("/")));
        let root = as_named.map_or_else(|| folder.join("../".repeat(depth)), Path::to_owned);
        steps.push(level.file_name().unwrap_or(level.as_os_str()).to_string_lossy());
        Self::Disk { root, level: steps.join("/"), from_file: None }
    }

    /// The game's files, and the level's path among them.
    pub(crate) fn open(&self, game: &Game) -> Result<(Assets, Option<String>), Diagnostic> {
        let embedded = || Assets::memory(game.embedded.iter().cloned());
        Ok(match self {
            Self::Nothing if game.embedded.is_empty() => (Assets::folder(""), None),
            Self::Nothing => (embedded(), None),
            Self::Url(url) => (Assets::folder(""), Some(url.clone())),
            Self::Embedded(level) if game.embeds(level) => (embedded(), Some(level.clone())),
            Self::Embedded(level) => {
                let problem = Diagnostic::error(format!("the level \"{level}\" is part of another program"));
                return Err(problem.help("use the game that wrote this file, or name a copy of the level"));
            }
            Self::Disk { root, level, .. } => (Assets::folder(root), Some(level.clone())),
        })
    }

    /// The name of the game's root folder, if it is on disk.
    pub(crate) fn folder_name(&self) -> Option<String> {
        let Self::Disk { root, .. } = self else { return None };
        Some(Path::new(".").join(root).canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
    }

    /// The form to store in `file`.
    pub(crate) fn written_in(&self, file: &Path) -> Self {
        let Self::Disk { root, level, .. } = self.clone() else { return self.clone() };
        Self::Disk { from_file: way_between(file, &Path::new(".").join(&root)), root, level }
    }

    /// Where a level that `file` names is now.
    pub(crate) fn read_from(self, file: &Path) -> Self {
        let Self::Disk { root, level, from_file } = self else { return self };
        let beside = from_file.and_then(|way| Some(file.parent()?.join(way))).filter(|root| root.join(&level).exists());
        Self::Disk { root: beside.unwrap_or(root), level, from_file: None }
    }
}

/// A folder stands for its `main.scene.json`, or for its only level.
fn level_in_folder(path: PathBuf) -> PathBuf {
    let Ok(entries) = path.read_dir() else { return path };
    let is_level = |file: &PathBuf| file.to_string_lossy().to_lowercase().ends_with(".scene.json");
    let levels: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).filter(is_level).collect();
    <[PathBuf; 1]>::try_from(levels).map_or_else(|_| path.join("main.scene.json"), |[only]| only)
}

/// A game's own level is looked for from the working folder, from its package, and beside the program.
fn near_program(level: &str) -> PathBuf {
    let package = std::env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
    let program = std::env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned()));
    let places = [Some(PathBuf::new()), package, program].into_iter().flatten();
    places.map(|folder| folder.join(level)).find(|path| path.exists()).unwrap_or_else(|| level.into())
}

/// The relative path from the folder of `file` to `target`, with `/`, unless they are on different drives.
fn way_between(file: &Path, target: &Path) -> Option<PathBuf> {
    let folder = std::path::absolute(file).ok()?.parent()?.canonicalize().ok()?;
    let target = target.canonicalize().ok()?;
    let shared = folder.components().zip(target.components()).take_while(|(a, b)| a == b).count();
    let steps = folder.components().skip(shared).map(|_| Component::ParentDir).chain(target.components().skip(shared));
    let steps: Vec<_> = steps.map(|step| step.as_os_str().to_string_lossy()).collect();
    (shared > 0).then(|| steps.join("/").into())
}

/// Reads a file that the user named, of at most `max_bytes`. `noun` is what a message calls it.
pub(crate) fn read_file(path: &Path, noun: &str, max_bytes: u64) -> Result<Vec<u8>, Diagnostic> {
    /// A pipe or a device has no length to go by, and may have no end.
    const MAX_PIPED_BYTES: u64 = 64 << 20;
    let unreadable = |error: io::Error| {
        Diagnostic::error(format!("cannot read the {noun}: {error}")).in_file(path.display()).help("check the path")
    };
    let file = File::open(path).map_err(unreadable)?;
    let length = Some(file.metadata().map_err(unreadable)?).filter(Metadata::is_file).map(|file| file.len());
    let limit = if length.is_some() { max_bytes } else { max_bytes.min(MAX_PIPED_BYTES) };
    if length.is_none_or(|length| length <= limit) {
        let mut bytes = Vec::with_capacity(length.unwrap_or(0) as usize);
        if file.take(limit + 1).read_to_end(&mut bytes).map_err(unreadable)? as u64 <= limit {
            return Ok(bytes);
        }
    }
    Err(too_large(noun, limit).in_file(path.display()))
}

pub(crate) fn too_large(noun: &str, limit: u64) -> Diagnostic {
    Diagnostic::error(format!("the {noun} is larger than {} MiB", limit >> 20))
        .help("check that this is the right file; if it is, make a shorter one")
}
