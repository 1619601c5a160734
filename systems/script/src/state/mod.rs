//! Everything about scripts that is part of the game, and so is snapshotted, hashed and saved.

mod codec;

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use hecs::Entity;
use tickstone_data::Value;
use tickstone_sim::Message;

use crate::call::Reported;
use crate::pipeline::{Pipeline, Progress};
use crate::runtime::Script;
use crate::sources::Edits;
use crate::timers::Timers;
use crate::value::{Fields, Text, Val};

/// The resource that holds every script instance, their timers, and the state that they share.
///
/// Where a method takes an `Option<Entity>`, `None` means the scripts attached to the game.
#[derive(Default)]
pub struct Scripts {
    /// In the order attached, which is that of their ids and of their hooks.
    pub(crate) instances: Vec<Instance>,
    pub(crate) contexts: BTreeMap<ContextKey, Context>,
    pub(crate) last_id: u64,
    pub(crate) pipeline: Pipeline,
    pub(crate) timers: Timers,
    /// Messages that wait for their target's scripts to start.
    pub(crate) held: Vec<Message>,
    /// What scripts call `game`.
    pub(crate) shared: Rc<BTreeMap<Text, Val>>,
    pub(crate) edits: Rc<Edits>,
    /// The folder of the level in play, once one has started.
    pub(crate) level: Option<Text>,

    // The rest follows from that, or means nothing between ticks.
    /// Each instance's owner and id.
    pub(crate) by_owner: Rc<BTreeSet<(Option<Entity>, u64)>>,
    /// The index of the instance whose hook is running.
    pub(crate) running: Option<usize>,
    pub(crate) has_removed: bool,
    /// Whether it comes from a save, since which scripts may have gained fields.
    pub(crate) is_from_save: bool,
    pub(crate) messages_sent: usize,
    pub(crate) reported: Option<Rc<RefCell<Reported>>>,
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

/// One script on one entity, or on the game.
#[derive(Clone)]
pub(crate) struct Instance {
    pub id: u64,
    pub entity: Option<Entity>,
    pub script: Rc<Script>,
    pub home: Home,
    pub life: Life,
    pub has_started: bool,
    /// It exceeded a limit, and gets no more calls until it is reloaded.
    pub is_stopped: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub(crate) enum Life {
    Active,
    /// Between `on_unloaded` and `on_reloaded`.
    Reloading,
    /// Its `on_destroy` has been called.
    Ended,
    /// It waits only to be swept out of the list.
    Removed,
}

/// Where an instance's fields are. They are `None` while a hook has them.
#[derive(Clone)]
pub(crate) enum Home {
    Own(Option<Fields>),
    Shared(ContextKey),
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub(crate) enum ContextKey {
    Entity(Option<Entity>),
    Script(Rc<str>),
    Global,
}

/// Fields that several instances, its residents, have as their `this`.
#[derive(Clone)]
pub(crate) struct Context {
    pub fields: Option<Fields>,
    pub residents: u32,
}

impl Instance {
    /// Whether it gets updates, messages and events.
    #[inline]
    pub fn is_running(&self) -> bool {
        self.has_started && !self.is_stopped && self.life == Life::Active
    }
}

impl Scripts {
    /// The fields of the first instance of `script` on `owner`. A script's own are out of reach while its hook runs.
    #[doc(hidden)]
    pub fn fields(&self, owner: Option<Entity>, script: &str) -> Option<&Fields> {
        self.fields_at(self.find(owner, script)?)
    }

    /// The same, to change them.
    #[doc(hidden)]
    pub fn fields_mut(&mut self, owner: Option<Entity>, script: &str) -> Option<&mut Fields> {
        self.home_at(self.find(owner, script)?).as_mut()
    }

    /// The name and fields of each script on `owner`, in the order attached.
    pub fn attached(&self, owner: Option<Entity>) -> impl Iterator<Item = (&str, &Fields)> {
        self.indices_on(owner).filter_map(|index| Some((self.instances[index].script.name(), self.fields_at(index)?)))
    }

    /// The same as a map, for dumps. A second instance of a script is named `patrol#2`.
    #[doc(hidden)]
    pub fn describe(&self, owner: Option<Entity>) -> Value {
        let mut counts = BTreeMap::new();
        Value::map(self.attached(owner).map(|(name, fields)| {
            let count = *counts.entry(name).and_modify(|count| *count += 1).or_insert(1);
            (if count == 1 { name.to_owned() } else { format!("{name}#{count}") }, fields.to_map().to_value())
        }))
    }

    /// What scripts read as `game.name`.
    pub fn shared(&self, name: &str) -> Option<&Val> {
        self.shared.get(name)
    }

    /// Sets what scripts read as `game.name`.
    pub fn set_shared(&mut self, name: &str, value: Val) {
        Rc::make_mut(&mut self.shared).insert(name.into(), value);
    }

    /// How far the pipeline has come with what is queued.
    pub fn progress(&self) -> Progress<'_> {
        self.pipeline.progress(self)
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
            held: self.held.clone(),
            shared: self.shared.clone(),
            edits: self.edits.clone(),
            level: self.level.clone(),
            by_owner: self.by_owner.clone(),
            reported: self.reported.clone(),
            ..*self
        }
    }

    pub(crate) fn index_of(&self, id: u64) -> Option<usize> {
        // Ids run on without a gap from the last instance that was removed.
        let back = usize::try_from(self.instances.last()?.id.checked_sub(id)?).ok();
        let guess = back.and_then(|back| (self.instances.len() - 1).checked_sub(back));
        let search = || self.instances.binary_search_by_key(&id, |instance| instance.id).ok();
        let index = guess.filter(|&index| self.instances[index].id == id).or_else(search);
        index.filter(|&index| self.instances[index].life != Life::Removed)
    }

    /// The first instance on `owner` whose id is above `id`. Ids start at 1.
    pub(crate) fn next_on(&self, owner: Option<Entity>, id: u64) -> Option<(u64, usize)> {
        let &(_, next) = self.by_owner.range((owner, id + 1)..=(owner, u64::MAX)).next()?;
        Some((next, self.index_of(next)?))
    }

    pub(crate) fn indices_on(&self, owner: Option<Entity>) -> impl Iterator<Item = usize> {
        self.by_owner.range((owner, 0)..=(owner, u64::MAX)).filter_map(|&(_, id)| self.index_of(id))
    }

    pub(crate) fn find(&self, owner: Option<Entity>, script: &str) -> Option<usize> {
        self.indices_on(owner).find(|&index| self.instances[index].script.name() == script)
    }

    pub(crate) fn fields_at(&self, index: usize) -> Option<&Fields> {
        match &self.instances[index].home {
            Home::Own(fields) => fields.as_ref(),
            Home::Shared(key) => self.contexts.get(key)?.fields.as_ref(),
        }
    }

    #[inline]
    pub(crate) fn home_at(&mut self, index: usize) -> &mut Option<Fields> {
        match &mut self.instances[index].home {
            Home::Own(fields) => fields,
            Home::Shared(key) => &mut self.contexts.get_mut(key).expect("a context outlives its residents").fields,
        }
    }

    /// The instance whose hook is running.
    #[inline]
    pub(crate) fn caller(&self) -> Option<&Instance> {
        self.running.map(|index| &self.instances[index])
    }

    /// The folder that the running script's paths start from.
    pub(crate) fn level_of_caller(&self) -> &str {
        self.caller().map(|caller| &caller.script.level).or(self.level.as_ref()).map_or("", Text::as_str)
    }

    /// Drops removed instances, unless a running hook relies on its index.
    pub(crate) fn sweep(&mut self) {
        if self.has_removed && self.running.is_none() {
            self.instances.retain(|instance| instance.life != Life::Removed);
            self.timers.retain_owners(|id| self.instances.binary_search_by_key(&id, |instance| instance.id).is_ok());
            self.has_removed = false;
        }
    }
}
