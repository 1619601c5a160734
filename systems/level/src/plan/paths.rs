//! Turning the paths that levels name into paths from the game's root.

use std::sync::Arc;

use tickstone_assets::{Assets, path};

/// The folder from which the paths in `file` start. For a download, that is the folder to which any redirect led.
pub(super) fn folder_of(assets: &Assets, file: &str) -> Arc<str> {
    // Resolving any name beside the file follows its redirect.
    path::folder(&assets.resolve(file, "neighbour")).into()
}

/// The path from the game's root of a `file` that is named in `folder`.
pub(crate) fn path_from_root(folder: &str, file: &str) -> String {
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    path::join(&format!("{folder}{slash}"), file)
}

/// Adds `.scene.json` to a local path that has no extension, if such a manifest exists.
pub(crate) fn complete_level_path(assets: &Assets, level: String) -> String {
    if !path::is_url(&level) && path::extension(&level).is_empty() {
        let manifest = format!("{level}.scene.json");
        if assets.exists(&manifest) {
            return manifest;
        }
    }
    level
}
