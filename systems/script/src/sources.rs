//! Where scripts are looked for, and which text each has.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_assets::path;
use tickstone_sim::StateHasher;

use crate::api::{Fault, Outcome};

pub(crate) const EXTENSION: &str = ".rhai";

/// The text that live reloads have given to files, by path. It is state, so a rewind brings the old code back.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(crate) struct Edits {
    files: BTreeMap<String, Edit>,
    digest: u64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Edit {
    text: Arc<str>,
    /// The digest of the file as this run first read it.
    original: u64,
}

impl Edits {
    pub fn digest(&self) -> u64 {
        self.digest
    }

    pub fn contains(&self, path: &str) -> bool {
        self.files.contains_key(path)
    }

    pub fn insert(&mut self, path: &str, text: Arc<str>, original: Option<&str>) {
        self.digest = StateHasher::digest(&(self.digest, path, &text));
        self.files.insert(path.to_owned(), Edit { text, original: StateHasher::digest(&original) });
    }

    /// The edited text of a file. A later run that loads a save may find the file changed again, and then that wins.
    pub fn get(&self, path: &str, original: Option<&str>) -> Option<&Arc<str>> {
        let is_current = |edit: &&Edit| original.is_none() || edit.original == StateHasher::digest(&original);
        self.files.get(path).filter(is_current).map(|edit| &edit.text)
    }
}

/// Where to look for a script that is named in each of `folders`: in those, then in each `scripts/` above them.
pub(crate) fn search_path(folders: &[&str]) -> Vec<String> {
    let mut found: Vec<String> = folders.iter().map(|&folder| folder.to_owned()).collect();
    for &start in folders {
        let above = std::iter::successors(Some(start), |&folder| Some(path::folder(folder)).filter(|&up| up != folder));
        found.extend(above.map(|folder| inside(folder, "scripts")));
    }
    let mut seen = std::collections::BTreeSet::new();
    found.retain(|folder| seen.insert(folder.clone()));
    found
}

/// `reference` as seen from `folder`, unless it leads out of the game's folder.
pub(crate) fn confine(folder: &str, reference: &str) -> Outcome<String> {
    let joined = inside(folder, reference);
    let steps_out = |path: &str| path.split('/').take_while(|part| *part == "..").count();
    if path::is_url(reference)
        || path::is_absolute(reference)
        || steps_out(&path::normalise(&path::unescape(&joined))) > steps_out(folder)
    {
        let fault = Fault::new(format!("\"{reference}\" is outside the game's folder, where a script cannot reach"));
        return Err(fault.help("move the file into the game, and give its path from the level"));
    }
    Ok(joined)
}

fn inside(folder: &str, reference: &str) -> String {
    path::join(&if folder.is_empty() { String::new() } else { format!("{}/", folder.trim_end_matches('/')) }, reference)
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
    fn a_path_may_climb_to_the_root_but_not_out_of_it() {
        assert_eq!(confine("levels", r"..\props\box.scene.json").unwrap(), "props/box.scene.json");
        for outside in ["../../box.json", "a/../../../box.json", "%2e%2e/%2e%2e/box.json", "/box.json", r"C:\box.json"]
        {
            assert!(confine("levels", outside).is_err(), "{outside}");
        }
    }
}
