//! Receiving the system's notifications about files.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::time::{Duration, SystemTime};

use notify::event::ModifyKind;
use notify::{Config, Event, EventKind, PollWatcher, RecursiveMode};
use tickstone_platform::Instant;

/// How long a file must be left alone before it is reported, so that a save is not caught half written.
const QUIET_TIME: Duration = Duration::from_millis(60);
/// How often folders are scanned where the system will not report changes.
const SCAN_INTERVAL: Duration = Duration::from_millis(500);
/// How often the watched folders are looked at, to notice one that has been made or replaced.
const FOLDER_CHECK_INTERVAL: Duration = Duration::from_millis(250);

type Backend = Box<dyn notify::Watcher + Send>;

pub(super) struct Watcher {
    /// The hash of each path's content when it was last seen; `None` if it could not be read.
    pub hashes: BTreeMap<String, Option<u64>>,
    backend: Option<Backend>,
    events: Receiver<notify::Result<Event>>,
    /// Folders are watched rather than files, because many editors save by replacing the file.
    folders: BTreeMap<PathBuf, FolderState>,
    folders_checked: Option<Instant>,
    /// The game's paths for each file on disk.
    paths: BTreeMap<PathBuf, Vec<String>>,
    /// The time of the latest event for each path that has not been reported yet.
    touched: BTreeMap<String, Instant>,
}

/// The system watches a folder and not its path, so a new folder at the same path needs a new watch.
#[derive(Clone, Copy, PartialEq)]
enum FolderState {
    Missing,
    /// The time of its creation, where the file system keeps one, tells it from another at the same path.
    Present(Option<SystemTime>),
}

impl FolderState {
    fn of(folder: &Path) -> Self {
        match folder.metadata() {
            Ok(metadata) if metadata.is_dir() => Self::Present(metadata.created().ok()),
            _ => Self::Missing,
        }
    }
}

impl Watcher {
    pub fn new() -> Self {
        let (sender, events) = channel();
        Self {
            hashes: BTreeMap::new(),
            backend: start_backend(sender),
            events,
            folders: BTreeMap::new(),
            folders_checked: None,
            paths: BTreeMap::new(),
            touched: BTreeMap::new(),
        }
    }

    /// Watches `file`, which the game calls `path`. Neither it nor its folder has to exist yet. Says whether it could.
    pub fn watch(&mut self, path: &str, file: &Path) -> bool {
        let Some(file) = follow_links(file) else {
            return false;
        };
        let Some(folder) = file.parent() else {
            return false;
        };

        if !self.folders.contains_key(folder) {
            self.watch_folder(folder);
        }
        self.paths.entry(file).or_default().push(path.to_owned());
        true
    }

    fn watch_folder(&mut self, folder: &Path) {
        // This comes first, so that a replacement in between is noticed at the next check.
        let state = FolderState::of(folder);
        self.folders.insert(folder.to_owned(), state);
        if let Some(backend) = &mut self.backend {
            let _ = backend.unwatch(folder);
            // A folder that cannot be watched only loses its live reloading.
            let _ = backend.watch(folder, RecursiveMode::NonRecursive);
        }
    }

    /// Watches each folder that has appeared or been replaced. Its files may have been written before that.
    fn follow_replaced_folders(&mut self, now: Instant) {
        if self.folders_checked.is_some_and(|checked| now - checked < FOLDER_CHECK_INTERVAL) {
            return;
        }
        self.folders_checked = Some(now);

        let mut replaced = Vec::new();
        for (folder, state) in &self.folders {
            if FolderState::of(folder) != *state {
                replaced.push(folder.clone());
            }
        }
        for folder in replaced {
            self.watch_folder(&folder);
            let inside = self.paths.range(folder.clone()..).take_while(|(file, _)| file.starts_with(&folder));
            for path in inside.flat_map(|(_, paths)| paths) {
                self.touched.insert(path.clone(), now);
            }
        }
    }

    pub fn mark_touched(&mut self, path: String, now: Instant) {
        self.touched.insert(path, now);
    }

    /// The paths that have had an event, and then none for [`QUIET_TIME`].
    pub fn take_settled_paths(&mut self, now: Instant) -> Vec<String> {
        self.receive_events(now);
        self.follow_replaced_folders(now);
        let settled = self.touched.extract_if(.., |_, last_event| now - *last_event >= QUIET_TIME);
        settled.map(|(path, _)| path).collect()
    }

    fn receive_events(&mut self, now: Instant) {
        for event in self.events.try_iter().flatten() {
            // Reading a file produces events too.
            if event.kind.is_access() {
                continue;
            }
            // The system has dropped events, so any folder or file may have changed.
            if event.need_rescan() {
                for state in self.folders.values_mut() {
                    *state = FolderState::Missing;
                }
            }
            let may_end_watch = matches!(event.kind, EventKind::Remove(_) | EventKind::Modify(ModifyKind::Name(_)));
            for file in &event.paths {
                if may_end_watch && let Some(state) = self.folders.get_mut(file) {
                    *state = FolderState::Missing;
                }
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

/// The absolute path with links followed, which is how events name the file. Its last parts need not exist.
fn follow_links(file: &Path) -> Option<PathBuf> {
    let file = std::path::absolute(file).ok()?;
    if let Ok(real_file) = file.canonicalize() {
        return Some(real_file);
    }
    Some(follow_links(file.parent()?)?.join(file.file_name()?))
}
