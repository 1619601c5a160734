//! Finds a control by its name, and changes it.

use std::collections::BTreeSet;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::file_rows::position_by_name;
use tickstone_data::{Diagnostic, ValueError, suggestion};
use tickstone_sim::{Identity, Sim};

use super::component::{Gui, Guis};
use super::control::Control;
use super::tree::{check_tree, make_names_unique};

/// Names one control of one GUI. It holds no borrow, so it can be kept, saved and journalled.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ControlId {
    /// The entity that has the GUI.
    pub entity: Entity,
    /// The GUI's `row`.
    #[doc(hidden)]
    pub gui: u32,
    /// The control's name; empty for the GUI's root.
    pub name: Arc<str>,
}

impl ControlId {
    /// The first control of this name, in the GUIs of `entity` or else in any.
    pub fn find(sim: &Sim, entity: Option<Entity>, name: &str) -> Result<Self, Diagnostic> {
        if let Some(id) = Self::try_find(sim, entity, name) {
            return Ok(id);
        }

        let guis = living_guis(sim, entity);
        let mut names = Vec::new();
        for (_, gui) in &guis {
            gui.root.walk(&mut |control| names.push(&control.name));
        }
        names.retain(|name| !name.is_empty());
        let help = suggestion(name, "controls", names);
        Err(Diagnostic::error(format!("there is no control named \"{name}\"")).help(help))
    }

    /// As [`find`](Self::find), without the cost of composing a message.
    pub(crate) fn try_find(sim: &Sim, only: Option<Entity>, name: &str) -> Option<Self> {
        // The order of a query is not the order of spawning, so every entity is looked at and the oldest wins.
        let mut oldest: Option<(Entity, u32)> = None;
        for (entity, guis) in &mut sim.world.query::<(Entity, &Guis)>() {
            if !is_searched(sim, only, entity) {
                continue;
            }
            let Some(gui) = guis.0.iter().find(|gui| gui.root.find(name).is_some()) else { continue };
            if oldest.is_none_or(|(other, _)| spawn_order(sim, entity) < spawn_order(sim, other)) {
                oldest = Some((entity, gui.row));
            }
        }
        let (entity, gui) = oldest?;
        Some(Self { entity, gui, name: name.into() })
    }

    /// The root of the GUI whose name or file stem is `name`, or else contains it.
    pub fn find_root(sim: &Sim, entity: Option<Entity>, name: &str) -> Result<Self, Diagnostic> {
        let guis = living_guis(sim, entity);
        let Some(index) = position_by_name(&guis, name, |(_, gui)| (&gui.name, &gui.file)) else {
            let help = suggestion(name, "GUIs", guis.iter().map(|(_, gui)| &gui.name));
            return Err(Diagnostic::error(format!("there is no GUI named \"{name}\"")).help(help));
        };
        let (entity, gui) = &guis[index];
        Ok(Self { entity: *entity, gui: gui.row, name: Arc::default() })
    }

    /// A copy of the control, if it still exists.
    pub fn get(&self, sim: &Sim) -> Option<Control> {
        self.root(sim)?.find(&self.name).cloned()
    }

    /// Changes the control, its children included. If a value is out of range, nothing changes.
    pub fn edit(&self, sim: &mut Sim, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic> {
        let mut control = self.get(sim).ok_or_else(|| self.gone_error())?;
        change(&mut control);
        self.replace(sim, control)
    }

    /// Takes the control out of its GUI. The root is emptied instead.
    pub fn remove(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        let root = Self { entity: self.entity, gui: self.gui, name: Arc::default() };
        if self.name.is_empty() {
            root.edit(sim, |root| root.children.clear())
        } else {
            root.edit(sim, |root| remove_descendants(root, &self.name))
        }
    }

    /// The root of its GUI.
    pub(crate) fn root(&self, sim: &Sim) -> Option<Arc<Control>> {
        let guis = sim.world.get::<&Guis>(self.entity).ok()?;
        let gui = guis.0.iter().find(|gui| gui.row == self.gui)?;
        Some(gui.root.clone())
    }

    /// Puts `control` in the place of this one, if the tree is valid that way.
    fn replace(&self, sim: &mut Sim, control: Control) -> Result<(), Diagnostic> {
        let gone = || self.gone_error();
        let invalid = |error: ValueError| error.to_diagnostic().note(format!("in the control \"{}\"", self.name));

        let mut root = self.root(sim).ok_or_else(gone)?;
        let before = root.find(&self.name).ok_or_else(gone)?;
        // Scripts set the same text on every tick. Keeping the old tree keeps its layout too.
        if control == *before {
            return Ok(());
        }
        let changes_structure = control.name != before.name || control.children != before.children;
        control.check().map_err(invalid)?;

        // The GUI still holds the old root, so this makes a copy, and a refusal below leaves the GUI as it was.
        let tree = Arc::make_mut(&mut root);
        let place = tree.find_mut(&self.name).ok_or_else(gone)?;
        *place = control;
        if changes_structure {
            // The root is found by its empty name, so it cannot be renamed.
            tree.name.clear();
            check_tree(tree, "children").map_err(invalid)?;
            make_names_unique(tree, &mut BTreeSet::new());
        }

        let guis = sim.world.query_one_mut::<&mut Guis>(self.entity).map_err(|_| gone())?;
        let gui = guis.0.iter_mut().find(|gui| gui.row == self.gui).ok_or_else(gone)?;
        gui.root = root;
        Ok(())
    }

    fn gone_error(&self) -> Diagnostic {
        Diagnostic::error(format!("the control \"{}\" no longer exists", self.name))
    }
}

/// Removes the controls of this name from inside `control`.
fn remove_descendants(control: &mut Control, name: &str) {
    control.children.retain(|child| child.name != name);
    for child in &mut control.children {
        // Branches without it stay shared with snapshots.
        if child.find(name).is_some() {
            remove_descendants(Arc::make_mut(child), name);
        }
    }
}

/// The GUIs of one entity or of all, oldest first, which is back to front.
pub(crate) fn living_guis(sim: &Sim, only: Option<Entity>) -> Vec<(Entity, Gui)> {
    let mut living = Vec::new();
    for (entity, guis) in &mut sim.world.query::<(Entity, &Guis)>() {
        if is_searched(sim, only, entity) {
            for gui in &guis.0 {
                living.push((entity, gui.clone()));
            }
        }
    }
    living.sort_by_key(|&(entity, _)| spawn_order(sim, entity));
    living
}

fn is_searched(sim: &Sim, only: Option<Entity>, entity: Entity) -> bool {
    sim.is_alive(entity) && only.is_none_or(|only| only == entity)
}

/// Sorts older entities first, and those with no [`Identity`] last.
fn spawn_order(sim: &Sim, entity: Entity) -> (u64, Entity) {
    let serial = sim.world.get::<&Identity>(entity).map_or(u64::MAX, |identity| identity.serial());
    (serial, entity)
}
