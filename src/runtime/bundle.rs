//! A packed game: its name, its icon and its files, in one envelope. The program's [`Stamp`] says where that is.

use std::io::{self, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use tickstone_assets::{Bytes, Image};
use tickstone_data::{Diagnostic, Envelope, Value};
use tickstone_platform::fs;

use super::stamp::{GamePlace, Stamp};
use crate::game::Game;
use crate::local::WindowImage;

pub(crate) const ENVELOPE: Envelope = Envelope { magic: *b"TICKPACK", version: 1, noun: "packed game" };
/// The envelope's name where it is a file of its own: in a page's folder, and among an `.app` folder's resources.
pub(crate) const FILE_NAME: &str = "game.pack";
/// The pixels on each side of the window's icon.
pub(crate) const ICON_SIDE: u32 = 128;

/// What `pack` adds to a player.
pub(crate) struct Bundle {
    pub(crate) name: String,
    /// The game's own, for a crash's log.
    pub(crate) version: String,
    pub(crate) level: Option<String>,
    pub(crate) files: Vec<(String, Bytes)>,
    /// RGBA pixels.
    pub(crate) icon: Vec<u8>,
    pub(crate) rewind_key: Option<String>,
    /// Whether the inspector, its timeline and reloading stay.
    pub(crate) has_dev_tools: bool,
    /// Whether the game has Rust of its own, which the `tickstone` command lacks.
    pub(crate) has_own_code: bool,
}

impl Bundle {
    /// The running program's game, if `pack` wrote the program.
    pub(crate) fn of_this_program() -> Result<Option<Self>, Diagnostic> {
        let (file, sealed) = if cfg!(target_family = "wasm") {
            let file = Path::new("/").join(FILE_NAME);
            let Ok(sealed) = fs::read(&file) else { return Ok(None) };
            (file, Ok(sealed))
        } else {
            let Some(place) = Stamp::of_this_program().game_place() else { return Ok(None) };
            read_from(place)
        };

        let lost = |reason: &str| {
            let problem = Diagnostic::error("this program cannot find its game").in_file(file.display()).note(reason);
            problem.help("download or install the game again, and leave its files as they are")
        };
        let sealed = sealed.map_err(|error| lost(&error.to_string()))?;
        let contents = ENVELOPE.open(&sealed).map_err(|error| lost(error.message()))?;
        Ok(Some(Self::from_value(&contents)))
    }

    fn from_value(contents: &Value) -> Self {
        let mut files = Vec::new();
        if let Some(Value::Map(packed)) = contents.get("files") {
            for (path, file) in packed {
                if let Value::Bytes(bytes) = file {
                    files.push((path.to_string(), bytes.clone().into()));
                }
            }
        }

        let text = |field| contents.get(field).and_then(Value::as_str).map(str::to_owned);
        let is_set = |field| contents.get(field).and_then(Value::as_bool) == Some(true);
        Self {
            name: text("name").unwrap_or_default(),
            version: text("version").unwrap_or_default(),
            level: text("level"),
            files,
            icon: if let Some(Value::Bytes(pixels)) = contents.get("icon") { pixels.to_vec() } else { Vec::new() },
            rewind_key: text("rewindKey"),
            has_dev_tools: is_set("devTools"),
            has_own_code: is_set("ownCode"),
        }
    }

    pub(crate) fn seal(&self) -> Result<Vec<u8>, Diagnostic> {
        let text = |text: &Option<String>| text.as_deref().map_or(Value::Null, Value::from);
        let files = Value::map(self.files.iter().map(|(path, file)| (path.as_str(), Value::Bytes(file[..].into()))));
        ENVELOPE.seal(&Value::map([
            ("name", self.name.as_str().into()),
            ("version", self.version.as_str().into()),
            ("level", text(&self.level)),
            ("files", files),
            ("icon", Value::Bytes(self.icon[..].into())),
            ("rewindKey", text(&self.rewind_key)),
            ("devTools", self.has_dev_tools.into()),
            ("ownCode", self.has_own_code.into()),
        ]))
    }

    /// Fails if `game`, which is the player's own, is known to lack the systems that this one needs.
    pub(crate) fn check_player(&self, game: &Game) -> Result<(), Diagnostic> {
        if self.has_own_code && game.is_tickstone_command() {
            let problem = Diagnostic::error(format!("\"{}\" was packed with a player that lacks its Rust", self.name));
            return Err(problem.help("pack it again, with a `--player` that is a build of this very game"));
        }
        Ok(())
    }

    /// Returns `game` with this level and these files in place of its own.
    pub(crate) fn apply_to(&self, game: &Game) -> Game {
        let icon = Image::from_rgba8(ICON_SIDE, ICON_SIDE, self.icon.clone()).ok();
        Game {
            name: Some(self.name.clone()),
            level: self.level.clone(),
            embedded: self.files.clone(),
            demo: None,
            rewind_key: self.rewind_key.clone(),
            icon: icon.map(|image| WindowImage(Arc::new(image))),
            hides_dev_tools: !self.has_dev_tools,
            ..game.clone()
        }
    }
}

/// The file that should have the envelope, and what it has there.
fn read_from(place: GamePlace) -> (PathBuf, io::Result<Vec<u8>>) {
    let program = match std::env::current_exe() {
        Ok(program) => program,
        Err(error) => return ("this program's file".into(), Err(error)),
    };
    match place {
        GamePlace::Inside { start, length } => {
            let sealed = read_part(&program, start, length);
            (program, sealed)
        }
        GamePlace::InApp => {
            // macOS names the link, if the program was started by one.
            let program = fs::canonicalize(&program).unwrap_or(program);
            let file = program.ancestors().nth(2).unwrap_or(&program).join("Resources").join(FILE_NAME);
            let sealed = fs::read(&file);
            (file, sealed)
        }
    }
}

fn read_part(program: &Path, start: u64, length: u64) -> io::Result<Vec<u8>> {
    // No browser comes here, and its files cannot seek.
    let mut file = std::fs::File::open(program)?;
    file.seek(SeekFrom::Start(start))?;
    let mut part = Vec::new();
    file.take(length).read_to_end(&mut part)?;
    Ok(part)
}
