//! Receiving the system's notifications about files.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, Instant};

use notify::{Config, Event, PollWatcher, RecursiveMode};

/// How long a file must be left alone before it is reported, so that a save is not caught half written.
const QUIET_TIME: Duration = Duration::from_millis(60);
/// How often folders are scanned where the system will not report changes.
const SCAN_INTERVAL: Duration = Duration::from_millis(500);

type Backend = Box<dyn notify::Watcher + Send>;

pub(super) struct Watcher {
    /// The hash of each path's content when it was last seen; `None` if it could not be read.
    pub hashes: BTreeMap<String, Option<u64>>,
    backend: Option<Backend>,
    events: Receiver<notify::Result<Event>>,
    /// Folders are watched rather than files, because many editors save by replacing the file.
    folders: BTreeSet<PathBuf>,
    /// The game's paths for each file on disk.
    paths: BTreeMap<PathBuf, Vec<String>>,
    /// The time of the latest event for each path that has not been reported yet.
    touched: BTreeMap<String, Instant>,
}

impl Watcher {
    pub fn new() -> Self {
        let (sender, events) = channel();
        Self {
            hashes: BTreeMap::new(),
            backend: start_backend(sender),
            events,
            folders: BTreeSet::new(),
            paths: BTreeMap::new(),
            touched: BTreeMap::new(),
        }
    }

    /// Watches `file`, which the game calls `path`. Returns false if its folder does not exist.
    pub fn watch(&mut self, path: &str, file: &Path) -> bool {
        let Some(file) = follow_links(file) else {
            return false;
        };
        let Some(folder) = file.parent() else {
            return false;
        };

        let is_new_folder = self.folders.insert(folder.to_owned());
        if is_new_folder && let Some(backend) = &mut self.backend {
            // A folder that cannot be watched only loses its live reloading.
            let _ = backend.watch(folder, RecursiveMode::NonRecursive);
        }
        self.paths.entry(file).or_default().push(path.to_owned());
        true
    }

    pub fn mark_touched(&mut self, path: String, now: Instant) {
        self.touched.insert(path, now);
    }

    /// The paths that have had an event, and then none for [`QUIET_TIME`].
    pub fn take_settled_paths(&mut self, now: Instant) -> Vec<String> {
        self.receive_events(now);
        let settled = self.touched.extract_if(.., |_, last_event| now - *last_event >= QUIET_TIME);
        settled.map(|(path, _)| path).collect()
    }

    fn receive_events(&mut self, now: Instant) {
        for event in self.events.try_iter().flatten() {
            // Reading a file produces events too.
            if event.kind.is_access() {
                continue;
            }
            for file in &event.paths {
                let Some(paths) = self.paths.get(file) else {
                    continue;
                };
                for path in paths {
                    self.touched.insert(path.clone(), now);
                }
            }
        }
    }
}

/// The system's own notifications, or else a scan at intervals.
fn start_backend(sender: Sender<notify::Result<Event>>) -> Option<Backend> {
    if let Ok(native) = notify::recommended_watcher(sender.clone()) {
        return Some(Box::new(native));
    }
    let scanner = PollWatcher::new(sender, Config::default().with_poll_interval(SCAN_INTERVAL)).ok()?;
    Some(Box::new(scanner))
}

/// The absolute path with links followed, which is how events name the file. Only its folder has to exist.
fn follow_links(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    if let Ok(real_file) = file.canonicalize() {
        return Some(real_file);
    }
    let real_folder = file.parent()?.canonicalize().ok()?;
    Some(real_folder.join(file.file_name()?))
}
