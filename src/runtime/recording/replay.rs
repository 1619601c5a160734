//! Playing a recording, and explaining why it diverges if it does.

use tickstone_assets::{Assets, content_hash, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Difference, Sim};

use super::Recording;
use crate::game::Game;
use crate::runtime::SIMULATION_REVISION;
use crate::runtime::differences::with_differences;
use crate::runtime::journal::{Chapter, PackedState, damaged};
use crate::runtime::session::Session;

impl Recording {
    /// Plays every tick and checks its hash. The error names the first tick that differs, the files that have changed
    /// since, and the fields that differ at the next keyframe.
    pub fn replay(&self, game: &Game) -> Result<Session, Diagnostic> {
        self.play_to_end(game, ReplayMode::Checked)
    }

    /// Plays every tick with no check, for a recording from before the engine or the game changed. The game is put back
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
    /// Every tick must give its recorded hash.
    Checked,
    /// The hashes are ignored, and each keyframe is loaded to keep the game on course.
    Unchecked,
}

/// A position in a recording that is being played.
pub(crate) struct Replay<'a> {
    recording: &'a Recording,
    mode: ReplayMode,
    pub(super) chapter_index: usize,
    has_timeline: bool,
    /// What has changed since the recording was made, as sentences.
    changes: Vec<String>,
}

impl<'a> Replay<'a> {
    /// Builds the game as it was before the recording's first tick.
    pub(crate) fn start(
        recording: &'a Recording,
        game: &Game,
        mode: ReplayMode,
    ) -> Result<(Self, Session), Diagnostic> {
        let (sim, level) = recording.setup.build_empty(game)?;
        let changes = changes_since(recording, &sim);
        let replay = Self { recording, mode, chapter_index: 0, has_timeline: false, changes };

        // A script that was reloaded must start as it was then, whatever its file holds now.
        for chapter in &recording.chapters {
            for tick in &chapter.ticks {
                for command in &tick.commands {
                    tickstone_script::prepare_replay(&sim, command);
                }
            }
        }

        let file = recording.file.display();
        for change in &replay.changes {
            sim.report(Diagnostic::warning(change).in_file(&file));
        }
        if !recording.is_complete {
            let warning = format!("the recording was cut short, and plays its first {} ticks", recording.ticks());
            sim.report(Diagnostic::warning(warning).in_file(&file));
        }

        let saved = replay.first_state()?;
        let with_note = |error: Diagnostic| error.note(format!("the recording {file} starts from this"));
        let mut session = Session::open_in(game, recording.setup.clone(), sim, level.as_deref(), saved.as_ref())
            .map_err(with_note)?;
        session.finish_opening().map_err(with_note)?;
        replay.check_tick_number(&session, replay.chapter().first_tick)?;
        Ok((replay, session))
    }

    fn chapter(&self) -> &'a Chapter {
        &self.recording.chapters[self.chapter_index]
    }

    /// The state to start from, unless the game starts from its level.
    fn first_state(&self) -> Result<Option<Value>, Diagnostic> {
        let chapter = self.chapter();
        let packed = chapter.first_state.as_ref().or(self.keyframe_to_load(chapter.first_tick));
        packed.map(PackedState::unpack).transpose()
    }

    /// The state that replaces the game's own after `ticks_done` ticks, if any does.
    fn keyframe_to_load(&self, ticks_done: u64) -> Option<&'a PackedState> {
        match self.mode {
            ReplayMode::Checked => None,
            ReplayMode::Unchecked => self.chapter().keyframes.get(&ticks_done),
        }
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
        let chapter = self.chapter();
        let now = session.sim().time.tick;
        let is_checked = self.mode == ReplayMode::Checked;
        if is_checked && now == chapter.first_tick && session.sim().hash() != chapter.first_hash {
            let problem = Diagnostic::error(format!("the game diverged before tick {now}, as it loaded"));
            return Err(self.explain(problem, session));
        }

        let Some(tick) = chapter.tick(now) else {
            if self.next_chapter(session)? {
                return self.advance(session);
            }
            return Ok(false);
        };

        // The state at the chapter's first tick was loaded when the chapter began.
        if now > chapter.first_tick
            && let Some(state) = self.keyframe_to_load(now)
        {
            state.load_into(session.sim_mut()).map_err(|error| error.in_file(self.recording.file.display()))?;
            self.check_tick_number(session, now)?;
        }

        session.run_recorded_tick(tick)?;
        if is_checked {
            tick.check(session.sim()).map_err(|problem| self.explain(problem, session))?;
        }
        Ok(true)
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

/// Compares the engine and the game's local files with those that made the recording.
fn changes_since(recording: &Recording, sim: &Sim) -> Vec<String> {
    let mut changes = Vec::new();
    let revision = recording.revision;
    if revision != SIMULATION_REVISION {
        changes
            .push(format!("the recording has simulation revision {revision}, and this engine {SIMULATION_REVISION}"));
    }

    let assets = sim.service::<Assets>();
    for (file, &hash) in &recording.file_hashes {
        if path::is_url(file) {
            continue;
        }
        match assets.read(file) {
            Ok(bytes) if content_hash(&bytes) == hash => {}
            Ok(_) => changes.push(format!("{} has changed since the recording was made", assets.display(file))),
            Err(_) => changes.push(format!("{} has gone since the recording was made", assets.display(file))),
        }
    }
    changes
}
