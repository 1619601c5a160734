//! Playing a recording, and explaining why it diverges if it does.

use tickstone_assets::{Assets, content_hash, file_hash, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Difference, Sim};

use super::Recording;
use super::keyframe_check::KeyframeCheck;
use crate::game::Game;
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::differences::with_differences;
use crate::runtime::journal::{Chapter, PackedState, RecordedTick, damaged};
use crate::runtime::session::Session;

impl Recording {
    /// Plays every tick and checks its hash. The error names the first tick that differs, the files that have changed
    /// since, and the fields that differ at the next keyframe.
    ///
    /// A recording from another simulation revision may have other hashes. It passes if the game is the same at each
    /// keyframe, with entities matched by name and floats within a millimetre.
    pub fn replay(&self, game: &Game) -> Result<Session, Diagnostic> {
        self.play_to_end(game, ReplayMode::Checked)
    }

    /// Plays every tick with no check, for a recording from before the game changed. The game is put back
    /// on its recorded course at the start, and at each keyframe on the way.
    pub fn replay_unchecked(&self, game: &Game) -> Result<Session, Diagnostic> {
        self.play_to_end(game, ReplayMode::Unchecked)
    }

    fn play_to_end(&self, game: &Game, mode: ReplayMode) -> Result<Session, Diagnostic> {
        let (mut replay, mut session) = Replay::start(self, game, mode)?;
        while replay.advance(&mut session)? {}
        Ok(session)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum ReplayMode {
    /// Every tick must give its recorded hash; or across revisions, the game must be the same at each keyframe.
    Checked,
    /// The hashes are ignored, and each keyframe is loaded to keep the game on course.
    Unchecked,
}

/// A position in a recording that is being played.
pub(crate) struct Replay<'a> {
    recording: &'a Recording,
    check: Check,
    /// Whether the recorded state replaces the game's own at each keyframe.
    follows_keyframes: bool,
    pub(super) chapter_index: usize,
    /// How many times a stored state has replaced the game's own.
    pub(super) states_loaded: u64,
    has_timeline: bool,
    /// The files that have changed since the recording was made, as sentences.
    changes: Vec<String>,
}

enum Check {
    Hashes,
    Keyframes(KeyframeCheck),
    Nothing,
}

impl<'a> Replay<'a> {
    /// Builds the game as it was before the recording's first tick.
    pub(crate) fn start(
        recording: &'a Recording,
        game: &Game,
        mode: ReplayMode,
    ) -> Result<(Self, Session), Diagnostic> {
        // Returning to each keyframe keeps another engine's last digits from growing for more than 30 seconds.
        let follows_keyframes = mode == ReplayMode::Unchecked || recording.is_of_another_revision();
        Self::start_with(recording, game, mode, follows_keyframes)
    }

    pub(super) fn start_with(
        recording: &'a Recording,
        game: &Game,
        mode: ReplayMode,
        follows_keyframes: bool,
    ) -> Result<(Self, Session), Diagnostic> {
        let (sim, level) = recording.setup.build_empty(game)?;
        let changes = changed_files(recording, &sim);
        let check = match mode {
            ReplayMode::Unchecked => Check::Nothing,
            ReplayMode::Checked if recording.is_of_another_revision() => {
                Check::Keyframes(KeyframeCheck::new(!changes.is_empty()))
            }
            ReplayMode::Checked => Check::Hashes,
        };
        let mut replay = Self {
            recording,
            check,
            follows_keyframes,
            chapter_index: 0,
            states_loaded: 0,
            has_timeline: false,
            changes,
        };

        // A script or a GUI that was reloaded must start as it was then, whatever its file holds now.
        for chapter in &recording.chapters {
            for tick in &chapter.ticks {
                for command in &tick.commands {
                    tickstone_script::prepare_replay(&sim, command);
                    tickstone_ui::prepare_replay(&sim, command);
                }
            }
        }
        replay.warn_of_changes(&sim);

        let file = recording.file.display();
        let saved = replay.first_state()?;
        replay.states_loaded = saved.is_some().into();
        let with_note = |error: Diagnostic| error.note(format!("the recording {file} starts from this"));
        let mut session = Session::open_in(game, recording.setup.clone(), sim, level.as_deref(), saved.as_ref())
            .map_err(with_note)?;
        session.finish_opening().map_err(with_note)?;
        replay.check_tick_number(&session, replay.chapter().first_tick)?;
        Ok((replay, session))
    }

    fn warn_of_changes(&self, sim: &Sim) {
        let recording = self.recording;
        let warn = |warning: Diagnostic| sim.report(warning.in_file(recording.file.display()));
        if recording.is_of_another_revision() {
            let mut warning = Diagnostic::warning(self.revisions());
            if let Check::Keyframes(_) = self.check {
                warning = warning
                    .note("so the game is compared by name at each keyframe, with floats within a millimetre")
                    .help("`replay --update` rewrites the recording, and every tick is then checked again");
            }
            warn(warning);
        }
        for change in &self.changes {
            warn(Diagnostic::warning(change));
        }
        if let Some((tick, _)) = recording.crashed_tick {
            warn(Diagnostic::warning(format!("the recording ends with a crash in tick {tick}")));
        } else if !recording.is_complete {
            let ticks = recording.ticks();
            warn(Diagnostic::warning(format!("the recording was cut short, and plays its first {ticks} ticks")));
        }
    }

    fn revisions(&self) -> String {
        format!(
            "the recording has simulation revision {}, and this engine {SIMULATION_REVISION}",
            self.recording.revision
        )
    }

    fn chapter(&self) -> &'a Chapter {
        &self.recording.chapters[self.chapter_index]
    }

    /// The state to start from, unless the game starts from its level. A level that is checked has to be loaded.
    fn first_state(&self) -> Result<Option<Value>, Diagnostic> {
        let chapter = self.chapter();
        let mut packed = chapter.first_state.as_ref();
        if packed.is_none() && self.follows_keyframes && matches!(self.check, Check::Nothing) {
            packed = chapter.keyframes.get(&chapter.first_tick);
        }
        packed.map(PackedState::unpack).transpose()
    }

    /// A stored state with the wrong tick number would seem to have no ticks after it, and the replay would pass.
    fn check_tick_number(&self, session: &Session, expected: u64) -> Result<(), Diagnostic> {
        if session.sim().time.tick != expected {
            return Err(damaged().in_file(self.recording.file.display()));
        }
        Ok(())
    }

    /// Lets the session seek to any tick of the chapter that is playing.
    pub(crate) fn enable_timeline(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        self.has_timeline = true;
        session.set_future(self.chapter())
    }

    /// Runs and checks the next tick, and says whether there was one.
    pub(crate) fn advance(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        if let Some(tick) = self.prepare_tick(session)? {
            self.run_tick(tick, session)?;
            return Ok(true);
        }
        match &self.recording.crashed_tick {
            // There is no hash to check. If the fault has been mended, the tick simply ends.
            Some((number, commands)) if *number == session.sim().time.tick => {
                session.run_recorded_tick(&RecordedTick { commands: commands.clone(), hash: 0 })?;
                Ok(true)
            }
            _ => Ok(false),
        }
    }

    /// Does the checks and the loads that come before the next tick, and returns that tick, if there is one.
    pub(super) fn prepare_tick(&mut self, session: &mut Session) -> Result<Option<&'a RecordedTick>, Diagnostic> {
        loop {
            let now = session.sim().time.tick;
            self.check_state(session.sim()).map_err(|problem| self.explain(problem, session))?;
            if let Some(tick) = self.chapter().tick(now) {
                self.follow_keyframe(session)?;
                return Ok(Some(tick));
            }

            self.check_end_of_chapter(now).map_err(|problem| self.explain(problem, session))?;
            if !self.next_chapter(session)? {
                return Ok(None);
            }
        }
    }

    /// Checks the game between two ticks: as a chapter begins, and at a keyframe.
    fn check_state(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        let chapter = self.chapter();
        let now = sim.time.tick;
        match &mut self.check {
            Check::Hashes if now == chapter.first_tick && sim.hash() != chapter.first_hash => {
                return Err(Diagnostic::error(format!("the game diverged before tick {now}, as it loaded")));
            }
            Check::Keyframes(check) => {
                if let Some(keyframe) = chapter.keyframes.get(&now) {
                    check.check_keyframe(keyframe, sim)?;
                    check.keyframes_compared += u64::from(now > chapter.first_tick);
                }
            }
            _ => {}
        }
        Ok(())
    }

    fn check_end_of_chapter(&mut self, ticks_done: u64) -> Result<(), Diagnostic> {
        let Check::Keyframes(check) = &mut self.check else { return Ok(()) };
        check.end_chapter(ticks_done)?;
        if self.chapter_index + 1 == self.recording.chapters.len() {
            check.end_recording()?;
        }
        Ok(())
    }

    /// Puts the game back on its recorded course, if there is a keyframe here and the game is not on it exactly.
    fn follow_keyframe(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        let chapter = self.chapter();
        let now = session.sim().time.tick;
        let Some(keyframe) = chapter.keyframes.get(&now) else { return Ok(()) };
        let was_just_loaded = now == chapter.first_tick && self.states_loaded > 0;
        if !self.follows_keyframes || was_just_loaded || session.sim().hash() == chapter.hash_after(now) {
            return Ok(());
        }

        keyframe.load_into(session.sim_mut()).map_err(|error| error.in_file(self.recording.file.display()))?;
        self.states_loaded += 1;
        self.check_tick_number(session, now)
    }

    pub(super) fn run_tick(&mut self, tick: &RecordedTick, session: &mut Session) -> Result<(), Diagnostic> {
        let number = session.sim().time.tick;
        session.run_recorded_tick(tick)?;
        let checked = match &mut self.check {
            Check::Hashes => tick.check(session.sim()),
            Check::Keyframes(check) => check.check_tick(number, session.sim().hash() == tick.hash),
            Check::Nothing => Ok(()),
        };
        checked.map_err(|problem| self.explain(problem, session))
    }

    /// What has been checked, once the replay has ended with `sim`.
    pub(crate) fn summary(&self, sim: &Sim) -> String {
        let mut summary = format!("replayed to tick {}", sim.time.tick);
        match &self.check {
            Check::Nothing => summary += ", with no hash checked",
            Check::Keyframes(check) if check.has_mismatched => {
                summary += "; the hashes differ, and the game is the same at every keyframe";
                if check.unconfirmed_ticks > 0 {
                    summary += &format!("; {} ticks have no keyframe after them", check.unconfirmed_ticks);
                }
            }
            _ => summary += &format!("; every hash matches, and the last is {:016x}", sim.hash()),
        }
        if self.recording.crashed_tick.as_ref().is_some_and(|(number, _)| *number < sim.time.tick) {
            summary += "; the crash did not happen again";
        }
        summary
    }

    /// Loads the save that the player loaded at this point, and says whether there was one.
    fn next_chapter(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        let chapters = &self.recording.chapters;
        let last = chapters.len() - 1;
        if self.chapter_index == last {
            return Ok(false);
        }

        // A chapter with no ticks is skipped, unless the recording ends in its state.
        self.chapter_index += 1;
        while self.chapter_index < last && chapters[self.chapter_index].ticks.is_empty() {
            self.chapter_index += 1;
        }

        let chapter = self.chapter();
        if let Some(state) = &chapter.first_state {
            session.resume(&state.unpack()?)?;
            self.states_loaded += 1;
        }
        self.check_tick_number(session, chapter.first_tick)?;
        if self.has_timeline {
            session.set_future(chapter)?;
        }
        Ok(true)
    }

    /// Adds what has changed, and how the game differs from the recorded one at the next keyframe.
    fn explain(&self, problem: Diagnostic, session: &Session) -> Diagnostic {
        let mut problem = problem.in_file(self.recording.file.display());
        for change in &self.changes {
            problem = problem.note(change);
        }
        if let Check::Keyframes(_) = self.check {
            let help =
                "put back what has changed; `replay --unchecked` plays it as it is, and with `--update` keeps that";
            return problem.note(self.revisions()).help(help);
        }
        if !self.changes.is_empty() {
            problem = problem
                .help("put back what has changed, or record the game again; `replay --unchecked` plays it as it is");
        }

        if let Some((tick, differences)) = self.differences_at_keyframe(session.sim())
            && !differences.is_empty()
        {
            problem = problem.note(format!("after {tick} ticks, at the next keyframe (recorded != now):"));
            problem = with_differences(problem, &differences);
        }
        problem
    }

    /// A recording has only a hash for most ticks. To name fields, this runs a copy of the game to the next keyframe.
    fn differences_at_keyframe(&self, sim: &Sim) -> Option<(u64, Vec<Difference>)> {
        let (&keyframe_tick, state) = self.chapter().keyframes.range(sim.time.tick..).next()?;
        let mut recorded = Sim::new(sim.registry().clone(), 0);
        let mut replayed = Sim::new(sim.registry().clone(), 0);
        state.load_into(&mut recorded).ok()?;
        replayed.restore(&sim.snapshot().ok()?);

        while replayed.time.tick < keyframe_tick {
            let tick = self.chapter().tick(replayed.time.tick)?;
            replayed.step(&tick.commands);
        }
        Some((keyframe_tick, recorded.diff(&replayed)))
    }
}

/// Compares the game's local files with those that made the recording.
fn changed_files(recording: &Recording, sim: &Sim) -> Vec<String> {
    let mut changes = Vec::new();
    let assets = sim.service::<Assets>();
    for (file, &hash) in &recording.file_hashes {
        if path::is_url(file) {
            continue;
        }
        match assets.read(file) {
            // Release 1 hashed line ends as they were.
            Ok(bytes) if file_hash(file, &bytes) == hash || content_hash(&bytes) == hash => {}
            Ok(_) => changes.push(format!("{} has changed since the recording was made", assets.display(file))),
            Err(_) => changes.push(format!("{} has gone since the recording was made", assets.display(file))),
        }
    }
    changes
}
