//! The loads that are under way. None of this is state: it only decides how long a tick has to wait.

use std::cell::{OnceCell, RefCell, RefMut};
use std::collections::{BTreeMap, BTreeSet};

use hecs::Entity;
use tickstone_assets::{Assets, Loader};
use tickstone_sim::Sim;

use super::fetch::Fetch;
use super::queue::SceneQueue;
use crate::{Assembly, Scene};

/// A service.
#[derive(Default)]
pub(super) struct Staging {
    scene_loader: OnceCell<Loader>,
    background: OnceCell<Loader>,
    /// The scene that is loading, and the generation that it follows.
    scene: RefCell<Option<(u64, SceneQueue)>>,
    /// By root, the assemblies that the background loader has been given.
    pub assemblies: RefCell<BTreeMap<Entity, (Assembly, Fetch)>>,
    /// The files of the scene that was left, which are freed unless the next one needs them.
    pub leftovers: RefCell<BTreeSet<String>>,
}

/// The loader that scenes queue their work on, to set its budget, its clock or how it reaches the GPU.
pub fn scene_loader(sim: &Sim) -> Loader {
    sim.service::<Staging>().scene_loader.get_or_init(|| Loader::new(Assets::clone(&sim.service()))).clone()
}

/// See [`SimLevel::background_loader`](crate::SimLevel::background_loader).
pub fn background_loader(sim: &Sim) -> Loader {
    sim.service::<Staging>().background.get_or_init(|| Loader::background(Assets::clone(&sim.service()))).clone()
}

impl Staging {
    /// The load of the scene that `sim` waits for, begun now if it has not been. Any other is dropped, as after a rewind.
    pub fn follow(&self, sim: &Sim) -> RefMut<'_, Option<(u64, SceneQueue)>> {
        let (scene, mut current) = (sim.resource::<Scene>(), self.scene.borrow_mut());
        let wanted = scene.loading.as_ref().map(|request| (scene.generation, request));
        if current.as_ref().map(|(generation, queue)| (*generation, queue.request())) != wanted {
            let loader = scene_loader(sim);
            loader.cancel();
            *current =
                wanted.map(|(generation, request)| (generation, SceneQueue::begin(sim, loader, request.clone())));
        }
        current
    }
}

impl Drop for Staging {
    /// Tasks hold their loader, so it is never dropped while it has any.
    fn drop(&mut self) {
        [&self.scene_loader, &self.background].into_iter().filter_map(OnceCell::get).for_each(Loader::cancel);
    }
}
