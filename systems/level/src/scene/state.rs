//! What the simulation knows of the current scene and of the next.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_data::Value;

/// Keeps this entity, and all below it, when the scene changes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Persistent {}

/// The scene that is running, and how far the next has loaded; a resource.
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
    /// What `change_scene` was given for it.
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
    pub(crate) requested: Option<Request>,
    pub(crate) loading: Option<Request>,
    /// Whether the load has finished, if the journal has said so for this tick. If it has not, the tick waits for it.
    pub(crate) is_ready: Option<bool>,
}

/// A scene to go to.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Request {
    pub name: Arc<str>,
    pub args: Value,
    /// The manifest, if it is not to be read from its file.
    pub text: Option<Arc<str>>,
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
