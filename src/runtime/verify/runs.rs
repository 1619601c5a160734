//! The runs in this process that are compared with the reference after every tick.

use tickstone_data::{Diagnostic, Value};

use super::blame::{self, LocalRerun};
use super::recent_snapshots::RecentSnapshots;
use super::reference::ReferenceRun;
use crate::runtime::session::Session;

/// Much is set up in a game's first ticks, so each of them is saved and loaded.
const FIRST_TICKS_ALL_SAVED: u64 = 10;

/// How a [`ComparisonRun`] is played. None of these ways may change the result.
#[derive(Clone, Copy)]
pub(super) enum RunKind {
    Repeat,
    /// After every tick, this many are undone and run again.
    Rollback(usize),
    Saves {
        every: u64,
    },
}

impl RunKind {
    /// Completes the sentence "the game diverged ...".
    fn description(self) -> String {
        match self {
            Self::Repeat => "when run twice".to_owned(),
            Self::Rollback(ticks) => format!("when rolled back by {ticks} ticks"),
            Self::Saves { .. } => "when saved and loaded".to_owned(),
        }
    }

    /// The usual causes of a divergence in this kind of run.
    fn help(self) -> &'static str {
        match self {
            Self::Repeat => {
                "look for a static, the clock, a HashMap's order or a thread; \
                 use a resource, sim.time, a BTreeMap or sim.rng"
            }
            Self::Rollback(_) => {
                "look for state that a snapshot cannot copy, in a closure, a service or an Rc<RefCell>; \
                 keep it in a component or resource"
            }
            Self::Saves { .. } => {
                "look for a field that serde skips but a system reads; save it, or work it out where it is used"
            }
        }
    }
}

/// Another copy of the game, which must give the reference's hash after every tick.
pub(super) struct ComparisonRun {
    session: Session,
    kind: RunKind,
    recent: RecentSnapshots,
}

impl ComparisonRun {
    pub(super) fn new(session: Session, kind: RunKind, reference: &ReferenceRun) -> Result<Self, Diagnostic> {
        let sim = session.sim();
        if !reference.agrees_with(sim) {
            let divergence = reference.compare(sim.time.tick, sim, true);
            let problem = divergence.to_diagnostic("when started twice", RunKind::Repeat.help());
            return Err(problem.note(blame::WRITTEN_AT_START));
        }

        // Every run keeps at least one tick, so that a tick which diverges can be run again.
        let ticks_kept = if let RunKind::Rollback(ticks) = kind { ticks } else { 1 };
        Ok(Self { recent: RecentSnapshots::new(sim, ticks_kept)?, session, kind })
    }

    /// Runs the tick that the reference has just run.
    pub(super) fn catch_up(&mut self, reference: &mut ReferenceRun) -> Result<(), Diagnostic> {
        let ticks_done = self.session.sim().time.tick - reference.first_tick();
        if let RunKind::Saves { every } = self.kind
            && (ticks_done < FIRST_TICKS_ALL_SAVED || ticks_done.is_multiple_of(every))
        {
            self.save_and_load(reference)?;
        }

        self.step(reference)?;

        if let RunKind::Rollback(1..) = self.kind {
            self.session.sim_mut().restore(self.recent.oldest());
            while self.session.sim().time.tick < reference.sim().time.tick {
                self.step(reference)?;
            }
        }

        // Only the reference's output is shown.
        self.session.take_output();
        Ok(())
    }

    fn save_and_load(&mut self, reference: &ReferenceRun) -> Result<(), Diagnostic> {
        let sim = self.session.sim_mut();
        let bytes = sim.save()?.to_bytes();
        sim.load(&Value::from_bytes(&bytes)?)?;
        if !reference.agrees_with(sim) {
            let problem =
                Diagnostic::error(format!("the game changed when saved and loaded before tick {}", sim.time.tick));
            let problem = problem.help("make that type's Deserialize the inverse of its Serialize");
            return Err(reference.compare(sim.time.tick, sim, true).explain(problem));
        }
        self.recent.push(sim)
    }

    fn step(&mut self, reference: &mut ReferenceRun) -> Result<(), Diagnostic> {
        let sim = self.session.sim_mut();
        let tick = sim.time.tick;
        sim.step(reference.commands(tick));
        if !reference.agrees_with(sim) {
            return Err(self.explain_divergence(tick, reference));
        }
        self.recent.push(sim)
    }

    /// Runs `tick` again in both games to find the cause, after which this one cannot be played on.
    fn explain_divergence(&mut self, tick: u64, reference: &mut ReferenceRun) -> Diagnostic {
        let mut divergence = reference.compare(tick + 1, self.session.sim(), false);
        let commands = reference.commands(tick).to_vec();
        let mut own = LocalRerun { sim: self.session.sim_mut(), before: self.recent.after(tick), commands: &commands };
        reference.blame(&mut divergence, &mut own);

        let problem = divergence.to_diagnostic(&self.kind.description(), self.kind.help());
        if let RunKind::Saves { .. } = self.kind {
            return reference.rerun(tick, |rerun| blame::note_lossy_state(problem, rerun));
        }
        problem
    }
}
