//! Grouping the files to check by the game that they belong to.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use tickstone_assets::path;

use super::search::search;
use crate::runtime::content::{Origin, is_script};

/// How far to look for the levels of scripts that were named alone: how many folders down, and how many levels.
const NEARBY_DEPTH: usize = 3;
const MAX_NEARBY_LEVELS: usize = 32;

/// Files with one root folder, by their paths from it.
pub(super) struct Project {
    /// As the user named it, for messages.
    pub root: PathBuf,
    /// With links and `..` resolved, for comparing.
    real_root: PathBuf,
    pub levels: BTreeSet<String>,
    pub scripts: BTreeSet<String>,
}

impl Project {
    pub fn group(mut files: Vec<PathBuf>) -> Vec<Self> {
        // Levels come first, outermost first, since their folders say where a game begins.
        files.sort_by_cached_key(|file| (is_script(file), real_path(file).components().count()));

        let mut projects: Vec<Self> = Vec::new();
        for file in files {
            let Origin::Disk { root, level: path_from_root, .. } = Origin::on_disk(&file) else { continue };
            let real_root = real_path(&root);

            // A folder inside a project is a part of it, unless it has scripts of its own.
            let has_own_scripts = root.join("scripts").is_dir();
            let found = projects.iter().rposition(|project| {
                project.real_root == real_root || (!has_own_scripts && real_root.starts_with(&project.real_root))
            });
            if found.is_none() {
                projects.push(Self {
                    root,
                    real_root: real_root.clone(),
                    levels: BTreeSet::new(),
                    scripts: BTreeSet::new(),
                });
            }
            let index = found.unwrap_or(projects.len() - 1);
            let project = &mut projects[index];

            let Ok(folder) = real_root.strip_prefix(&project.real_root) else { continue };
            let path_in_project = path::normalise(&folder.join(path_from_root).to_string_lossy()).into_owned();
            if is_script(&file) {
                project.scripts.insert(path_in_project);
            } else {
                project.levels.insert(path_in_project);
            }
        }
        projects
    }

    /// The levels against which to check scripts that were named alone.
    pub fn levels_nearby(&self) -> BTreeSet<String> {
        let mut manifests = search(&self.real_root, NEARBY_DEPTH);
        manifests.retain(|file| !is_script(file));
        manifests.truncate(MAX_NEARBY_LEVELS);

        let mut levels = BTreeSet::new();
        for file in manifests {
            if let Ok(inside) = file.strip_prefix(&self.real_root)
                && let Some(inside) = inside.to_str()
            {
                levels.insert(path::normalise(inside).into_owned());
            }
        }
        levels
    }
}

fn real_path(path: &Path) -> PathBuf {
    Path::new(".").join(path).canonicalize().unwrap_or_else(|_| path.to_owned())
}
