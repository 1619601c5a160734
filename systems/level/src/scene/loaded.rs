//! Starting a scene whose tasks have finished.

use std::sync::Arc;

use tickstone_appearance::SceneSettings;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim};

use super::files::source_files;
use super::state::{Scene, SceneRequest, error_summary};
use crate::load::{SpawnAs, add_defaults, commit};
use crate::plan::StagedLoad;

pub(super) type StartFn = Box<dyn FnOnce(&mut Sim)>;

pub(super) struct LoadedScene {
    pub request: SceneRequest,
    /// `Ok(None)` for a named scene that has no level.
    pub level: Result<Option<StagedLoad>, Diagnostic>,
    pub on_start: Vec<StartFn>,
    /// What becomes [`Scene::errors`].
    pub errors: Vec<Arc<str>>,
}

impl LoadedScene {
    /// Makes it the running scene. If its level is refused, it starts empty.
    pub fn start(self, sim: &mut Sim) -> Result<(), Diagnostic> {
        // The resource is replaced first, so that what the handlers make belongs to the new generation.
        let mut scene = Scene {
            name: self.request.name,
            args: self.request.args,
            progress: 1.0,
            errors: self.errors,
            ..Scene::default()
        };
        if let Ok(Some(staged)) = &self.level {
            scene.path = staged.top_plan().path.clone();
            scene.sources = source_files(sim.registry(), staged);
        }
        let current = sim.resource_mut::<Scene>();
        scene.generation = current.generation + 1;
        // A change that was asked for during the load is still to come.
        scene.requested = current.requested.take();
        *current = scene;

        let result = commit_level(sim, self.level);
        if let Err(error) = &result {
            sim.resource_mut::<Scene>().errors.push(error_summary(error));
            // The refused entities must be gone, or their lights and cameras would stop the defaults being added.
            sim.remove_destroyed();
        } else {
            for start in self.on_start {
                start(sim);
            }
        }
        add_defaults(sim);
        result
    }
}

fn commit_level(sim: &mut Sim, level: Result<Option<StagedLoad>, Diagnostic>) -> Result<(), Diagnostic> {
    if let Some(staged) = level? {
        commit(sim, &staged, SpawnAs::Level)?;
    } else {
        // A scene with no level must not inherit the settings of the last one.
        *sim.resource_mut() = SceneSettings::default();
        sim.configure_scene(&Row::new("scene", Value::Null));
    }
    Ok(())
}
