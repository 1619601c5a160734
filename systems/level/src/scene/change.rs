//! Changing scene while the game runs: the request, and the two systems that carry it out.

use std::mem::take;
use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value, did_you_mean};
use tickstone_sim::{Sim, Work};

use super::active_loads::ActiveLoads;
use super::files::{files_in_use, free_unused_files};
use super::named::{is_named_scene, scene_names};
use super::pending::fill_pending_assemblies;
use super::remove::{destroy_scene, remove_scene};
use super::state::{Scene, SceneRequest};
use crate::plan::{LevelSources, complete_level_path};

/// Like [`SimLevel::change_scene`](crate::SimLevel::change_scene), with a path from the game's root. It fails if there
/// is no such scene.
pub fn change_scene(sim: &mut Sim, name: &str, args: Value) -> Result<(), Diagnostic> {
    // By the time that the load could fail, the running scene is gone. So a wrong name is refused now.
    sim.charge(Work::Build, 20);
    sim.charge_copy(&args);
    check_scene_exists(sim, name)?;
    sim.resource_mut::<Scene>().requested = Some(SceneRequest { name: name.into(), args, text: None });
    Ok(())
}

fn check_scene_exists(sim: &Sim, name: &str) -> Result<(), Diagnostic> {
    let assets = sim.service::<Assets>();
    let level = complete_level_path(&assets, path::normalise(name).into_owned());
    let exists = is_named_scene(sim.registry(), name)
        || path::is_url(name)
        || assets.exists(&level)
        || LevelSources::of(sim.registry()).importer_for(&assets, &level).is_some();
    if exists {
        return Ok(());
    }

    // The error from reading the file suggests files with similar names.
    let mut error = match assets.read(&level) {
        Err(error) => error,
        Ok(_) => Diagnostic::error(format!("cannot find \"{name}\"")),
    };
    if let Some(similar) = did_you_mean(name, scene_names(sim.registry())) {
        error = error.help(format!("did you mean the scene \"{similar}\"?"));
    }
    Err(error)
}

/// The first system of a tick. It starts the scene, and fills the assemblies, that have finished loading.
pub fn start_scene(sim: &mut Sim) {
    // Unless this tick's commands say that the load is not ready, the tick waits for it.
    let scene = sim.resource_mut::<Scene>();
    let is_ready = scene.is_ready.take();
    if scene.is_loading() && is_ready != Some(false) {
        finish_scene_load(sim, is_ready.is_some());
    }
    fill_pending_assemblies(sim);
}

fn finish_scene_load(sim: &mut Sim, has_recorded_errors: bool) {
    let loads = sim.service::<ActiveLoads>();
    let Some(load) = loads.sync_scene_load(sim).take() else { return };
    let _span = tracing::info_span!("start scene", name = &*load.queue.request().name).entered();

    let mut loaded = load.queue.finish(sim);
    // The errors are hashed, so a replay must use the recorded ones, whatever its own load found.
    if has_recorded_errors {
        loaded.errors = take(&mut sim.resource_mut::<Scene>().errors);
    }

    // What the old scene's `on_destroy` hooks spawned does not belong to the new one.
    remove_scene(sim);
    if let Err(error) = loaded.start(sim) {
        sim.report(error);
    }
    free_unused_files(sim, &loads.previous_files.take());
}

/// The first system of a tick's cleanup. It destroys the scene if another has been asked for.
pub fn leave_scene(sim: &mut Sim) {
    let scene = sim.resource_mut::<Scene>();
    if scene.is_loading() || scene.requested.is_none() {
        return;
    }
    let _span = tracing::info_span!("leave scene", name = &*scene.name).entered();

    scene.loading = scene.requested.take();
    scene.progress = 0.0;
    scene.label = Arc::default();
    scene.errors.clear();

    sim.service::<ActiveLoads>().previous_files.replace(files_in_use(sim));
    destroy_scene(sim);
}
