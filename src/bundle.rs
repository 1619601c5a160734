//! A game's files, carried at the end of a copy of the program.
//!
//! ```text
//! the program | an envelope with the name, the level and the files | the envelope's length, 8 bytes | TICKPACK
//! ```

use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::path::Path;

use tickstone_assets::Bytes;
use tickstone_data::{Diagnostic, Envelope, Value};

use crate::Game;

const ENVELOPE: Envelope = Envelope { magic: *b"TICKPACK", version: 1, noun: "packed game" };
const TRAILER_BYTES: u64 = 16;

/// What `pack` adds to a program.
pub(crate) struct Bundle {
    pub(crate) name: String,
    pub(crate) level: String,
    pub(crate) files: Vec<(String, Bytes)>,
}

impl Bundle {
    /// The bundle at the end of the running program, if it has one.
    pub(crate) fn carried() -> Result<Option<Self>, Diagnostic> {
        let Ok(program) = std::env::current_exe() else { return Ok(None) };
        let Ok(Some(sealed)) = sealed_in(&program) else { return Ok(None) };
        let contents = ENVELOPE.open(&sealed).map_err(|error| error.in_file(program.display()))?;
        let text = |field| contents.get(field).and_then(Value::as_str).unwrap_or_default().to_owned();
        let files = contents.get("files").and_then(Value::as_map).into_iter().flatten();
        let files = files.filter_map(|(path, file)| match file {
            Value::Bytes(bytes) => Some((path.to_string(), bytes.clone().into())),
            _ => None,
        });
        Ok(Some(Self { name: text("name"), level: text("level"), files: files.collect() }))
    }

    /// Whether the file is a program with a bundle.
    pub(crate) fn is_in(program: &Path) -> bool {
        matches!(sealed_in(program), Ok(Some(_)))
    }

    /// `game`, with this level and these files in place of its own.
    pub(crate) fn played_by(&self, game: &Game) -> Game {
        let (name, level) = (Some(self.name.clone()), Some(self.level.clone()));
        Game { name, level, embedded: self.files.clone(), demo: None, ..game.clone() }
    }

    /// The bytes of `program` with this bundle, in place of any that it has.
    pub(crate) fn appended_to(&self, program: &Path) -> Result<Vec<u8>, Diagnostic> {
        let unreadable = |error: io::Error| {
            Diagnostic::error(format!("cannot read the program: {error}")).in_file(program.display())
        };
        let mut bytes = std::fs::read(program).map_err(unreadable)?;
        if let Some(old) = sealed_in(program).map_err(unreadable)? {
            bytes.truncate(bytes.len() - old.len() - TRAILER_BYTES as usize);
        }
        let files = Value::map(self.files.iter().map(|(path, file)| (&**path, Value::Bytes(file[..].into()))));
        let sealed = ENVELOPE.seal(&Value::map([
            ("name", (&*self.name).into()),
            ("level", (&*self.level).into()),
            ("files", files),
        ]))?;
        Ok([&bytes[..], &sealed, &(sealed.len() as u64).to_le_bytes(), &ENVELOPE.magic].concat())
    }
}

fn sealed_in(program: &Path) -> io::Result<Option<Vec<u8>>> {
    let mut file = File::open(program)?;
    let (mut length, mut magic) = ([0; 8], [0; 8]);
    let end = file.seek(SeekFrom::End(-(TRAILER_BYTES as i64)))?;
    file.read_exact(&mut length)?;
    file.read_exact(&mut magic)?;
    let length = u64::from_le_bytes(length);
    if magic != ENVELOPE.magic || length > end {
        return Ok(None);
    }
    let mut sealed = vec![0; length as usize];
    file.seek(SeekFrom::Start(end - length))?;
    file.read_exact(&mut sealed).map(|()| Some(sealed))
}
