//! The [`Scripts`] resource, and how instances are found in it.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hecs::Entity;
use tickstone_data::Value;
use tickstone_sim::Message;

use super::instance::{ContextKey, FieldStorage, Instance, Lifecycle, SharedContext};
use super::queue::{Job, Pipeline};
use super::timers::Timers;
use crate::edits::Edits;
use crate::meter::TickUsage;
use crate::progress::Progress;
use crate::value::{Fields, Text, Val};

/// The resource that holds every script instance, their timers, and the state that they share.
///
/// Where a method takes an `Option<Entity>`, `None` means the scripts attached to the game.
#[derive(Default)]
pub struct Scripts {
    /// In the order attached, which is that of their ids and of their hooks.
    pub(crate) instances: Vec<Instance>,
    pub(crate) contexts: BTreeMap<ContextKey, SharedContext>,
    pub(crate) last_id: u64,
    pub(crate) pipeline: Pipeline,
    pub(crate) timers: Timers,
    /// Messages that wait for their target's scripts to start.
    pub(crate) held_messages: Vec<Message>,
    /// What scripts call `game`.
    pub(crate) shared: Rc<BTreeMap<Text, Val>>,
    pub(crate) edits: Rc<Edits>,
    /// The folder of the level in play, once one has started.
    pub(crate) level: Option<Text>,

    // The rest is not hashed or saved. It is derived from the above, or is bookkeeping for this run alone.
    /// Each instance's owner and id.
    pub(crate) by_owner: Rc<BTreeSet<(Option<Entity>, u64)>>,
    /// The index of the instance whose hook is running.
    pub(crate) running: Option<usize>,
    /// Whether any instance waits for [`sweep`](Self::sweep).
    pub(crate) has_removed: bool,
    /// Whether it was just loaded from a save. The scripts may have gained fields since that was written.
    pub(crate) is_from_save: bool,
    /// How many messages scripts have sent in this tick.
    pub(crate) messages_sent: usize,
    /// The work and memory that they have used in it.
    pub(crate) usage: TickUsage,
    /// Snapshots share this, so that an error is not reported again after a rollback.
    pub(crate) reported: Option<Rc<RefCell<ReportedErrors>>>,
}

/// For each place that has failed, the ids of the instances for which that has been reported.
type ReportedErrors = BTreeMap<ErrorSite, Vec<u64>>;

/// Where a script failed.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct ErrorSite {
    pub file: String,
    /// The line and column.
    pub position: Option<(usize, usize)>,
    pub hook: String,
}

impl Clone for Scripts {
    fn clone(&self) -> Self {
        self.with_instances(self.instances.clone())
    }

    /// Reuses the memory of the instances, so that a snapshot allocates nothing.
    fn clone_from(&mut self, source: &Self) {
        let mut instances = std::mem::take(&mut self.instances);
        instances.clone_from(&source.instances);
        *self = source.with_instances(instances);
    }
}

impl Scripts {
    /// The fields of the first instance of `script` on `owner`. It is `None` while one of its hooks runs.
    #[doc(hidden)]
    pub fn fields(&self, owner: Option<Entity>, script: &str) -> Option<&Fields> {
        self.fields_at(self.find(owner, script)?)
    }

    /// The same, to change them.
    #[doc(hidden)]
    pub fn fields_mut(&mut self, owner: Option<Entity>, script: &str) -> Option<&mut Fields> {
        let index = self.find(owner, script)?;
        self.storage_at(index).as_mut()
    }

    /// The name and fields of each script on `owner`, in the order attached.
    pub fn attached(&self, owner: Option<Entity>) -> impl Iterator<Item = (&str, &Fields)> {
        self.indices_on(owner).filter_map(|index| Some((self.instances[index].script.name(), self.fields_at(index)?)))
    }

    /// The same as a map, for dumps. A second instance of a script is named `patrol#2`.
    #[doc(hidden)]
    pub fn describe(&self, owner: Option<Entity>) -> Value {
        let mut counts = BTreeMap::new();
        let mut entries = Vec::new();
        for (name, fields) in self.attached(owner) {
            let count = counts.entry(name).or_insert(0);
            *count += 1;
            let key = if *count == 1 { name.to_owned() } else { format!("{name}#{count}") };
            entries.push((key, fields.to_map().to_value()));
        }
        Value::map(entries)
    }

    /// What scripts read as `game.name`.
    pub fn shared(&self, name: &str) -> Option<&Val> {
        self.shared.get(name)
    }

    /// All of those, by name.
    #[doc(hidden)]
    pub fn shared_values(&self) -> impl Iterator<Item = (&str, &Val)> {
        self.shared.iter().map(|(name, value)| (name.as_str(), value))
    }

    /// Sets what scripts read as `game.name`.
    pub fn set_shared(&mut self, name: &str, value: Val) {
        Rc::make_mut(&mut self.shared).insert(name.into(), value);
    }

    /// How far the pipeline has come with what is queued.
    pub fn progress(&self) -> Progress<'_> {
        let pipeline = &self.pipeline;
        let current = match &pipeline.current {
            Some(running) => Some(running.script.name()),
            None => self.next_job_name(),
        };
        let total = pipeline.done + usize::from(pipeline.current.is_some()) + pipeline.queue.len();
        Progress { done: pipeline.done, total, current }
    }

    /// The name of the script that the job at the front of the queue is about.
    fn next_job_name(&self) -> Option<&str> {
        match self.pipeline.queue.front()? {
            Job::Load(pending) => Some(pending.script.name()),
            Job::Edit(files) => {
                let (path, _) = files.first()?;
                Some(tickstone_assets::path::stem(path))
            }
            Job::Reload(id) | Job::Unload(id) => Some(self.instances[self.index_of(*id)?].script.name()),
        }
    }

    /// The owners with a script that is not ready yet, and so would miss a message.
    pub(crate) fn unready_owners(&self) -> BTreeSet<Option<Entity>> {
        let mut owners = BTreeSet::new();
        for pending in self.pipeline.pending_instances() {
            owners.insert(pending.entity);
        }
        for &id in &self.pipeline.unstarted {
            if let Some(index) = self.index_of(id) {
                owners.insert(self.instances[index].entity);
            }
        }
        if let Some(running) = &self.pipeline.current {
            owners.insert(running.entity);
        }
        owners
    }

    /// How many instances there are.
    pub fn count(&self) -> usize {
        self.by_owner.len()
    }

    fn with_instances(&self, instances: Vec<Instance>) -> Self {
        Self {
            instances,
            contexts: self.contexts.clone(),
            pipeline: self.pipeline.clone(),
            timers: self.timers.clone(),
            held_messages: self.held_messages.clone(),
            shared: self.shared.clone(),
            edits: self.edits.clone(),
            level: self.level.clone(),
            by_owner: self.by_owner.clone(),
            reported: self.reported.clone(),
            ..*self
        }
    }

    /// The instances that have not been removed.
    pub(super) fn live_instances(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(|instance| instance.lifecycle != Lifecycle::Removed)
    }

    /// The index of the instance with this id, unless it has been removed.
    pub(crate) fn index_of(&self, id: u64) -> Option<usize> {
        let index = match self.guess_index(id) {
            Some(index) if self.instances[index].id == id => index,
            _ => self.instances.binary_search_by_key(&id, |instance| instance.id).ok()?,
        };
        if self.instances[index].lifecycle == Lifecycle::Removed {
            return None;
        }
        Some(index)
    }

    /// Ids are consecutive after the last gap that a removal left, so counting back from the end is usually right.
    fn guess_index(&self, id: u64) -> Option<usize> {
        let last = self.instances.last()?;
        let from_end = usize::try_from(last.id.checked_sub(id)?).ok()?;
        (self.instances.len() - 1).checked_sub(from_end)
    }

    /// The id and index of the first instance on `owner` whose id is above `id`. Ids start at 1.
    ///
    /// This walks an owner's instances without borrowing the resource between steps, so hooks can run in between.
    pub(crate) fn next_on(&self, owner: Option<Entity>, id: u64) -> Option<(u64, usize)> {
        let &(_, next) = self.by_owner.range((owner, id + 1)..=(owner, u64::MAX)).next()?;
        Some((next, self.index_of(next)?))
    }

    pub(crate) fn indices_on(&self, owner: Option<Entity>) -> impl Iterator<Item = usize> {
        self.by_owner.range((owner, 0)..=(owner, u64::MAX)).filter_map(|&(_, id)| self.index_of(id))
    }

    /// The index of the first instance of `script` on `owner`.
    pub(crate) fn find(&self, owner: Option<Entity>, script: &str) -> Option<usize> {
        self.indices_on(owner).find(|&index| self.instances[index].script.name() == script)
    }

    pub(crate) fn fields_at(&self, index: usize) -> Option<&Fields> {
        match &self.instances[index].storage {
            FieldStorage::Own(fields) => fields.as_ref(),
            FieldStorage::Shared(key) => self.contexts.get(key)?.fields.as_ref(),
        }
    }

    /// Where the fields of the instance at `index` are kept. It is `None` while a running hook has taken them.
    #[inline]
    pub(crate) fn storage_at(&mut self, index: usize) -> &mut Option<Fields> {
        match &mut self.instances[index].storage {
            FieldStorage::Own(fields) => fields,
            FieldStorage::Shared(key) => {
                &mut self.contexts.get_mut(key).expect("a context outlives its instances").fields
            }
        }
    }

    /// The instance whose hook is running.
    #[inline]
    pub(crate) fn caller(&self) -> Option<&Instance> {
        self.running.map(|index| &self.instances[index])
    }

    /// The folder that the running script's paths start from.
    pub(crate) fn level_of_caller(&self) -> &str {
        match self.caller() {
            Some(caller) => &caller.script.level,
            None => self.level.as_deref().unwrap_or(""),
        }
    }

    /// Drops removed instances and their timers. It waits while a hook runs, because that relies on its index.
    pub(crate) fn sweep(&mut self) {
        if self.has_removed && self.running.is_none() {
            self.instances.retain(|instance| instance.lifecycle != Lifecycle::Removed);
            self.timers.retain_owners(|id| self.instances.binary_search_by_key(&id, |instance| instance.id).is_ok());
            self.has_removed = false;
        }
    }
}
