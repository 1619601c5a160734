//! Live reload of GUI files. Each GUI becomes what its file now says, with what the game had changed in it.

use std::sync::Arc;

use serde::{Deserialize, Serialize};
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Command, Registry, Sim};

use super::component::Guis;
use super::file::GuiFile;
use super::patch::GuiLayout;
use super::versions::{GuiEdits, GuiVersions, file_in_force};

/// The name of the command, which recordings store.
const COMMAND: &str = "gui source";
const KEEPS_OLD_GUI: &str = "the GUI stays as it was";

#[derive(Serialize, Deserialize)]
struct NewSource {
    path: Arc<str>,
    text: Arc<str>,
    /// What the file held when it was first read. A replay finds it changed on disk.
    original: Arc<str>,
}

pub(crate) fn register(registry: &mut Registry) {
    registry.internal_resource::<GuiEdits>("GuiEdits").service(GuiVersions::default());
    registry.command(COMMAND, |sim, data| receive_source(sim, data.to()?));
}

/// The command that reloads a GUI file which has changed on disk, to be journalled.
///
/// It gives `None` for a file that no GUI was made from. A broken file gives the error and no command.
pub fn reload_command(sim: &Sim, path: &str) -> Result<Option<Command>, Diagnostic> {
    let versions = sim.service::<GuiVersions>();
    let Some(original) = versions.originals.borrow().get(path).map(|file| file.text.clone()) else { return Ok(None) };

    let read = GuiFile::read_text(&sim.service(), path).and_then(|text| versions.with_text(sim, path, &text));
    let file = read.map_err(|problem| problem.note(KEEPS_OLD_GUI))?;
    for warning in &file.warnings {
        sim.report_once(warning.clone());
    }
    let source = NewSource { path: path.into(), text: file.text.clone(), original };
    Ok(Some(Command::custom(COMMAND, Value::of(&source)?)))
}

/// Whether a row named a GUI file at `path` that did not load. It is true only once for each failure.
pub fn take_missed(sim: &Sim, path: &str) -> bool {
    sim.service::<GuiVersions>().missed.borrow_mut().remove(path)
}

/// Call this with every command of a recording before replaying it. A GUI file that was edited during the recording
/// then starts as it was, and not as it is on disk now.
pub fn prepare_replay(sim: &Sim, command: &Command) {
    let versions = sim.service::<GuiVersions>();
    if let Command::Custom { kind, data } = command
        && &**kind == COMMAND
        && let Ok(NewSource { path, original, .. }) = data.to()
        && let Ok(file) = versions.with_text(sim, &path, &original)
    {
        versions.originals.borrow_mut().entry(path).or_insert(file);
    }
}

fn receive_source(sim: &mut Sim, NewSource { path, text, .. }: NewSource) -> Result<(), Diagnostic> {
    let versions = sim.service::<GuiVersions>();
    let base = GuiLayout::of(&file_in_force(sim, &path)?.value);
    let new = GuiLayout::of(&versions.with_text(sim, &path, &text)?.value);
    versions.latest.borrow_mut().0.insert(path.clone(), text.clone());
    sim.resource_mut::<GuiEdits>().0.insert(path.clone(), text);

    let file = sim.service::<Assets>().display(&path);
    let mut result = Ok(());
    for guis in sim.world.query_mut::<&mut Guis>() {
        for gui in guis.0.iter_mut().filter(|gui| gui.file == path) {
            if let Err(error) = gui.follow_file(&base, &new) {
                result = Err(error.to_diagnostic().in_file(&file).note(KEEPS_OLD_GUI));
            }
        }
    }
    result
}
