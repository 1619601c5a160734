//! A game being played. All input reaches its `Sim` through a session, so that it can be recorded and rewound.

#[cfg(test)]
mod between_ticks_tests;
mod corrections;
mod online;
mod opening;
mod player_side;
pub(crate) mod slots;
mod timeline;

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_level::LevelLoad;
use tickstone_sim::{Command, Output, Sim, Snapshot};

use super::input_list::InputList;
use super::journal::{Chapter, CrashRecorder, RecordedTick, Recorder};
use super::profile::Profile;
use super::save::{SaveFile, load_state};
use super::setup::Setup;
use crate::game::Game;
use crate::local::PlayerSide;
use timeline::Timeline;

/// A running game, with its journal.
///
/// ```
/// use tickstone::prelude::*;
///
/// fn count_jumps(sim: &mut Sim) {
///     if sim.input.just_pressed("Jump") {
///         *sim.resource_mut::<u32>() += 1;
///     }
/// }
///
/// let mut session = Game::new().resource::<u32>("Jumps").system(count_jumps).start()?;
/// session.queue(Command::input("Jump", [1.0, 0.0]));
/// session.run(60)?;
/// assert_eq!(*session.sim().resource::<u32>(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
#[doc(alias("runner", "game loop"))]
pub struct Session {
    sim: Sim,
    pub(crate) side: PlayerSide,
    /// Set while this machine has no player: on a dedicated server, and on a guest's until it has a seat.
    pub(crate) are_frames_held: bool,
    pub(crate) setup: Setup,
    pub(crate) game_title: String,
    /// Where slots and settings are kept, unless the user has no folders.
    user_folder: Option<PathBuf>,
    /// What the first level's `on_start` asked to save, load or quit.
    opening_requests: Vec<Output>,
    /// The slot that was last loaded, and its tick, unless a save has been made since.
    last_load: Option<(String, u64)>,
    pending_start: Option<PendingStart>,
    /// Whether the state came from a save, so that a recording must hold it.
    is_resumed: bool,
    queued: Vec<Command>,
    output: Vec<Output>,
    timeline: Option<Timeline>,
    /// Whether there was a timeline before network play, which has none.
    is_history_suspended: bool,
    recorder: Option<Recorder>,
    /// A packed game's, which it shares with the panic hook.
    pub(crate) crash_recorder: Option<Arc<Mutex<CrashRecorder>>>,
    wants_to_quit: bool,
    /// If loading and rewinding are refused, why: "during network play", for one.
    pub(crate) lock_reason: Option<&'static str>,
    /// While there is one, it times every tick.
    pub(crate) profile: Option<Profile>,
    /// The same, for every frame of the player's side.
    pub(crate) local_profile: Option<Profile>,
}

/// A session whose first level is still loading. No tick runs until it has loaded, so no journal holds its timing.
struct PendingStart {
    game: Game,
    level: Option<LevelLoad>,
    /// Where to record, once there is a game.
    recording: Option<PathBuf>,
}

impl Session {
    /// The game as it is now.
    pub fn sim(&self) -> &Sim {
        &self.sim
    }

    /// The game, to change directly. The journal does not see such a change, so a recording or a rewind loses it.
    pub fn sim_mut(&mut self) -> &mut Sim {
        &mut self.sim
    }

    /// Adds a command to the next tick.
    pub fn queue(&mut self, command: Command) {
        self.queued.push(command);
    }

    pub(crate) fn has_queued(&self) -> bool {
        !self.queued.is_empty() || self.side.has_sent()
    }

    /// Runs one tick with the queued commands. After a [`seek`](Self::seek), this replaces the old future.
    ///
    /// It fails only if the recording cannot be written. A script's errors are [output](Self::take_output).
    /// Unlike [`run`](Self::run), it runs no frame of the player's side.
    pub fn step(&mut self) -> Result<(), Diagnostic> {
        let mut commands = self.take_unsent();
        self.run_tick(&commands)?;
        // Hand the list back, so that a steady tick does not allocate.
        commands.clear();
        self.queued = commands;
        Ok(())
    }

    /// The real time from one tick to the next in a network game, which runs at 1/8 to 16 times its usual speed.
    pub fn tick_interval(&self) -> Duration {
        let time = self.sim.time;
        let scale = if time.scale.is_nan() { 1.0 } else { time.scale.clamp(1.0 / 8.0, 16.0) };
        Duration::try_from_secs_f32(time.dt / scale).unwrap_or_default().max(Duration::from_micros(50))
    }

    /// Runs and journals a tick, and carries out what it asks for. Returns its hash, if one was computed.
    fn run_tick(&mut self, commands: &[Command]) -> Result<Option<u64>, Diagnostic> {
        self.handle_opening_requests();
        for output in self.sim.take_output() {
            self.handle_output(output);
        }
        self.keep_present_in_history();
        if let Some(recorder) = &mut self.recorder {
            recorder.prepare(&self.sim)?;
        }
        self.record_for_crash(|recorder| recorder.begin_tick(&self.setup, &self.sim, self.is_resumed, commands));

        self.step_sim(commands);
        let hash = self.journal_tick(commands)?;
        if !self.are_frames_held {
            self.side.receive(self.side.events_to_keep(&self.sim));
        }
        for output in self.sim.take_output() {
            match output {
                Output::Load(slot) => self.load_slot_after_tick(&slot),
                other => self.handle_output(other),
            }
        }
        Ok(hash)
    }

    /// Adds the tick that has just run to the recording and the history. Returns its hash, unless there is neither.
    fn journal_tick(&mut self, commands: &[Command]) -> Result<Option<u64>, Diagnostic> {
        if self.recorder.is_none() && self.timeline.is_none() && self.crash_recorder.is_none() {
            return Ok(None);
        }
        let hash = self.sim.hash();
        self.record_for_crash(|recorder| recorder.end_tick(&self.sim, hash));
        if let Some(recorder) = &mut self.recorder {
            recorder.push(&self.sim, RecordedTick { commands: commands.to_vec(), hash })?;
        }
        if let Some(timeline) = &mut self.timeline
            && let Err(problem) = timeline.push(&self.sim, RecordedTick { commands: commands.to_vec(), hash })
        {
            self.give_up_history(problem);
        }
        Ok(Some(hash))
    }

    /// Runs `ticks` ticks, even if the game asks to quit, each after a frame of the player's side. Fails at the first
    /// error that a script or a system reports.
    pub fn run(&mut self, ticks: u64) -> Result<(), Diagnostic> {
        self.run_with_input(ticks, &InputList::default())
    }

    /// Like [`run`](Self::run), with input. A misspelt field in the list is a warning in the output.
    pub fn run_with_input(&mut self, ticks: u64, input: &InputList) -> Result<(), Diagnostic> {
        for warning in input.warnings() {
            self.sim.report_once(warning.clone());
        }
        self.handle_opening_requests();
        self.take_first_error(0)?;

        for _ in 0..ticks {
            let already_checked = self.output.len();
            self.queue_input(input, None);
            self.step()?;
            self.take_first_error(already_checked)?;
        }
        Ok(())
    }

    /// Fails with the first error in the output from index `start` on, and removes it from there.
    fn take_first_error(&mut self, start: usize) -> Result<(), Diagnostic> {
        for index in start..self.output.len() {
            if let Output::Diagnostic(problem) = &self.output[index]
                && problem.is_error()
            {
                let error = problem.clone();
                self.output.remove(index);
                return Err(error);
            }
        }
        Ok(())
    }

    /// Removes and returns the lines printed and the problems reported so far.
    pub fn take_output(&mut self) -> Vec<Output> {
        self.output.extend(self.sim.take_output());
        std::mem::take(&mut self.output)
    }

    /// Whether the game has asked to end.
    pub fn wants_to_quit(&self) -> bool {
        self.wants_to_quit
    }

    /// Carries out a request to save, load or quit. Any other output is kept for [`take_output`](Self::take_output).
    pub(crate) fn handle_output(&mut self, output: Output) {
        match output {
            Output::Save(slot) => self.save_slot(&slot, ""),
            Output::SaveWithLabel { slot, label } => self.save_slot(&slot, &label),
            Output::Load(slot) => self.load_slot(&slot),
            Output::Quit => self.wants_to_quit = true,
            other => self.output.push(other),
        }
    }

    /// Writes the whole game to a file. A failure leaves the old file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        SaveFile::write(&self.sim, &self.setup.origin, path.as_ref())
    }

    /// Continues from a save of the same game, with a new history. A failure changes nothing.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        self.load_file(path.as_ref())
    }

    /// What [`save`](Self::save) would write, for a game that stores its saves itself.
    pub fn save_to_bytes(&self) -> Result<Vec<u8>, Diagnostic> {
        SaveFile::to_bytes(&self.sim, &self.setup.origin, "")
    }

    /// Like [`load`](Self::load), with the contents of a save.
    pub fn load_from_bytes(&mut self, bytes: &[u8]) -> Result<(), Diagnostic> {
        self.check_unlocked("a save cannot be loaded")?;
        self.resume(&SaveFile::from_bytes(bytes)?.state)
    }

    fn load_file(&mut self, path: &Path) -> Result<(), Diagnostic> {
        self.check_unlocked("a save cannot be loaded")?;
        let saved = SaveFile::open(path)?;
        self.resume(&saved.state).map_err(|error| error.in_file(path.display()))
    }

    /// Continues from a saved state.
    pub(super) fn resume(&mut self, saved: &Value) -> Result<(), Diagnostic> {
        load_state(&mut self.sim, saved)?;
        self.begin_new_course()
    }

    /// Call it when the game has been replaced by one that the journal does not lead to.
    pub(crate) fn begin_new_course(&mut self) -> Result<(), Diagnostic> {
        self.is_resumed = true;
        self.restart_history();
        self.record_for_crash(|recorder| recorder.begin_chapter(&self.sim));
        if let Some(recorder) = &mut self.recorder {
            recorder.begin_chapter(&self.sim, true)?;
        }
        Ok(())
    }

    /// Records from now on, in place of any file at `path`. The file is kept up to date, so it survives a crash.
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        self.start_recording(path.as_ref())
    }

    fn start_recording(&mut self, path: &Path) -> Result<(), Diagnostic> {
        if let Some(pending) = &mut self.pending_start {
            pending.recording = Some(path.to_owned());
            return Ok(());
        }
        self.finish_recording()?;
        let needs_state = self.is_resumed || self.sim.time.tick > 0;
        self.recorder = Some(Recorder::create(path, &self.setup, &self.sim, needs_state)?);
        Ok(())
    }

    /// Completes the recording, if there is one. Dropping the session does too, but cannot say if that failed.
    pub fn finish_recording(&mut self) -> Result<(), Diagnostic> {
        match self.recorder.take() {
            Some(recorder) => recorder.finish(&self.sim),
            None => Ok(()),
        }
    }

    /// Keeps the past from now on, for [`seek`](Self::seek). It costs a hash a tick, and about 150 snapshots at most.
    pub fn keep_history(&mut self) -> Result<(), Diagnostic> {
        if self.timeline.is_none() {
            self.timeline = Some(Timeline::new(&self.sim)?);
        }
        Ok(())
    }

    /// The ticks that [`seek`](Self::seek) can reach.
    pub fn history(&self) -> RangeInclusive<u64> {
        match &self.timeline {
            Some(timeline) => timeline.range(),
            None => self.sim.time.tick..=self.sim.time.tick,
        }
    }

    /// Goes backwards or forwards to the nearest tick in the [`history`](Self::history), printing nothing on the way.
    pub fn seek(&mut self, tick: u64) -> Result<(), Diagnostic> {
        self.check_unlocked("the game cannot be rewound")?;
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        let range = timeline.range();
        let target = tick.clamp(*range.start(), *range.end());

        // Keep the output from before the seek, and drop that of the ticks which it runs again.
        self.output.extend(self.sim.take_output());
        let result = timeline.seek(&mut self.sim, target);
        self.sim.take_output();
        result
    }

    /// Ends the history at the present tick, so that there is nothing to [`redo`](Self::redo).
    pub(crate) fn forget_future(&mut self) {
        if let Some(timeline) = &mut self.timeline {
            timeline.truncate(self.sim.time.tick);
        }
    }

    /// Runs the next tick of the history as it went before, and says whether there was one.
    /// It fails if the hash is not what it was.
    pub(crate) fn redo(&mut self) -> Result<bool, Diagnostic> {
        let Some(timeline) = &self.timeline else { return Ok(false) };
        let Some(tick) = timeline.tick(self.sim.time.tick).cloned() else { return Ok(false) };
        self.run_recorded_tick(&tick)?;
        tick.check(&self.sim)?;
        Ok(true)
    }

    /// Runs a tick from a journal. Its requests to save, load or quit are dropped: they had their effect at the time.
    pub(super) fn run_recorded_tick(&mut self, tick: &RecordedTick) -> Result<(), Diagnostic> {
        self.opening_requests.clear();
        self.step_sim(&tick.commands);
        self.side.receive(self.side.events_to_keep(&self.sim));
        for output in self.sim.take_output() {
            if matches!(output, Output::Print(_) | Output::Log(_) | Output::Diagnostic(_)) {
                self.output.push(output);
            }
        }
        if let Some(timeline) = &mut self.timeline {
            timeline.snapshot_if_due(&self.sim)?;
        }
        Ok(())
    }

    /// Begins a new history whose future is a recording's ticks.
    pub(super) fn set_future(&mut self, chapter: &Chapter) -> Result<(), Diagnostic> {
        let mut timeline = Timeline::new(&self.sim)?;
        timeline.set_future(chapter);
        self.timeline = Some(timeline);
        Ok(())
    }

    /// Goes back to a snapshot of this session, as rollback does. The next steps replace what was recorded since.
    ///
    /// With a recording or a history, it must be of the present course of the game. One from before a
    /// [`load`](Self::load), or from ticks that have been replaced, is not noticed, and a replay then diverges.
    pub fn restore(&mut self, snapshot: &Snapshot) {
        self.sim.restore(snapshot);
        self.keep_present_in_history();
    }

    /// Begins the history anew if the game has been put outside it.
    fn keep_present_in_history(&mut self) {
        if !self.history().contains(&self.sim.time.tick) {
            self.restart_history();
        }
    }

    fn restart_history(&mut self) {
        if let Some(timeline) = &mut self.timeline {
            match Timeline::new(&self.sim) {
                Ok(new) => *timeline = new,
                Err(problem) => self.give_up_history(problem.with_severity(Severity::Warning)),
            }
        }
    }

    fn give_up_history(&mut self, problem: Diagnostic) {
        self.timeline = None;
        self.sim.report(problem.note("rewinding and the timeline are off from here on"));
    }

    fn record_for_crash(&self, record: impl FnOnce(&mut CrashRecorder)) {
        if let Some(recorder) = &self.crash_recorder
            && let Ok(mut recorder) = recorder.lock()
        {
            record(&mut recorder);
        }
    }

    fn step_sim(&mut self, commands: &[Command]) {
        match self.profile.take() {
            Some(profile) => self.profile = Some(self.sim.probed(profile, |sim| sim.step(commands))),
            None => self.sim.step(commands),
        }
    }

    fn check_unlocked(&self, refused: &str) -> Result<(), Diagnostic> {
        match self.lock_reason {
            Some(reason) => Err(Diagnostic::warning(format!("{refused} {reason}"))),
            None => Ok(()),
        }
    }
}

impl fmt::Debug for Session {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Session")
            .field("tick", &self.sim.time.tick)
            .field("history", &self.history())
            .field("is_recording", &self.recorder.is_some())
            .finish_non_exhaustive()
    }
}

impl Drop for Session {
    fn drop(&mut self) {
        self.write_settings();
        // A panic leaves the state in the middle of a tick, so the recorder then writes only the ticks that it has.
        if !std::thread::panicking() {
            let _ = self.finish_recording();
        }
    }
}
