//! Loading beside a running window, and the commands by which the simulation hears of it.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::Loader;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use super::fetch::Fetch;
use super::queue::summary;
use super::staging::{Staging, background_loader, scene_loader};
use crate::Scene;
use crate::assembly::Awaited;

const SCENE_PROGRESS: &str = "scene.progress";
const ASSEMBLY_WAITS: &str = "assembly.waits";

/// How a scene's load stands, as the journal holds it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct Progress {
    progress: f32,
    label: Arc<str>,
    errors: Vec<Arc<str>>,
    is_ready: bool,
}

/// Spreads loads over the frames of a window, so that the game never stands still.
///
/// A tick finishes every load that it finds, unless one of its commands says that the load is not ready. So a game with
/// no driver loads on a fixed tick, and a replay on the recorded tick, however fast its own disk is.
pub struct SceneDriver {
    loader: Loader,
    background: Loader,
}

impl SceneDriver {
    /// A driver for this game's two loaders.
    pub fn new(sim: &Sim) -> Self {
        Self { loader: scene_loader(sim), background: background_loader(sim) }
    }

    /// See [`scene_loader`].
    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    /// See [`background_loader`].
    pub fn background(&self) -> &Loader {
        &self.background
    }

    /// Gives each loader its budget. Call it once a frame.
    pub fn run_frame(&mut self, sim: &Sim) {
        drop(sim.service::<Staging>().follow(sim));
        self.loader.run_frame();
        self.background.run_frame();
    }

    /// The commands that the next tick must be given. Call it before every tick.
    pub fn commands(&mut self, sim: &Sim) -> Vec<Command> {
        let staging = sim.service::<Staging>();
        let progress = staging.follow(sim).as_ref().map(|(_, queue)| Progress {
            progress: self.loader.progress(),
            label: self.loader.label().unwrap_or_default().into(),
            errors: queue.errors().iter().map(summary).collect(),
            is_ready: !self.loader.is_loading(),
        });
        let progress =
            progress.map(|progress| Command::custom(SCENE_PROGRESS, Value::of(&progress).unwrap_or_default()));
        let mut commands = Vec::from_iter(progress);

        let mut fetches = staging.assemblies.borrow_mut();
        fetches.retain(|&root, (assembly, _)| sim.world.get::<&Awaited>(root).is_ok_and(|it| it.assembly == *assembly));
        for (root, Awaited { assembly, .. }) in &mut sim.world.query::<(Entity, &Awaited)>() {
            let begin = || (assembly.clone(), Fetch::of_assembly(&self.background, sim, assembly));
            if !fetches.entry(root).or_insert_with(begin).1.is_finished() {
                commands.push(Command::custom(ASSEMBLY_WAITS, root));
            }
        }
        commands
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.command(SCENE_PROGRESS, note_progress).command(ASSEMBLY_WAITS, hold_assembly);
}

fn note_progress(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    let Progress { progress, label, errors, is_ready } = data.to()?;
    let scene = sim.resource_mut::<Scene>();
    if scene.is_loading() {
        scene.progress = scene.progress.max(progress).min(1.0);
        (scene.label, scene.errors, scene.is_ready) = (label, errors, Some(is_ready));
    }
    Ok(())
}

fn hold_assembly(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    if let Ok(awaited) = sim.world.query_one_mut::<&mut Awaited>(data.to()?) {
        awaited.is_held = true;
    }
    Ok(())
}
