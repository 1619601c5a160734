//! Attaches and detaches scripts on request, from Rust or from another script.

use std::sync::Arc;

use hecs::Entity;
use tickstone_assets::path;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Attachments, Row, Sim, Work};

use crate::rows::{SCRIPT_ROW, ScriptRows, find_script, queue_load};
use crate::runtime::{LastAttached, Runtime};
use crate::sources::SCRIPT_SUFFIX;
use crate::state::{Job, Scripts};

/// The number of instances beyond which a script cannot attach another.
const MAX_INSTANCES: usize = 1 << 18;

/// The same for the rows of one entity, each of which makes adding the next slower.
const MAX_ROWS: usize = 1 << 10;

/// A row, a job and an instance.
const ATTACHMENT_BYTES: usize = 768;

/// Queues a script for `owner`: an entity, which gains a SCRIPT row, or with `None` the game, where it outlasts every
/// level. `vars` is a map, or null. The script is looked for as if the current level named it.
pub fn attach(sim: &mut Sim, owner: Option<Entity>, script: &str, vars: Value) -> Result<(), Diagnostic> {
    charge_attachment(sim, owner)?;
    let runtime = sim.service::<Runtime>();
    let has_vars = !vars.is_null();
    if !has_vars
        && let Some(entity) = owner
        && attach_again(&runtime, sim, entity, script)
    {
        return Ok(());
    }

    let scripts = sim.resource::<Scripts>();
    let folder = Arc::<str>::from(scripts.level_of_caller());
    let reach = scripts.caller().map(|_| Arc::new(scripts.reach_of_caller()));
    let found = find_script(&runtime, sim, script, &folder, reach.as_deref())?;
    let data = Value::map([("script", script.into()), ("vars", vars)]);
    if !scripts.pipeline.awaited.contains(found.path.as_str()) {
        // Compile it now, so that the caller gets the error. The row's handler would only report it.
        runtime.program_of(sim, &found).map_err(Diagnostic::clone)?;
        if !has_vars && scripts.pipeline.awaited.is_empty() {
            runtime.last_attached.replace(Some(LastAttached {
                name: script.into(),
                level: scripts.level.clone(),
                caller: scripts.caller().map(|caller| caller.script.path.clone()),
                script: found,
                kind: SCRIPT_ROW.into(),
                data: data.clone(),
                folder: folder.clone(),
            }));
        }
    }

    let mut row = Row::new(SCRIPT_ROW, data).in_folder(folder).within(reach);
    if let Some(entity) = owner {
        return sim.attach_row(entity, row);
    }
    // The game has no rows, so the handler is called directly.
    match ScriptRows::default().queue(sim, None, &mut row) {
        Some(_) => Ok(()),
        None => Err(Diagnostic::error(format!("the script \"{script}\" was not attached"))),
    }
}

/// Charges the script that asks, if one does, for the row and for loading the instance in the next tick.
fn charge_attachment(sim: &Sim, owner: Option<Entity>) -> Result<(), Diagnostic> {
    if !sim.is_metered() {
        return Ok(());
    }
    let scripts = sim.resource::<Scripts>();
    if scripts.count() + scripts.pipeline.queue.len() >= MAX_INSTANCES {
        let error = Diagnostic::error(format!("{MAX_INSTANCES} scripts are attached already"));
        return Err(error.help("look for a script that attaches itself"));
    }
    let rows = owner.and_then(|entity| sim.get::<Attachments>(entity)).map_or(0, |rows| rows.rows().len());
    if rows >= MAX_ROWS {
        let error = Diagnostic::error(format!("this entity has {MAX_ROWS} scripts and components already"));
        return Err(error.help("look for a loop that attaches without end"));
    }
    sim.charge(Work::Build, 1);
    sim.charge(Work::Lookup, rows);
    sim.charge_memory(ATTACHMENT_BYTES);
    sim.check_budget()
}

/// The fast path for attaching the same script as last time. Returns whether it applied.
fn attach_again(runtime: &Runtime, sim: &mut Sim, entity: Entity, name: &str) -> bool {
    if !sim.is_alive(entity) {
        return false;
    }
    // A new row must go next to the entity's other SCRIPT rows, which only the general path does.
    if sim.get::<Attachments>(entity).is_some_and(|rows| rows.of_type(SCRIPT_ROW).next().is_some()) {
        return false;
    }
    let last = runtime.last_attached.borrow();
    let Some(last) = &*last else { return false };

    let scripts = sim.resource::<Scripts>();
    let is_same_code = last.script.edits.digest() == scripts.edits.digest() && scripts.pipeline.awaited.is_empty();
    let is_same_request =
        last.name == name && last.level == scripts.level && *last.folder == *scripts.level_of_caller();
    // Another caller may have another reach.
    let is_same_caller = last.caller.as_ref() == scripts.caller().map(|caller| &caller.script.path);
    if !is_same_code || !is_same_request || !is_same_caller {
        return false;
    }

    let id = queue_load(runtime, sim, last.script.clone(), Some(entity), None, Vec::new(), Value::Null);
    sim.attach_applied(entity, last.kind.clone(), last.data.clone(), last.folder.clone(), id.into());
    true
}

/// Queues the removal of the first instance of `script` from `owner`, and says whether there was one.
pub fn detach(sim: &mut Sim, owner: Option<Entity>, script: &str) -> bool {
    let name = path::file_name(script).trim_end_matches(SCRIPT_SUFFIX);
    let scripts = sim.resource::<Scripts>();
    let on_owner = scripts.indices_on(owner).count();
    let queue = scripts.pipeline.queue.len();
    sim.charge(Work::Lookup, on_owner);

    let Some(entity) = owner else {
        // The queue is searched once for each instance that is tried.
        sim.charge(Work::Scan, queue.saturating_mul(1 + on_owner));
        if sim.is_over_budget() {
            return false;
        }
        let found = instance_ids(scripts, owner, name).find(|&id| !scripts.pipeline.is_unload_queued(id));
        let Some(id) = found else { return false };
        sim.resource_mut::<Scripts>().pipeline.push(Job::Unload(id));
        return true;
    };

    // Removing the row makes the handler queue the unload. An instance that is already leaving has no row.
    let attachments = sim.attachments(entity);
    let found = instance_ids(scripts, owner, name).find_map(|id| {
        let handle = Value::from(id);
        attachments.rows().iter().position(|row| &*row.kind == SCRIPT_ROW && row.handle == handle)
    });
    let Some(index) = found else {
        sim.charge(Work::Scan, queue);
        return false;
    };
    sim.detach(entity, index).is_ok()
}

/// The ids of the instances of the script `name` on `owner`: first those that are loaded, then those that are queued.
///
/// It is lazy because every detach lengthens the queue. Searching that each time would make many detaches quadratic.
fn instance_ids(scripts: &Scripts, owner: Option<Entity>, name: &str) -> impl Iterator<Item = u64> {
    let loaded = scripts.indices_on(owner).map(move |index| {
        let instance = &scripts.instances[index];
        (instance.id, &instance.script)
    });
    let queued = scripts.pipeline.pending_instances().filter(move |pending| pending.entity == owner);
    let queued = queued.map(|pending| (pending.id, &pending.script));
    loaded.chain(queued).filter(move |(_, script)| script.name().eq_ignore_ascii_case(name)).map(|(id, _)| id)
}
