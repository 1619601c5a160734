//! The loads that are under way. None of this is simulation state: it only decides how long a tick has to wait.

use std::cell::{OnceCell, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use tickstone_assets::{Assets, Loader};
use tickstone_sim::Sim;

use super::named::queue_scene;
use super::prefetch::Prefetch;
use super::queue::SceneQueue;
use super::state::Scene;
use crate::assembly::Assembly;

/// A service: the game's two loaders, and the work that they have been given.
#[derive(Default)]
pub(super) struct ActiveLoads {
    scene_loader: OnceCell<Loader>,
    background_loader: OnceCell<Loader>,
    scene: RefCell<Option<SceneLoad>>,
    /// The assemblies that the background loader has been given, by the root that waits for each.
    pub assemblies: RefCell<BTreeMap<Entity, AssemblyLoad>>,
    /// The files of the scene that was left. They are freed once the next has started, unless it uses them too.
    pub previous_files: RefCell<BTreeSet<String>>,
}

pub(super) struct SceneLoad {
    /// The generation of the scene that it replaces.
    generation: u64,
    pub queue: SceneQueue,
}

pub(super) struct AssemblyLoad {
    pub assembly: Assembly,
    pub prefetch: Prefetch,
}

/// The loader that scenes queue their work on. Use it to set its budget, its clock or how it reaches the GPU.
pub fn scene_loader(sim: &Sim) -> Loader {
    sim.service::<ActiveLoads>().scene_loader.get_or_init(|| new_loader(sim)).clone()
}

/// The loader that a window runs in every frame, beside the game. See [`SimLevel`](crate::SimLevel::background_loader).
pub fn background_loader(sim: &Sim) -> Loader {
    let loads = sim.service::<ActiveLoads>();
    loads.background_loader.get_or_init(|| Loader::background(Assets::clone(&sim.service()))).clone()
}

/// A loader of its own, so that a blocking load does not disturb the two that a window runs.
pub(super) fn new_loader(sim: &Sim) -> Loader {
    Loader::new(Assets::clone(&sim.service()))
}

impl ActiveLoads {
    /// The load of the scene that `sim` is waiting for, which is begun now if need be.
    ///
    /// A rewind or a loaded save can change what `sim` waits for at any time. The load of anything else is cancelled.
    pub fn sync_scene_load(&self, sim: &Sim) -> RefMut<'_, Option<SceneLoad>> {
        let scene = sim.resource::<Scene>();
        let mut current = self.scene.borrow_mut();

        let is_up_to_date = match (&*current, &scene.loading) {
            (Some(load), Some(request)) => load.generation == scene.generation && load.queue.request() == request,
            (None, None) => true,
            _ => false,
        };
        if is_up_to_date {
            return current;
        }

        let loader = scene_loader(sim);
        loader.cancel();
        if let Some(request) = &scene.loading {
            let queue = queue_scene(sim, loader, request.clone());
            *current = Some(SceneLoad { generation: scene.generation, queue });
        } else {
            *current = None;
        }
        current
    }
}

impl Drop for ActiveLoads {
    /// A task may hold the loader that holds it. Cancelling breaks that cycle, so that both are freed.
    fn drop(&mut self) {
        if let Some(loader) = self.scene_loader.get() {
            loader.cancel();
        }
        if let Some(loader) = self.background_loader.get() {
            loader.cancel();
        }
    }
}
