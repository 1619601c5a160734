//! Loading beside a running window, and the commands that tell the simulation how far a load has got.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::Loader;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use super::active_loads::{ActiveLoads, AssemblyLoad, background_loader, scene_loader};
use super::prefetch::Prefetch;
use super::state::{Scene, error_summary};
use crate::assembly::PendingAssembly;

/// The command that carries a [`LoadProgress`].
const SCENE_PROGRESS: &str = "scene.progress";
/// The command that says that the files of the assembly under a root are not ready in this tick.
const ASSEMBLY_WAITS: &str = "assembly.waits";

/// How far a scene's load has got, as it is recorded.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct LoadProgress {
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
        // A load that the last tick asked for is begun first, so that it gets this frame's budget.
        sim.service::<ActiveLoads>().sync_scene_load(sim);
        self.loader.run_frame();
        self.background.run_frame();
    }

    /// The commands that the next tick must be given. Call it before every tick.
    pub fn commands(&mut self, sim: &Sim) -> Vec<Command> {
        let loads = sim.service::<ActiveLoads>();
        let mut commands = Vec::new();

        if let Some(load) = &*loads.sync_scene_load(sim) {
            let progress = LoadProgress {
                progress: self.loader.progress(),
                label: self.loader.label().unwrap_or_default().into(),
                errors: load.queue.errors().iter().map(error_summary).collect(),
                is_ready: !self.loader.is_loading(),
            };
            commands.push(Command::custom(SCENE_PROGRESS, Value::of(&progress).unwrap_or_default()));
        }

        // After a rewind, a root may be gone, or its handle may belong to the root of another assembly.
        let mut assemblies = loads.assemblies.borrow_mut();
        assemblies.retain(|&root, load| {
            sim.world.get::<&PendingAssembly>(root).is_ok_and(|pending| pending.assembly == load.assembly)
        });

        for (root, pending) in &mut sim.world.query::<(Entity, &PendingAssembly)>() {
            let load = assemblies.entry(root).or_insert_with(|| AssemblyLoad {
                assembly: pending.assembly.clone(),
                prefetch: Prefetch::of_assembly(&self.background, sim, &pending.assembly),
            });
            if !load.prefetch.is_finished() {
                commands.push(Command::custom(ASSEMBLY_WAITS, root));
            }
        }
        commands
    }
}

pub(super) fn register(registry: &mut Registry) {
    registry.command(SCENE_PROGRESS, apply_progress).command(ASSEMBLY_WAITS, hold_assembly);
}

fn apply_progress(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    let report: LoadProgress = data.to()?;
    let scene = sim.resource_mut::<Scene>();
    if scene.is_loading() {
        // The loader's own figure falls when tasks are added, but a progress bar should never go backwards.
        scene.progress = scene.progress.max(report.progress).min(1.0);
        scene.label = report.label;
        scene.errors = report.errors;
        scene.is_ready = Some(report.is_ready);
    }
    Ok(())
}

fn hold_assembly(sim: &mut Sim, data: &Value) -> Result<(), Diagnostic> {
    let root: Entity = data.to()?;
    if let Ok(pending) = sim.world.query_one_mut::<&mut PendingAssembly>(root) {
        pending.is_held = true;
    }
    Ok(())
}
