//! A run of the game in a worker process, which is compared with the reference after every tick.

use std::rc::Rc;

use hecs::Entity;
use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Registry, Sim};

use super::blame::Rerun;
use super::divergence::Divergence;
use super::message::{Reply, Request, Start};
use super::process::Process;
use super::reference::ReferenceRun;
use super::worker;
use crate::game::Game;
use crate::runtime::save::load_state;

/// Why a run in another process ended early.
pub(crate) enum RemoteFailure {
    Diverged(Divergence),
    /// The game did not load, or the process panicked or hung.
    Stopped(Diagnostic),
}

impl From<Diagnostic> for RemoteFailure {
    fn from(problem: Diagnostic) -> Self {
        Self::Stopped(problem)
    }
}

/// A worker's game. Each [`start`](Self::start) or [`step`](Self::step) only sends the work, so that processes run side
/// by side, and a [`check`](Self::check) must follow it.
pub(super) struct RemoteRun {
    process: Process,
    /// For the states that the worker sends.
    registry: Rc<Registry>,
    /// The tick that is next, once the work that has been sent is done.
    next_tick: u64,
    has_stepped: bool,
}

impl RemoteRun {
    /// Starts the game as the reference is now.
    pub(super) fn start(process: Process, start: Start, reference: &ReferenceRun) -> Result<Self, Diagnostic> {
        let registry = reference.sim().registry().clone();
        let mut run = Self { process, registry, next_tick: reference.sim().time.tick, has_stepped: false };
        run.send(&Request::Start(start))?;
        Ok(run)
    }

    /// Runs the tick that the reference has just run.
    pub(super) fn step(&mut self, reference: &ReferenceRun) -> Result<(), Diagnostic> {
        self.send(&Request::Step(reference.commands(self.next_tick).to_vec()))?;
        self.next_tick += 1;
        self.has_stepped = true;
        Ok(())
    }

    /// Waits for the worker's hash. After a failure, this run cannot be played on, but the reference can.
    pub(super) fn check(&mut self, reference: &mut ReferenceRun) -> Result<(), RemoteFailure> {
        let hash: u64 = self.receive().map_err(|error| error.note(self.describe_time()))?;
        if hash == reference.hash_before(self.next_tick) {
            return Ok(());
        }

        let saved: Value = self.ask(&Request::State)?;
        let mut divergence = reference.compare(self.next_tick, &self.load(&saved)?, !self.has_stepped);
        if self.has_stepped {
            reference.blame(&mut divergence, self);
        }
        Err(RemoteFailure::Diverged(divergence))
    }

    /// Whether the worker turns out to have been given a game with other systems or types.
    pub(super) fn plays_another_game(&mut self, game: &Game) -> bool {
        self.ask::<Vec<String>>(&Request::Registrations).is_ok_and(|names| names != worker::registrations(game))
    }

    fn describe_time(&self) -> String {
        if self.has_stepped {
            format!("this is at tick {}", self.next_tick - 1)
        } else {
            format!("this is as the game started, before tick {}", self.next_tick)
        }
    }

    fn load(&self, saved: &Value) -> Result<Sim, Diagnostic> {
        let mut sim = Sim::new(self.registry.clone(), 0);
        load_state(&mut sim, saved).map_err(|error| error.note("its hash differs").note(self.describe_time()))?;
        Ok(sim)
    }

    fn ask<T: DeserializeOwned>(&mut self, request: &Request) -> Result<T, Diagnostic> {
        self.send(request)?;
        self.receive()
    }

    fn send(&mut self, request: &Request) -> Result<(), Diagnostic> {
        self.process.send(&Value::of(request)?);
        Ok(())
    }

    fn receive<T: DeserializeOwned>(&mut self) -> Result<T, Diagnostic> {
        let reply: Reply<Value> = self.process.receive()?.to()?;
        Ok(reply?.to()?)
    }
}

/// A worker that fails in a rerun gives no evidence, and the reference's own is used.
impl Rerun for RemoteRun {
    fn trace(&mut self) -> Vec<(String, u64)> {
        self.ask(&Request::Trace).unwrap_or_default()
    }

    fn state_after_span(&mut self, span_index: usize) -> Option<Sim> {
        let saved = self.ask(&Request::StateAfterSpan(span_index)).ok()?;
        self.load(&saved).ok()
    }

    fn first_to_write(&mut self, entity: Option<Entity>, owner: &str) -> Option<String> {
        self.ask(&Request::FirstToWrite(entity, owner.to_owned())).ok()?
    }
}
