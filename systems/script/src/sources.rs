//! Where scripts and the files that they name are looked for.

use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, decode_text};

use crate::fault::{Fault, Outcome};
use crate::suggest::did_you_mean;

/// The file extension of scripts, without the dot.
pub const SCRIPT_EXTENSION: &str = "rhai";

/// [`SCRIPT_EXTENSION`] with its dot.
pub(crate) const SCRIPT_SUFFIX: &str = ".rhai";

/// Whether `diagnostic` points into a script file.
pub fn is_script_error(diagnostic: &Diagnostic) -> bool {
    diagnostic.file().is_some_and(|file| file.to_lowercase().ends_with(SCRIPT_SUFFIX))
}

/// A script's text as it is on disk now.
pub(crate) fn read_source(assets: &Assets, path: &str) -> Result<Arc<str>, Diagnostic> {
    let bytes = assets.read(path)?;
    Ok(decode_text(&assets.display(path), &bytes)?.into())
}

/// `path` with its file name in the letter case that it has on disk, so that one file is always one script.
pub(crate) fn with_case_on_disk(assets: &Assets, path: String) -> String {
    let names = assets.list(path::folder(&path));
    let wanted = path::file_name(&path);
    if names.iter().any(|name| name == wanted) {
        return path;
    }
    match names.iter().find(|name| name.eq_ignore_ascii_case(wanted)) {
        Some(name) => path::join(&path, name),
        None => path,
    }
}

/// The folders in which to look for a script: each of `folders`, then every `scripts/` in or above them.
pub(crate) fn search_path(folders: &[&str]) -> Vec<String> {
    let mut search_path = Vec::new();
    let mut add = |folder: String| {
        if !search_path.contains(&folder) {
            search_path.push(folder);
        }
    };
    for &folder in folders {
        add(folder.to_owned());
    }
    for &start in folders {
        let mut folder = start;
        loop {
            add(join_folder(folder, "scripts"));
            // The root is its own parent.
            let parent = path::folder(folder);
            if parent == folder {
                break;
            }
            folder = parent;
        }
    }
    search_path
}

/// Resolves `reference` relative to `folder`, and refuses a path that leaves the game's folder.
pub(crate) fn resolve_inside_game(folder: &str, reference: &str) -> Outcome<String> {
    let joined = join_folder(folder, reference);
    // Unescape first, because `%2e%2e` is `..` to the asset loader. A level may itself lie above the root, so the path
    // may climb as far as the level's folder does.
    let climbs_out = leading_parent_steps(&path::normalise(&path::unescape(&joined))) > leading_parent_steps(folder);
    if path::is_url(reference) || path::is_absolute(reference) || climbs_out {
        let fault = Fault::new(format!("\"{reference}\" is outside the game's folder, where a script cannot reach"));
        return Err(fault.help("move the file into the game, and give its path from the level"));
    }
    Ok(joined)
}

/// What is wrong with a path in a script, unless it leads to a file from one of `level_folders`.
pub(crate) fn missing_file(assets: &Assets, level_folders: &[&str], name: &str) -> Option<Diagnostic> {
    if name.is_empty() {
        return None;
    }
    let mut candidates = Vec::new();
    for folder in level_folders {
        if let Ok(path) = resolve_inside_game(folder, name) {
            if assets.exists(&path) {
                return None;
            }
            candidates.push(path);
        }
    }
    if let Err(outside) = resolve_inside_game(level_folders.first()?, name) {
        return Some(outside.into());
    }

    let mut neighbours = Vec::new();
    for candidate in &candidates {
        neighbours.extend(assets.list(path::folder(candidate)));
    }
    let help = did_you_mean(path::file_name(name), neighbours.iter().map(String::as_str))
        .unwrap_or_else(|| "a script's paths start at the level".into());
    Some(Diagnostic::error(format!("cannot find the file \"{name}\"")).help(help))
}

fn leading_parent_steps(path: &str) -> usize {
    path.split('/').take_while(|part| *part == "..").count()
}

fn join_folder(folder: &str, reference: &str) -> String {
    // `path::join` starts from a file's folder, so a folder needs its closing slash.
    let base = if folder.is_empty() { String::new() } else { format!("{}/", folder.trim_end_matches('/')) };
    path::join(&base, reference)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_script_is_sought_beside_the_level_and_then_upwards() {
        assert_eq!(search_path(&["assets/keep"]), ["assets/keep", "assets/keep/scripts", "assets/scripts", "scripts"]);
        assert_eq!(search_path(&[""]), ["", "scripts"]);
    }

    #[test]
    fn an_error_is_a_script_error_by_its_files_extension_in_any_case() {
        let error_in = |file: &str| Diagnostic::error("broken").in_file(file);
        assert!(is_script_error(&error_in(&format!("scripts/door.{SCRIPT_EXTENSION}"))));
        assert!(is_script_error(&error_in("DOOR.RHAI")));
        assert!(!is_script_error(&error_in("keep.scene.json")));
        assert!(!is_script_error(&Diagnostic::error("broken")));
    }

    #[test]
    fn a_path_may_climb_to_the_root_but_not_out_of_it() {
        assert_eq!(resolve_inside_game("levels", r"..\props\box.scene.json").unwrap(), "props/box.scene.json");
        for outside in ["../../box.json", "a/../../../box.json", "%2e%2e/%2e%2e/box.json", "/box.json", r"C:\box.json"]
        {
            assert!(resolve_inside_game("levels", outside).is_err(), "{outside}");
        }
    }
}
