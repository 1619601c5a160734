//! Telling what kind of file `inspect` or `view` was given.

use tickstone_assets::{Assets, Format, detect_placeholder_file, path};
use tickstone_data::Diagnostic;
use tickstone_voxel::WorldFormat;

#[derive(Clone, Copy)]
pub(super) enum FileKind {
    Asset(Format),
    VoxelWorld,
}

impl FileKind {
    /// Goes by the file's extension, or else by its contents.
    pub(super) fn of(assets: &Assets, file: &str) -> Result<Self, Diagnostic> {
        if let Some(format) = Format::from_extension(&path::extension(file)) {
            return Ok(Self::Asset(format));
        }
        if WorldFormat::from_path(file).is_some() {
            return Ok(Self::VoxelWorld);
        }
        // When a cached load fails its download is dropped, so a file of an unknown kind does not stay in the cache.
        let kind = assets.cached(file, |assets| Self::from_contents(assets, file))?;
        Ok(*kind)
    }

    /// Goes by the file's first bytes, and by the Content-Type that it was served with.
    fn from_contents(assets: &Assets, file: &str) -> Result<Self, Diagnostic> {
        let bytes = assets.read(file)?;
        if WorldFormat::from_bytes(&bytes).is_some() {
            return Ok(Self::VoxelWorld);
        }
        if let Some(format) = assets.format_of(file, &bytes) {
            return Ok(Self::Asset(format));
        }
        let problem = detect_placeholder_file(&bytes).unwrap_or_else(|| unknown_format(file));
        Err(problem.in_file(assets.display(file)))
    }
}

fn unknown_format(file: &str) -> Diagnostic {
    let help = match &*path::extension(file) {
        "json" | tickstone_script::SCRIPT_EXTENSION => "for a level or a script, use `check` or `run`",
        _ => "the formats are glTF, OBJ, STL, VWR, Eggbert text, VOX, PNG, JPEG, WebP, HDR, WAV, Ogg, TTF and OTF",
    };
    Diagnostic::error("the file is not an asset in a format that can be read").help(help)
}
