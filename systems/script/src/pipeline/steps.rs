//! The steps of a load, a reload and an unload. [`Operation`] lists the phases of each.

use std::rc::Rc;

use tickstone_data::Severity;
use tickstone_sim::Sim;

use crate::call::is_owner_alive;
use crate::migrate::migrate_reloaded;
use crate::progress::{Operation, Phase, Transition};
use crate::reload::apply_edit;
use crate::runtime::Runtime;
use crate::settings::Sharing;
use crate::state::{ContextKey, FieldStorage, Instance, Job, Lifecycle, PendingInstance, RunningJob, Scripts};
use crate::state_limit::{self, INSTANCE_BYTES};
use crate::value::{Fields, Val};
use crate::vars::convert_vars;

/// Takes one step of the unfinished job, or else begins the next one.
pub(super) fn step(runtime: &Runtime, sim: &mut Sim) {
    // The job stays in the pipeline while its hooks run, so that they see the right progress.
    let pipeline = &sim.resource::<Scripts>().pipeline;
    let running = if let Some(mut running) = pipeline.current.clone() {
        advance(runtime, sim, &mut running);
        Some(running)
    } else {
        let Some(job) = pipeline.queue.front().cloned() else { return };
        let running = begin(runtime, sim, job);
        let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
        pipeline.queue.pop_front();
        pipeline.batch = pipeline.batch.saturating_sub(1);
        running
    };

    // The observer is called last, so that it sees the progress after this step.
    let observer = runtime.settings.observer.as_ref();
    let transition = if observer.is_some() { running.as_ref().map(transition_of) } else { None };
    let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
    match running {
        Some(running) if running.phase != Phase::Completed => pipeline.current = Some(running),
        _ => {
            pipeline.current = None;
            pipeline.done += 1;
        }
    }
    if let Some(observer) = observer
        && let Some(transition) = transition
    {
        observer(sim, &transition);
    }
}

/// Does a whole job, outside the queue and the budget.
pub(super) fn run_to_end(runtime: &Runtime, sim: &mut Sim, job: Job) {
    let Some(mut running) = begin(runtime, sim, job) else { return };
    loop {
        if let Some(observer) = &runtime.settings.observer {
            observer(sim, &transition_of(&running));
        }
        if running.phase == Phase::Completed {
            return;
        }
        advance(runtime, sim, &mut running);
    }
}

fn transition_of(running: &RunningJob) -> Transition {
    let operation = match running.job {
        Job::Load(_) => Operation::Load,
        Job::Edit(_) | Job::Reload(_) => Operation::Reload,
        Job::Unload(_) => Operation::Unload,
    };
    Transition { operation, phase: running.phase, script: running.script.name().into(), entity: running.entity }
}

/// Brings a job to [`Phase::Initialised`]. Returns `None` if it has no further steps.
fn begin(runtime: &Runtime, sim: &mut Sim, job: Job) -> Option<RunningJob> {
    match &job {
        Job::Edit(files) => {
            apply_edit(runtime, sim, files);
            None
        }
        Job::Load(pending) => {
            if !is_owner_alive(sim, pending.entity) {
                return None;
            }
            let script = pending.script.clone();
            let entity = pending.entity;
            Some(RunningJob { job, phase: Phase::Initialised, script, entity, unload_result: Val::Unit })
        }
        Job::Reload(id) | Job::Unload(id) => {
            let index = sim.resource::<Scripts>().index_of(*id)?;
            let Instance { script, entity, has_started, .. } = sim.resource::<Scripts>().instances[index].clone();
            let unload_result = call_optional_hook(runtime, sim, index, "on_unloaded", &[]);

            let instance = &mut sim.resource_mut::<Scripts>().instances[index];
            if matches!(job, Job::Reload(_)) {
                instance.lifecycle = Lifecycle::Reloading;
            } else {
                instance.lifecycle = Lifecycle::Ended;
                // `on_destroy` pairs with `on_start`.
                if has_started {
                    runtime.call_named(sim, index, "on_destroy", &[]);
                }
            }
            Some(RunningJob { job, phase: Phase::Initialised, script, entity, unload_result })
        }
    }
}

/// Brings a job to its next phase. A job whose instance or entity has gone is completed at once.
fn advance(runtime: &Runtime, sim: &mut Sim, running: &mut RunningJob) {
    let index = match running.job {
        Job::Reload(id) | Job::Unload(id) => sim.resource::<Scripts>().index_of(id),
        Job::Load(_) | Job::Edit(_) => None,
    };
    running.phase = match (&running.job, running.phase, index) {
        (Job::Load(pending), Phase::Initialised, _) => create_instance(runtime, sim, pending),
        (Job::Reload(_), Phase::Initialised, Some(index)) => replace_code(runtime, sim, index),
        (Job::Reload(_), Phase::CodeReplaced, Some(index)) => {
            reactivate(runtime, sim, index, std::mem::take(&mut running.unload_result))
        }
        (Job::Unload(_), Phase::Initialised, Some(index)) => remove_instance(sim.resource_mut(), index),
        _ => Phase::Completed,
    };
}

/// Calls one of the hooks that `Settings::callbacks` can switch off.
fn call_optional_hook(runtime: &Runtime, sim: &mut Sim, index: usize, hook: &str, args: &[Val]) -> Val {
    if runtime.settings.callbacks { runtime.call_named(sim, index, hook, args) } else { Val::Unit }
}

fn create_instance(runtime: &Runtime, sim: &mut Sim, pending: &PendingInstance) -> Phase {
    let &PendingInstance { id, entity, .. } = pending;
    if !is_owner_alive(sim, entity) {
        return Phase::Completed;
    }

    // An edit that was ahead of it in the queue applies to it too.
    let edits = &sim.resource::<Scripts>().edits;
    let mut script = pending.script.clone();
    if script.edits.digest() != edits.digest() {
        script = runtime.script(&script.path, &script.level, edits);
    }
    let program = match runtime.program_of(sim, &script) {
        Ok(program) => program.clone(),
        Err(error) => {
            sim.report_once(error.clone());
            return Phase::Completed;
        }
    };

    // These are the `vars` that had to wait for the source. Their row is gone, so a warning names the script.
    let (late_overrides, problems) = convert_vars(sim, &script, &program, entity, &pending.unread_vars);
    for problem in problems {
        let warning = problem.inside("vars").to_diagnostic().with_severity(Severity::Warning);
        sim.report(warning.note(format!("for the script \"{}\"", script.name())));
    }

    let scripts = sim.resource_mut::<Scripts>();
    let storage = match pending.sharing {
        Sharing::Instance => FieldStorage::Own(None),
        Sharing::Entity => join_context(scripts, ContextKey::Entity(entity)),
        Sharing::Script => join_context(scripts, ContextKey::Script(script.path.as_str().into())),
        Sharing::Global => join_context(scripts, ContextKey::Global),
    };
    let index = scripts.instances.len();
    scripts.instances.push(Instance {
        id,
        entity,
        script,
        storage,
        lifecycle: Lifecycle::Active,
        has_started: false,
        is_stopped: false,
    });
    Rc::make_mut(&mut scripts.by_owner).insert((entity, id));
    scripts.pipeline.unstarted.push(id);
    // This must exist before the next snapshot, or a rollback would forget what has been reported.
    scripts.reported.get_or_insert_default();

    let fields = add_defaults(scripts.storage_at(index), &program.schema.defaults);
    for (name, value) in pending.overrides.iter().chain(&late_overrides) {
        fields.set(name, value.clone());
    }
    let bytes = INSTANCE_BYTES + fields.size().memory();
    scripts.usage.stored += bytes;
    state_limit::check_during_tick(sim, &runtime.settings.limits);
    call_optional_hook(runtime, sim, index, "on_loaded", &[]);
    Phase::ContextAssigned
}

fn join_context(scripts: &mut Scripts, key: ContextKey) -> FieldStorage {
    scripts.contexts.entry(key.clone()).or_default().instance_count += 1;
    FieldStorage::Shared(key)
}

fn replace_code(runtime: &Runtime, sim: &mut Sim, index: usize) -> Phase {
    let scripts = sim.resource::<Scripts>();
    let old = scripts.instances[index].script.clone();
    let old_fields = scripts.fields_at(index).cloned().unwrap_or_default();
    let script = runtime.script(&old.path, &old.level, &scripts.edits);
    if let Ok(program) = runtime.program_of(sim, &script).cloned() {
        let scripts = sim.resource_mut::<Scripts>();
        add_defaults(scripts.storage_at(index), &program.schema.defaults);
        let instance = &mut scripts.instances[index];
        instance.script = script;
        instance.is_stopped = false;
        if let Ok(old_program) = runtime.program_of(sim, &old) {
            migrate_reloaded(runtime, sim, index, [old_program, &program], &old_fields);
        }
    }
    Phase::CodeReplaced
}

fn reactivate(runtime: &Runtime, sim: &mut Sim, index: usize, unload_result: Val) -> Phase {
    sim.resource_mut::<Scripts>().instances[index].lifecycle = Lifecycle::Active;
    call_optional_hook(runtime, sim, index, "on_loaded", &[]);
    call_optional_hook(runtime, sim, index, "on_reloaded", &[unload_result]);
    Phase::ContextAssigned
}

/// Adds the fields that `storage` lacks, with their defaults. Existing values stay.
fn add_defaults<'a>(storage: &'a mut Option<Fields>, defaults: &Fields) -> &'a mut Fields {
    let fields = storage.get_or_insert_with(|| defaults.clone());
    if !Rc::ptr_eq(fields.shape(), defaults.shape()) {
        let mut merged = defaults.to_entries();
        merged.append(&mut fields.to_entries());
        *fields = Fields::from_entries(merged);
    }
    fields
}

fn remove_instance(scripts: &mut Scripts, index: usize) -> Phase {
    let instance = &mut scripts.instances[index];
    instance.lifecycle = Lifecycle::Removed;
    scripts.has_removed = true;
    Rc::make_mut(&mut scripts.by_owner).remove(&(instance.entity, instance.id));

    let storage = std::mem::replace(&mut instance.storage, FieldStorage::Own(None));
    if let FieldStorage::Shared(key) = storage
        && let Some(context) = scripts.contexts.get_mut(&key)
    {
        context.instance_count -= 1;
        if context.instance_count > 0 {
            return Phase::ResidentRemoved;
        }
        scripts.contexts.remove(&key);
    }
    Phase::ContextRemoved
}
