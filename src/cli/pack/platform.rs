//! The platforms that a game can be packed for.

use std::fmt;
use std::path::Path;

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(super) enum Platform {
    Linux,
    Windows,
    Macos,
    Web,
}

impl Platform {
    /// That of the running program. Any other Unix packs as Linux does.
    pub(super) const OWN: Self = if cfg!(windows) {
        Self::Windows
    } else if cfg!(target_os = "macos") {
        Self::Macos
    } else {
        Self::Linux
    };

    /// What a program's first bytes say that it is for.
    pub(super) fn of_program(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x7f, b'E', b'L', b'F', ..] => Some(Self::Linux),
            [b'M', b'Z', ..] => Some(Self::Windows),
            // For one processor, and for several.
            [0xcf, 0xfa, 0xed, 0xfe, ..] | [0xca, 0xfe, 0xba, 0xbe, ..] => Some(Self::Macos),
            [0, b'a', b's', b'm', ..] => Some(Self::Web),
            _ => None,
        }
    }

    /// What a name leads a player to expect.
    pub(super) fn of_name(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "exe" => Some(Self::Windows),
            "app" => Some(Self::Macos),
            "htm" | "html" | "wasm" => Some(Self::Web),
            _ => None,
        }
    }

    /// What follows the game's name, unless `--out` is given.
    pub(super) fn suffix(self) -> &'static str {
        match self {
            Self::Linux => "",
            Self::Windows => ".exe",
            Self::Macos => ".app",
            Self::Web => "-web",
        }
    }

    /// What Cargo builds the player for, from another platform.
    pub(super) fn rust_target(self) -> &'static str {
        match self {
            Self::Linux => "x86_64-unknown-linux-gnu",
            Self::Windows => "x86_64-pc-windows-gnu",
            Self::Macos => "aarch64-apple-darwin",
            Self::Web => "wasm32-unknown-unknown",
        }
    }

    /// As `--target` takes it.
    pub(super) fn flag(self) -> &'static str {
        match self {
            Self::Linux => "linux",
            Self::Windows => "windows",
            Self::Macos => "macos",
            Self::Web => "web",
        }
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Linux => "Linux",
            Self::Windows => "Windows",
            Self::Macos => "macOS",
            Self::Web => "the web",
        })
    }
}
