//! The work that a scene asks to have done before it starts.

use std::fmt;
use std::rc::{Rc, Weak};
use std::sync::Arc;

use tickstone_assets::{Assets, Loader, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Registry, Sim};

use super::loaded::{LoadedScene, StartFn};
use super::prefetch::{Prefetch, report_load_errors};
use super::state::{SceneRequest, error_summary};
use crate::plan::{LevelSources, Plan, StagedLoad, complete_level_path};

/// Makes the plan of a scene's level, on a worker thread.
type PlanFn = Box<dyn FnOnce(&Assets, &LevelSources) -> Result<Arc<Plan>, Diagnostic> + Send>;

/// Collects the work of a scene that is about to load.
///
/// Tasks never see the simulation. They fill something of their own, and an [`on_start`](Self::on_start) function puts
/// it into the game on the one tick at which the scene starts. A replay runs the tasks again, so what they make must
/// not depend on how fast they ran.
#[doc(alias = "scene builder")]
pub struct SceneQueue {
    loader: Loader,
    /// It is weak because one of the registry's services holds this queue.
    registry: Weak<Registry>,
    request: SceneRequest,
    level: Option<Prefetch>,
    on_start: Vec<StartFn>,
    /// False if the scene queued nothing. The loader's errors are then those of an earlier load, and must be ignored.
    has_tasks: bool,
}

impl fmt::Debug for SceneQueue {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("SceneQueue").field("name", &self.request.name).finish_non_exhaustive()
    }
}

impl SceneQueue {
    /// The loader to add the scene's tasks to. The scene starts when each has succeeded or failed.
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// The arguments that `change_scene` was given for the scene.
    pub fn args(&self) -> &Value {
        &self.request.args
    }

    /// Makes the file at `path`, from the game's root, the scene's level, and queues the files that it needs.
    pub fn level(&mut self, path: &str) -> &mut Self {
        let normalised = path::normalise(path).into_owned();
        let recorded_text = self.request.text.clone();
        let make_plan: PlanFn = Box::new(move |assets, sources| {
            let path = complete_level_path(assets, normalised);
            match recorded_text {
                Some(text) => Plan::from_text(assets, &path, text.as_bytes()).map(Arc::new),
                None => Plan::open(assets, sources, &path),
            }
        });
        self.set_level(path, make_plan);
        self
    }

    /// Runs `start` on the tick at which the scene starts: after its level has loaded, and before its scripts start.
    pub fn on_start(&mut self, start: impl FnOnce(&mut Sim) + 'static) -> &mut Self {
        self.on_start.push(Box::new(start));
        self
    }

    /// A queue with no work yet.
    pub(super) fn new(sim: &Sim, loader: Loader, request: SceneRequest) -> Self {
        let registry = Rc::downgrade(sim.registry());
        Self { loader, registry, request, level: None, on_start: Vec::new(), has_tasks: true }
    }

    /// Makes the plan that `make_plan` gives the scene's level. `name` is what a loading screen shows for it.
    pub(super) fn set_level(&mut self, name: &str, make_plan: PlanFn) {
        let Some(registry) = self.registry.upgrade() else { return };
        let stage = move |assets: &Assets, sources: &LevelSources| {
            let plan = make_plan(assets, sources)?;
            StagedLoad::new(assets, sources, plan, None)
        };
        self.level = Some(Prefetch::begin(&self.loader, &registry, name, Box::new(stage)));
    }

    /// Call it when the scene has queued all its work.
    pub(super) fn end_queueing(&mut self) {
        self.has_tasks = self.loader.is_loading();
    }

    pub(super) fn request(&self) -> &SceneRequest {
        &self.request
    }

    /// The errors so far.
    pub(super) fn errors(&self) -> Vec<Diagnostic> {
        if self.has_tasks { self.loader.errors() } else { Vec::new() }
    }

    /// Waits for the tasks, and reports those that failed.
    pub(super) fn finish(self, sim: &Sim) -> LoadedScene {
        let mut errors = if self.has_tasks { self.loader.finish() } else { Vec::new() };
        // Tasks finish in any order, but the list of errors is hashed.
        errors.sort_by_cached_key(error_summary);
        report_load_errors(sim, &errors, self.level.as_ref());

        let level = match &self.level {
            Some(prefetch) => prefetch.staged(sim).map(Some),
            None => Ok(None),
        };
        let errors = errors.iter().map(error_summary).collect();
        LoadedScene { request: self.request, level, on_start: self.on_start, errors }
    }
}
