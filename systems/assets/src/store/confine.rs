//! The rule for what lies inside a game's folders, and [`Assets`] that open nothing else.
//!
//! No answer here depends on a cache, or on whether anything outside exists.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};

use tickstone_data::Diagnostic;
use tickstone_sim::Reach;

use super::assets::{Assets, Confinement};
use super::read::matching_name;
use crate::path;
use crate::sync::lock;

/// The longest path that is looked at. Linux opens none longer, and the cost of a search grows with its square.
const MAX_PATH_BYTES: usize = 4096;

impl Assets {
    /// The same files, with a cache of their own, and with whatever is out of `reach` refused before it is touched.
    #[doc(hidden)]
    pub fn confined(&self, reach: &Reach) -> Self {
        let confinement = Confinement { reach: reach.clone(), refused: Mutex::default() };
        let confined = Self::from_shared_files(self.shared.files.clone(), Some(confinement));
        lock(&confined.shared.guest_reach).clone_from(&lock(&self.shared.guest_reach));
        confined
    }

    /// Call it before taking a state from a server, which may hold any path. Until [`trust_state`](Self::trust_state),
    /// nothing outside the game's root is opened, except for what this machine's own game has read already, and the
    /// folder of a `level` that is a URL.
    #[doc(hidden)]
    pub fn distrust_state(&self, level: Option<&str>) {
        let mut reach = Reach::default();
        reach.folders.extend(level.filter(|level| path::is_url(level)).map(|level| path::folder(level).into()));
        for path in self.hashes().into_keys() {
            if !self.is_inside("", &path) {
                reach.named.push(path);
            }
        }
        lock(&self.shared.guest_reach).get_or_insert(Arc::new(reach));
    }

    /// Undoes [`distrust_state`](Self::distrust_state), once the server's state is gone.
    #[doc(hidden)]
    pub fn trust_state(&self) {
        lock(&self.shared.guest_reach).take();
    }

    /// Refuses a path that is out of `reach`.
    #[doc(hidden)]
    pub fn check_reach(&self, reach: &Reach, path: &str) -> Result<(), Diagnostic> {
        if path.len() > MAX_PATH_BYTES {
            let problem = Diagnostic::error(format!("a path of {} bytes is too long", path.len()));
            return Err(problem.help(format!("a script's paths may have up to {MAX_PATH_BYTES}")));
        }
        let path = path::normalise(path);
        let is_in_reach = self.is_inside("", &path)
            || reach.folders.iter().any(|folder| self.is_inside(folder, &path))
            || reach.named.iter().any(|named| *named == path);
        if is_in_reach {
            return Ok(());
        }

        let (how, help) = if path::is_url(&path) {
            ("", "name the URL in a level or in the game's Rust code")
        } else if path::below("", &path).is_some() {
            (" by a link or a device's name", "put the file itself in the game, or name it in a level")
        } else {
            ("", "move the file into the game, and give its path from the level")
        };
        let problem = format!("\"{path}\" leads{how} outside the game's folder, where a script cannot reach");
        Err(Diagnostic::error(problem).help(help))
    }

    /// Runs `open` confined to `reach`, as a trial, and gives the first path in sorted order that it was refused.
    pub(crate) fn first_refusal(&self, reach: &Reach, open: &dyn Fn(&Assets)) -> Option<String> {
        let trial = self.confined(reach);
        open(&trial);

        // An answer that is cached must be dropped when one of the files that it came from changes.
        if let Some(load) = &self.active_load {
            load.add_indirect_dependencies(&lock(&trial.shared.reads).keys().cloned().collect());
        }
        lock(&trial.shared.confinement.as_ref()?.refused).pop_first()
    }

    /// Every way to a file or a URL starts here.
    pub(super) fn admit(&self, path: &str) -> Result<(), Diagnostic> {
        let guest_reach = lock(&self.shared.guest_reach).clone();
        if guest_reach.is_some_and(|reach| self.check_reach(&reach, path).is_err()) {
            let problem = format!("\"{path}\" is outside the game's folder, and a server's game may not open it");
            return Err(Diagnostic::error(problem).help("move the file into the game's folder, on every machine"));
        }
        let Some(confinement) = &self.shared.confinement else { return Ok(()) };
        let verdict = self.check_reach(&confinement.reach, path);
        if verdict.is_err() {
            lock(&confinement.refused).insert(path.to_owned());
        }
        verdict
    }

    fn is_inside(&self, folder: &str, path: &str) -> bool {
        let Some(rest) = path::below(folder, path) else { return false };
        if path::is_url(path) {
            return true;
        }
        // `find_file` tries both spellings.
        let unescaped = path::unescape(rest);
        self.stays_inside(folder, rest)
            && (unescaped == rest || self.stays_inside(folder, &path::normalise(&unescaped)))
    }

    /// Walks down from `folder` as `find_file` does, and stops at the first link that leaves the game, so that nothing
    /// behind it is looked at.
    fn stays_inside(&self, folder: &str, relative_path: &str) -> bool {
        let mut walked = if folder.is_empty() { String::new() } else { format!("{}/", folder.trim_end_matches('/')) };
        for part in relative_path.split('/') {
            // A folder's listing never has a device in it, so a game may keep its `aux.rhai` where that is a file.
            if path::is_device_name(part) && !self.names_in(&walked).iter().any(|name| name == part) {
                return false;
            }

            let mut is_link = self.is_link(&format!("{walked}{part}"));
            if is_link.is_some() {
                walked += part;
            } else {
                let names = self.names_in(&walked);
                walked += matching_name(&names, part).unwrap_or(part);
                is_link = self.is_link(&walked);
            }
            if is_link == Some(true) && !self.link_stays_inside(folder, &walked) {
                return false;
            }
            walked.push('/');
        }
        true
    }

    /// `None` if nothing has exactly this path. Files in memory are never links.
    fn is_link(&self, path: &str) -> Option<bool> {
        let Some(file) = self.shared.files.local_path(path) else { return Some(false) };
        Some(fs::symlink_metadata(file).ok()?.is_symlink())
    }

    /// A broken link counts as leaving, or it could be told from one that leads to a file outside.
    fn link_stays_inside(&self, folder: &str, link: &str) -> bool {
        let Some(target) = self.real_path(link) else { return false };
        ["", folder].iter().any(|home| self.real_path(home).is_some_and(|home| target.starts_with(home)))
    }

    fn real_path(&self, path: &str) -> Option<PathBuf> {
        // The `.` makes an empty path mean the current folder.
        Path::new(".").join(self.shared.files.local_path(path)?).canonicalize().ok()
    }
}
