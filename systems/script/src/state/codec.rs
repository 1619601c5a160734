//! Hashing, saving and comparing [`Scripts`], as the simulation requires of every resource.

use std::collections::BTreeMap;

use tickstone_data::{Reader, Value, ValueError, ValuePath};
use tickstone_sim::{Differences, State, StateHasher};

use super::saved::{SavedPipeline, SavedScripts, save_fields};
use super::timers::Timers;
use super::{FieldStorage, Scripts};
use crate::value::{Fields, Val, hash_entries};

impl State for Scripts {
    /// Recordings store this hash, so neither what is added nor its order may change.
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.count() as u64);
        for instance in self.live_instances() {
            hasher.u64(instance.id);
            hasher.u64(instance.entity.map_or(0, |entity| entity.to_bits().get()));
            hasher.u64(instance.script.digest);
            hasher.value(&(instance.lifecycle as u8, instance.has_started, instance.is_stopped));
            match &instance.storage {
                // The digest is cached, so an instance whose fields have not changed costs one number.
                FieldStorage::Own(fields) => hasher.u64(fields.as_ref().map_or(0, Fields::digest)),
                FieldStorage::Shared(key) => hasher.value(key),
            }
            hasher.settle();
        }
        for context in self.contexts.values() {
            hasher.u64(context.fields.as_ref().map_or(0, Fields::digest));
        }
        hash_entries(self.shared.iter(), hasher);
        hash_timers(&self.timers, hasher);
        // The queue is nearly always empty, so building its saved form costs nothing.
        hasher.value(&SavedPipeline::of(&self.pipeline, &mut |script| script.digest));
        hasher.value(&(self.last_id, &self.held_messages, self.edits.digest(), self.level.as_deref()));
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(&SavedScripts::of(self))
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read::<SavedScripts>(value)?.into_scripts()
    }

    /// Describes what belongs to no entity. [`Scripts::describe`] has the rest.
    fn describe(&self) -> Value {
        let timers = self.timers.waiting.iter().map(|(&(due, id), timer)| {
            Value::map([("id", id.into()), ("due", due.into()), ("function", timer.function.as_str().into())])
        });
        Value::map([
            ("game", Val::Map(self.shared.clone()).to_value()),
            ("scripts", Scripts::describe(self, None)),
            ("timers", Value::list(timers)),
            ("queued", (self.pipeline.queue.len() as u64).into()),
        ])
    }

    fn diff(&self, other: &Self, differences: &mut Differences) {
        // Fields are compared instance by instance, so that a difference names its entity and script.
        let mut instances = BTreeMap::new();
        for instance in self.live_instances().chain(other.live_instances()) {
            instances.insert(instance.id, instance);
        }
        for (id, instance) in instances {
            let left = saved_fields_of(self, id);
            let right = saved_fields_of(other, id);
            let about = differences.about(instance.entity, format!("script {}", instance.script.name()));
            about.compare_at(&ValuePath::default(), left.as_ref(), right.as_ref());
            if differences.is_full() {
                return;
            }
        }
        differences.about(None, "Scripts").compare(&saved_without_fields(self), &saved_without_fields(other));
    }
}

fn hash_timers(timers: &Timers, hasher: &mut StateHasher) {
    let Timers { waiting, last_id, updates, next_tick } = timers;
    hasher.value(&(waiting.len() as u64, last_id, updates, next_tick));
    for (key, timer) in waiting.iter() {
        hasher.value(&(key, timer.owner, timer.function.as_str(), timer.period, timer.argument.is_some()));
        if let Some(argument) = &timer.argument {
            argument.hash(hasher);
        }
        hasher.settle();
    }
}

fn saved_fields_of(scripts: &Scripts, id: u64) -> Option<Value> {
    let index = scripts.index_of(id)?;
    scripts.fields_at(index).map(save_fields)
}

fn saved_without_fields(scripts: &Scripts) -> Value {
    let mut saved = SavedScripts::of(scripts);
    saved.remove_fields();
    Value::of(&saved).unwrap_or_default()
}
