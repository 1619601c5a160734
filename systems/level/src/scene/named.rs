//! The scenes that a game registers by name, and choosing between those and level files.

use std::collections::BTreeMap;
use std::rc::Rc;

use tickstone_assets::Loader;
use tickstone_sim::{Registry, Sim};

use super::queue::SceneQueue;
use super::state::SceneRequest;

type QueueWorkFn = Rc<dyn Fn(&mut SceneQueue)>;

/// A service: for each name, the function that queues that scene's work.
#[derive(Clone, Default)]
struct NamedScenes(BTreeMap<String, QueueWorkFn>);

/// Adds a scene that [`change_scene`](crate::change_scene) knows by name. `load` queues its work, each time it loads.
pub fn add_scene(registry: &mut Registry, name: &str, load: impl Fn(&mut SceneQueue) + 'static) {
    insert_scene(registry, name, Rc::new(load));
}

fn insert_scene(registry: &mut Registry, name: &str, load: QueueWorkFn) {
    let mut scenes = registry.try_service::<NamedScenes>().as_deref().cloned().unwrap_or_default();
    scenes.0.insert(name.to_owned(), load);
    registry.service(scenes);
}

/// The names that [`add_scene`] was given, in alphabetical order.
pub fn scene_names(registry: &Registry) -> Vec<String> {
    match registry.try_service::<NamedScenes>() {
        Some(scenes) => scenes.0.keys().cloned().collect(),
        None => Vec::new(),
    }
}

pub(crate) fn is_named_scene(registry: &Registry, name: &str) -> bool {
    find_scene(registry, name).is_some()
}

fn find_scene(registry: &Registry, name: &str) -> Option<QueueWorkFn> {
    registry.try_service::<NamedScenes>()?.0.get(name).cloned()
}

/// Queues the work of the scene that `request` names: a named scene, or else a level file.
pub(super) fn queue_scene(sim: &Sim, loader: Loader, request: SceneRequest) -> SceneQueue {
    let name = request.name.clone();
    let mut queue = SceneQueue::new(sim, loader, request);
    if let Some(queue_work) = find_scene(sim.registry(), &name) {
        queue_work(&mut queue);
    } else {
        queue.level(&name);
    }
    queue.end_queueing();
    queue
}
