//! A few bytes in every program, which say what it was built as. `pack` reads them in a player's file, and writes there
//! where the game is. So a signature after the game hides nothing, and a program that has lost its game knows it.

use std::io::BufRead;

use bytemuck::{Pod, Zeroable};

use super::SIMULATION_REVISION;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Stamp {
    marker: [u8; 16],
    /// The engine's, followed by spaces. These first three fields keep their places in every version.
    version: [u8; 24],
    revision: [u8; 4],
    has_window: u8,
    has_inspector: u8,
    is_debug: u8,
    game_place: u8,
    game_start: [u8; 8],
    game_length: [u8; 8],
}

/// Where a packed program's game is.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum GamePlace {
    /// These bytes of the program's own file.
    Inside { start: u64, length: u64 },
    /// A file among the resources of the `.app` folder that the program is in.
    InApp,
}

const INSIDE: u8 = 1;
const IN_APP: u8 = 2;

/// Nothing writes to it. It is `mut` so that the compiler keeps it in one piece, and apart from every constant.
static mut STAMP: Stamp = Stamp {
    marker: *b"\xa7TickstonePlayer",
    version: padded(env!("CARGO_PKG_VERSION")),
    revision: SIMULATION_REVISION.to_le_bytes(),
    has_window: cfg!(feature = "window") as u8,
    has_inspector: cfg!(all(feature = "inspector", not(target_family = "wasm"))) as u8,
    is_debug: cfg!(debug_assertions) as u8,
    game_place: 0,
    game_start: [0; 8],
    game_length: [0; 8],
};

const fn padded(text: &str) -> [u8; 24] {
    let mut bytes = [b' '; 24];
    bytes.split_at_mut(text.len()).0.copy_from_slice(text.as_bytes());
    bytes
}

impl Stamp {
    pub(crate) fn of_this_program() -> Self {
        // SAFETY: it is never written while the program runs. The read is volatile because `pack` changes the file, so
        // the value need not be the one that was compiled.
        unsafe { (&raw const STAMP).read_volatile() }
    }

    /// The stamps in a program's file, each with its offset. A universal program for macOS has one for each processor.
    pub(crate) fn find_all(program: &[u8]) -> Vec<(usize, Self)> {
        // A constant would put a second copy of the marker into this program.
        let marker = Self::of_this_program().marker;
        let mut stamps = Vec::new();
        let mut rest = program;
        // Unlike a loop of our own, `skip_until` is fast in a debug build too.
        while rest.skip_until(marker[0]).is_ok_and(|skipped| skipped > 0) {
            let offset = program.len() - rest.len() - 1;
            if let Some(bytes) = program.get(offset..offset + size_of::<Self>())
                && bytes.starts_with(&marker)
            {
                stamps.push((offset, bytemuck::pod_read_unaligned(bytes)));
            }
        }
        stamps
    }

    /// The engine's version, as `--version` gives it.
    pub(crate) fn engine(&self) -> String {
        let version = String::from_utf8_lossy(&self.version);
        format!("{} (simulation revision {})", version.trim_end(), u32::from_le_bytes(self.revision))
    }

    pub(crate) fn has_window(&self) -> bool {
        self.has_window != 0
    }

    pub(crate) fn has_inspector(&self) -> bool {
        self.has_inspector != 0
    }

    pub(crate) fn is_debug(&self) -> bool {
        self.is_debug != 0
    }

    /// `None` unless `pack` wrote the program.
    pub(crate) fn game_place(&self) -> Option<GamePlace> {
        let [start, length] = [self.game_start, self.game_length].map(u64::from_le_bytes);
        match self.game_place {
            0 => None,
            IN_APP => Some(GamePlace::InApp),
            _ => Some(GamePlace::Inside { start, length }),
        }
    }

    /// Writes this stamp, with `place`, over the one at `offset`.
    pub(crate) fn write(self, place: GamePlace, program: &mut [u8], offset: usize) {
        let (game_place, start, length) = match place {
            GamePlace::Inside { start, length } => (INSIDE, start, length),
            GamePlace::InApp => (IN_APP, 0, 0),
        };
        let stamp = Self { game_place, game_start: start.to_le_bytes(), game_length: length.to_le_bytes(), ..self };
        program[offset..offset + size_of::<Self>()].copy_from_slice(bytemuck::bytes_of(&stamp));
    }
}
