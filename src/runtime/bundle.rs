//! A game's files, appended to a copy of the program by `pack`.
//!
//! ```text
//! the program | an envelope with the name, the level and the files | the envelope's length, 8 bytes | TICKPACK
//! ```

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use tickstone_assets::Bytes;
use tickstone_data::{Diagnostic, Envelope, Value};

use crate::game::Game;

const ENVELOPE: Envelope = Envelope { magic: *b"TICKPACK", version: 1, noun: "packed game" };
/// The envelope's length and the magic.
const TRAILER_BYTES: u64 = 16;

/// What `pack` adds to a program.
pub(crate) struct Bundle {
    pub(crate) name: String,
    pub(crate) level: String,
    pub(crate) files: Vec<(String, Bytes)>,
}

impl Bundle {
    /// The bundle at the end of the running program, if it has one.
    pub(crate) fn of_this_program() -> Result<Option<Self>, Diagnostic> {
        let Ok(program) = std::env::current_exe() else { return Ok(None) };
        let Ok(Some(sealed)) = read_envelope(&program) else { return Ok(None) };
        let contents = ENVELOPE.open(&sealed).map_err(|error| error.in_file(program.display()))?;

        let mut files = Vec::new();
        if let Some(Value::Map(packed)) = contents.get("files") {
            for (path, file) in packed {
                if let Value::Bytes(bytes) = file {
                    files.push((path.to_string(), bytes.clone().into()));
                }
            }
        }

        let text = |field| contents.get(field).and_then(Value::as_str).unwrap_or_default().to_owned();
        Ok(Some(Self { name: text("name"), level: text("level"), files }))
    }

    /// Whether the file is a program with a bundle.
    pub(crate) fn is_in(program: &Path) -> bool {
        matches!(read_envelope(program), Ok(Some(_)))
    }

    /// Returns `game` with this level and these files in place of its own.
    pub(crate) fn apply_to(&self, game: &Game) -> Game {
        Game {
            name: Some(self.name.clone()),
            level: Some(self.level.clone()),
            embedded: self.files.clone(),
            demo: None,
            ..game.clone()
        }
    }

    /// The bytes of `program` with this bundle, in place of any that it has.
    pub(crate) fn appended_to(&self, program: &Path) -> Result<Vec<u8>, Diagnostic> {
        let unreadable = |error: io::Error| {
            Diagnostic::error(format!("cannot read the program: {error}")).in_file(program.display())
        };
        let mut bytes = std::fs::read(program).map_err(unreadable)?;
        if let Some(old) = read_envelope(program).map_err(unreadable)? {
            bytes.truncate(bytes.len() - old.len() - TRAILER_BYTES as usize);
        }

        let files = Value::map(self.files.iter().map(|(path, file)| (path.as_str(), Value::Bytes(file[..].into()))));
        let contents =
            Value::map([("name", self.name.as_str().into()), ("level", self.level.as_str().into()), ("files", files)]);
        let sealed = ENVELOPE.seal(&contents)?;

        bytes.extend_from_slice(&sealed);
        bytes.extend_from_slice(&(sealed.len() as u64).to_le_bytes());
        bytes.extend_from_slice(&ENVELOPE.magic);
        Ok(bytes)
    }
}

/// Reads the envelope at the end of a program, without reading the program itself.
fn read_envelope(program: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut file = File::open(program)?;
    let trailer_start = file.seek(SeekFrom::End(-(TRAILER_BYTES as i64)))?;
    let mut length = [0; 8];
    let mut magic = [0; 8];
    file.read_exact(&mut length)?;
    file.read_exact(&mut magic)?;

    let length = u64::from_le_bytes(length);
    if magic != ENVELOPE.magic || length > trailer_start {
        return Ok(None);
    }

    let mut sealed = vec![0; length as usize];
    file.seek(SeekFrom::Start(trailer_start - length))?;
    file.read_exact(&mut sealed)?;
    Ok(Some(sealed))
}
