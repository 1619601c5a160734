//! The reference run of a game, and the runs that are compared with it after every tick.

use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Difference, Output, Sim};

use super::blame::{self, Rerun};
use super::recent_snapshots::RecentSnapshots;
use crate::runtime::differences::with_differences;
use crate::runtime::session::Session;

/// Much is set up in a game's first ticks, so each of them is saved and loaded.
const FIRST_TICKS_ALL_SAVED: u64 = 10;

/// The game, played straight through.
pub(super) struct ReferenceRun {
    session: Session,
    recent: RecentSnapshots,
    first_tick: u64,
    /// The hash at the start, and after each tick.
    hashes: Vec<u64>,
    /// The commands of each tick.
    journal: Vec<Vec<Command>>,
}

impl ReferenceRun {
    pub(super) fn new(session: Session, rollback: usize) -> Result<Self, Diagnostic> {
        let sim = session.sim();
        Ok(Self {
            recent: RecentSnapshots::new(sim, rollback)?,
            first_tick: sim.time.tick,
            hashes: vec![sim.hash()],
            journal: Vec::new(),
            session,
        })
    }

    pub(super) fn sim(&self) -> &Sim {
        self.session.sim()
    }

    pub(super) fn take_output(&mut self) -> Vec<Output> {
        self.session.take_output()
    }

    pub(super) fn step(&mut self, commands: Vec<Command>) -> Result<(), Diagnostic> {
        self.session.sim_mut().step(&commands);
        self.journal.push(commands);
        self.hashes.push(self.sim().hash());
        self.recent.push(self.session.sim())
    }

    fn commands(&self, tick: u64) -> &[Command] {
        &self.journal[(tick - self.first_tick) as usize]
    }

    /// Whether `sim` has the hash that this run had at the same tick.
    fn agrees_with(&self, sim: &Sim) -> bool {
        self.hashes[(sim.time.tick - self.first_tick) as usize] == sim.hash()
    }

    /// Compares `sim` with this run as it was at the same tick.
    fn differences_from(&self, sim: &Sim) -> Vec<Difference> {
        let mut expected = Sim::new(self.sim().registry().clone(), 0);
        expected.restore(self.recent.after(sim.time.tick));
        expected.diff(sim)
    }
}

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
            let problem =
                Diagnostic::error(format!("the game diverged before tick {} when started twice", sim.time.tick))
                    .note("it was written as the level loaded, or by an `on_start`")
                    .help(RunKind::Repeat.help());
            return Err(with_differences(problem, &reference.differences_from(sim)));
        }

        // Every run keeps at least one tick, so that a tick which diverges can be run again.
        let ticks_kept = if let RunKind::Rollback(ticks) = kind { ticks } else { 1 };
        Ok(Self { recent: RecentSnapshots::new(sim, ticks_kept)?, session, kind })
    }

    /// Runs the tick that the reference has just run.
    pub(super) fn catch_up(&mut self, reference: &mut ReferenceRun) -> Result<(), Diagnostic> {
        let ticks_done = self.session.sim().time.tick - reference.first_tick;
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
            let problem = with_differences(problem, &reference.differences_from(sim));
            return Err(problem.help("make that type's Deserialize the inverse of its Serialize"));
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

    /// Runs `tick` again in both games to find the cause, after which neither can be played on.
    fn explain_divergence(&mut self, tick: u64, reference: &mut ReferenceRun) -> Diagnostic {
        let differences = reference.differences_from(self.session.sim());
        let commands = reference.commands(tick).to_vec();
        let mut expected =
            Rerun { sim: reference.session.sim_mut(), before: reference.recent.after(tick), commands: &commands };
        let mut actual = Rerun { sim: self.session.sim_mut(), before: self.recent.after(tick), commands: &commands };
        let (writer, differences) = blame::find_writer(&mut expected, &mut actual, differences);

        let problem = Diagnostic::error(format!("the game diverged at tick {tick} {}", self.kind.description()));
        let mut problem = with_differences(problem, &differences).help(self.kind.help());
        if let Some(writer) = writer {
            problem = problem.note(format!("written by {writer}"));
        }
        if let RunKind::Saves { .. } = self.kind
            && let Some(key) = blame::find_lossy_state(&mut expected)
        {
            problem = problem.note(format!("{key} is not the same after a save, though all that it serialises is"));
        }
        problem
    }
}
