//! Finding the files that there are to check.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use tickstone_data::Diagnostic;

use crate::runtime::content::is_script;

/// How many folders down a search goes.
const MAX_DEPTH: usize = 32;
/// How much of a JSON file is read to tell whether it is a manifest.
const SNIFFED_BYTES: u64 = 64 << 10;

/// `path` itself, or the manifests and scripts under it, in name order.
pub(super) fn files_in(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let metadata = path.metadata().map_err(|error| {
        Diagnostic::error(format!("cannot read it: {error}")).in_file(path.display()).help("check the path")
    })?;
    if !metadata.is_dir() {
        return Ok(vec![path.to_owned()]);
    }

    let files = search(path, MAX_DEPTH);
    if files.is_empty() {
        let problem = Diagnostic::error("there is nothing to check in this folder").in_file(path.display());
        return Err(problem.help("levels are named *.scene.json, and scripts *.rhai"));
    }
    Ok(files)
}

/// The manifests and scripts up to `depth` folders down. It skips hidden folders, build folders and links to folders.
pub(super) fn search(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let Ok(entries) = Path::new(".").join(folder).read_dir() else { return Vec::new() };
    let mut entries: Vec<_> = entries.flatten().collect();
    entries.sort_by_key(|entry| entry.file_name());

    let mut found = Vec::new();
    for entry in entries {
        let name = entry.file_name().to_string_lossy().to_lowercase();
        let path = folder.join(entry.file_name());
        if name.starts_with('.') {
            continue;
        }

        if entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            // Cargo and other tools mark their build folders with this file.
            let is_build_folder = name == "node_modules" || path.join("CACHEDIR.TAG").exists();
            if depth > 0 && !is_build_folder {
                found.extend(search(&path, depth - 1));
            }
        } else if path.is_file() && is_checkable(&path, &name) {
            found.push(path);
        }
    }
    found
}

fn is_checkable(path: &Path, lowercase_name: &str) -> bool {
    if is_script(path) {
        // A `.d.rhai` file holds definitions for editors, and is not a script.
        return !lowercase_name.ends_with(".d.rhai");
    }
    lowercase_name.ends_with(".scene.json") || (lowercase_name.ends_with(".json") && looks_like_manifest(path))
}

/// An assembly may have any name. A dump has `entities` too, but no `version`; a JSON Schema has both.
fn looks_like_manifest(path: &Path) -> bool {
    let Ok(file) = File::open(path) else { return false };
    let mut start = Vec::new();
    let _ = file.take(SNIFFED_BYTES).read_to_end(&mut start);
    let start = String::from_utf8_lossy(&start);
    start.contains("\"entities\"") && start.contains("\"version\"") && !start.contains("json-schema.org")
}
