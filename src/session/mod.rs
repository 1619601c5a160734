//! A game being played: the one door through which the outside world reaches its `Sim`.

mod launch;
mod migration;
mod opening;
mod slots;
mod timeline;

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use tickstone_data::{Diagnostic, Severity, Value};
use tickstone_sim::{Command, Output, Sim, Snapshot};

pub use launch::Launch;
pub(crate) use launch::{SaveFile, Setup};
pub use migration::Migration;
pub(crate) use migration::{Migrations, load_state, save_state};
use opening::Opening;
use timeline::Timeline;

use crate::InputList;
use crate::profile::Profile;
use crate::recording::{Chapter, Recorder, Tick};

/// A running game, with its journal.
///
/// ```
/// use tickstone::prelude::*;
///
/// let mut session = Game::new().resource::<u32>("Jumps").system(count_jumps).start()?;
/// fn count_jumps(sim: &mut Sim) {
///     *sim.resource_mut::<u32>() += u32::from(sim.input.just_pressed("Jump"));
/// }
///
/// session.queue(Command::input("Jump", [1.0, 0.0]));
/// session.run(60)?;
/// assert_eq!(*session.sim().resource::<u32>(), 1);
/// # Ok::<(), Diagnostic>(())
/// ```
pub struct Session {
    sim: Sim,
    pub(crate) setup: Setup,
    slot_folder: PathBuf,
    opening: Option<Opening>,
    /// Whether the state came from a save, so that a recording must hold it.
    resumed: bool,
    queued: Vec<Command>,
    output: Vec<Output>,
    timeline: Option<Timeline>,
    recorder: Option<Recorder>,
    wants_to_quit: bool,
    /// Why saves may not be loaded or the past rewritten, if they may not.
    pub(crate) locked: Option<&'static str>,
    /// While there is one, it times every tick.
    pub(crate) profile: Option<Profile>,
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

    #[cfg(feature = "window")]
    pub(crate) fn has_queued(&self) -> bool {
        !self.queued.is_empty()
    }

    /// Runs one tick with the queued commands. After a [`seek`](Self::seek), this replaces the old future.
    ///
    /// It fails only if the recording cannot be written. A script's errors are [output](Self::take_output).
    pub fn step(&mut self) -> Result<(), Diagnostic> {
        self.step_without_acting().map(|(output, _)| output.into_iter().for_each(|output| self.act_on(output)))
    }

    /// Gives the tick's output, for [`act_on`](Self::act_on) once it is sure that the tick will not be undone, and the
    /// hash after it, if that had to be worked out.
    pub(crate) fn step_without_acting(&mut self) -> Result<(Vec<Output>, Option<u64>), Diagnostic> {
        self.sim.take_output().into_iter().for_each(|output| self.act_on(output));
        self.keep_present_in_history();
        self.recorder.iter_mut().try_for_each(|recorder| recorder.prepare(&self.sim))?;

        let mut commands = std::mem::take(&mut self.queued);
        self.step_sim(&commands);
        let hash = (self.timeline.is_some() || self.recorder.is_some()).then(|| self.sim.hash());
        if let Some(hash) = hash {
            let tick = || Tick { commands: commands.clone(), hash };
            self.recorder.iter_mut().try_for_each(|recorder| recorder.push(&self.sim, tick()))?;
            if let Some(Err(problem)) = self.timeline.as_mut().map(|timeline| timeline.push(&self.sim, tick())) {
                self.give_up_history(problem);
            }
        }
        // The queue keeps its memory.
        commands.clear();
        self.queued = commands;
        Ok((self.sim.take_output(), hash))
    }

    /// Runs `ticks` ticks, even if the game asks to quit, and fails at the first error that a script or a system reports.
    pub fn run(&mut self, ticks: u64) -> Result<(), Diagnostic> {
        self.run_with_input(ticks, &InputList::default())
    }

    /// Like [`run`](Self::run), with input. A misspelt field in the list is a warning in the output.
    pub fn run_with_input(&mut self, ticks: u64, input: &InputList) -> Result<(), Diagnostic> {
        input.warnings().iter().for_each(|warning| self.sim.report_once(warning.clone()));
        let mut checked = 0;
        for _ in 0..ticks {
            self.take_error(&mut checked)?;
            self.queued.extend(input.commands(&self.sim));
            self.step()?;
        }
        self.take_error(&mut checked)
    }

    fn take_error(&mut self, checked: &mut usize) -> Result<(), Diagnostic> {
        let is_error = |output: &mut Output| matches!(output, Output::Diagnostic(problem) if problem.is_error());
        if let Some(Output::Diagnostic(error)) = self.output.extract_if(*checked.., is_error).next() {
            return Err(error);
        }
        *checked = self.output.len();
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

    pub(crate) fn act_on(&mut self, output: Output) {
        let done = match output {
            Output::Save(slot) => slots::path(&self.slot_folder, &slot).and_then(|path| self.save(path)),
            Output::Load(slot) => slots::existing(&self.slot_folder, &slot).and_then(|path| self.load(path)),
            Output::Quit => return self.wants_to_quit = true,
            other => return self.output.push(other),
        };
        self.output.extend(done.err().map(Output::Diagnostic));
    }

    /// Writes the whole game to a file. A failure leaves the old file as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        SaveFile::write(&self.sim, &self.setup.origin, path.as_ref())
    }

    /// Continues from a save of the same game, with a new history. A failure changes nothing.
    pub fn load(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        let path = path.as_ref();
        self.check_unlocked("a save cannot be loaded")?;
        self.resume(&SaveFile::open(path)?.state).map_err(|error| error.in_file(path.display()))
    }

    pub(crate) fn resume(&mut self, saved: &Value) -> Result<(), Diagnostic> {
        load_state(&mut self.sim, saved)?;
        self.resumed = true;
        self.restart_history();
        self.recorder.iter_mut().try_for_each(|recorder| recorder.begin_chapter(&self.sim, true))
    }

    /// Records from now on, in place of any file at `path`. The file is kept up to date, so it survives a crash.
    pub fn record(&mut self, path: impl AsRef<Path>) -> Result<(), Diagnostic> {
        if let Some(opening) = &mut self.opening {
            opening.recording = Some(path.as_ref().to_owned());
            return Ok(());
        }
        self.finish_recording()?;
        let needs_state = self.resumed || self.sim.time.tick > 0;
        self.recorder = Some(Recorder::create(path.as_ref(), &self.setup, &self.sim, needs_state)?);
        Ok(())
    }

    /// Completes the recording, if there is one. Dropping the session does too, but cannot say if that failed.
    pub fn finish_recording(&mut self) -> Result<(), Diagnostic> {
        self.recorder.take().map_or(Ok(()), |recorder| recorder.finish(&self.sim))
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
        self.timeline.as_ref().map_or(self.sim.time.tick..=self.sim.time.tick, Timeline::range)
    }

    /// Goes backwards or forwards to the nearest tick in the [`history`](Self::history), printing nothing on the way.
    pub fn seek(&mut self, tick: u64) -> Result<(), Diagnostic> {
        self.check_unlocked("the game cannot be rewound")?;
        let Some(timeline) = &mut self.timeline else { return Ok(()) };
        self.output.extend(self.sim.take_output());
        let result = timeline.seek(&mut self.sim, tick.clamp(*timeline.range().start(), *timeline.range().end()));
        self.sim.take_output();
        result
    }

    /// Ends the history at the present tick, so that there is nothing to [`redo`](Self::redo).
    #[cfg(feature = "window")]
    pub(crate) fn forget_future(&mut self) {
        self.timeline.iter_mut().for_each(|timeline| timeline.cut_at(self.sim.time.tick));
    }

    /// Runs the next tick of the history as it went before, and says whether there was one.
    /// It fails if the hash is not what it was.
    #[cfg(feature = "window")]
    pub(crate) fn redo(&mut self) -> Result<bool, Diagnostic> {
        let next = self.timeline.as_ref().and_then(|timeline| timeline.tick(self.sim.time.tick));
        let Some(tick) = next.cloned() else { return Ok(false) };
        self.repeat(&tick)?;
        tick.check(&self.sim).map(|()| true)
    }

    /// Runs a recorded tick, in which a request to save, load or quit has already had its effect.
    pub(crate) fn repeat(&mut self, tick: &Tick) -> Result<(), Diagnostic> {
        self.step_sim(&tick.commands);
        let is_message = |output: &Output| matches!(output, Output::Print(_) | Output::Log(_) | Output::Diagnostic(_));
        self.output.extend(self.sim.take_output().into_iter().filter(is_message));
        self.timeline.iter_mut().try_for_each(|timeline| timeline.passing(&self.sim))
    }

    /// Makes a recording's ticks the future of the history.
    pub(crate) fn follow(&mut self, chapter: &Chapter) -> Result<(), Diagnostic> {
        self.timeline.insert(Timeline::new(&self.sim)?).follow(chapter);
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

    /// Takes the ticks from the present one on out of the recording.
    pub(crate) fn drop_recorded_future(&mut self) {
        if let Some(Err(problem)) = self.recorder.as_mut().map(|recorder| recorder.end_at(self.sim.time.tick)) {
            self.sim.report(problem);
        }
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

    fn step_sim(&mut self, commands: &[Command]) {
        match self.profile.take() {
            Some(profile) => self.profile = Some(self.sim.probed(profile, |sim| sim.step(commands))),
            None => self.sim.step(commands),
        }
    }

    fn check_unlocked(&self, refused: &str) -> Result<(), Diagnostic> {
        self.locked.map_or(Ok(()), |reason| Err(Diagnostic::warning(format!("{refused} {reason}"))))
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
        // After a panic the state is half a tick old: the recorder then only writes the ticks that it has.
        if !std::thread::panicking() {
            let _ = self.finish_recording();
        }
    }
}
