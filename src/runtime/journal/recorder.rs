//! Writing a recording while the game runs.

use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity};
use tickstone_platform::fs::{self, File};
use tickstone_sim::{Command, Sim};

use super::block::{Block, ENVELOPE, frame_envelope};
use super::limits::SizeBudget;
use super::tick::RecordedTick;
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::save::save_state;
use crate::runtime::setup::Setup;

const SECONDS_BETWEEN_KEYFRAMES: u64 = 30;

/// Appends a game to a file, twice in each second of play.
pub(crate) struct Recorder {
    sink: Sink,
    path: PathBuf,
    budget: SizeBudget,
    has_keyframes: bool,
    /// The number of the chapter's first tick.
    chapter_start: u64,
    /// The number of the first tick in `pending`.
    pending_start: u64,
    /// The ticks that are not in the file yet.
    pending: Vec<RecordedTick>,
    /// The game's files whose hashes are in the recording.
    listed_files: BTreeSet<String>,
}

enum Sink {
    File(File),
    /// For a recording that replaces another, and so must be whole before it is written.
    Memory(Vec<u8>),
}

impl Recorder {
    /// `needs_state` says that loading the level would not give the present state, so the file has to hold it.
    pub(crate) fn create(path: &Path, setup: &Setup, sim: &Sim, needs_state: bool) -> Result<Self, Diagnostic> {
        sim.check_registered()?;
        let file = create_file(path).map_err(|error| unwritable(path, &error))?;
        Self::new(Sink::File(file), path, true).begin(setup, sim, needs_state)
    }

    /// Like [`create`](Self::create), but only collects the bytes that belong at `path`.
    pub(crate) fn in_memory(path: &Path, setup: &Setup, sim: &Sim, needs_state: bool) -> Result<Self, Diagnostic> {
        sim.check_registered()?;
        Self::new(Sink::Memory(ENVELOPE.magic.to_vec()), path, true).begin(setup, sim, needs_state)
    }

    /// Like [`in_memory`](Self::in_memory), for a game that is being played and must not stop to save its state.
    pub(super) fn without_keyframes(
        path: &Path,
        setup: &Setup,
        sim: &Sim,
        needs_state: bool,
    ) -> Result<Self, Diagnostic> {
        sim.check_registered()?;
        Self::new(Sink::Memory(ENVELOPE.magic.to_vec()), path, false).begin(setup, sim, needs_state)
    }

    fn new(sink: Sink, path: &Path, has_keyframes: bool) -> Self {
        Self {
            sink,
            path: path.to_owned(),
            budget: SizeBudget::default(),
            has_keyframes,
            chapter_start: 0,
            pending_start: 0,
            pending: Vec::new(),
            listed_files: BTreeSet::new(),
        }
    }

    fn begin(mut self, setup: &Setup, sim: &Sim, needs_state: bool) -> Result<Self, Diagnostic> {
        let setup = Setup { origin: setup.origin.written_in(&self.path), ..setup.clone() };
        self.write(&Block::Header { setup, revision: SIMULATION_REVISION })?;
        self.begin_chapter(sim, needs_state)?;
        Ok(self)
    }

    pub(crate) fn begin_chapter(&mut self, sim: &Sim, needs_state: bool) -> Result<(), Diagnostic> {
        self.flush()?;
        self.chapter_start = sim.time.tick;
        self.pending_start = sim.time.tick;

        let first_state = if needs_state { Some(save_state(sim)?) } else { None };
        self.write(&Block::Chapter { first_tick: sim.time.tick, first_hash: sim.hash(), first_state })?;
        if !needs_state {
            // Commands name entities by handle. Another version of the engine might give a level's entities other
            // handles, so an unchecked replay starts from this keyframe.
            self.write_keyframe(sim)?;
        }
        self.list_new_files(sim)
    }

    /// Call before each tick. Begins a new chapter if the game has been moved to a tick outside this one.
    pub(crate) fn prepare(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let chapter_end = self.pending_start + self.pending.len() as u64;
        if !(self.chapter_start..=chapter_end).contains(&sim.time.tick) {
            self.begin_chapter(sim, true)?;
        }
        Ok(())
    }

    /// Adds the tick that `sim` has just run, in place of any recorded from there on.
    pub(crate) fn push(&mut self, sim: &Sim, tick: RecordedTick) -> Result<(), Diagnostic> {
        let ticks_done = sim.time.tick;
        let number = ticks_done - 1;
        self.pending_start = self.pending_start.min(number);
        self.pending.truncate((number - self.pending_start) as usize);
        self.pending.push(tick);

        // At an odd rate the half seconds miss the whole ones, and a keyframe needs its ticks written before it.
        let rate = u64::from(sim.time.rate());
        if ticks_done.is_multiple_of(rate.div_ceil(2)) || ticks_done.is_multiple_of(rate) {
            self.flush()?;
            self.list_new_files(sim)?;
        }
        if ticks_done.is_multiple_of(rate * SECONDS_BETWEEN_KEYFRAMES) {
            self.write_keyframe(sim)?;
        }
        Ok(())
    }

    /// Ends with the last state, against which a diverging replay is compared.
    pub(crate) fn finish(mut self, sim: &Sim) -> Result<(), Diagnostic> {
        self.write_end(sim)
    }

    /// Like [`finish`](Self::finish), and returns what a recorder [in memory](Self::in_memory) has collected.
    pub(crate) fn finish_in_memory(mut self, sim: &Sim) -> Result<Vec<u8>, Diagnostic> {
        self.write_end(sim)?;
        match &mut self.sink {
            Sink::Memory(bytes) => Ok(std::mem::take(bytes)),
            Sink::File(_) => Ok(Vec::new()),
        }
    }

    /// What a recorder in memory has written until now.
    pub(super) fn collected(&self) -> &[u8] {
        match &self.sink {
            Sink::Memory(bytes) => bytes,
            Sink::File(_) => &[],
        }
    }

    /// A copy of that with every tick, and then with the number and the commands of one that has not ended.
    pub(super) fn so_far(&mut self, running: Option<&(u64, Vec<Command>)>) -> Result<Vec<u8>, Diagnostic> {
        self.flush()?;
        let mut bytes = self.collected().to_vec();
        if let Some(running) = running {
            let block =
                Block::Ticks { first: running.0, hashes: Vec::new(), commands: BTreeMap::from([running.clone()]) };
            bytes.extend(frame_envelope(&block.seal()?));
        }
        Ok(bytes)
    }

    fn write_end(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        self.flush()?;
        self.list_new_files(sim)?;
        self.write_keyframe(sim)?;
        self.write(&Block::End)
    }

    fn flush(&mut self) -> Result<(), Diagnostic> {
        if self.pending.is_empty() {
            return Ok(());
        }
        let first = self.pending_start;
        let ticks = std::mem::take(&mut self.pending);
        self.pending_start += ticks.len() as u64;
        self.write(&Block::ticks(first, ticks))
    }

    /// This revision replays without keyframes, so a state that cannot be saved does not end the recording.
    fn write_keyframe(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        if !self.has_keyframes {
            return Ok(());
        }
        match seal_keyframe(sim) {
            Ok((block, sealed)) => self.append(&block, &sealed),
            Err(problem) => {
                sim.report_once(problem.with_severity(Severity::Warning).note("the recording has no keyframes"));
                Ok(())
            }
        }
    }

    fn list_new_files(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let mut files = sim.service::<Assets>().hashes();
        files.retain(|path, _| !self.listed_files.contains(path));
        if files.is_empty() {
            return Ok(());
        }
        self.listed_files.extend(files.keys().cloned());
        self.write(&Block::Content(files))
    }

    fn write(&mut self, block: &Block) -> Result<(), Diagnostic> {
        let sealed = block.seal().map_err(|error| error.in_file(self.path.display()))?;
        self.append(block, &sealed)
    }

    /// Fails, and writes nothing, if the file would become too large to open.
    fn append(&mut self, block: &Block, sealed: &[u8]) -> Result<(), Diagnostic> {
        let in_file = |error: Diagnostic| error.in_file(self.path.display());
        self.budget.add_envelope(sealed).map_err(in_file)?;
        self.budget.add_block(block).map_err(in_file)?;
        let out: &mut dyn Write = match &mut self.sink {
            Sink::File(file) => file,
            Sink::Memory(bytes) => bytes,
        };
        out.write_all(&frame_envelope(sealed)).map_err(|error| unwritable(&self.path, &error))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}

fn create_file(path: &Path) -> io::Result<File> {
    if let Some(folder) = path.parent() {
        fs::create_dir_all(folder)?;
    }
    let mut file = File::create(path)?;
    file.write_all(&ENVELOPE.magic)?;
    Ok(file)
}

fn seal_keyframe(sim: &Sim) -> Result<(Block, Vec<u8>), Diagnostic> {
    let block = Block::Keyframe { tick: sim.time.tick, state: save_state(sim)? };
    let sealed = block.seal()?;
    Ok((block, sealed))
}

fn unwritable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the recording: {error}"))
        .in_file(path.display())
        .help("check that the folder can be written to, and that the disk has room")
}
