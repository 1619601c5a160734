//! Loading sounds, music and fonts as assets.

use tickstone_data::Diagnostic;

use crate::{Asset, AssetKind, Assets, Font, LoadOptions, Music, Sound};

impl Asset for Sound {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, _) = assets.read_as(path, AssetKind::Sound, options)?;
        Self::from_bytes(bytes).map_err(|error| error.in_file(assets.display(path)))
    }
}

impl Asset for Music {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, _) = assets.read_as(path, AssetKind::Sound, options)?;
        Self::from_bytes(bytes).map_err(|error| error.in_file(assets.display(path)))
    }
}

impl Asset for Font {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, _) = assets.read_as(path, AssetKind::Font, options)?;
        Self::from_bytes(bytes).map_err(|error| error.in_file(assets.display(path)))
    }
}
