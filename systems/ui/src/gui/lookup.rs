//! Finds a control by its name, and changes it.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::file_rows::position_by_name;
use tickstone_data::{Diagnostic, ValueError, suggestion};
use tickstone_sim::{Identity, Sim, Work};

use super::component::{Gui, Guis};
use super::control::Control;
use super::editor::Editor;
use super::requests::Request;

/// What a script pays to reach a GUI's index of names, which lies behind that many pointers.
const LOOKUPS_PER_GUI: usize = 3;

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
        sim.charge_suggestion(name, names.len());
        let help = suggestion(name, "controls", names);
        Err(Diagnostic::error(format!("there is no control named \"{name}\"")).help(help))
    }

    /// As [`find`](Self::find), without the cost of composing a message.
    #[doc(hidden)]
    pub fn try_find(sim: &Sim, only: Option<Entity>, name: &str) -> Option<Self> {
        // The order of a query is not the order of spawning, so every entity is looked at and the oldest wins.
        let mut oldest: Option<(Entity, u32)> = None;
        for_living_guis(sim, only, &mut |entity, gui| {
            sim.charge(Work::Lookup, LOOKUPS_PER_GUI + gui.search_cost());
            let is_older = oldest.is_none_or(|(other, _)| spawn_order(sim, entity) < spawn_order(sim, other));
            if is_older && gui.path_to(name).is_some() {
                oldest = Some((entity, gui.row));
            }
        });
        let (entity, gui) = oldest?;
        Some(Self { entity, gui, name: name.into() })
    }

    /// The root of the GUI whose name or file stem is `name`, or else contains it.
    pub fn find_root(sim: &Sim, entity: Option<Entity>, name: &str) -> Result<Self, Diagnostic> {
        let guis = living_guis(sim, entity);
        let Some(index) = position_by_name(&guis, name, |(_, gui)| (&gui.name, &gui.file)) else {
            sim.charge_suggestion(name, guis.len());
            let help = suggestion(name, "GUIs", guis.iter().map(|(_, gui)| &gui.name));
            return Err(Diagnostic::error(format!("there is no GUI named \"{name}\"")).help(help));
        };
        let (entity, gui) = &guis[index];
        Ok(Self { entity: *entity, gui: gui.row, name: Arc::default() })
    }

    /// A copy of the control, if it still exists.
    pub fn get(&self, sim: &Sim) -> Option<Control> {
        self.inspect(sim, |lineage| lineage.last().map(|&control| control.clone()))?
    }

    /// Changes the control, its children included. If a value is out of range, nothing changes.
    ///
    /// It copies the list of the control's children. To fill or thin out a long list, use [`add`](Self::add) and
    /// [`remove`](Self::remove).
    pub fn edit(&self, sim: &mut Sim, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic> {
        let mut control = self.get(sim).ok_or_else(|| self.gone_error())?;
        sim.charge(Work::Lookup, control.children.len());
        change(&mut control);
        self.replace(sim, control)
    }

    /// Gives the control a last child.
    pub fn add(&self, sim: &mut Sim, child: Control) -> Result<(), Diagnostic> {
        self.with_editor(sim, |editor| editor.add(child))
    }

    /// Takes the control out of its GUI. The root is emptied instead.
    pub fn remove(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        let is_gone_already = self.gui_mut(sim).is_some_and(|gui| gui.path_to(&self.name).is_none());
        if is_gone_already { Ok(()) } else { self.with_editor(sim, |editor| editor.remove()) }
    }

    /// Scrolls the panels that it lies in just far enough to show it, on each machine that shows its GUI.
    #[doc(alias = "scroll_to")]
    pub fn scroll_into_view(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        let request = Request { control: self.name.clone(), tick: sim.time.tick };
        let gui = self.gui_mut(sim).ok_or_else(|| self.gone_error())?;
        let lineage = gui.lineage(&self.name).ok_or_else(|| self.gone_error())?;
        let Some(panel) = lineage.iter().rev().skip(1).find(|control| control.scrolls()) else { return Ok(()) };

        let mut scroll = gui.requests.scroll.clone();
        scroll.retain(|panel, _| gui.path_to(panel).is_some());
        scroll.insert(panel.name.as_str().into(), request);
        let count = scroll.len();
        Arc::make_mut(&mut gui.requests).scroll = scroll;
        sim.charge(Work::Test, count);
        Ok(())
    }

    /// Gives it the keyboard and the gamepad as soon as it can be used, on each machine that shows its GUI.
    pub fn focus(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        if !self.fields(sim)?.responds() {
            let error = Diagnostic::error(format!("the control \"{}\" cannot have the focus", self.name));
            return Err(error.help("focus one that the player can use, such as a button"));
        }
        let request = Request { control: self.name.clone(), tick: sim.time.tick };
        let gui = self.gui_mut(sim).ok_or_else(|| self.gone_error())?;
        Arc::make_mut(&mut gui.requests).focus = Some(request);
        Ok(())
    }

    /// A copy of the control without its children, however many those are.
    #[doc(hidden)]
    pub fn fields(&self, sim: &Sim) -> Result<Control, Diagnostic> {
        let fields = self.inspect(sim, |lineage| lineage.last().map(|control| control.without_children()));
        let fields = fields.flatten().ok_or_else(|| self.gone_error())?;
        sim.charge(Work::Test, fields.spans.len());
        Ok(fields)
    }

    /// Gives the control every field of `fields` but `children`.
    #[doc(hidden)]
    pub fn set_fields(&self, sim: &mut Sim, fields: Control) -> Result<(), Diagnostic> {
        self.with_editor(sim, |editor| editor.set_fields(fields))
    }

    /// Shows `read` the root and each control on the way to this one, which comes last.
    pub(crate) fn inspect<T>(&self, sim: &Sim, read: impl FnOnce(&[&Control]) -> T) -> Option<T> {
        let guis = sim.world.get::<&Guis>(self.entity).ok()?;
        let gui = guis.0.iter().find(|gui| gui.row == self.gui)?;
        sim.charge(Work::Lookup, LOOKUPS_PER_GUI + gui.search_cost());
        Some(read(&gui.lineage(&self.name)?))
    }

    /// Counts an edit of a text field as arrived, whether or not it can be applied.
    pub(crate) fn count_edit(&self, sim: &mut Sim) {
        if let Some(gui) = self.gui_mut(sim) {
            gui.edits = gui.edits.wrapping_add(1);
        }
    }

    pub(super) fn gone_error(&self) -> Diagnostic {
        Diagnostic::error(format!("the control \"{}\" no longer exists", self.name))
    }

    pub(super) fn invalid_error(&self, error: &ValueError) -> Diagnostic {
        error.to_diagnostic().note(format!("in the control \"{}\"", self.name))
    }

    fn replace(&self, sim: &mut Sim, control: Control) -> Result<(), Diagnostic> {
        self.with_editor(sim, |editor| editor.replace(control))
    }

    fn gui_mut<'a>(&self, sim: &'a mut Sim) -> Option<&'a mut Gui> {
        let guis = sim.world.query_one_mut::<&mut Guis>(self.entity).ok()?;
        guis.0.iter_mut().find(|gui| gui.row == self.gui)
    }

    fn with_editor(
        &self,
        sim: &mut Sim,
        change: impl FnOnce(&mut Editor) -> Result<(), ValueError>,
    ) -> Result<(), Diagnostic> {
        let gui = self.gui_mut(sim).ok_or_else(|| self.gone_error())?;
        let mut editor = Editor::open(gui, &self.name).ok_or_else(|| self.gone_error())?;
        let result = change(&mut editor);
        let visited = editor.visited;
        drop(editor);
        sim.charge(Work::Test, visited);
        result.map_err(|error| self.invalid_error(&error))
    }
}

/// The GUIs of one entity or of all, oldest first, which is back to front.
pub(crate) fn living_guis(sim: &Sim, only: Option<Entity>) -> Vec<(Entity, Gui)> {
    let mut living = Vec::new();
    for_living_guis(sim, only, &mut |entity, gui| living.push((entity, gui.clone())));
    sim.charge(Work::Copy, living.len());
    living.sort_by_cached_key(|&(entity, _)| spawn_order(sim, entity));
    living
}

fn for_living_guis(sim: &Sim, only: Option<Entity>, visit: &mut dyn FnMut(Entity, &Gui)) {
    let mut visit_all = |entity, guis: &Guis| {
        if sim.is_alive(entity) {
            for gui in &guis.0 {
                visit(entity, gui);
            }
        }
    };
    if let Some(entity) = only {
        if let Ok(guis) = sim.world.get::<&Guis>(entity) {
            visit_all(entity, &guis);
        }
    } else {
        for (entity, guis) in &mut sim.world.query::<(Entity, &Guis)>() {
            visit_all(entity, guis);
        }
    }
}

/// Sorts older entities first, and those with no [`Identity`] last.
fn spawn_order(sim: &Sim, entity: Entity) -> (u64, Entity) {
    let serial = sim.world.get::<&Identity>(entity).map_or(u64::MAX, |identity| identity.serial());
    (serial, entity)
}
