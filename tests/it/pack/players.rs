//! Stand-ins for other platforms' players, as a real build takes minutes. Each has this engine's stamp.

use std::io::BufRead;
use std::sync::LazyLock;

use crate::support::Project;

/// The record that every Tickstone program has of its own build.
pub static STAMP: LazyLock<Vec<u8>> = LazyLock::new(|| {
    let program = std::fs::read(env!("CARGO_BIN_EXE_tickstone")).unwrap();
    program[stamp_offset(&program)..][..64].to_vec()
});

pub fn stamp_offset(program: &[u8]) -> usize {
    let mut rest = program;
    // Spelling the marker out would give this program, which `crashes` packs, a second stamp.
    while !rest[..15].eq_ignore_ascii_case(b"tickstoneplayer") {
        rest.skip_until(0xa7).unwrap();
    }
    program.len() - rest.len() - 1
}

#[cfg(unix)]
pub fn wasm() -> Vec<u8> {
    [b"\0asm\x01\0\0\0", STAMP.as_slice(), br#"{"schema_version":"0.2.7","version":"0.2.9 (abc)"} and more"#].concat()
}

/// Adds the folder `page`, with a player as `pack` leaves it.
pub fn with_page(project: Project) -> Project {
    project.with("page/player_bg.wasm", [b"\0asm", STAMP.as_slice()].concat()).with("page/player.js", "// glue")
}

/// A console program with one section, and then a table of symbols that reads `SYMBOLS`.
pub fn windows() -> Vec<u8> {
    let mut program = vec![0; 0x600];
    let mut put = |offset: usize, bytes: &[u8]| program[offset..][..bytes.len()].copy_from_slice(bytes);
    put(0, b"MZ");
    put(0x40, b"PE\0\0\x64\x86\x01\0");
    put(0x148, b".data");
    put(0x400, &STAMP);
    for (offset, number) in [
        (0x3c, 0x40_u32), // the header
        (0x4c, 0x600),    // the symbols
        (0x54, 240),      // the size of the optional header
        (0x58, 0x20b),    // PE32+
        (0x78, 0x1000),   // the alignment in memory
        (0x7c, 0x200),    // and in the file
        (0x9c, 3),        // the console subsystem
        (0xc4, 16),       // the number of directories
        (0x150, 0x200),   // the section's size and place in memory
        (0x154, 0x1000),
        (0x158, 0x200), // and in the file
        (0x15c, 0x400),
    ] {
        put(offset, &number.to_le_bytes());
    }
    [program.as_slice(), b"SYMBOLS"].concat()
}

/// Three pages of 4 KiB, with the stamp across the last two, and then the hash of each, as a signature has them.
pub fn macos() -> Vec<u8> {
    let mut program = vec![7; 3 << 12];
    program[..4].copy_from_slice(&0xfeed_facf_u32.to_le_bytes());
    program[(2 << 12) - 20..][..STAMP.len()].copy_from_slice(&STAMP);
    let hashes = page_hashes(&program);
    [program, hashes].concat()
}

pub fn page_hashes(pages: &[u8]) -> Vec<u8> {
    pages.chunks(1 << 12).flat_map(hmac_sha256::Hash::hash).collect()
}
