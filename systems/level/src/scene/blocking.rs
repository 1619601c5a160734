//! Loading and unloading a level between ticks, with the caller waiting.

use std::collections::BTreeSet;
use std::sync::Arc;

use tickstone_appearance::SceneSettings;
use tickstone_assets::{Loader, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Sim;

use super::active_loads::{new_loader, scene_loader};
use super::files::{files_in_use, free_unused_files};
use super::named::queue_scene;
use super::queue::SceneQueue;
use super::remove::remove_scene_completely;
use super::state::{Scene, SceneRequest};
use crate::plan::Plan;

/// Loads a scene now, in place of the running one. See [`SimLevel::load_level`](crate::SimLevel::load_level).
pub fn load_level(sim: &mut Sim, name: &str) -> Result<(), Diagnostic> {
    let queue = queue_scene(sim, new_loader(sim), SceneRequest::named(name));
    replace_scene(sim, queue)
}

/// [`load_level`] in two halves, between which the [`scene_loader`] can be run a frame at a time.
pub struct LevelLoad {
    queue: SceneQueue,
}

impl LevelLoad {
    /// Queues the scene's work. The game must not be stepped until [`finish`](Self::finish).
    pub fn begin(sim: &Sim, name: &str) -> Self {
        Self { queue: queue_scene(sim, scene_loader(sim), SceneRequest::named(name)) }
    }

    /// The name or path that was asked for.
    pub fn name(&self) -> &str {
        &self.queue.request().name
    }

    /// The loader that has the work.
    pub fn loader(&self) -> &Loader {
        self.queue.loader()
    }

    /// Waits for whatever is left, and starts the scene.
    pub fn finish(self, sim: &mut Sim) -> Result<(), Diagnostic> {
        replace_scene(sim, self.queue)
    }
}

/// Like [`load_level`], for a manifest in memory.
pub(crate) fn load_manifest(sim: &mut Sim, path: &str, manifest: Value) -> Result<(), Diagnostic> {
    let normalised = path::normalise(path).into_owned();
    let mut queue = SceneQueue::new(sim, new_loader(sim), SceneRequest::named(path));
    queue.set_level(path, Box::new(move |assets, _| Plan::from_value(assets, &normalised, manifest).map(Arc::new)));
    replace_scene(sim, queue)
}

/// Removes the running scene now, and frees its files.
pub(crate) fn unload_level(sim: &mut Sim) {
    let old_files = files_in_use(sim);
    remove_scene_completely(sim);

    *sim.resource_mut() = SceneSettings::default();
    let scene = sim.resource_mut::<Scene>();
    *scene = Scene { generation: scene.generation, ..Scene::default() };

    free_unused_files(sim, &old_files);
}

fn replace_scene(sim: &mut Sim, queue: SceneQueue) -> Result<(), Diagnostic> {
    // If the files are refused, the running scene has not been touched yet, and stays.
    let loaded = queue.finish(sim);
    if let Err(error) = &loaded.level {
        return Err(error.clone());
    }
    let _span = tracing::info_span!("replace scene", name = &*loaded.request.name).entered();

    // Before the first scene there is none to remove, and what the game has spawned by then is kept.
    let mut old_files = BTreeSet::new();
    if sim.resource::<Scene>().generation > 0 {
        old_files = files_in_use(sim);
        remove_scene_completely(sim);
    }

    let result = loaded.start(sim);
    free_unused_files(sim, &old_files);
    result
}
