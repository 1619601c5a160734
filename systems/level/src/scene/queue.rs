//! What a scene asks to have done before it starts.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use tickstone_assets::{Assets, Loader, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Registry, Row, Sim};
use tickstone_appearance::SceneSettings;

use super::fetch::{Fetch, files_of};
use super::state::Request;
use crate::load::{Role, add_defaults, commit};
use crate::plan::{Plan, Sources, Staged};
use crate::Scene;

type QueueWork = Rc<dyn Fn(&mut SceneQueue)>;
type Start = Box<dyn FnOnce(&mut Sim)>;

/// A service: the scenes that have names.
#[derive(Clone, Default)]
struct NamedScenes(BTreeMap<String, QueueWork>);

/// Adds a scene that [`change_scene`](crate::change_scene) knows by name. `load` queues its work, each time it loads.
pub fn add_scene(registry: &mut Registry, name: &str, load: impl Fn(&mut SceneQueue) + 'static) {
    let mut scenes = registry.try_service::<NamedScenes>().as_deref().cloned().unwrap_or_default();
    scenes.0.insert(name.to_owned(), Rc::new(load));
    registry.service(scenes);
}

/// The names that [`add_scene`] was given, in alphabetical order.
pub fn scene_names(registry: &Registry) -> Vec<String> {
    registry.try_service::<NamedScenes>().map_or_else(Vec::new, |scenes| scenes.0.keys().cloned().collect())
}

/// A scene that is being staged.
///
/// Tasks never see the simulation. They fill something of their own, and an [`on_start`](Self::on_start) function puts
/// it into the game on the one tick at which the scene starts. A replay runs the tasks again, so what they make must
/// not depend on how fast they ran.
pub struct SceneQueue {
    loader: Loader,
    registry: Weak<Registry>,
    request: Request,
    level: Option<Fetch>,
    starts: Vec<Start>,
    /// A loader that was given no task still holds the errors of its last batch.
    has_tasks: bool,
}

impl fmt::Debug for SceneQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneQueue").field("name", &self.request.name).finish_non_exhaustive()
    }
}

impl SceneQueue {
    /// Where the scene's tasks go. The scene starts when they have all finished, well or badly.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// What `change_scene` was given for the scene.
    pub fn args(&self) -> &Value {
        &self.request.args
    }

    /// Makes this, a path from the game's root, the scene's level, and queues its files.
    pub fn level(&mut self, path: &str) -> &mut Self {
        let (named, text) = (path::normalise(path).into_owned(), self.request.text.clone());
        self.stage(path, move |assets, sources| {
            let path = Sources::level_path(assets, named);
            match text {
                Some(text) => Plan::of_text(assets, &path, text.as_bytes()).map(Arc::new),
                None => Plan::open(assets, sources, &path),
            }
        })
    }

    /// Runs `start` on the tick at which the scene starts: after its level has loaded, and before its scripts start.
    pub fn on_start(&mut self, start: impl FnOnce(&mut Sim) + 'static) -> &mut Self {
        self.starts.push(Box::new(start));
        self
    }

    /// A queue with no work yet.
    pub(super) fn empty(sim: &Sim, loader: Loader, request: Request) -> Self {
        Self {
            loader,
            registry: Rc::downgrade(sim.registry()),
            request,
            level: None,
            starts: Vec::new(),
            has_tasks: true,
        }
    }

    /// Queues the work of the scene that `request` names.
    pub(super) fn begin(sim: &Sim, loader: Loader, request: Request) -> Self {
        let name = request.name.clone();
        let mut queue = Self::empty(sim, loader, request);
        match sim.registry().try_service::<NamedScenes>().and_then(|scenes| scenes.0.get(&*name).cloned()) {
            Some(load) => load(&mut queue),
            None => _ = queue.level(&name),
        }
        Self { has_tasks: queue.loader.is_loading(), ..queue }
    }

    pub(super) fn stage(
        &mut self,
        name: &str,
        plan: impl FnOnce(&Assets, &Sources) -> Result<Arc<Plan>, Diagnostic> + Send + 'static,
    ) -> &mut Self {
        let stage =
            move |assets: &Assets, sources: &Sources| Staged::new(assets, sources, plan(assets, sources)?, None);
        self.level = self.registry.upgrade().map(|registry| Fetch::begin(&self.loader, &registry, name, stage));
        self
    }

    pub(super) fn request(&self) -> &Request {
        &self.request
    }

    /// Waits for the tasks.
    pub(super) fn finish(self, sim: &Sim) -> Loaded {
        let mut errors = if self.has_tasks { self.loader.finish() } else { Vec::new() };
        errors.sort_by_cached_key(summary);
        Fetch::report(self.level.as_ref(), sim, &errors);
        let level = self.level.map(|level| level.staged(sim)).transpose();
        Loaded { request: self.request, level, starts: self.starts, errors: errors.iter().map(summary).collect() }
    }

    /// The errors so far.
    pub(super) fn errors(&self) -> Vec<Diagnostic> {
        if self.has_tasks { self.loader.errors() } else { Vec::new() }
    }
}

/// A scene whose tasks have finished.
pub(super) struct Loaded {
    request: Request,
    pub level: Result<Option<Staged>, Diagnostic>,
    starts: Vec<Start>,
    pub errors: Vec<Arc<str>>,
}

impl Loaded {
    /// Makes it the running scene. One whose level is refused starts empty.
    pub fn start(self, sim: &mut Sim) -> Result<(), Diagnostic> {
        let staged = self.level.as_ref().ok().and_then(Option::as_ref);
        let sources = staged.map_or_else(Vec::new, |staged| sources_of(sim.registry(), staged));
        let scene = sim.resource_mut::<Scene>();
        *scene = Scene {
            generation: scene.generation + 1,
            name: self.request.name,
            path: staged.map(|staged| staged.top().plan.path.clone()).unwrap_or_default(),
            args: self.request.args,
            progress: 1.0,
            errors: self.errors,
            sources,
            requested: scene.requested.take(),
            ..Scene::default()
        };
        let outcome = self.level.and_then(|staged| match staged {
            Some(staged) => commit(sim, &staged, Role::Level).map(drop),
            None => {
                *sim.resource_mut() = SceneSettings::default();
                sim.configure_scene(&Row::new("scene", Value::Null));
                Ok(())
            }
        });
        match &outcome {
            Ok(()) => self.starts.into_iter().for_each(|start| start(sim)),
            Err(error) => {
                sim.resource_mut::<Scene>().errors.push(summary(error));
                sim.remove_destroyed();
            }
        }
        add_defaults(sim);
        outcome
    }
}

/// The files whose contents become entities or blocks, so that a change to one needs the scene to start again.
fn sources_of(registry: &Registry, staged: &Staged) -> Vec<Arc<str>> {
    let worlds = staged.rows_of_type("VOXELS").flat_map(|row| files_of(registry, &row));
    let worlds = worlds.filter(|file| tickstone_assets::Format::from_extension(&path::extension(file)).is_none());
    staged.sources().cloned().chain(worlds.map(Arc::from)).collect::<BTreeSet<_>>().into_iter().collect()
}

/// An error in one line for [`Scene::errors`]. It is hashed, so it must not say where the game's folder is.
pub(super) fn summary(error: &Diagnostic) -> Arc<str> {
    match error.file().map(path::file_name).filter(|file| !error.message().contains(file)) {
        Some(file) => format!("{file}: {}", error.message()).into(),
        None => error.message().into(),
    }
}
