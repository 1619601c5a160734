//! The three state machines: load, reload and unload.

use std::rc::Rc;

use tickstone_sim::Sim;

use super::{Attachment, Job, Machine, Operation, Phase, Transition};
use crate::runtime::Runtime;
use crate::settings::Sharing;
use crate::state::{Context, ContextKey, Home, Instance, Life, Scripts};
use crate::value::{Fields, Val};

/// Takes one step of the unfinished machine, or else begins the next job.
pub(super) fn step(runtime: &Runtime, sim: &mut Sim) {
    let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
    // The machine stays in the pipeline while its callbacks run, so that the progress is right for them.
    let machine = match pipeline.current.clone() {
        Some(mut machine) => {
            advance(runtime, sim, &mut machine);
            Some(machine)
        }
        None => {
            let Some(job) = pipeline.queue.front().cloned() else { return };
            let machine = begin(runtime, sim, job);
            let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
            pipeline.queue.pop_front();
            pipeline.batch = pipeline.batch.saturating_sub(1);
            machine
        }
    };
    let transition = machine.as_ref().filter(|_| runtime.settings.observer.is_some()).map(transition);
    let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
    pipeline.current = machine.filter(|machine| machine.phase != Phase::Completed);
    pipeline.done += usize::from(pipeline.current.is_none());
    if let (Some(observer), Some(transition)) = (&runtime.settings.observer, transition) {
        observer(sim, &transition);
    }
}

/// Does a whole job, outside the queue and the budget.
pub(super) fn run_to_end(runtime: &Runtime, sim: &mut Sim, job: Job) {
    let Some(mut machine) = begin(runtime, sim, job) else { return };
    loop {
        if let Some(observer) = &runtime.settings.observer {
            observer(sim, &transition(&machine));
        }
        if machine.phase == Phase::Completed {
            return;
        }
        advance(runtime, sim, &mut machine);
    }
}

fn transition(machine: &Machine) -> Transition {
    let operation = match machine.job {
        Job::Load(_) => Operation::Load,
        Job::Edit(_) | Job::Reload(_) => Operation::Reload,
        Job::Unload(_) => Operation::Unload,
    };
    Transition { operation, phase: machine.phase, script: machine.script.name().into(), entity: machine.entity }
}

/// Brings a job to [`Phase::Initialised`], unless nothing is left of it to do.
fn begin(runtime: &Runtime, sim: &mut Sim, job: Job) -> Option<Machine> {
    let machine =
        |job, script, entity, carried| Some(Machine { job, phase: Phase::Initialised, script, entity, carried });
    let id = match &job {
        Job::Edit(files) => {
            crate::reload::apply_edit(runtime, sim, files);
            return None;
        }
        Job::Load(attachment) if attachment.entity.is_some_and(|entity| !sim.is_alive(entity)) => return None,
        Job::Load(attachment) => {
            let (script, entity) = (attachment.script.clone(), attachment.entity);
            return machine(job, script, entity, Val::Unit);
        }
        Job::Reload(id) | Job::Unload(id) => *id,
    };
    let index = sim.resource::<Scripts>().index_of(id)?;
    let Instance { script, entity, has_started, .. } = sim.resource::<Scripts>().instances[index].clone();
    let carried = callback(runtime, sim, index, "on_unloaded", &[]);
    let is_reload = matches!(job, Job::Reload(_));
    sim.resource_mut::<Scripts>().instances[index].life = if is_reload { Life::Reloading } else { Life::Ended };
    if has_started && !is_reload {
        runtime.call_named(sim, index, "on_destroy", &[]);
    }
    machine(job, script, entity, carried)
}

fn advance(runtime: &Runtime, sim: &mut Sim, machine: &mut Machine) {
    let index = |id: &u64| sim.resource::<Scripts>().index_of(*id);
    let next = match (&machine.job, machine.phase) {
        (Job::Load(attachment), Phase::Initialised) => assign_context(runtime, sim, attachment),
        (Job::Reload(id), Phase::Initialised) => index(id).map(|index| replace_code(runtime, sim, index)),
        (Job::Reload(id), Phase::CodeReplaced) => index(id).map(|index| {
            sim.resource_mut::<Scripts>().instances[index].life = Life::Active;
            callback(runtime, sim, index, "on_loaded", &[]);
            callback(runtime, sim, index, "on_reloaded", &[std::mem::take(&mut machine.carried)]);
            Phase::ContextAssigned
        }),
        (Job::Unload(id), Phase::Initialised) => index(id).map(|index| remove(sim.resource_mut(), index)),
        _ => None,
    };
    machine.phase = next.unwrap_or(Phase::Completed);
}

fn callback(runtime: &Runtime, sim: &mut Sim, index: usize, hook: &str, args: &[Val]) -> Val {
    if runtime.settings.callbacks { runtime.call_named(sim, index, hook, args) } else { Val::Unit }
}

fn assign_context(runtime: &Runtime, sim: &mut Sim, attachment: &Attachment) -> Option<Phase> {
    let &Attachment { id, entity, .. } = attachment;
    if entity.is_some_and(|entity| !sim.is_alive(entity)) {
        return None;
    }
    // An edit that was ahead of it in the queue applies to it too.
    let edits = &sim.resource::<Scripts>().edits;
    let mut script = attachment.script.clone();
    if script.edits.digest() != edits.digest() {
        script = runtime.script(&script.path, &script.level, edits);
    }
    let program = script.program(runtime, sim).map_err(|error| sim.report_once(error.clone())).ok()?.clone();
    let read_late = crate::handler::read_late(sim, &script, &program, attachment);

    let scripts = sim.resource_mut::<Scripts>();
    let key = match attachment.sharing {
        Sharing::Instance => None,
        Sharing::Entity => Some(ContextKey::Entity(entity)),
        Sharing::Script => Some(ContextKey::Script(script.path.as_str().into())),
        Sharing::Global => Some(ContextKey::Global),
    };
    let home = key.map_or(Home::Own(None), |key| {
        scripts.contexts.entry(key.clone()).or_insert(Context { fields: None, residents: 0 }).residents += 1;
        Home::Shared(key)
    });
    let index = scripts.instances.len();
    scripts.instances.push(Instance {
        id,
        entity,
        script,
        home,
        life: Life::Active,
        has_started: false,
        is_stopped: false,
    });
    Rc::make_mut(&mut scripts.by_owner).insert((entity, id));
    scripts.pipeline.unstarted.push(id);
    scripts.reported.get_or_insert_default();

    let fields = add_defaults(scripts.home_at(index), &program.schema.defaults);
    attachment.overrides.iter().chain(&read_late).for_each(|(name, value)| fields.set(name, value.clone()));
    callback(runtime, sim, index, "on_loaded", &[]);
    Some(Phase::ContextAssigned)
}

fn replace_code(runtime: &Runtime, sim: &mut Sim, index: usize) -> Phase {
    let scripts = sim.resource::<Scripts>();
    let old = &scripts.instances[index].script;
    let script = runtime.script(&old.path, &old.level, &scripts.edits);
    if let Ok(program) = script.program(runtime, sim).cloned() {
        let scripts = sim.resource_mut::<Scripts>();
        add_defaults(scripts.home_at(index), &program.schema.defaults);
        let instance = &mut scripts.instances[index];
        (instance.script, instance.is_stopped) = (script, false);
    }
    Phase::CodeReplaced
}

/// Gives a context the fields that it lacks.
fn add_defaults<'a>(home: &'a mut Option<Fields>, defaults: &Fields) -> &'a mut Fields {
    let fields = home.get_or_insert_with(|| defaults.clone());
    if !Rc::ptr_eq(fields.shape(), defaults.shape()) {
        *fields = defaults.iter().chain(fields.iter()).map(|(name, value)| (name.clone(), value.clone())).collect();
    }
    fields
}

fn remove(scripts: &mut Scripts, index: usize) -> Phase {
    let instance = &mut scripts.instances[index];
    instance.life = Life::Removed;
    scripts.has_removed = true;
    Rc::make_mut(&mut scripts.by_owner).remove(&(instance.entity, instance.id));
    if let Home::Shared(key) = std::mem::replace(&mut instance.home, Home::Own(None))
        && let Some(context) = scripts.contexts.get_mut(&key)
    {
        context.residents -= 1;
        if context.residents > 0 {
            return Phase::ResidentRemoved;
        }
        scripts.contexts.remove(&key);
    }
    Phase::ContextRemoved
}
