//! Hot reloading: starting the scene again when one of its files has been saved.

use std::sync::Arc;

use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use super::blocking::load_level;
use super::check::scratch_sim;
use super::state::{Scene, SceneRequest};

/// The command that restarts the scene. It carries the manifest's text, or null if the level is not a manifest.
const RELOAD: &str = "scene.reload";

/// The command that restarts the scene, if `file` is its manifest, its `.glb`, an assembly or a world. Call it after
/// [`Assets::invalidate`]. If the level no longer loads, this fails with the reason, and the scene goes on as it is.
pub fn reload_command(sim: &Sim, file: &str) -> Result<Option<Command>, Diagnostic> {
    let file = path::normalise(file);
    let is_source = sim.resource::<Scene>().sources.iter().any(|source| **source == *file);
    if is_source { restart_command(sim) } else { Ok(None) }
}

/// Like [`reload_command`], whichever file has changed. It gives `None` during a load, and for a scene with no level.
pub fn restart_command(sim: &Sim) -> Result<Option<Command>, Diagnostic> {
    let scene = sim.resource::<Scene>();
    if scene.is_loading() || scene.sources.is_empty() {
        return Ok(None);
    }

    // Try the level first, so that saving a broken file does not cost the running scene.
    load_level(&mut scratch_sim(sim), &scene.path)?;

    // The command holds the manifest itself, so that a replay uses the version that was current at this tick.
    let mut text = None;
    if path::extension(&scene.path) == "json" {
        text = Some(sim.service::<Assets>().text(&scene.path)?);
    }
    Ok(Some(Command::custom(RELOAD, text)))
}

pub(super) fn register(registry: &mut Registry) {
    registry.command(RELOAD, request_restart);
}

fn request_restart(sim: &mut Sim, text: &Value) -> Result<(), Diagnostic> {
    // A change of scene that is already under way takes precedence.
    let scene = sim.resource_mut::<Scene>();
    if !scene.is_loading() && scene.requested.is_none() {
        let text = text.as_str().map(Arc::from);
        scene.requested = Some(SceneRequest { name: scene.name.clone(), args: scene.args.clone(), text });
    }
    Ok(())
}
