//! What a packed game does when it panics: it leaves a log and a recording, and tells the player where.
#![allow(clippy::disallowed_methods, reason = "the clock only names the files")]

use std::backtrace::Backtrace;
use std::collections::BTreeSet;
use std::env::consts::{ARCH, OS};
use std::panic::{self, AssertUnwindSafe, PanicHookInfo};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use tickstone_data::{Diagnostic, write_atomically};
use tickstone_platform::{SystemTime, fs};

use super::console::Console;
use super::{alert, recent_lines};
use crate::game::Game;
use crate::runtime::content::Origin;
use crate::runtime::journal::CrashRecorder;
use crate::runtime::session::slots::user_folder;
use crate::runtime::stamp::Stamp;

/// In the user's folder. No slot or project has a dot in its name.
const FOLDER: &str = "crash.reports";
const MAX_REPORTS: usize = 5;
/// A panic may bring on another while it unwinds, and a loader survives its own. So a log has the last few.
const MAX_PANICS: usize = 4;

/// Runs `play`, which finds a recorder for its session in the console. A panic is reported, and then goes on its way.
pub(crate) fn guard<R>(game: &Game, version: &str, console: &mut Console, play: impl FnOnce(&mut Console) -> R) -> R {
    let recorder = Arc::new(Mutex::new(CrashRecorder::default()));
    let report = Arc::new(Mutex::new(Report::new(game, version, recorder.clone())));
    write_at_each_panic(report.clone(), console.alert_title.is_some());

    console.crash_recorder = Some(recorder);
    match panic::catch_unwind(AssertUnwindSafe(|| play(console))) {
        Ok(result) => {
            report.lock().unwrap_or_else(PoisonError::into_inner).withdraw();
            result
        }
        // Only now is it certain that nothing has caught it. The window has closed, and let go of the pointer.
        Err(panic) => {
            report.lock().unwrap_or_else(PoisonError::into_inner).tell_player(console.alert_title.is_some());
            panic::resume_unwind(panic)
        }
    }
}

/// The hook writes the files, since a second panic while the first unwinds ends the process at once.
fn write_at_each_panic(report: Arc<Mutex<Report>>, shows_alerts: bool) {
    let usual_hook = panic::take_hook();
    panic::set_hook(Box::new(move |panic| {
        let mut report = report.lock().unwrap_or_else(PoisonError::into_inner);
        report.add(panic);
        if cfg!(panic = "abort") {
            report.tell_player(shows_alerts);
        }
        // This comes last, as in a browser it ends the page's game.
        usual_hook(panic);
    }));
}

struct Report {
    title: String,
    /// The first lines of the log.
    heading: String,
    /// The files' path, without an extension. It is `None` if the user has no folders.
    stem: Option<PathBuf>,
    recorder: Arc<Mutex<CrashRecorder>>,
    /// The message and the backtrace of each.
    panics: Vec<(String, String)>,
    log: Result<PathBuf, Diagnostic>,
    recording: Option<PathBuf>,
}

impl Report {
    fn new(game: &Game, version: &str, recorder: Arc<Mutex<CrashRecorder>>) -> Self {
        let title = game.title();
        let heading = format!("{title} {version}\nTickstone {} on {ARCH} {OS}", Stamp::of_this_program().engine());
        let started = SystemTime::now().duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default().as_millis();
        let folder = user_folder(game, &Origin::Nothing).map(|folder| std::path::absolute(&folder).unwrap_or(folder));
        let stem = folder.map(|folder| folder.join(FOLDER).join(format!("crash-{started}")));
        let log = Err(Diagnostic::error("the user has no folder for it"));
        Self { title, heading, stem, recorder, panics: Vec::new(), log, recording: None }
    }

    fn add(&mut self, panic: &PanicHookInfo) {
        if self.panics.len() == MAX_PANICS {
            self.panics.remove(0);
        }
        self.panics
            .push((shortened(panic.to_string(), 1000), shortened(Backtrace::force_capture().to_string(), 1 << 16)));

        let Some(stem) = self.stem.clone() else { return };
        // This panic may yet be survived, so it costs no other report its place.
        remove_old_reports(&stem, MAX_REPORTS);
        let recording = self.write_recording(stem.with_extension("replay"));

        let mut log = format!("{}\n\n", self.heading);
        if let Err(problem) = &recording {
            log += &format!("There is no recording: {}\n\n", problem.message());
        }
        for (message, backtrace) in &self.panics {
            log += &format!("{message}\n\n{backtrace}\n");
        }
        log += &format!("The last output:\n{}\n", recent_lines::joined());

        let file = stem.with_extension("log");
        self.log = write_atomically(&file, log.as_bytes()).map(|()| file);
        self.recording = recording.ok();
    }

    fn write_recording(&self, file: PathBuf) -> Result<PathBuf, Diagnostic> {
        // To wait would be to hang, if it is this thread that holds the lock.
        let mut recorder = self.recorder.try_lock().map_err(|_| Diagnostic::error("the panic came while recording"))?;
        write_atomically(&file, &recorder.recording()?)?;
        Ok(file)
    }

    /// For a game that has survived its panics.
    fn withdraw(&self) {
        for file in self.log.iter().chain(&self.recording) {
            let _ = fs::remove_file(file);
        }
    }

    fn tell_player(&self, shows_alerts: bool) {
        if let Some(stem) = &self.stem {
            remove_old_reports(stem, MAX_REPORTS - 1);
        }
        let mut text = format!("Sorry, {} has crashed.", self.title);
        if let Some((message, _)) = self.panics.last() {
            text += &format!("\n\nIt {message}");
        }
        let mut files = match &self.log {
            Ok(log) => format!("Please send its makers:\n{}", log.display()),
            Err(problem) => format!("No log could be kept: {}", problem.message()),
        };
        if let Some(recording) = &self.recording {
            files += &format!("\n{}", recording.display());
        }

        Console::default().note_lines(format!("{text}\n\n{files}"));
        if shows_alerts {
            alert::show_crash(&self.title, &text, &files, self.recording.as_deref());
        }
    }
}

fn shortened(mut text: String, max_bytes: usize) -> String {
    text.truncate(text.floor_char_boundary(max_bytes));
    text
}

/// Leaves `kept` reports beside the one at `new`. The names sort by age.
fn remove_old_reports(new: &Path, kept: usize) {
    let Ok(entries) = fs::read_dir(new.with_file_name("")) else { return };
    let mut stems = BTreeSet::new();
    for entry in entries.flatten() {
        let stem = entry.path().with_extension("");
        if entry.file_name().to_string_lossy().starts_with("crash-") && stem != new {
            stems.insert(stem);
        }
    }
    for stem in stems.iter().rev().skip(kept) {
        for extension in ["log", "replay"] {
            let _ = fs::remove_file(stem.with_extension(extension));
        }
    }
}
