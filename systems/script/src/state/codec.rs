//! Hashing, saving and comparing [`Scripts`].

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Reader, Value, ValueError};
use tickstone_sim::{Differences, Message, State, StateHasher};

use super::{Context, ContextKey, Home, Instance, Life, Scripts};
use crate::pipeline::{Attachment, Job, Machine, Phase, Pipeline};
use crate::runtime::Script;
use crate::settings::Sharing;
use crate::sources::Edits;
use crate::timers::{Timer, Timers};
use crate::value::{Fields, Text, Val, hash_entries};

impl State for Scripts {
    fn hash(&self, hasher: &mut StateHasher) {
        hasher.u64(self.count() as u64);
        for instance in self.living() {
            hasher.u64(instance.id);
            hasher.u64(instance.entity.map_or(0, |entity| entity.to_bits().get()));
            hasher.u64(instance.script.digest);
            hasher.value(&(instance.life as u8, instance.has_started, instance.is_stopped));
            match &instance.home {
                Home::Own(fields) => hasher.u64(fields.as_ref().map_or(0, Fields::digest)),
                Home::Shared(key) => hasher.value(key),
            }
            hasher.settle();
        }
        for context in self.contexts.values() {
            hasher.u64(context.fields.as_ref().map_or(0, Fields::digest));
        }
        hash_entries(self.shared.iter(), hasher);
        let Timers { waiting, last_id, updates, next_tick } = &self.timers;
        hasher.value(&(waiting.len() as u64, last_id, updates, next_tick));
        for (key, timer) in waiting.iter() {
            hasher.value(&(key, timer.owner, timer.function.as_str(), timer.period, timer.argument.is_some()));
            timer.argument.iter().for_each(|argument| argument.hash(hasher));
            hasher.settle();
        }
        // The queue is nearly always empty, so its saved form serves.
        hasher.value(&save_pipeline(&self.pipeline, &mut |script| script.digest));
        hasher.value(&(self.last_id, &self.held, self.edits.digest(), self.level.as_deref()));
    }

    fn save(&self) -> Result<Value, ValueError> {
        Value::of(&Saved::of(self))
    }

    fn load(value: &Value, reader: &Reader) -> Result<Self, ValueError> {
        reader.read::<Saved>(value)?.into_scripts()
    }

    /// What is not any entity's: see [`Scripts::describe`] for those.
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
        let exact = |scripts: &Self, id| scripts.fields_at(scripts.index_of(id)?).map(save_fields);
        let mut instances = BTreeMap::new();
        instances.extend(self.living().chain(other.living()).map(|instance| (instance.id, instance)));
        for (id, instance) in instances {
            let (left, right) = (exact(self, id), exact(other, id));
            let about = differences.about(instance.entity, format!("script {}", instance.script.name()));
            about.compare_at(&Default::default(), left.as_ref(), right.as_ref());
            if differences.is_full() {
                return;
            }
        }
        let rest = |scripts| {
            let mut saved = Saved::of(scripts);
            saved.instances.iter_mut().for_each(|instance| instance.fields = Value::Null);
            saved.contexts.clear();
            saved.scripts.iter_mut().for_each(|script| script.declared = None);
            Value::of(&saved).unwrap_or_default()
        };
        differences.about(None, "Scripts").compare(&rest(self), &rest(other));
    }
}

impl Scripts {
    fn living(&self) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(|instance| instance.life != Life::Removed)
    }
}

fn save_entries<'a>(entries: impl Iterator<Item = (&'a Text, &'a Val)>) -> Value {
    Value::map(entries.map(|(name, value)| (name.as_str(), value.to_exact_value())))
}

fn save_fields(fields: &Fields) -> Value {
    save_entries(fields.iter())
}

fn load_entries<T: FromIterator<(Text, Val)>>(saved: &Value) -> T {
    saved.as_map().into_iter().flatten().map(|(name, value)| ((**name).into(), Val::from_value(value))).collect()
}

/// The form in a save. Instances and jobs name their script by its place in `scripts`, and a script its edits likewise.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Saved {
    game: Value,
    instances: Vec<SavedInstance>,
    contexts: Vec<(ContextKey, Value)>,
    last_id: u64,
    pipeline: SavedPipeline,
    timers: Vec<SavedTimer>,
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
    declared: Option<Vec<String>>,
}

#[derive(Serialize, Deserialize)]
struct SavedInstance {
    id: u64,
    entity: Option<Entity>,
    script: u64,
    context: Option<ContextKey>,
    fields: Value,
    life: Life,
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
struct SavedPipeline {
    queue: Vec<SavedJob>,
    current: Option<(SavedJob, Phase, u64, Option<Entity>, Value)>,
    batch: u64,
    done: u64,
    unstarted: Vec<u64>,
    awaited: BTreeSet<String>,
}

#[derive(Serialize, Deserialize)]
enum SavedJob {
    Load { id: u64, entity: Option<Entity>, script: u64, sharing: Sharing, overrides: Value, vars: Value },
    Edit(Vec<(String, Arc<str>)>),
    Reload(u64),
    Unload(u64),
}

fn save_pipeline(pipeline: &Pipeline, number: &mut dyn FnMut(&Rc<Script>) -> u64) -> SavedPipeline {
    let current_script = pipeline.current.as_ref().map_or(0, |machine| number(&machine.script));
    let mut job = |job: &Job| match job {
        Job::Load(attachment) => SavedJob::Load {
            id: attachment.id,
            entity: attachment.entity,
            script: number(&attachment.script),
            sharing: attachment.sharing,
            overrides: save_entries(attachment.overrides.iter().map(|(name, value)| (name, value))),
            vars: attachment.unread_vars.clone(),
        },
        Job::Edit(files) => SavedJob::Edit(files.clone()),
        Job::Reload(id) => SavedJob::Reload(*id),
        Job::Unload(id) => SavedJob::Unload(*id),
    };
    let mut machine = |it: &Machine| (job(&it.job), it.phase, current_script, it.entity, it.carried.to_exact_value());
    SavedPipeline {
        current: pipeline.current.as_ref().map(&mut machine),
        queue: pipeline.queue.iter().map(job).collect(),
        batch: pipeline.batch as u64,
        done: pipeline.done as u64,
        unstarted: pipeline.unstarted.clone(),
        awaited: pipeline.awaited.clone(),
    }
}

impl Saved {
    fn of(state: &Scripts) -> Self {
        let (mut scripts, mut edits, mut numbers) = (Vec::new(), vec![Edits::clone(&state.edits)], BTreeMap::new());
        let mut number = |script: &Rc<Script>| {
            *numbers.entry(script.digest).or_insert_with(|| {
                let place =
                    edits.iter().position(|known| known.digest() == script.edits.digest()).unwrap_or_else(|| {
                        edits.push(Edits::clone(&script.edits));
                        edits.len() - 1
                    });
                let compiled = script.compiled().filter(|_| !state.is_from_save);
                let declared =
                    compiled.map(|code| code.schema.fields.iter().map(|field| field.0.to_string()).collect());
                let declared = declared.or_else(|| script.saved_fields.clone());
                scripts.push(SavedScript {
                    path: script.path.to_string(),
                    level: script.level.to_string(),
                    edits: place,
                    declared,
                });
                scripts.len() as u64 - 1
            })
        };
        let instances = state.living().map(|instance| {
            let (context, fields) = match &instance.home {
                Home::Own(fields) => (None, fields.as_ref().map(save_fields).unwrap_or_default()),
                Home::Shared(key) => (Some(key.clone()), Value::Null),
            };
            let &Instance { id, entity, life, has_started: started, is_stopped: stopped, .. } = instance;
            SavedInstance { id, entity, script: number(&instance.script), context, fields, life, started, stopped }
        });
        let instances = instances.collect();
        let pipeline = save_pipeline(&state.pipeline, &mut number);
        let context =
            |(key, context): (&ContextKey, &Context)| Some((key.clone(), save_fields(context.fields.as_ref()?)));
        let timer = |(&(due, id), timer): (&(u64, u64), &Timer)| SavedTimer {
            id,
            due,
            owner: timer.owner,
            function: timer.function.to_string(),
            arguments: timer.argument.iter().map(Val::to_exact_value).collect(),
            period: timer.period,
        };
        Self {
            game: save_entries(state.shared.iter()),
            instances,
            contexts: state.contexts.iter().filter_map(context).collect(),
            last_id: state.last_id,
            pipeline,
            timers: state.timers.waiting.iter().map(timer).collect(),
            timer_clock: (state.timers.last_id, state.timers.updates, state.timers.next_tick),
            held: state.held.clone(),
            level: state.level.as_ref().map(Text::to_string),
            scripts,
            edits,
        }
    }

    fn into_scripts(self) -> Result<Scripts, ValueError> {
        let damaged = |what: &str| ValueError::new(format!("the saved scripts refer to {what} that is not there"));
        let edits: Vec<Rc<Edits>> = self.edits.into_iter().map(Rc::new).collect();
        let scripts = self.scripts.into_iter().map(|saved| {
            let edits = edits.get(saved.edits).ok_or_else(|| damaged("a source"))?.clone();
            Ok(Rc::new(Script::new(saved.path.into(), saved.level.into(), edits, saved.declared)))
        });
        let scripts = scripts.collect::<Result<Vec<_>, ValueError>>()?;
        let script = |number: u64| scripts.get(number as usize).cloned().ok_or_else(|| damaged("a script"));

        let context = |(key, fields)| (key, Context { fields: Some(load_entries(&fields)), residents: 0 });
        let mut contexts: BTreeMap<_, _> = self.contexts.into_iter().map(context).collect();
        let mut instances = Vec::new();
        for SavedInstance { id, entity, script: number, context, fields, life, started, stopped } in self.instances {
            let home = match context {
                Some(key) => {
                    contexts.get_mut(&key).ok_or_else(|| damaged("a context"))?.residents += 1;
                    Home::Shared(key)
                }
                None => Home::Own(Some(load_entries(&fields))),
            };
            instances.push(Instance {
                id,
                entity,
                script: script(number)?,
                home,
                life,
                has_started: started,
                is_stopped: stopped,
            });
        }
        let ids_fit = instances.last().is_none_or(|last| last.id <= self.last_id) && self.last_id < 1 << 63;
        if !ids_fit || !instances.is_sorted_by(|a, b| a.id < b.id) {
            return Err(ValueError::new("the saved script instances are out of order"));
        }

        let timer = |saved: SavedTimer| {
            let argument = saved.arguments.first().map(Val::from_value);
            (
                (saved.due, saved.id),
                Timer { owner: saved.owner, function: saved.function.into(), argument, period: saved.period },
            )
        };
        let (last_id, updates, next_tick) = self.timer_clock;
        Ok(Scripts {
            by_owner: Rc::new(instances.iter().map(|instance| (instance.entity, instance.id)).collect()),
            instances,
            contexts,
            last_id: self.last_id,
            pipeline: self.pipeline.into_pipeline(&script)?,
            timers: Timers {
                waiting: Rc::new(self.timers.into_iter().map(timer).collect()),
                last_id,
                updates,
                next_tick,
            },
            held: self.held,
            shared: Rc::new(load_entries(&self.game)),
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

impl SavedPipeline {
    fn into_pipeline(self, script: &dyn Fn(u64) -> Result<Rc<Script>, ValueError>) -> Result<Pipeline, ValueError> {
        let job = |job| {
            Ok::<_, ValueError>(match job {
                SavedJob::Load { id, entity, script: number, sharing, overrides, vars } => {
                    let overrides = load_entries(&overrides);
                    Job::Load(
                        Attachment { id, entity, script: script(number)?, sharing, overrides, unread_vars: vars }
                            .into(),
                    )
                }
                SavedJob::Edit(files) => Job::Edit(files),
                SavedJob::Reload(id) => Job::Reload(id),
                SavedJob::Unload(id) => Job::Unload(id),
            })
        };
        let machine = |(saved, phase, number, entity, carried)| {
            let carried = Val::from_value(&carried);
            Ok::<_, ValueError>(Machine { job: job(saved)?, phase, script: script(number)?, entity, carried })
        };
        Ok(Pipeline {
            current: self.current.map(machine).transpose()?,
            queue: self.queue.into_iter().map(job).collect::<Result<_, _>>()?,
            batch: self.batch as usize,
            done: self.done as usize,
            unstarted: self.unstarted,
            awaited: self.awaited,
        })
    }
}
