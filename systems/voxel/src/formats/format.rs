//! The kinds of world file, and how to tell them apart.

use tickstone_assets::path;

use super::vwr;

/// The first bytes of a MagicaVoxel file.
pub(super) const VOX_MAGIC: &[u8; 4] = b"VOX ";

/// A kind of world file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum WorldFormat {
    /// Galaxy Eggbert's `.vwr`.
    Vwr,
    /// Mobile Eggbert's `.txt`, in either dialect.
    Text,
    /// MagicaVoxel's `.vox`.
    Vox,
}

impl WorldFormat {
    /// The format that a path's extension names.
    pub fn from_path(file: &str) -> Option<Self> {
        let extension = path::extension(file);
        [Self::Vwr, Self::Text, Self::Vox].into_iter().find(|format| format.extension() == extension)
    }

    /// The format that a file's first bytes identify. Text is recognised only by the original game's header.
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        if bytes.starts_with(vwr::WORLD_MAGIC) {
            Some(Self::Vwr)
        } else if bytes.starts_with(VOX_MAGIC) {
            Some(Self::Vox)
        } else if bytes.starts_with(b"DescFile:") {
            Some(Self::Text)
        } else {
            None
        }
    }

    /// The usual extension, without the dot.
    pub fn extension(self) -> &'static str {
        match self {
            Self::Vwr => "vwr",
            Self::Text => "txt",
            Self::Vox => "vox",
        }
    }
}
