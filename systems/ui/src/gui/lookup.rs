use std::collections::BTreeSet;
use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Identity, Sim};

use super::file::{check_tree, name_uniquely};
use super::{Control, Gui, Guis};
use crate::rows::position_by_name;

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
        Self::try_find(sim, entity, name).ok_or_else(|| {
            let (guis, mut names) = (living_guis(sim, entity), Vec::new());
            guis.iter().for_each(|(_, gui)| gui.root.walk(&mut |control| names.push(&control.name)));
            names.retain(|name| !name.is_empty());
            Diagnostic::error(format!("there is no control named \"{name}\"")).help(suggestion(name, "controls", names))
        })
    }

    /// [`find`](Self::find), with no message to compose.
    pub(crate) fn try_find(sim: &Sim, only: Option<Entity>, name: &str) -> Option<Self> {
        let mut query = sim.world.query::<(Entity, &Guis)>();
        let found = query
            .iter()
            .filter(|&(entity, _)| is_wanted(sim, only, entity))
            .filter_map(|(entity, guis)| Some((entity, guis.0.iter().find(|gui| gui.root.find(name).is_some())?.row)));
        found.min_by_key(|&(entity, _)| birth_order(sim, entity)).map(|(entity, gui)| Self {
            entity,
            gui,
            name: name.into(),
        })
    }

    /// The root of the GUI whose name or file stem is `name`, or else contains it.
    pub fn find_root(sim: &Sim, entity: Option<Entity>, name: &str) -> Result<Self, Diagnostic> {
        let guis = living_guis(sim, entity);
        let Some(index) = position_by_name(guis.iter().map(|(_, gui)| (&*gui.name, &*gui.file)), name) else {
            let help = suggestion(name, "GUIs", guis.iter().map(|(_, gui)| &gui.name));
            return Err(Diagnostic::error(format!("there is no GUI named \"{name}\"")).help(help));
        };
        Ok(Self { entity: guis[index].0, gui: guis[index].1.row, name: Arc::default() })
    }

    /// A copy of the control, if it still exists.
    pub fn get(&self, sim: &Sim) -> Option<Control> {
        self.root(sim)?.find(&self.name).cloned()
    }

    /// Changes the control, its children included. A change that is out of range is refused whole.
    pub fn edit(&self, sim: &mut Sim, change: impl FnOnce(&mut Control)) -> Result<(), Diagnostic> {
        let gone = || Diagnostic::error(format!("the control \"{}\" no longer exists", self.name));
        let mut root = self.root(sim).ok_or_else(gone)?;
        let before = root.find(&self.name).ok_or_else(gone)?;
        let mut control = before.clone();
        change(&mut control);
        // Scripts set the same text on every tick. Keeping the old tree keeps its layout too.
        if control == *before {
            return Ok(());
        }
        let is_reshaped = control.name != before.name || control.children != before.children;
        let refusal =
            |flaw: tickstone_data::ValueError| flaw.to_diagnostic().note(format!("in the control \"{}\"", self.name));
        control.check().map_err(refusal)?;
        let tree = Arc::make_mut(&mut root);
        *tree.find_mut(&self.name).ok_or_else(gone)? = control;
        if is_reshaped {
            tree.name.clear();
            check_tree(tree, "children", 0, &mut 0).map_err(refusal)?;
            rename_repeats(tree, &mut BTreeSet::new());
        }
        let guis = sim.world.query_one_mut::<&mut Guis>(self.entity).map_err(|_| gone())?;
        guis.0.iter_mut().find(|gui| gui.row == self.gui).ok_or_else(gone)?.root = root;
        Ok(())
    }

    /// Takes the control out of its GUI. The root is emptied instead.
    pub fn remove(&self, sim: &mut Sim) -> Result<(), Diagnostic> {
        fn prune(control: &mut Control, name: &str) {
            control.children.retain(|child| child.name != name && !name.is_empty());
            control
                .children
                .iter_mut()
                .filter(|child| child.find(name).is_some())
                .for_each(|child| prune(Arc::make_mut(child), name));
        }
        Self { name: Arc::default(), ..*self }.edit(sim, |root| prune(root, &self.name))
    }

    pub(super) fn root(&self, sim: &Sim) -> Option<Arc<Control>> {
        let guis = sim.world.get::<&Guis>(self.entity).ok()?;
        guis.0.iter().find(|gui| gui.row == self.gui).map(|gui| gui.root.clone())
    }
}

pub(super) fn rename_repeats(control: &mut Control, names: &mut BTreeSet<String>) {
    name_uniquely(control, names);
    control.children.iter_mut().for_each(|child| rename_repeats(Arc::make_mut(child), names));
}

/// The GUIs of one entity or of all, oldest first, which is back to front.
pub(crate) fn living_guis(sim: &Sim, only: Option<Entity>) -> Vec<(Entity, Gui)> {
    let mut query = sim.world.query::<(Entity, &Guis)>();
    let owners = query.iter().filter(|&(entity, _)| is_wanted(sim, only, entity));
    let mut guis: Vec<_> =
        owners.flat_map(|(entity, guis)| guis.0.iter().map(move |gui| (entity, gui.clone()))).collect();
    guis.sort_by_key(|&(entity, _)| birth_order(sim, entity));
    guis
}

fn is_wanted(sim: &Sim, only: Option<Entity>, entity: Entity) -> bool {
    sim.is_alive(entity) && only.is_none_or(|only| only == entity)
}

fn birth_order(sim: &Sim, entity: Entity) -> impl Ord + use<> {
    (sim.world.get::<&Identity>(entity).map_or(u64::MAX, |identity| identity.serial()), entity)
}
