//! The queue through which scripts are attached, reloaded and detached.

mod machines;

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Value;
use tickstone_sim::Sim;

use crate::runtime::{Runtime, Script};
use crate::settings::Sharing;
use crate::state::{Life, Scripts};
use crate::value::{Text, Val};

/// One step of the pipeline, as [`Settings::observer`](crate::Settings::observer) sees it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Transition {
    /// What is being done.
    pub operation: Operation,
    /// The state that it has reached.
    pub phase: Phase,
    /// The script's name.
    pub script: Text,
    /// Its entity, unless it is attached to the game.
    pub entity: Option<Entity>,
}

/// What the pipeline does to an instance.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Operation {
    /// `Initialised`, `ContextAssigned`, `Completed`.
    Load,
    /// `Initialised`, `CodeReplaced`, `ContextAssigned`, `Completed`.
    Reload,
    /// `Initialised`, then `ContextRemoved` or `ResidentRemoved`, then `Completed`.
    Unload,
}

/// A state of an [`Operation`]. Reaching one is one step of the budget.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Phase {
    /// It has begun. A reload has called `on_unloaded`; an unload, `on_unloaded` and then `on_destroy`.
    Initialised,
    /// The existing context has the new code, and its new fields have their defaults.
    CodeReplaced,
    /// The instance has its context, and `on_loaded` has been called; in a reload, `on_reloaded` too.
    ContextAssigned,
    /// The instance was its context's last resident, and both are gone.
    ContextRemoved,
    /// The instance is gone, and others keep its context.
    ResidentRemoved,
    /// It is over.
    Completed,
}

/// How far the pipeline has come since it was last idle.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress<'a> {
    /// Jobs finished.
    pub done: usize,
    /// Jobs finished, running and waiting.
    pub total: usize,
    /// The script being worked on, or waited for.
    pub current: Option<&'a str>,
}

impl Progress<'_> {
    /// Whether nothing is left to do.
    pub fn is_idle(&self) -> bool {
        self.done == self.total
    }
}

#[derive(Clone, Default)]
pub(crate) struct Pipeline {
    pub queue: VecDeque<Job>,
    /// The machine that a budget has left unfinished.
    pub current: Option<Machine>,
    /// How many jobs at the front of the queue must finish before the next `on_start`, whatever the budget.
    pub batch: usize,
    pub done: usize,
    /// The instances that are loaded, and wait for `on_start`.
    pub unstarted: Vec<u64>,
    /// The paths whose source has been promised, and has not arrived.
    pub awaited: BTreeSet<String>,
}

#[derive(Clone)]
pub(crate) enum Job {
    Load(Rc<Attachment>),
    /// New text for these files, which queues a reload of each instance that uses one.
    Edit(Vec<(String, Arc<str>)>),
    Reload(u64),
    Unload(u64),
}

/// An instance that is yet to be.
#[derive(Clone)]
pub(crate) struct Attachment {
    pub id: u64,
    pub entity: Option<Entity>,
    pub script: Rc<Script>,
    pub sharing: Sharing,
    pub overrides: Vec<(Text, Val)>,
    /// The `vars` that could not be converted when the row was applied, because the source was still awaited.
    pub unread_vars: Value,
}

/// A job that has begun.
#[derive(Clone)]
pub(crate) struct Machine {
    pub job: Job,
    pub phase: Phase,
    /// What the observer is told, which may outlast the instance.
    pub script: Rc<Script>,
    pub entity: Option<Entity>,
    /// What `on_unloaded` returned.
    pub carried: Val,
}

impl Pipeline {
    pub fn push(&mut self, job: Job) {
        if self.queue.is_empty() && self.current.is_none() {
            self.done = 0;
        }
        self.queue.push_back(job);
    }

    /// Queues an unload, unless it is queued already.
    pub fn push_once(&mut self, job: Job) {
        if !self.queue.iter().any(|queued| matches!((queued, &job), (Job::Unload(a), Job::Unload(b)) if a == b)) {
            self.push(job);
        }
    }

    pub fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        let jobs = self.current.iter().map(|machine| &machine.job).chain(&self.queue);
        jobs.filter_map(|job| if let Job::Load(attachment) = job { Some(&**attachment) } else { None })
    }

    /// The owners with a script that is on its way, and would miss a message.
    pub fn unready_owners<'a>(&'a self, scripts: &'a Scripts) -> impl Iterator<Item = Option<Entity>> {
        let unstarted = self.unstarted.iter().filter_map(|&id| Some(scripts.instances[scripts.index_of(id)?].entity));
        let queued = self.attachments().map(|attachment| attachment.entity);
        queued.chain(unstarted).chain(self.current.as_ref().map(|machine| machine.entity))
    }

    pub fn progress<'a>(&'a self, scripts: &'a Scripts) -> Progress<'a> {
        let next = || match self.queue.front()? {
            Job::Load(attachment) => Some(attachment.script.name()),
            Job::Edit(files) => Some(tickstone_assets::path::stem(&files.first()?.0)),
            Job::Reload(id) | Job::Unload(id) => Some(scripts.instances[scripts.index_of(*id)?].script.name()),
        };
        let current = self.current.as_ref().map(|machine| machine.script.name()).or_else(next);
        Progress { done: self.done, total: self.done + usize::from(self.current.is_some()) + self.queue.len(), current }
    }

    fn is_held_back(&self) -> bool {
        matches!(self.queue.front(), Some(Job::Load(next)) if !self.awaited.is_empty() && self.awaited.contains(next.script.path.as_str()))
    }
}

/// Works through what was queued before this call, in order and within the budget, then calls `on_start` on what has
/// been loaded. What those hooks queue waits for the next call.
pub fn run_pipeline(sim: &mut Sim) {
    let runtime = sim.service::<Runtime>();
    let scripts = sim.resource_mut::<Scripts>();
    if scripts.running.is_some() {
        return;
    }
    scripts.messages_sent = 0;
    if scripts.pipeline.batch == 0 && scripts.pipeline.current.is_none() {
        scripts.pipeline.batch = scripts.pipeline.queue.len();
    }
    if std::mem::take(&mut scripts.is_from_save) {
        add_fields_declared_since_the_save(&runtime, sim);
    }
    let mut budget = runtime.settings.budget.map_or(u64::MAX, |steps| steps.get().into());
    let is_batch_over = loop {
        let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
        if pipeline.current.is_none() && (pipeline.batch == 0 || pipeline.queue.is_empty() || pipeline.is_held_back()) {
            pipeline.batch = 0;
            break true;
        }
        if budget == 0 {
            break false;
        }
        budget -= 1;
        machines::step(&runtime, sim);
    };
    if is_batch_over {
        start_instances(&runtime, sim);
    }
    sim.resource_mut::<Scripts>().sweep();
}

fn start_instances(runtime: &Runtime, sim: &mut Sim) {
    for id in std::mem::take(&mut sim.resource_mut::<Scripts>().pipeline.unstarted) {
        let scripts = sim.resource::<Scripts>();
        let Some(index) = scripts.index_of(id).filter(|&index| scripts.instances[index].life == Life::Active) else {
            continue;
        };
        if scripts.instances[index].entity.is_none_or(|entity| sim.is_alive(entity)) {
            sim.resource_mut::<Scripts>().instances[index].has_started = true;
            runtime.call_named(sim, index, "on_start", &[]);
        }
    }
}

fn add_fields_declared_since_the_save(runtime: &Runtime, sim: &mut Sim) {
    for index in 0..sim.resource::<Scripts>().instances.len() {
        let Some(program) = runtime.program_at(sim, index) else { continue };
        let scripts = sim.resource_mut::<Scripts>();
        let script = scripts.instances[index].script.clone();
        let (Some(saved), Some(fields)) = (&script.saved_fields, scripts.home_at(index)) else { continue };
        for (name, default) in program.schema.defaults.iter() {
            if !saved.iter().any(|known| known == name.as_str()) && fields.get(name).is_none() {
                fields.set(name, default.clone());
            }
        }
    }
}

/// Unloads a destroyed entity's scripts at once: it will not be there at the start of the next tick.
pub(crate) fn unload_now(sim: &mut Sim, entity: Entity) {
    let scripts = sim.resource::<Scripts>();
    if scripts.running.is_some() || scripts.next_on(Some(entity), 0).is_none() {
        return;
    }
    let runtime = sim.service::<Runtime>();
    while sim.resource::<Scripts>().pipeline.current.is_some() {
        machines::step(&runtime, sim);
    }
    let mut last = 0;
    while let Some((id, _)) = sim.resource::<Scripts>().next_on(Some(entity), last) {
        machines::run_to_end(&runtime, sim, Job::Unload(id));
        last = id;
    }
}
