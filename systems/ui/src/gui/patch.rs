//! Brings the GUIs of a loaded save up to date with their files.
//!
//! The state holds each GUI only as the game has left it. So a save also holds what its file said then, and the
//! difference between the two is what the game changed.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::Vec2;
use serde::{Deserialize, Serialize};
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity, ValueError};
use tickstone_sim::Sim;

use super::component::{Gui, Guis};
use super::control::Control;
use super::file::GuiFile;
use super::merge::merge;
use super::versions::{file_in_force, use_latest_edits};

/// All that a file gives a [`Gui`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(crate) struct GuiLayout {
    design_size: Option<Vec2>,
    root: Control,
}

impl GuiLayout {
    pub fn of(file: &GuiFile) -> Self {
        Self { design_size: file.design_size, root: file.root() }
    }

    fn read(sim: &Sim, path: &str) -> Result<Self, Diagnostic> {
        Ok(Self::of(&file_in_force(sim, path)?.value))
    }
}

impl Gui {
    /// Becomes `new`, with what the game has changed since it was `base`. A failure changes nothing.
    pub(crate) fn follow_file(&mut self, base: &GuiLayout, new: &GuiLayout) -> Result<(), ValueError> {
        self.root = Arc::new(merge(&base.root, &self.root, &new.root)?);
        if self.design_size == base.design_size {
            self.design_size = new.design_size;
        }
        Ok(())
    }
}

/// What the files of a game's GUIs held at one time, by path.
#[derive(Debug, Default, Serialize, Deserialize)]
#[serde(transparent)]
pub struct GuiFiles(BTreeMap<Arc<str>, GuiLayout>);

impl GuiFiles {
    /// The files of the GUIs that `sim` has. One that cannot be read is left out.
    pub fn of(sim: &Sim) -> Self {
        let mut files = BTreeMap::new();
        for guis in &mut sim.world.query::<&Guis>() {
            for gui in &guis.0 {
                if !gui.file.is_empty()
                    && !files.contains_key(&gui.file)
                    && let Ok(layout) = GuiLayout::read(sim, &gui.file)
                {
                    files.insert(gui.file.clone(), layout);
                }
            }
        }
        Self(files)
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Updates each GUI of `sim` whose file is no longer what this has. If that fails, it warns and leaves the GUI.
    pub fn update_guis(&self, sim: &mut Sim) {
        use_latest_edits(sim);
        let assets = sim.service::<Assets>();
        let mut problems = Vec::new();
        let mut patched = BTreeMap::new();
        for (path, base) in &self.0 {
            match GuiLayout::read(sim, path) {
                Ok(new) if new != *base => _ = patched.insert(path, (base, new)),
                Ok(_) => {}
                Err(problem) => problems.push(problem),
            }
        }

        for guis in sim.world.query_mut::<&mut Guis>() {
            for gui in &mut guis.0 {
                if let Some((base, new)) = patched.get(&gui.file)
                    && let Err(error) = gui.follow_file(base, new)
                {
                    problems.push(error.to_diagnostic().in_file(assets.display(&gui.file)));
                }
            }
        }
        for problem in problems {
            sim.report_once(problem.with_severity(Severity::Warning).note("the GUI stays as it was saved"));
        }
    }
}
