//! The form that [`Scripts`] has in a save. The names and the order of the fields here are part of the save format.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::rc::Rc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Value, ValueError};
use tickstone_sim::Message;

use super::queue::Pipeline;
use super::timers::Timers;
use super::{
    ContextKey, FieldStorage, Instance, Job, Lifecycle, PendingInstance, RunningJob, Scripts, SharedContext, Timer,
};
use crate::edits::{Edits, SourceFiles};
use crate::progress::Phase;
use crate::script::{SavedLayout, Script};
use crate::settings::Sharing;
use crate::value::{Fields, Text, Val};

/// Instances and jobs refer to their script by its index in `scripts`, and a script to its edits by their index
/// in `edits`.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct SavedScripts {
    game: Value,
    instances: Vec<SavedInstance>,
    contexts: Vec<(ContextKey, Value)>,
    last_id: u64,
    pipeline: SavedPipeline,
    timers: Vec<SavedTimer>,
    /// The `last_id`, `updates` and `next_tick` of [`Timers`].
    timer_clock: (u64, u64, u64),
    held: Vec<Message>,
    level: Option<String>,
    scripts: Vec<SavedScript>,
    /// The first is in force.
    edits: Vec<Edits>,
}

#[derive(Serialize, Deserialize)]
struct SavedScript {
    path: String,
    level: String,
    edits: usize,
    /// The names that `fields()` declared, so that a later version of the script can tell which fields are new.
    declared: Option<Vec<String>>,
    /// Its `SAVE_VERSION`.
    #[serde(default, serialize_with = "tickstone_data::added")]
    version: i64,
}

#[derive(Serialize, Deserialize)]
struct SavedInstance {
    id: u64,
    entity: Option<Entity>,
    script: u64,
    context: Option<ContextKey>,
    fields: Value,
    life: Lifecycle,
    started: bool,
    stopped: bool,
}

#[derive(Serialize, Deserialize)]
struct SavedTimer {
    id: u64,
    due: u64,
    owner: u64,
    function: String,
    /// One or none.
    arguments: Vec<Value>,
    period: Option<u64>,
}

#[derive(Default, Serialize, Deserialize)]
pub(super) struct SavedPipeline {
    queue: Vec<SavedJob>,
    /// The job, phase, script, entity and `unload_result` of a [`RunningJob`].
    current: Option<(SavedJob, Phase, u64, Option<Entity>, Value)>,
    batch: u64,
    done: u64,
    unstarted: Vec<u64>,
    awaited: BTreeSet<String>,
    #[serde(default, serialize_with = "tickstone_data::added")]
    has_new_level: bool,
}

#[derive(Serialize, Deserialize)]
enum SavedJob {
    Load { id: u64, entity: Option<Entity>, script: u64, sharing: Sharing, overrides: Value, vars: Value },
    Edit(SourceFiles),
    Reload(u64),
    Unload(u64),
}

/// Collects the scripts and edits that a save refers to, so that each is written once.
struct ScriptTable {
    scripts: Vec<SavedScript>,
    edits: Vec<Edits>,
    index_by_digest: BTreeMap<u64, u64>,
    /// Whether the instances still lack the fields that were declared after the save that they came from.
    is_from_save: bool,
}

impl ScriptTable {
    fn new(state: &Scripts) -> Self {
        Self {
            scripts: Vec::new(),
            edits: vec![Edits::clone(&state.edits)],
            index_by_digest: BTreeMap::new(),
            is_from_save: state.is_from_save,
        }
    }

    /// The index of `script`, which is added if it is new.
    fn index_of(&mut self, script: &Script) -> u64 {
        if let Some(&index) = self.index_by_digest.get(&script.digest) {
            return index;
        }
        // Until the new fields have been added to the instances, the old list is the true one.
        let layout = match script.compiled() {
            Some(program) if !self.is_from_save => Some(SavedLayout::of(program)),
            _ => script.saved.clone(),
        };
        let edits = self.index_of_edits(&script.edits);
        let index = self.scripts.len() as u64;
        self.scripts.push(SavedScript {
            path: script.path.to_string(),
            level: script.level.to_string(),
            edits,
            version: layout.as_ref().map_or(0, |layout| layout.version),
            declared: layout.map(|layout| layout.fields),
        });
        self.index_by_digest.insert(script.digest, index);
        index
    }

    fn index_of_edits(&mut self, edits: &Edits) -> usize {
        if let Some(index) = self.edits.iter().position(|known| known.digest() == edits.digest()) {
            return index;
        }
        self.edits.push(edits.clone());
        self.edits.len() - 1
    }
}

impl SavedScripts {
    pub fn of(state: &Scripts) -> Self {
        let mut table = ScriptTable::new(state);
        let mut instances = Vec::new();
        for instance in state.live_instances() {
            instances.push(SavedInstance::of(instance, table.index_of(&instance.script)));
        }
        let pipeline = SavedPipeline::of(&state.pipeline, &mut |script| table.index_of(script));

        let mut contexts = Vec::new();
        for (key, context) in &state.contexts {
            if let Some(fields) = &context.fields {
                contexts.push((key.clone(), save_fields(fields)));
            }
        }

        let mut timers = Vec::new();
        for (&(due, id), timer) in state.timers.waiting.iter() {
            timers.push(SavedTimer {
                id,
                due,
                owner: timer.owner,
                function: timer.function.to_string(),
                arguments: timer.argument.as_slice().iter().map(Val::to_exact_value).collect(),
                period: timer.period,
            });
        }

        Self {
            game: save_entries(&mut state.shared.iter()),
            instances,
            contexts,
            last_id: state.last_id,
            pipeline,
            timers,
            timer_clock: (state.timers.last_id, state.timers.updates, state.timers.next_tick),
            held: state.held_messages.clone(),
            level: state.level.as_ref().map(Text::to_string),
            scripts: table.scripts,
            edits: table.edits,
        }
    }

    /// Leaves out the values and the declarations of fields, for a comparison of everything else.
    pub fn remove_fields(&mut self) {
        for instance in &mut self.instances {
            instance.fields = Value::Null;
        }
        self.contexts.clear();
        for script in &mut self.scripts {
            script.declared = None;
            script.version = 0;
        }
    }

    /// A save may be damaged, so every index and key in it is checked.
    pub fn into_scripts(self) -> Result<Scripts, ValueError> {
        let edits: Vec<Rc<Edits>> = self.edits.into_iter().map(Rc::new).collect();
        let mut scripts = Vec::new();
        for saved in self.scripts {
            let edits = edits.get(saved.edits).ok_or_else(|| dangling("a source"))?;
            let layout = saved.declared.map(|fields| SavedLayout { fields, version: saved.version });
            scripts.push(Rc::new(Script::new(saved.path.into(), saved.level.into(), edits.clone(), layout)));
        }

        let mut contexts = BTreeMap::new();
        for (key, fields) in self.contexts {
            contexts.insert(key, SharedContext { fields: Some(load_fields(&fields)), instance_count: 0 });
        }

        let mut instances = Vec::new();
        let mut by_owner = BTreeSet::new();
        for saved in self.instances {
            by_owner.insert((saved.entity, saved.id));
            instances.push(saved.into_instance(&scripts, &mut contexts)?);
        }
        // Instances are found by binary search, and new ones get ids above `last_id`, which must not overflow.
        let ids_fit = instances.last().is_none_or(|last| last.id <= self.last_id) && self.last_id < 1 << 63;
        if !ids_fit || !instances.is_sorted_by(|a, b| a.id < b.id) {
            return Err(ValueError::new("the saved script instances are out of order"));
        }

        let mut waiting = BTreeMap::new();
        for saved in self.timers {
            let argument = saved.arguments.first().map(Val::from_value);
            let timer = Timer { owner: saved.owner, function: saved.function.into(), argument, period: saved.period };
            waiting.insert((saved.due, saved.id), timer);
        }
        let (last_timer_id, updates, next_tick) = self.timer_clock;

        Ok(Scripts {
            by_owner: Rc::new(by_owner),
            instances,
            contexts,
            last_id: self.last_id,
            pipeline: self.pipeline.into_pipeline(&scripts)?,
            timers: Timers { waiting: Rc::new(waiting), last_id: last_timer_id, updates, next_tick },
            held_messages: self.held,
            shared: Rc::new(load_entries(&self.game).into_iter().collect()),
            edits: edits.first().cloned().unwrap_or_default(),
            level: self.level.map(Text::from),
            is_from_save: true,
            // A save leaves removed instances out, but may hold their timers, which the next sweep drops.
            has_removed: true,
            reported: Some(Rc::default()),
            ..Scripts::default()
        })
    }
}

impl SavedInstance {
    fn of(instance: &Instance, script: u64) -> Self {
        let (context, fields) = match &instance.storage {
            FieldStorage::Own(Some(fields)) => (None, save_fields(fields)),
            FieldStorage::Own(None) => (None, Value::Null),
            FieldStorage::Shared(key) => (Some(key.clone()), Value::Null),
        };
        Self {
            id: instance.id,
            entity: instance.entity,
            script,
            context,
            fields,
            life: instance.lifecycle,
            started: instance.has_started,
            stopped: instance.is_stopped,
        }
    }

    /// Also counts the instance in its shared context, since those counts are not saved.
    fn into_instance(
        self,
        scripts: &[Rc<Script>],
        contexts: &mut BTreeMap<ContextKey, SharedContext>,
    ) -> Result<Instance, ValueError> {
        let storage = match self.context {
            Some(key) => {
                let context = contexts.get_mut(&key).ok_or_else(|| dangling("a context"))?;
                context.instance_count += 1;
                FieldStorage::Shared(key)
            }
            None => FieldStorage::Own(Some(load_fields(&self.fields))),
        };
        Ok(Instance {
            id: self.id,
            entity: self.entity,
            script: script_at(scripts, self.script)?,
            storage,
            lifecycle: self.life,
            has_started: self.started,
            is_stopped: self.stopped,
        })
    }
}

impl SavedPipeline {
    /// `script_number` gives what stands for a script: its index in a save, or its digest in a hash.
    pub fn of(pipeline: &Pipeline, script_number: &mut dyn FnMut(&Script) -> u64) -> Self {
        let mut current = None;
        if let Some(running) = &pipeline.current {
            let script = script_number(&running.script);
            let job = SavedJob::of(&running.job, script_number);
            current = Some((job, running.phase, script, running.entity, running.unload_result.to_exact_value()));
        }
        let mut queue = Vec::new();
        for job in &pipeline.queue {
            queue.push(SavedJob::of(job, script_number));
        }
        Self {
            queue,
            current,
            batch: pipeline.batch as u64,
            done: pipeline.done as u64,
            unstarted: pipeline.unstarted.clone(),
            awaited: pipeline.awaited.clone(),
            has_new_level: pipeline.has_new_level,
        }
    }

    fn into_pipeline(self, scripts: &[Rc<Script>]) -> Result<Pipeline, ValueError> {
        let mut current = None;
        if let Some((job, phase, script, entity, unload_result)) = self.current {
            current = Some(RunningJob {
                job: job.into_job(scripts)?,
                phase,
                script: script_at(scripts, script)?,
                entity,
                unload_result: Val::from_value(&unload_result),
            });
        }
        let mut queue = VecDeque::new();
        for job in self.queue {
            queue.push_back(job.into_job(scripts)?);
        }
        Ok(Pipeline {
            queue,
            current,
            batch: self.batch as usize,
            done: self.done as usize,
            unstarted: self.unstarted,
            awaited: self.awaited,
            has_new_level: self.has_new_level,
        })
    }
}

impl SavedJob {
    fn of(job: &Job, script_number: &mut dyn FnMut(&Script) -> u64) -> Self {
        match job {
            Job::Load(pending) => Self::Load {
                id: pending.id,
                entity: pending.entity,
                script: script_number(&pending.script),
                sharing: pending.sharing,
                overrides: save_entries(&mut pending.overrides.iter().map(|(name, value)| (name, value))),
                vars: pending.unread_vars.clone(),
            },
            Job::Edit(files) => Self::Edit(files.clone()),
            Job::Reload(id) => Self::Reload(*id),
            Job::Unload(id) => Self::Unload(*id),
        }
    }

    fn into_job(self, scripts: &[Rc<Script>]) -> Result<Job, ValueError> {
        Ok(match self {
            Self::Load { id, entity, script, sharing, overrides, vars } => Job::Load(Rc::new(PendingInstance {
                id,
                entity,
                script: script_at(scripts, script)?,
                sharing,
                overrides: load_entries(&overrides),
                unread_vars: vars,
            })),
            Self::Edit(files) => Job::Edit(files),
            Self::Reload(id) => Job::Reload(id),
            Self::Unload(id) => Job::Unload(id),
        })
    }
}

fn script_at(scripts: &[Rc<Script>], index: u64) -> Result<Rc<Script>, ValueError> {
    scripts.get(index as usize).cloned().ok_or_else(|| dangling("a script"))
}

fn dangling(what: &str) -> ValueError {
    ValueError::new(format!("the saved scripts refer to {what} that is not there"))
}

pub(super) fn save_fields(fields: &Fields) -> Value {
    save_entries(&mut fields.iter())
}

fn load_fields(saved: &Value) -> Fields {
    load_entries(saved).into_iter().collect()
}

fn save_entries(entries: &mut dyn Iterator<Item = (&Text, &Val)>) -> Value {
    Value::map(entries.map(|(name, value)| (name.as_str(), value.to_exact_value())))
}

fn load_entries(saved: &Value) -> Vec<(Text, Val)> {
    let Some(map) = saved.as_map() else { return Vec::new() };
    map.iter().map(|(name, value)| (Text::from(&**name), Val::from_value(value))).collect()
}
