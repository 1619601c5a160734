//! A game for Windows: one program, with an icon, a version and no console.

use std::fmt::Debug;
use std::path::Path;

use editpe::constants::{CODE_PAGE_ID_EN_US, IMAGE_SUBSYSTEM_WINDOWS_GUI, LANGUAGE_ID_EN_US};
use editpe::types::{FixedFileInfo, VersionU16, VersionU32};
use editpe::{DataDirectoryType, Image, ResourceError, ToIcon, VersionInfo, VersionStringTable};
use tickstone_data::Diagnostic;

use super::identity::Identity;
use super::output::{append_game, write_program};
use super::player::Player;

const ICON_SIDES: [u32; 6] = [256, 64, 48, 32, 24, 16];
/// Where a program has the offset of its PE header.
const HEADER_POINTER: usize = 0x3c;
/// Where that header has the offset of the symbol table.
const SYMBOLS_POINTER: usize = 12;
/// And where it has the size of the main thread's stack.
const STACK_SIZE: usize = 96;
/// As much as on Linux and macOS, where the game may have been tested. Windows gives 1 or 2 MiB.
const STACK_BYTES: u32 = 8 << 20;

/// Returns the game's size in bytes.
pub(super) fn write(player: Player, identity: &Identity, sealed: &[u8], out: &Path) -> Result<usize, Diagnostic> {
    let mut program =
        with_resources(&player.bytes, identity, out).map_err(|error| error.in_file(player.path.display()))?;
    append_game(&mut program, sealed);
    write_program(out, &program)?;
    Ok(program.len())
}

fn with_resources(player: &[u8], identity: &Identity, out: &Path) -> Result<Vec<u8>, Diagnostic> {
    let mut image = Image::parse(player).map_err(damaged)?;
    if image.data_directory(DataDirectoryType::CertificateTable).is_some_and(|table| table.size > 0) {
        let problem = Diagnostic::error("this player is signed, and packing would break its signature");
        return Err(problem.help("pack with one that is not, and then sign the game"));
    }
    if image.windows_header().file_alignment() == 0 || image.windows_header().section_alignment() == 0 {
        return Err(damaged("it has no alignment"));
    }

    let mut resources = image.resource_directory().cloned().unwrap_or_default();
    resources.remove_main_icon().map_err(damaged)?;
    resources.set_main_icon(Icon(identity)).map_err(damaged)?;
    resources.set_version_info(&version_info(identity, out)).map_err(damaged)?;
    image.set_resource_directory(resources).map_err(damaged)?;
    image.set_subsystem(IMAGE_SUBSYSTEM_WINDOWS_GUI);
    let mut program = image.data().to_vec();
    let header = *word_at(&mut program, HEADER_POINTER);
    let header = u32::from_le_bytes(header) as usize;
    let stack = word_at(&mut program, header + STACK_SIZE);
    *stack = u32::from_le_bytes(*stack).max(STACK_BYTES).to_le_bytes();

    // MinGW's symbol table lies after the sections, so it has moved, and editpe does not tell the header.
    // A crash's backtrace takes its names from there.
    let symbols = image.coff_header().pointer_to_symbol_table;
    if symbols != 0 {
        let moved = symbols.wrapping_add(program.len() as u32).wrapping_sub(player.len() as u32);
        *word_at(&mut program, header + SYMBOLS_POINTER) = moved.to_le_bytes();
    }
    Ok(program)
}

fn word_at(program: &mut [u8], offset: usize) -> &mut [u8; 4] {
    program[offset..].first_chunk_mut().expect("editpe has read the whole header")
}

fn damaged(error: impl Debug) -> Diagnostic {
    Diagnostic::error(format!("the player cannot be given a name and an icon: {error:?}"))
        .help("build or copy it again")
}

fn version_info(identity: &Identity, out: &Path) -> VersionInfo {
    let mut table =
        VersionStringTable { key: format!("{LANGUAGE_ID_EN_US:04X}{CODE_PAGE_ID_EN_US:04X}"), ..Default::default() };
    let file_name = out.file_name().unwrap_or_default().to_string_lossy().into_owned();
    for (key, text) in [
        ("FileDescription", &identity.name),
        ("FileVersion", &identity.version),
        ("OriginalFilename", &file_name),
        ("ProductName", &identity.name),
        ("ProductVersion", &identity.version),
    ] {
        table.strings.insert(key.to_owned(), text.clone());
    }

    // Windows has four numbers of 16 bits, in two words.
    let [major, minor, patch] = identity.version_numbers().map(u32::from);
    let version = VersionU32 { major: (major << 16) | minor, minor: patch << 16 };
    VersionInfo {
        info: FixedFileInfo { file_version: version, product_version: version, ..Default::default() },
        strings: vec![table],
        vars: vec![VersionU16 { major: LANGUAGE_ID_EN_US, minor: CODE_PAGE_ID_EN_US }],
    }
}

struct Icon<'a>(&'a Identity);

impl ToIcon for Icon<'_> {
    /// Each size as an entry of the icon's directory, followed by a PNG.
    fn icons(&self) -> Result<Vec<Vec<u8>>, ResourceError> {
        let mut icons = Vec::new();
        for side in ICON_SIDES {
            // The width and height, in which 0 is 256; no palette; one plane; 32 bits; and room for a length and an id.
            let entry = [side as u8, side as u8, 0, 0, 1, 0, 32, 0, 0, 0, 0, 0, 0, 0];
            icons.push([&entry[..], &self.0.icon_png(side)].concat());
        }
        Ok(icons)
    }
}
