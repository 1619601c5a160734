use tickstone_assets::{Assets, content_hash, path};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::format::damaged;
use super::{Chapter, PackedState, Recording, SIMULATION_REVISION, Tick};
use crate::report::with_differences;
use crate::{Game, Session};

/// What a replay makes of the recorded hashes.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Hashes {
    Checked,
    /// The keyframes keep the game on course.
    Ignored,
}

/// A place in a recording that is being played.
pub(crate) struct Replay<'a> {
    recording: &'a Recording,
    hashes: Hashes,
    chapter: usize,
    has_timeline: bool,
    /// What is not as it was when the recording was made.
    changes: Vec<String>,
}

impl<'a> Replay<'a> {
    /// The game before the recording's first tick.
    pub(crate) fn start(recording: &'a Recording, game: &Game, hashes: Hashes) -> Result<(Self, Session), Diagnostic> {
        let (sim, level) = recording.setup.build_empty(game)?;
        let replay =
            Self { recording, hashes, chapter: 0, has_timeline: false, changes: changes_since(recording, &sim) };
        for command in recording.chapters.iter().flat_map(|chapter| &chapter.ticks).flat_map(|tick| &tick.commands) {
            tickstone_script::prepare_replay(&sim, command);
        }
        let file = recording.file.display();
        replay.changes.iter().for_each(|change| sim.report(Diagnostic::warning(change).in_file(&file)));
        if !recording.is_complete {
            let warning = format!("the recording was cut short, and plays its first {} ticks", recording.ticks());
            sim.report(Diagnostic::warning(warning).in_file(&file));
        }
        let chapter = replay.chapter();
        let saved = chapter.first_state.as_ref().or(replay.correction(chapter.first_tick));
        let saved = saved.map(PackedState::unpack).transpose()?;
        let session = Session::open_in(game, recording.setup.clone(), sim, level.as_deref(), saved.as_ref())
            .and_then(|mut session| session.finish_opening().map(|()| session))
            .map_err(|error| error.note(format!("the recording {file} starts from this")))?;
        replay.check_tick(&session, chapter.first_tick).map(|()| (replay, session))
    }

    /// The state to go on from when `done` ticks have been run, if it is not the game's own.
    fn correction(&self, done: u64) -> Option<&'a PackedState> {
        self.chapter().keyframes.get(&done).filter(|_| self.hashes == Hashes::Ignored)
    }

    /// A state that was loaded at another tick would seem to have no ticks after it, and so to pass.
    fn check_tick(&self, session: &Session, expected: u64) -> Result<(), Diagnostic> {
        if session.sim().time.tick == expected { Ok(()) } else { Err(damaged().in_file(self.recording.file.display())) }
    }

    pub(crate) fn chapter(&self) -> &'a Chapter {
        &self.recording.chapters[self.chapter]
    }

    /// Lets the session seek to any tick of the chapter that is playing.
    pub(crate) fn offer_timeline(&mut self, session: &mut Session) -> Result<(), Diagnostic> {
        self.has_timeline = true;
        session.follow(self.chapter())
    }

    /// Runs and checks the next tick, and says whether there was one.
    pub(crate) fn advance(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        let chapter = self.chapter();
        let sim = session.sim();
        let (now, is_checked) = (sim.time.tick, self.hashes == Hashes::Checked);
        if is_checked && now == chapter.first_tick && sim.hash() != chapter.first_hash {
            let problem = Diagnostic::error(format!("the game diverged before tick {now}, as it loaded"));
            return Err(self.explain(problem, session));
        }
        let Some(tick) = chapter.tick(now) else {
            return if self.next_chapter(session)? { self.advance(session) } else { Ok(false) };
        };
        if let Some(state) = self.correction(now).filter(|_| now > chapter.first_tick) {
            state.load_into(session.sim_mut()).map_err(|error| error.in_file(self.recording.file.display()))?;
            self.check_tick(session, now)?;
        }
        session.repeat(tick)?;
        if is_checked {
            tick.check(session.sim()).map_err(|problem| self.explain(problem, session))?;
        }
        Ok(true)
    }

    /// Loads the save that was loaded at this point, if there was one. Those with no ticks are passed over.
    fn next_chapter(&mut self, session: &mut Session) -> Result<bool, Diagnostic> {
        let later = self.recording.chapters.iter().enumerate().skip(self.chapter + 1);
        let is_played = |(index, chapter): &(usize, &Chapter)| {
            !chapter.ticks.is_empty() || index + 1 == self.recording.chapters.len()
        };
        let Some((index, chapter)) = later.into_iter().find(is_played) else { return Ok(false) };
        self.chapter = index;
        chapter.first_state.iter().try_for_each(|state| session.resume(&state.unpack()?))?;
        self.check_tick(session, chapter.first_tick)?;
        if self.has_timeline {
            session.follow(chapter)?;
        }
        Ok(true)
    }

    /// Adds what has changed, and how the game differs from the recorded one at the next keyframe.
    fn explain(&self, problem: Diagnostic, session: &Session) -> Diagnostic {
        let mut problem = self.changes.iter().fold(problem.in_file(self.recording.file.display()), Diagnostic::note);
        if !self.changes.is_empty() {
            problem = problem
                .help("put back what has changed, or record the game again; `replay --unchecked` plays it as it is");
        }
        let Some((tick, differences)) = self.differences_at_keyframe(session.sim()) else { return problem };
        with_differences(
            problem.note(format!("after {tick} ticks, at the next keyframe (recorded != now):")),
            &differences,
        )
    }

    fn differences_at_keyframe(&self, sim: &Sim) -> Option<(u64, Vec<tickstone_sim::Difference>)> {
        let (&keyframe, state) = self.chapter().keyframes.range(sim.time.tick..).next()?;
        let [mut recorded, mut now] = [(); 2].map(|()| Sim::new(sim.registry().clone(), 0));
        state.load_into(&mut recorded).ok()?;
        now.restore(&sim.snapshot().ok()?);
        while now.time.tick < keyframe {
            now.step(&self.chapter().tick(now.time.tick)?.commands);
        }
        Some((keyframe, recorded.diff(&now))).filter(|(_, differences)| !differences.is_empty())
    }
}

impl Chapter {
    pub(super) fn tick(&self, number: u64) -> Option<&Tick> {
        self.ticks.get(usize::try_from(number.checked_sub(self.first_tick)?).ok()?)
    }
}

fn changes_since(recording: &Recording, sim: &Sim) -> Vec<String> {
    let assets = sim.service::<Assets>();
    let local = recording.content.iter().filter(|(file, _)| !path::is_url(file));
    let files = local.filter_map(|(file, &hash)| match assets.read(file) {
        Ok(bytes) if content_hash(&bytes) == hash => None,
        Ok(_) => Some(format!("{} has changed since the recording was made", assets.display(file))),
        Err(_) => Some(format!("{} has gone since the recording was made", assets.display(file))),
    });
    let engine = (recording.revision != SIMULATION_REVISION).then(|| {
        format!("the recording has simulation revision {}, and this engine {SIMULATION_REVISION}", recording.revision)
    });
    engine.into_iter().chain(files).collect()
}
