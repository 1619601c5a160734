//! A game for Linux: one program.

use std::path::Path;

use object::elf::{FileHeader32, FileHeader64, VER_FLG_WEAK};
use object::read::elf::FileHeader;
use object::{Endianness, FileKind};
use tickstone_data::Diagnostic;

use super::output::{append_game, write_program};
use super::player::Player;

/// Returns the game's size in bytes.
pub(super) fn write(player: Player, sealed: &[u8], out: &Path) -> Result<usize, Diagnostic> {
    let mut program = player.bytes;
    append_game(&mut program, sealed);
    write_program(out, &program)?;
    Ok(program.len())
}

/// A sentence on the C library that the player needs.
pub(super) fn requirement(player: &Player) -> Result<String, Diagnostic> {
    let version = match FileKind::parse(player.bytes.as_slice()) {
        Ok(FileKind::Elf32) => newest_glibc::<FileHeader32<Endianness>>(&player.bytes),
        _ => newest_glibc::<FileHeader64<Endianness>>(&player.bytes),
    };
    match version {
        Ok(Some(numbers)) => {
            let version = Vec::from_iter(numbers.iter().map(u32::to_string)).join(".");
            Ok(format!("it needs glibc {version} or newer; a player that is built on an older system needs less"))
        }
        Ok(None) => Ok("it needs no glibc".to_owned()),
        Err(error) => {
            let problem = Diagnostic::error(format!("the player is damaged: {error}")).in_file(player.path.display());
            Err(problem.help("build or copy it again"))
        }
    }
}

/// The newest version that the dynamic linker insists on.
fn newest_glibc<Elf: FileHeader>(program: &[u8]) -> object::Result<Option<Vec<u32>>> {
    let header = Elf::parse(program)?;
    let endian = header.endian()?;
    let sections = header.sections(endian, program)?;
    let Some((mut libraries, names)) = sections.gnu_verneed(endian, program)? else { return Ok(None) };
    let names = sections.strings(endian, program, names)?;

    let mut newest = None;
    while let Some((_, mut versions)) = libraries.next()? {
        while let Some(version) = versions.next()? {
            if !version.vna_flags.get(endian).contains(VER_FLG_WEAK) {
                newest = newest.max(glibc_version(&String::from_utf8_lossy(version.name(endian, names)?)));
            }
        }
    }
    Ok(newest)
}

/// `[2, 34]` for `GLIBC_2.34`.
fn glibc_version(name: &str) -> Option<Vec<u32>> {
    match name.strip_prefix("GLIBC_")? {
        // Packed relocations came with this version.
        "ABI_DT_RELR" => Some(vec![2, 36]),
        numbers => numbers.split('.').map(|digits| digits.parse().ok()).collect(),
    }
}
