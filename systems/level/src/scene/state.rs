//! What the simulation knows of the current scene and of the next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_assets::path;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{SceneStatus, Sim};

/// The resource that says which scene is running, and how far the next has loaded.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Scene {
    /// How many scenes have started. Nothing should be interpolated across a change.
    pub generation: u64,
    /// The name or path by which the scene was asked for.
    pub name: Arc<str>,
    /// Its level, relative to the game's root; empty if it has none.
    pub path: Arc<str>,
    /// The arguments that `change_scene` was given for it.
    pub args: Value,
    /// How much of the latest load is done, from 0 to 1.
    pub progress: f32,
    /// What is being loaded.
    pub label: Arc<str>,
    /// What failed in the latest load.
    pub errors: Vec<Arc<str>>,
    /// The files that the scene's entities were planned from. A change to one restarts it.
    pub(crate) sources: Vec<Arc<str>>,
    /// A change that takes effect at the end of the tick, or once the scene that is loading has started.
    pub(crate) requested: Option<SceneRequest>,
    /// The scene that is loading. The old one has gone by now.
    pub(crate) loading: Option<SceneRequest>,
    /// Whether the load has finished, according to this tick's commands. With `None`, the tick waits for it.
    pub(crate) is_ready: Option<bool>,
}

/// A scene to go to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct SceneRequest {
    pub name: Arc<str>,
    pub args: Value,
    /// The text of the manifest, which a hot reload records. With `None`, the file is read.
    pub text: Option<Arc<str>>,
}

impl SceneRequest {
    /// A request with no arguments.
    pub fn named(name: &str) -> Self {
        Self { name: name.into(), ..Self::default() }
    }
}

impl Scene {
    /// Whether the old scene has gone and the new one has not yet started.
    pub fn is_loading(&self) -> bool {
        self.loading.is_some()
    }

    /// The name or path of the scene that is loading.
    pub fn destination(&self) -> Option<&str> {
        self.loading.as_ref().map(|request| &*request.name)
    }

    /// The level's folder, relative to the game's root.
    pub fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or("", |(folder, _)| folder)
    }
}

/// What the crates that do not depend on this one may know of the scene.
pub(super) fn scene_status(sim: &Sim) -> SceneStatus {
    let scene = sim.resource::<Scene>();
    SceneStatus { generation: scene.generation, is_loading: scene.is_loading() }
}

/// An error in one line, for [`Scene::errors`]. That is hashed, so it must not say where the game's folder is.
pub(super) fn error_summary(error: &Diagnostic) -> Arc<str> {
    let message = error.message();
    match error.file().map(path::file_name) {
        Some(file) if !message.contains(file) => format!("{file}: {message}").into(),
        _ => message.into(),
    }
}
