use std::collections::BTreeSet;
use std::fs::File;
use std::io::Write;
use std::path::{Path, PathBuf};

use tickstone_assets::Assets;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::format::{Block, ENVELOPE};
use super::limits::Tally;
use super::{SIMULATION_REVISION, Tick};
use crate::session::{Setup, save_state};

const SECONDS_BETWEEN_KEYFRAMES: u64 = 30;

/// Appends a game to a file, twice in each second of play.
pub(crate) struct Recorder {
    file: File,
    path: PathBuf,
    tally: Tally,
    /// The number of the chapter's first tick.
    earliest: u64,
    /// The number of the first waiting tick.
    first: u64,
    waiting: Vec<Tick>,
    files_listed: BTreeSet<String>,
}

impl Recorder {
    pub(crate) fn create(path: &Path, setup: &Setup, sim: &Sim, needs_state: bool) -> Result<Self, Diagnostic> {
        sim.check_registered()?;
        let open = || {
            path.parent().map_or(Ok(()), std::fs::create_dir_all)?;
            let mut file = File::create(path)?;
            file.write_all(&ENVELOPE.magic).map(|()| file)
        };
        let file = open().map_err(|error| unwritable(path, &error))?;
        let mut recorder = Self {
            file,
            path: path.to_owned(),
            tally: Tally::default(),
            earliest: 0,
            first: 0,
            waiting: Vec::new(),
            files_listed: BTreeSet::new(),
        };
        let setup = Setup { origin: setup.origin.written_in(path), ..setup.clone() };
        recorder.write(&Block::Header { setup, revision: SIMULATION_REVISION })?;
        recorder.begin_chapter(sim, needs_state)?;
        Ok(recorder)
    }

    pub(crate) fn begin_chapter(&mut self, sim: &Sim, needs_state: bool) -> Result<(), Diagnostic> {
        self.flush()?;
        (self.earliest, self.first) = (sim.time.tick, sim.time.tick);
        let first_state = needs_state.then(|| save_state(sim)).transpose()?;
        self.write(&Block::Chapter { first_tick: sim.time.tick, first_hash: sim.hash(), first_state })?;
        if !needs_state {
            // Commands name entities by their handles, which another engine might deal out differently from the level.
            self.write_keyframe(sim)?;
        }
        self.list_new_files(sim)
    }

    /// Before a tick: begins a chapter if the game has been put somewhere that this one does not reach.
    pub(crate) fn prepare(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let reach = self.earliest..=self.first + self.waiting.len() as u64;
        if reach.contains(&sim.time.tick) { Ok(()) } else { self.begin_chapter(sim, true) }
    }

    /// Adds the tick that `sim` has just run, in place of any recorded from there on.
    pub(crate) fn push(&mut self, sim: &Sim, tick: Tick) -> Result<(), Diagnostic> {
        self.cut_at(sim.time.tick - 1);
        self.waiting.push(tick);
        let rate = u64::from(sim.time.rate());
        if sim.time.tick.is_multiple_of(rate.div_ceil(2)) || sim.time.tick.is_multiple_of(rate) {
            self.flush()?;
            self.list_new_files(sim)?;
        }
        if sim.time.tick.is_multiple_of(rate * SECONDS_BETWEEN_KEYFRAMES) { self.write_keyframe(sim) } else { Ok(()) }
    }

    /// Ends with the last state, against which a diverging replay is compared.
    pub(crate) fn finish(mut self, sim: &Sim) -> Result<(), Diagnostic> {
        self.flush()?;
        self.list_new_files(sim)?;
        self.write_keyframe(sim)?;
        self.write(&Block::End)
    }

    /// Takes back the ticks from number `tick` on.
    pub(crate) fn end_at(&mut self, tick: u64) -> Result<(), Diagnostic> {
        self.flush()?;
        self.first = tick.clamp(self.earliest, self.first);
        self.write(&Block::ticks(self.first, Vec::new()))
    }

    fn cut_at(&mut self, tick: u64) {
        self.first = self.first.min(tick);
        self.waiting.truncate((tick - self.first) as usize);
    }

    fn flush(&mut self) -> Result<(), Diagnostic> {
        let ticks = std::mem::take(&mut self.waiting);
        let first = self.first;
        self.first += ticks.len() as u64;
        if ticks.is_empty() { Ok(()) } else { self.write(&Block::ticks(first, ticks)) }
    }

    /// A keyframe only speeds a seek and sharpens a report, so a state that cannot be saved does not end the recording.
    fn write_keyframe(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let block = save_state(sim).map(|state| Block::Keyframe { tick: sim.time.tick, state });
        match block.and_then(|block| Ok((block.seal()?, block))) {
            Ok((sealed, block)) => self.append(&block, sealed),
            Err(problem) => {
                sim.report_once(
                    problem.with_severity(tickstone_data::Severity::Warning).note("the recording has no keyframes"),
                );
                Ok(())
            }
        }
    }

    fn list_new_files(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let mut files = sim.service::<Assets>().hashes();
        files.retain(|path, _| self.files_listed.insert(path.clone()));
        if files.is_empty() { Ok(()) } else { self.write(&Block::Content(files)) }
    }

    fn write(&mut self, block: &Block) -> Result<(), Diagnostic> {
        let sealed = block.seal().map_err(|error| error.in_file(self.path.display()))?;
        self.append(block, sealed)
    }

    fn append(&mut self, block: &Block, sealed: Vec<u8>) -> Result<(), Diagnostic> {
        let bytes = block.frame(sealed, &mut self.tally).map_err(|error| error.in_file(self.path.display()))?;
        self.file.write_all(&bytes).map_err(|error| unwritable(&self.path, &error))
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.flush();
    }
}

fn unwritable(path: &Path, error: &std::io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot write the recording: {error}"))
        .in_file(path.display())
        .help("check that the folder can be written to, and that the disk has room")
}
