//! The game that is played straight, and the twins that must keep up with it.

use std::collections::VecDeque;

use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Output, Sim, Snapshot};

use super::blame;
use crate::Session;
use crate::report::with_differences;

/// The last few states of one game, oldest first, each one tick after the one before.
struct Past {
    states: VecDeque<Snapshot>,
    length: usize,
}

impl Past {
    /// Enough to go back `ticks` ticks, and at least one.
    fn new(sim: &Sim, ticks: usize) -> Result<Self, Diagnostic> {
        Ok(Self { states: [sim.snapshot()?].into(), length: ticks.max(1).saturating_add(1) })
    }

    /// Adds the state of `sim`, in place of any from its tick on.
    fn push(&mut self, sim: &Sim) -> Result<(), Diagnostic> {
        self.states.retain(|state| state.tick() < sim.time.tick);
        let spare = if self.states.len() >= self.length { self.states.pop_front() } else { None };
        let state = match spare {
            Some(mut state) => sim.snapshot_into(&mut state).map(|()| state),
            None => sim.snapshot(),
        };
        self.states.push_back(
            state.map_err(|error| error.note(format!("this is at tick {}", sim.time.tick.saturating_sub(1))))?,
        );
        Ok(())
    }

    fn after(&self, done: u64) -> &Snapshot {
        &self.states[(done - self.states[0].tick()) as usize]
    }
}

pub(super) struct Reference {
    session: Session,
    past: Past,
    first_tick: u64,
    /// The hash at the start, and after each tick.
    hashes: Vec<u64>,
    journal: Vec<Vec<Command>>,
}

impl Reference {
    pub(super) fn new(session: Session, rollback: usize) -> Result<Self, Diagnostic> {
        let sim = session.sim();
        Ok(Self {
            past: Past::new(sim, rollback)?,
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
        self.past.push(self.session.sim())
    }

    fn commands(&self, tick: u64) -> &[Command] {
        &self.journal[(tick - self.first_tick) as usize]
    }

    fn agrees_with(&self, sim: &Sim) -> bool {
        self.hashes[(sim.time.tick - self.first_tick) as usize] == sim.hash()
    }

    fn differences_from(&self, sim: &Sim) -> Vec<tickstone_sim::Difference> {
        let mut then = Sim::new(self.sim().registry().clone(), 0);
        then.restore(self.past.after(sim.time.tick));
        then.diff(sim)
    }
}

/// What is done to a twin that must make no difference.
#[derive(Clone, Copy)]
pub(super) enum Trial {
    Repeat,
    Rollback(usize),
    Saves { every: u64 },
}

impl Trial {
    fn circumstance(self) -> String {
        match self {
            Self::Repeat => "when run twice".to_owned(),
            Self::Rollback(ticks) => format!("when rolled back by {ticks} ticks"),
            Self::Saves { .. } => "when saved and loaded".to_owned(),
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::Repeat => {
                "look for a static, the clock, a HashMap's order or a thread; use a resource, sim.time, a BTreeMap or sim.rng"
            }
            Self::Rollback(_) => {
                "look for state that a snapshot cannot copy, in a closure, a service or an Rc<RefCell>; keep it in a component or resource"
            }
            Self::Saves { .. } => {
                "look for a field that serde skips but a system reads; save it, or work it out where it is used"
            }
        }
    }
}

pub(super) struct Twin {
    session: Session,
    trial: Trial,
    past: Past,
}

impl Twin {
    pub(super) fn new(session: Session, trial: Trial, reference: &Reference) -> Result<Self, Diagnostic> {
        let sim = session.sim();
        if !reference.agrees_with(sim) {
            let problem =
                Diagnostic::error(format!("the game diverged before tick {} when started twice", sim.time.tick))
                    .note("it was written as the level loaded, or by an `on_start`")
                    .help(Trial::Repeat.remedy());
            return Err(with_differences(problem, &reference.differences_from(sim)));
        }
        let reach = if let Trial::Rollback(ticks) = trial { ticks } else { 1 };
        Ok(Self { past: Past::new(sim, reach)?, session, trial })
    }

    /// Runs the tick that the reference has just run, with this twin's trial.
    pub(super) fn catch_up(&mut self, reference: &mut Reference) -> Result<(), Diagnostic> {
        const FIRST_TICKS_ALL_SAVED: u64 = 10;
        let done = self.session.sim().time.tick - reference.first_tick;
        if matches!(self.trial, Trial::Saves { every } if done < FIRST_TICKS_ALL_SAVED || done.is_multiple_of(every)) {
            self.save_and_load(reference)?;
        }
        self.step(reference)?;
        if let Trial::Rollback(1..) = self.trial {
            let oldest = self.past.states.front().expect("the present is always kept");
            self.session.sim_mut().restore(oldest);
            while self.session.sim().time.tick < reference.sim().time.tick {
                self.step(reference)?;
            }
        }
        self.session.take_output();
        Ok(())
    }

    fn save_and_load(&mut self, reference: &Reference) -> Result<(), Diagnostic> {
        let sim = self.session.sim_mut();
        sim.load(&Value::from_bytes(&sim.save()?.to_bytes())?)?;
        if !reference.agrees_with(sim) {
            let problem =
                Diagnostic::error(format!("the game changed when saved and loaded before tick {}", sim.time.tick));
            let problem = with_differences(problem, &reference.differences_from(sim));
            return Err(problem.help("make that type's Deserialize the inverse of its Serialize"));
        }
        self.past.push(sim)
    }

    fn step(&mut self, reference: &mut Reference) -> Result<(), Diagnostic> {
        let sim = self.session.sim_mut();
        let tick = sim.time.tick;
        sim.step(reference.commands(tick));
        if reference.agrees_with(sim) { self.past.push(sim) } else { Err(self.explain(tick, reference)) }
    }

    /// Uses both games up.
    fn explain(&mut self, tick: u64, reference: &mut Reference) -> Diagnostic {
        let differences = reference.differences_from(self.session.sim());
        let commands = reference.commands(tick).to_vec();
        let mut straight =
            blame::Rerun { sim: reference.session.sim_mut(), before: reference.past.after(tick), commands: &commands };
        let mut twin = blame::Rerun { sim: self.session.sim_mut(), before: self.past.after(tick), commands: &commands };
        let (writer, differences) = blame::find_writer(&mut straight, &mut twin, differences);

        let problem = Diagnostic::error(format!("the game diverged at tick {tick} {}", self.trial.circumstance()));
        let mut problem = with_differences(problem, &differences).help(self.trial.remedy());
        if let Some(writer) = writer {
            problem = problem.note(format!("written by {writer}"));
        }
        if let Trial::Saves { .. } = self.trial
            && let Some(key) = blame::find_lossy_state(&mut straight)
        {
            problem = problem.note(format!("{key} is not the same after a save, though all that it serialises is"));
        }
        problem
    }
}
