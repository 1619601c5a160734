//! Starting the scene again when one of its files has been saved.

use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use super::state::Request;
use crate::Scene;

const RELOAD: &str = "scene.reload";

/// The command that restarts the scene, if `file` is its manifest, its `.glb`, an assembly or a world. Call it after
/// [`Assets::invalidate`]. If the level no longer loads, this fails with the reason, and the scene goes on as it is.
pub fn reload_command(sim: &Sim, file: &str) -> Result<Option<Command>, Diagnostic> {
    let file = path::normalise(file);
    let is_source = sim.resource::<Scene>().sources.iter().any(|source| **source == *file);
    if is_source { restart_command(sim) } else { Ok(None) }
}

/// The same, whatever has changed. A scene with no level has nothing to read again.
pub fn restart_command(sim: &Sim) -> Result<Option<Command>, Diagnostic> {
    let scene = sim.resource::<Scene>();
    if scene.is_loading() || scene.sources.is_empty() {
        return Ok(None);
    }
    let mut trial = Sim::new(sim.registry().clone(), 0);
    trial.input = sim.input.clone();
    super::load_level(&mut trial, &scene.path)?;
    // The journal holds the manifest itself, so that the past replays with the version that it had.
    let is_manifest = path::extension(&scene.path) == "json";
    let text = is_manifest.then(|| sim.service::<Assets>().text(&scene.path)).transpose()?;
    Ok(Some(Command::custom(RELOAD, text)))
}

pub(super) fn register(registry: &mut Registry) {
    registry.command(RELOAD, |sim, text: &Value| {
        let text = text.as_str().map(Arc::from);
        let scene = sim.resource_mut::<Scene>();
        if !scene.is_loading() && scene.requested.is_none() {
            scene.requested = Some(Request { name: scene.name.clone(), args: scene.args.clone(), text });
        }
        Ok(())
    });
}
