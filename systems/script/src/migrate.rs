//! Bringing an instance's fields up to date with a later version of its script.

use std::collections::BTreeSet;

use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::call::is_owner_alive;
use crate::program::Program;
use crate::runtime::Runtime;
use crate::script::SavedLayout;
use crate::state::{FieldStorage, Scripts};
use crate::value::{Fields, Val};

const ON_MIGRATE: &str = "on_migrate";

/// Gives the instances of a loaded save the fields that were declared since, and then calls `on_migrate`.
pub(crate) fn migrate_loaded(runtime: &Runtime, sim: &mut Sim) {
    // Every instance has its new fields before any hook runs, since a hook may read another's.
    let mut outdated = Vec::new();
    let mut contexts_seen = BTreeSet::new();
    for index in 0..sim.resource::<Scripts>().instances.len() {
        let Some(program) = runtime.program_at(sim, index) else { continue };
        let scripts = sim.resource_mut::<Scripts>();
        let instance = &scripts.instances[index];
        let script = instance.script.clone();
        let Some(saved) = &script.saved else { continue };
        // Fields that several instances of one script share must be converted only once.
        let is_first = match &instance.storage {
            FieldStorage::Own(_) => true,
            FieldStorage::Shared(key) => contexts_seen.insert((key.clone(), script.path.clone())),
        };
        let Some(fields) = scripts.storage_at(index) else { continue };
        if is_first && saved.version != program.save_version() {
            outdated.push((index, program.clone(), saved.clone(), fields.to_map()));
        }
        add_new_fields(fields, saved, &program);
    }

    for (index, program, saved, old_fields) in outdated {
        if saved.version > program.save_version() {
            warn_of_newer_save(sim, &program, saved.version);
        }
        call_hook(runtime, sim, index, &program, &saved, old_fields);
    }
}

/// The same for the instance at `index`, which a live reload has just taken from `old` to `new`. Without it, the next
/// save would give the old fields the new version's number.
pub(crate) fn migrate_reloaded(
    runtime: &Runtime,
    sim: &mut Sim,
    index: usize,
    [old, new]: [&Program; 2],
    old_fields: &Fields,
) {
    if old.save_version() >= new.save_version() {
        return;
    }
    let instances = &sim.resource::<Scripts>().instances;
    if let FieldStorage::Shared(key) = &instances[index].storage {
        for earlier in &instances[..index] {
            if earlier.script.path == new.path && matches!(&earlier.storage, FieldStorage::Shared(it) if it == key) {
                return;
            }
        }
    }
    call_hook(runtime, sim, index, new, &SavedLayout::of(old), old_fields.to_map());
}

fn add_new_fields(fields: &mut Fields, saved: &SavedLayout, program: &Program) {
    for (name, default) in program.schema.defaults.iter() {
        // A field that was declared then and is missing now was removed by the script, and stays removed.
        if !saved.declares(name) && fields.get(name).is_none() {
            fields.set(name, default.clone());
        }
    }
}

fn call_hook(runtime: &Runtime, sim: &mut Sim, index: usize, program: &Program, saved: &SavedLayout, old_fields: Val) {
    let Some(hook) = program.added_hook(ON_MIGRATE, 2) else { return };
    let owner = sim.resource::<Scripts>().instances[index].entity;
    if saved.version >= program.save_version() || !is_owner_alive(sim, owner) {
        return;
    }
    // The hook has the old fields, so those that are no longer declared can go. Shared ones may be another script's.
    if let FieldStorage::Own(Some(fields)) = &mut sim.resource_mut::<Scripts>().instances[index].storage {
        fields.retain(|name| !saved.declares(name) || program.schema.defaults.get(name).is_some());
    }
    runtime.call(sim, index, program, hook, &[Val::Int(saved.version), old_fields]);
}

fn warn_of_newer_save(sim: &Sim, program: &Program, saved_version: i64) {
    let problem = format!(
        "this was saved by a newer version of the script: its SAVE_VERSION was {saved_version}, and is now {}",
        program.save_version()
    );
    sim.report_once(Diagnostic::warning(problem).in_file(&program.shown_path).help("update the game"));
}
