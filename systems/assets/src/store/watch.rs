//! Noticing that files have changed on disk.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use notify::{Config, Event, PollWatcher, RecursiveMode};

use super::{Assets, content_hash};
use crate::path;
use crate::sync::lock;

/// How long a file must be left alone before it is reported, so that a save is not caught half written.
const QUIET_TIME: Duration = Duration::from_millis(60);
/// How often folders are scanned where the system will not report changes.
const SCAN_INTERVAL: Duration = Duration::from_millis(500);

pub(super) struct Watcher {
    system: Option<Box<dyn notify::Watcher + Send>>,
    events: Receiver<notify::Result<Event>>,
    /// Folders are watched rather than files, because many editors save by replacing the file.
    folders: BTreeSet<PathBuf>,
    /// The game's paths for each file on disk.
    paths: BTreeMap<PathBuf, Vec<String>>,
    /// The content that each path is known to have had.
    hashes: BTreeMap<String, Option<u64>>,
    touched: BTreeMap<String, Instant>,
}

impl Assets {
    /// The files that have been asked for, and whose content has changed on disk since the last call.
    ///
    /// The first call starts watching; call it once a frame, from one place. It only reports: the cache is untouched
    /// until [`invalidate`](Self::invalidate), so that a change can enter the game on a recorded tick. A file that was
    /// missing is reported when it appears, and a deleted one is not reported.
    #[allow(clippy::disallowed_methods, reason = "changes reach the simulation only through the journal")]
    #[doc(hidden)]
    pub fn changed_files(&self) -> Vec<String> {
        let now = Instant::now();
        let mut watcher = lock(&self.shared.watcher);
        let watcher = watcher.get_or_insert_with(Watcher::new);
        watcher.follow_new_reads(self, now);
        watcher.take_events(now);

        let Watcher { touched, hashes, .. } = watcher;
        let quiet = touched.extract_if(.., |_, since| now - *since >= QUIET_TIME).map(|(path, _)| path);
        let has_changed = |path: &String| {
            let bytes = self.spelling(path).and_then(|found| self.shared.files.read(&found).ok());
            let hash = bytes.as_deref().map(content_hash);
            hash.is_some() && hashes.insert(path.clone(), hash) != Some(hash)
        };
        quiet.filter(has_changed).collect()
    }

    /// Has [`changed_files`](Self::changed_files) report a file that does not exist yet, once it does.
    #[doc(hidden)]
    pub fn watch_for(&self, path: &str) {
        lock(&self.shared.reads).entry(path::normalise(path).into_owned()).or_default();
    }
}

impl Watcher {
    fn new() -> Self {
        let (sender, events) = channel();
        let system: Option<Box<dyn notify::Watcher + Send>> = match notify::recommended_watcher(sender.clone()) {
            Ok(native) => Some(Box::new(native)),
            Err(_) => {
                let scanner = PollWatcher::new(sender, Config::default().with_poll_interval(SCAN_INTERVAL));
                scanner.ok().map(|scanner| Box::new(scanner) as _)
            }
        };
        let (folders, paths, hashes, touched) = Default::default();
        Self { system, events, folders, paths, hashes, touched }
    }

    fn follow_new_reads(&mut self, assets: &Assets, now: Instant) {
        let reads = lock(&assets.shared.reads);
        if reads.len() == self.hashes.len() {
            return;
        }
        let new: Vec<_> =
            reads.iter().filter(|(path, _)| !self.hashes.contains_key(*path)).map(|(p, r)| (p.clone(), *r)).collect();
        drop(reads);
        for (path, read) in new {
            self.hashes.insert(path.clone(), read.hash);
            let file = assets.local_path(&path).filter(|_| !path::is_url(&path));
            let Some((folder, file)) = file.as_deref().and_then(real_place) else { continue };
            if self.folders.insert(folder.clone())
                && let Some(system) = &mut self.system
            {
                // A folder that cannot be watched only loses its live reloading.
                system.watch(&folder, RecursiveMode::NonRecursive).ok();
            }
            if assets.modified(&path) != read.modified {
                self.touched.insert(path.clone(), now);
            }
            self.paths.entry(file).or_default().push(path);
        }
    }

    fn take_events(&mut self, now: Instant) {
        for event in self.events.try_iter().flatten().filter(|event| !event.kind.is_access()) {
            let paths = event.paths.iter().filter_map(|file| self.paths.get(file)).flatten();
            self.touched.extend(paths.map(|path| (path.clone(), now)));
        }
    }
}

/// The folder and the file, with links followed. The file need not exist.
fn real_place(file: &Path) -> Option<(PathBuf, PathBuf)> {
    let file = std::path::absolute(file).ok()?;
    let real =
        file.canonicalize().ok().or_else(|| Some(file.parent()?.canonicalize().ok()?.join(file.file_name()?)))?;
    Some((real.parent()?.to_owned(), real))
}
