//! Which of a project's files are packed.

use std::collections::BTreeSet;
use std::path::Path;

use tickstone_assets::{Assets, Bytes, Format, path};
use tickstone_data::Diagnostic;
use tickstone_script::SCRIPT_EXTENSION;

use crate::runtime::bundle;

/// The kinds of file that a game reads, beside models, images, sounds and fonts. Nothing else is given to players.
const CONTENT_EXTENSIONS: [&str; 12] =
    ["3dl", "bin", "cube", "fnt", "frag", "glsl", "json", "mtl", SCRIPT_EXTENSION, "txt", "vox", "vwr"];
const SKIPPED_FOLDERS: [&str; 3] = ["dist", "target", "tests"];
/// With their names, the files must fit one envelope, which holds 256 MiB.
const MAX_BYTES: usize = 250 << 20;
const MAX_FOLDER_DEPTH: usize = 32;

/// Reads all that the first level has read, wherever it lies, and all content under the game's root.
pub(super) fn read_files(assets: &Assets, root: &Path) -> Result<Vec<(String, Bytes)>, Diagnostic> {
    let mut paths: BTreeSet<String> = assets.hashes().into_keys().filter(|file| !path::is_url(file)).collect();
    find_content(assets, root, "", 0, &mut paths);

    let mut files = Vec::new();
    let mut total_bytes = 0;
    for file in paths {
        let bytes = assets.read(&file)?;
        total_bytes += bytes.len();
        if total_bytes > MAX_BYTES {
            let problem = Diagnostic::error(format!("the game's files come to more than {} MiB", MAX_BYTES >> 20));
            return Err(problem.in_file(root.display()).help("move what the game does not use out of its folder"));
        }
        files.push((file, bytes));
    }
    Ok(files)
}

/// Adds the content under `folder` to `paths`. `folder` starts from the root, and is empty or ends in `/`.
fn find_content(assets: &Assets, root: &Path, folder: &str, depth: usize, paths: &mut BTreeSet<String>) {
    for name in assets.list(folder) {
        if name.starts_with('.') {
            continue;
        }
        let file = format!("{folder}{name}");
        if root.join(&file).is_dir() {
            let is_packed_page = root.join(&file).join(bundle::FILE_NAME).is_file();
            if depth < MAX_FOLDER_DEPTH && !is_packed_page && !SKIPPED_FOLDERS.contains(&file.as_str()) {
                find_content(assets, root, &format!("{file}/"), depth + 1, paths);
            }
        } else if is_content(&name) {
            paths.insert(file);
        }
    }
}

fn is_content(name: &str) -> bool {
    let is_for_editors = name.ends_with(".schema.json") || name.ends_with(".d.rhai");
    let extension = path::extension(name);
    !is_for_editors && (CONTENT_EXTENSIONS.contains(&&*extension) || Format::from_extension(&extension).is_some())
}
