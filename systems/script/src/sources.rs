//! Where scripts and the files that they name are looked for.

use std::sync::Arc;

use tickstone_assets::path::{self, join_folder};
use tickstone_assets::{Assets, gate};
use tickstone_data::{Diagnostic, decode_text};
use tickstone_sim::{Reach, Sim};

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

/// What the script at `script` may name while it runs in the folder `level`. Both may lie outside the game's root, or
/// behind a link, if a level or Rust has put them there.
pub(crate) fn reach_of(level: &str, script: &str) -> Reach {
    let mut own_folder = path::folder(script);
    // As on disk, the folder that holds `scripts/` is the root of a game, such as one that is played from a URL.
    if path::below("", own_folder).is_none() && path::file_name(own_folder) == "scripts" {
        own_folder = path::folder(own_folder);
    }
    Reach { folders: vec![level.into(), own_folder.into()], named: Vec::new() }
}

/// Refuses the file `candidate`, which is where a script's name leads from `folder` of the search path.
/// `reach` is that of the script that gave the name, if one did.
pub(crate) fn check_candidate(
    assets: &Assets,
    reach: Option<&Reach>,
    folder: &str,
    candidate: &str,
) -> Result<(), Diagnostic> {
    // A level may keep its scripts behind a link, and one that lies outside the game's root has its own out there.
    let is_search_outside = path::below("", folder).is_none();
    let is_allowed = match reach {
        Some(_) => false,
        None if is_search_outside => path::is_url(folder) == path::is_url(candidate),
        None => path::below("", candidate).is_some(),
    };
    if is_allowed {
        return Ok(());
    }
    let mut reach = reach.cloned().unwrap_or_default();
    if is_search_outside {
        reach.folders.push(folder.into());
    }
    assets.check_reach(&reach, candidate)
}

/// The file that a script's name stands for.
pub(crate) fn file_of(name: &str) -> String {
    format!("{}{SCRIPT_SUFFIX}", name.strip_suffix(SCRIPT_SUFFIX).unwrap_or(name))
}

/// Refuses the name of a script if a search from `folders` would leave `reach` before it found the file.
pub(crate) fn check_search(assets: &Assets, reach: &Reach, folders: &[&str], name: &str) -> Result<(), Diagnostic> {
    for folder in search_path(folders) {
        let candidate = join_folder(&folder, &file_of(name));
        check_candidate(assets, Some(reach), &folder, &candidate)?;
        if assets.exists(&candidate) {
            break;
        }
    }
    Ok(())
}

/// What is wrong with a path in a script, unless it leads to a file from one of `level_folders`.
pub(crate) fn missing_file(sim: &Sim, level_folders: &[&str], name: &str) -> Option<Diagnostic> {
    if name.is_empty() || level_folders.is_empty() {
        return None;
    }
    let assets = sim.service::<Assets>();
    let mut candidates = Vec::new();
    let mut refusal = None;
    for (index, folder) in level_folders.iter().enumerate() {
        let path = join_folder(folder, name);
        match gate::check_path(sim, &reach_of(folder, ""), &path) {
            // Whether a URL is there cannot be known without asking for it.
            Ok(()) if path::is_url(&path) || assets.exists(&path) => return None,
            Ok(()) => candidates.push(path),
            Err(outside) if index == 0 => refusal = Some(outside),
            Err(_) => {}
        }
    }
    if refusal.is_some() {
        return refusal;
    }

    let mut neighbours = Vec::new();
    for candidate in &candidates {
        neighbours.extend(assets.list(path::folder(candidate)));
    }
    let help = did_you_mean(path::file_name(name), neighbours.iter().map(String::as_str))
        .unwrap_or_else(|| "a script's paths start at the level".into());
    Some(Diagnostic::error(format!("cannot find the file \"{name}\"")).help(help))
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
}
