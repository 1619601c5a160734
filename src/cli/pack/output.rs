//! Writing what `pack` makes, without ever replacing what it did not make.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use tickstone_data::{Diagnostic, write_atomically};

use super::platform::Platform;
use crate::runtime::bundle::{self, ENVELOPE};
use crate::runtime::stamp::{GamePlace, Stamp};

/// Fails if there is something at `out` that is not a game for `platform`, packed earlier.
pub(super) fn check_replaceable(out: &Path, platform: Platform) -> Result<(), Diagnostic> {
    let is_free = match platform {
        _ if !out.exists() => true,
        Platform::Linux | Platform::Windows => out.is_file() && is_packed_program(out),
        Platform::Macos => is_empty(out) || is_bundle(&out.join("Contents/Resources").join(bundle::FILE_NAME)),
        Platform::Web => is_empty(out) || is_bundle(&out.join(bundle::FILE_NAME)),
    };
    if is_free {
        return Ok(());
    }
    let problem = Diagnostic::error("this is not a packed game, so it is not replaced").in_file(out.display());
    Err(problem.help("name another with `--out`"))
}

/// Hidden files do not count, so that a page can go into a new repository.
fn is_empty(folder: &Path) -> bool {
    let Ok(entries) = folder.read_dir() else { return false };
    entries.flatten().all(|entry| entry.file_name().to_string_lossy().starts_with('.'))
}

fn is_bundle(file: &Path) -> bool {
    let mut magic = [0; 8];
    file.is_file()
        && File::open(file).and_then(|mut file| file.read_exact(&mut magic)).is_ok()
        && magic == ENVELOPE.magic
}

fn is_packed_program(file: &Path) -> bool {
    let Ok(bytes) = std::fs::read(file) else { return false };
    // Release 1 ended its programs with the magic.
    bytes.ends_with(&ENVELOPE.magic) || Stamp::find_all(&bytes).iter().any(|(_, stamp)| stamp.game_place().is_some())
}

/// Puts the game after the program, and its place into the program's stamp.
pub(super) fn append_game(program: &mut Vec<u8>, sealed: &[u8]) {
    let place = GamePlace::Inside { start: program.len() as u64, length: sealed.len() as u64 };
    for (offset, stamp) in Stamp::find_all(program) {
        stamp.write(place, program, offset);
    }
    program.extend_from_slice(sealed);
}

/// Writes a file that anyone who can read it may run, where the system has such a right.
pub(super) fn write_program(file: &Path, bytes: &[u8]) -> Result<(), Diagnostic> {
    write_atomically(file, bytes)?;
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;

        let failed = |error| Diagnostic::error(format!("cannot make it executable: {error}")).in_file(file.display());
        let mode = file.metadata().map_err(failed)?.permissions().mode();
        std::fs::set_permissions(file, PermissionsExt::from_mode(mode | ((mode & 0o444) >> 2))).map_err(failed)?;
    }
    Ok(())
}
