//! Scenes: loading one, and going from one to the next.

mod driver;
mod fetch;
mod leave;
mod queue;
mod reload;
mod staging;
mod state;

use std::mem::take;
use std::sync::Arc;

use hecs::Entity;
use tickstone_assets::{Assets, Loader, path};
use tickstone_data::{Diagnostic, Value, did_you_mean};
use tickstone_sim::{Registry, Sim};

pub use driver::SceneDriver;
pub(crate) use leave::is_persistent;
pub use queue::{SceneQueue, add_scene, scene_names};
pub use reload::{reload_command, restart_command};
pub use staging::{background_loader, scene_loader};
pub use state::{Persistent, Scene};

use tickstone_appearance::SceneSettings;
use crate::assembly::{Awaited, fill};
use crate::plan::{Plan, Sources};
use fetch::Fetch;
use leave::{destroy_scene, files_in_use, free_unused, remove_scene};
use staging::Staging;
use state::Request;

pub(crate) fn register(registry: &mut Registry) {
    registry
        .component::<Persistent>("Persistent")
        .internal_component::<Awaited>("Awaited")
        .internal_resource::<Scene>("Scene")
        .service(Staging::default());
    driver::register(registry);
    reload::register(registry);
}

/// See [`SimLevel::load_level`](crate::SimLevel::load_level).
pub fn load_level(sim: &mut Sim, name: &str) -> Result<(), Diagnostic> {
    let queue = SceneQueue::begin(sim, own_loader(sim), Request { name: name.into(), ..Request::default() });
    replace_scene(sim, queue)
}

/// [`load_level`] in two halves, between which the [`scene_loader`] can be run a frame at a time.
pub struct LevelLoad {
    queue: SceneQueue,
    loader: Loader,
}

impl LevelLoad {
    /// Queues the scene's work. The game must not be stepped until [`finish`](Self::finish).
    pub fn begin(sim: &Sim, name: &str) -> Self {
        let (loader, request) = (scene_loader(sim), Request { name: name.into(), ..Request::default() });
        Self { queue: SceneQueue::begin(sim, loader.clone(), request), loader }
    }

    /// The name or path that was asked for.
    pub fn name(&self) -> &str {
        &self.queue.request().name
    }

    /// The loader that has the work.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// Waits for whatever is left, and starts the scene.
    pub fn finish(self, sim: &mut Sim) -> Result<(), Diagnostic> {
        replace_scene(sim, self.queue)
    }
}

pub(crate) fn load_manifest(sim: &mut Sim, path: &str, manifest: Value) -> Result<(), Diagnostic> {
    let own_path = path::normalise(path).into_owned();
    let mut queue = SceneQueue::empty(sim, own_loader(sim), Request { name: path.into(), ..Request::default() });
    queue.stage(path, move |assets, _| Plan::of_value(assets, &own_path, manifest).map(Arc::new));
    replace_scene(sim, queue)
}

pub(crate) fn unload_level(sim: &mut Sim) {
    let files = files_in_use(sim);
    // The second time is for what `on_destroy` has made.
    (0..2).for_each(|_| remove_scene(sim));
    *sim.resource_mut() = SceneSettings::default();
    let scene = sim.resource_mut::<Scene>();
    *scene = Scene { generation: scene.generation, ..Scene::default() };
    free_unused(sim, &files);
}

/// Every error and warning that loading this level would give. `sim` is left as it is, and no script runs.
pub fn check_level(sim: &Sim, name: &str) -> Vec<Diagnostic> {
    let mut trial = Sim::new(sim.registry().clone(), 0);
    trial.input = sim.input.clone();
    let refusal = load_level(&mut trial, name).err();
    let further = if refusal.is_none() { check_loaded(&trial) } else { Vec::new() };
    refusal.into_iter().chain(trial.take_diagnostics()).chain(further).collect()
}

/// What the checks given to [`add_check`] find in the level that `sim` has loaded.
pub fn check_loaded(sim: &Sim) -> Vec<Diagnostic> {
    sim.registry().try_service::<Checks>().unwrap_or_default().0.iter().flat_map(|check| check(sim)).collect()
}

/// A service: what [`check_level`] runs on a level that has loaded.
#[derive(Clone, Default)]
struct Checks(Vec<fn(&Sim) -> Vec<Diagnostic>>);

/// Has [`check_level`] also report what `check` finds in the loaded level.
pub fn add_check(registry: &mut Registry, check: fn(&Sim) -> Vec<Diagnostic>) {
    let mut checks = registry.try_service::<Checks>().as_deref().cloned().unwrap_or_default();
    checks.0.push(check);
    registry.service(checks);
}

/// Like [`SimLevel::change_scene`](crate::SimLevel::change_scene), with a path from the game's root. It fails if there
/// is no such scene.
pub fn change_scene(sim: &mut Sim, name: &str, args: Value) -> Result<(), Diagnostic> {
    let (assets, names) = (sim.service::<Assets>(), scene_names(sim.registry()));
    let level = Sources::level_path(&assets, path::normalise(name).into_owned());
    let is_imported = || Sources::of(sim.registry()).importer_for(&assets, &level).is_some();
    if !(names.iter().any(|known| known == name) || path::is_url(name) || assets.exists(&level) || is_imported()) {
        let missing = assets.read(&level).err().unwrap_or_else(|| Diagnostic::error(format!("cannot find \"{name}\"")));
        return Err(did_you_mean(name, names)
            .into_iter()
            .fold(missing, |missing, near| missing.help(format!("did you mean the scene \"{near}\"?"))));
    }
    sim.resource_mut::<Scene>().requested = Some(Request { name: name.into(), args, text: None });
    Ok(())
}

/// The first system of a tick: it starts the scene, and adds the assemblies, that have loaded.
pub fn start_scene(sim: &mut Sim) {
    let scene = sim.resource_mut::<Scene>();
    let is_ready = scene.is_ready.take();
    if scene.is_loading() && is_ready != Some(false) {
        let staging = sim.service::<Staging>();
        let Some((_, queue)) = staging.follow(sim).take() else { return };
        let mut loaded = queue.finish(sim);
        if is_ready.is_some() {
            loaded.errors = take(&mut sim.resource_mut::<Scene>().errors);
        }
        // What the old scene's `on_destroy` hooks made does not belong to the new one.
        remove_scene(sim);
        if let Err(error) = loaded.start(sim) {
            sim.report(error);
        }
        free_unused(sim, &staging.leftovers.take());
    }
    add_awaited_assemblies(sim);
}

/// The first system of a tick's cleanup: it removes the scene if another has been asked for.
pub fn leave_scene(sim: &mut Sim) {
    let scene = sim.resource_mut::<Scene>();
    if scene.is_loading() || scene.requested.is_none() {
        return;
    }
    (scene.loading, scene.progress, scene.label) = (scene.requested.take(), 0.0, Arc::default());
    scene.errors.clear();
    sim.service::<Staging>().leftovers.replace(files_in_use(sim));
    destroy_scene(sim);
}

fn replace_scene(sim: &mut Sim, queue: SceneQueue) -> Result<(), Diagnostic> {
    let loaded = queue.finish(sim);
    loaded.level.as_ref().map_err(Clone::clone)?;
    let mut files = Default::default();
    if sim.resource::<Scene>().generation > 0 {
        files = files_in_use(sim);
        (0..2).for_each(|_| remove_scene(sim));
    }
    let outcome = loaded.start(sim);
    free_unused(sim, &files);
    outcome
}

fn add_awaited_assemblies(sim: &mut Sim) {
    let awaited = sim.world.query_mut::<(Entity, &mut Awaited)>().into_iter();
    let due: Vec<Entity> =
        awaited.filter_map(|(root, awaited)| (!take(&mut awaited.is_held)).then_some(root)).collect();
    for root in due {
        let Ok(Awaited { assembly, .. }) = sim.world.remove_one::<Awaited>(root) else { continue };
        let begun = sim.service::<Staging>().assemblies.borrow_mut().remove(&root);
        let ready = begun.filter(|(begun, fetch)| *begun == assembly && fetch.is_finished());
        let fetch = ready.map(|(_, fetch)| fetch).unwrap_or_else(|| {
            let loader = own_loader(sim);
            let fetch = Fetch::of_assembly(&loader, sim, &assembly);
            loader.finish();
            fetch
        });
        Fetch::report(Some(&fetch), sim, &fetch.errors());
        if let Err(error) = fetch.staged(sim).and_then(|staged| fill(sim, root, &staged)) {
            sim.destroy(root);
            sim.report(error);
        }
    }
}

/// A loader for one blocking load, which leaves the window's two as they are.
fn own_loader(sim: &Sim) -> Loader {
    Loader::new(Assets::clone(&sim.service()))
}
