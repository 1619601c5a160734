//! The queue of loads, reloads and unloads that the pipeline works through.

use std::collections::{BTreeSet, VecDeque};
use std::rc::Rc;

use hecs::Entity;
use tickstone_data::Value;

use crate::edits::SourceFiles;
use crate::progress::Phase;
use crate::script::Script;
use crate::settings::Sharing;
use crate::value::{Text, Val};

/// The state of the pipeline.
#[derive(Clone, Default)]
pub(crate) struct Pipeline {
    pub queue: VecDeque<Job>,
    /// The job that has begun and not finished. It outlasts a tick if the budget runs out.
    pub current: Option<RunningJob>,
    /// How many jobs at the front of the queue must finish before the next `on_start`, whatever the budget.
    pub batch: usize,
    /// How many jobs have finished since the pipeline was last idle.
    pub done: usize,
    /// The ids of the instances that are loaded, and wait for `on_start`.
    pub unstarted: Vec<u64>,
    /// The paths whose source has been promised, and has not arrived.
    pub awaited: BTreeSet<String>,
    /// Whether a level has started whose scripts have not had their [opening pass](crate::run_opening_pass).
    pub has_new_level: bool,
}

#[derive(Clone)]
pub(crate) enum Job {
    Load(Rc<PendingInstance>),
    /// New text for these files, which queues a reload of each instance that uses one.
    Edit(SourceFiles),
    /// Gives the instance with this id the current code.
    Reload(u64),
    /// Removes the instance with this id.
    Unload(u64),
}

/// An instance that is queued, but not loaded yet.
pub(crate) struct PendingInstance {
    pub id: u64,
    pub entity: Option<Entity>,
    pub script: Rc<Script>,
    pub sharing: Sharing,
    /// The row's `vars`, converted to the types of their fields.
    pub overrides: Vec<(Text, Val)>,
    /// The `vars` that could not be converted when the row was applied, because the source was still awaited.
    pub unread_vars: Value,
}

/// A job that has begun.
#[derive(Clone)]
pub(crate) struct RunningJob {
    pub job: Job,
    pub phase: Phase,
    /// The script and entity are kept here for the observer, because an unload outlasts its instance.
    pub script: Rc<Script>,
    pub entity: Option<Entity>,
    /// What `on_unloaded` returned, for `on_reloaded`.
    pub unload_result: Val,
}

impl Pipeline {
    pub fn push(&mut self, job: Job) {
        if self.queue.is_empty() && self.current.is_none() {
            self.done = 0;
        }
        self.queue.push_back(job);
    }

    pub fn is_unload_queued(&self, id: u64) -> bool {
        self.queue.iter().any(|job| matches!(job, Job::Unload(queued) if *queued == id))
    }

    /// The instances that are being loaded or wait to be, in order.
    pub fn pending_instances(&self) -> impl Iterator<Item = &PendingInstance> {
        let current = self.current.as_ref().map(|running| &running.job);
        current.into_iter().chain(&self.queue).filter_map(|job| match job {
            Job::Load(pending) => Some(&**pending),
            _ => None,
        })
    }

    /// Whether the script called `name` is waiting to be loaded on `entity`.
    pub fn is_pending(&self, entity: Entity, name: &str) -> bool {
        self.pending_instances().any(|pending| pending.entity == Some(entity) && pending.script.name() == name)
    }

    /// Whether the next job is a load whose source has not arrived.
    pub fn is_blocked(&self) -> bool {
        match self.queue.front() {
            Some(Job::Load(pending)) => self.awaited.contains(pending.script.path.as_str()),
            _ => false,
        }
    }
}
