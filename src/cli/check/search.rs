//! Which files there are to check.

use std::io::Read;
use std::path::{Path, PathBuf};

use tickstone_data::Diagnostic;

/// How many folders down a search goes.
const MAX_DEPTH: usize = 32;

/// `path` itself, or the manifests and scripts under it, in name order.
pub(super) fn files_in(path: &Path) -> Result<Vec<PathBuf>, Diagnostic> {
    let unreadable = |error| Diagnostic::error(format!("cannot read it: {error}")).help("check the path");
    if !path.metadata().map_err(|error| unreadable(error).in_file(path.display()))?.is_dir() {
        return Ok(vec![path.to_owned()]);
    }
    let empty = || {
        let problem = Diagnostic::error("there is nothing to check in this folder").in_file(path.display());
        problem.help("levels are named *.scene.json, and scripts *.rhai")
    };
    Some(search(path, MAX_DEPTH)).filter(|files| !files.is_empty()).ok_or_else(empty)
}

/// Leaves out hidden folders, build folders, and links to folders.
pub(super) fn search(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut entries: Vec<_> = Path::new(".").join(folder).read_dir().into_iter().flatten().flatten().collect();
    entries.sort_by_key(|entry| entry.file_name());
    let mut found = Vec::new();
    for entry in entries {
        let (name, path) = (entry.file_name().to_string_lossy().to_lowercase(), folder.join(entry.file_name()));
        if name.starts_with('.') {
            continue;
        }
        if !entry.file_type().is_ok_and(|kind| kind.is_dir()) {
            let is_script = name.ends_with(".rhai") && !name.ends_with(".d.rhai");
            let is_manifest = || name.ends_with(".scene.json") || name.ends_with(".json") && looks_like_manifest(&path);
            found.extend((path.is_file() && (is_script || is_manifest())).then_some(path));
        } else if depth > 0 && name != "node_modules" && !path.join("CACHEDIR.TAG").exists() {
            found.extend(search(&path, depth - 1));
        }
    }
    found
}

pub(super) fn is_script(path: &Path) -> bool {
    path.extension().is_some_and(|kind| kind.eq_ignore_ascii_case("rhai"))
}

/// An assembly may have any name. A dump has `entities` too, but no `version`; a JSON Schema has both.
fn looks_like_manifest(path: &Path) -> bool {
    let mut start = Vec::new();
    let _ = std::fs::File::open(path).and_then(|file| file.take(1 << 16).read_to_end(&mut start));
    let start = String::from_utf8_lossy(&start);
    start.contains("\"entities\"") && start.contains("\"version\"") && !start.contains("json-schema.org")
}
