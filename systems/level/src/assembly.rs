//! Adding an assembly to a running game.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim, Transform};

use crate::load::{Role, commit, note_owned_meshes};
use crate::plan::{Plan, Refusal, Sources, Staged};

/// A manifest or a model to add to the game, and where to put it. See
/// [`instantiate`](crate::SimLevel::instantiate).
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[must_use = "pass it to `instantiate`"]
pub struct Assembly {
    name: Arc<str>,
    folder: Arc<str>,
    parent: Option<Entity>,
    position: Option<Vec3>,
    rotation: Option<Quat>,
    overrides: Value,
}

/// On the root of an assembly that `instantiate_later` has not yet filled.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Awaited {
    pub assembly: Assembly,
    /// Whether the journal has said, for this tick, that its files are not there yet.
    pub is_held: bool,
}

impl Assembly {
    /// The assembly at this path from the game's root, or of this name if the game has a
    /// [resolver](crate::set_assembly_resolver).
    pub fn new(path: &str) -> Self {
        Self { name: path.into(), ..Self::default() }
    }

    /// Makes its path, and those in its overrides, start from this folder.
    pub fn in_folder(self, folder: &str) -> Self {
        Self { folder: folder.into(), ..self }
    }

    /// Puts it under an entity.
    pub fn under(self, parent: Entity) -> Self {
        Self { parent: Some(parent), ..self }
    }

    /// Replaces the position of its top entity, which is local to the parent.
    pub fn at(self, position: Vec3) -> Self {
        Self { position: Some(position), ..self }
    }

    /// Replaces the rotation of its top entity.
    pub fn with_rotation(self, rotation: Quat) -> Self {
        Self { rotation: Some(rotation), ..self }
    }

    /// Changes this instance, as the `overrides` of an ASSEMBLY row do.
    pub fn with_overrides(self, overrides: Value) -> Self {
        Self { overrides, ..self }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    pub(crate) fn stage(&self, sim: &Sim) -> Result<Staged, Diagnostic> {
        self.stage_with(&sim.service::<Assets>(), &Sources::of(sim.registry())).map_err(|refusal| refusal.located(sim))
    }

    pub(crate) fn stage_with(&self, assets: &Assets, sources: &Sources) -> Result<Staged, Refusal> {
        let plan = Plan::open(assets, sources, &sources.assembly_path(assets, &self.folder, &self.name))?;
        let overrides = Some(&self.overrides).filter(|overrides| !overrides.is_null());
        let overrides =
            overrides.map(|overrides| Row::new("overrides", overrides.clone()).in_folder(self.folder.clone()));
        Staged::new(assets, sources, plan, overrides)
    }

    fn placed(&self, sim: &Sim, base: Transform) -> Result<Transform, Diagnostic> {
        if let Some(parent) = self.parent.filter(|&parent| !sim.is_alive(parent)) {
            let problem =
                format!("\"{}\" cannot be put under {}, which has been destroyed", self.name, sim.label(parent));
            return Err(Diagnostic::error(problem).help("check that the parent is alive first"));
        }
        let rotation = self.rotation.map_or(base.rotation, Quat::normalize);
        let placed = Transform { position: self.position.unwrap_or(base.position), rotation, ..base };
        let problem =
            || Diagnostic::error(format!("\"{}\" cannot be put at {}, turned {rotation}", self.name, placed.position));
        placed
            .is_finite()
            .then_some(placed)
            .ok_or_else(|| problem().help("give finite numbers, and a rotation that is not zero"))
    }

    /// An entity to hold the assembly, named after its file.
    fn spawn_root(&self, sim: &mut Sim) -> Result<Entity, Diagnostic> {
        let root = sim.world.spawn((self.placed(sim, Transform::IDENTITY)?,));
        let stem = path::stem(&self.name);
        let name =
            Some(stem.strip_suffix(".scene").unwrap_or(stem)).filter(|name| !name.is_empty()).unwrap_or("assembly");
        // A group of its own keeps its id from hiding one of the assembly's.
        let group = sim.new_group();
        sim.identify(root, name, name, group);
        sim.set_parent(root, self.parent).inspect_err(|_| sim.destroy(root)).map(|()| root)
    }
}

/// See [`SimLevel::instantiate`](crate::SimLevel::instantiate).
pub fn instantiate(sim: &mut Sim, assembly: &Assembly) -> Result<Entity, Diagnostic> {
    let mut staged = assembly.stage(sim)?;
    let mut tops = staged.instances[0].parts.iter_mut().filter(|part| part.parent.is_none());
    if let (Some(top), None) = (tops.next(), tops.next())
        && top.is_authored
    {
        Arc::make_mut(top).transform = assembly.placed(sim, top.transform)?;
        return commit(sim, &staged, Role::Assembly(assembly.parent)).map(|tops| tops[0]);
    }
    let root = assembly.spawn_root(sim)?;
    fill(sim, root, &staged).map(|()| root)
}

pub(crate) fn instantiate_later(sim: &mut Sim, assembly: &Assembly) -> Result<Entity, Diagnostic> {
    let root = assembly.spawn_root(sim)?;
    let _ = sim.world.insert_one(root, Awaited { assembly: assembly.clone(), is_held: false });
    Ok(root)
}

pub(crate) fn fill(sim: &mut Sim, root: Entity, staged: &Staged) -> Result<(), Diagnostic> {
    commit(sim, staged, Role::Assembly(Some(root))).inspect_err(|_| sim.destroy(root))?;
    note_owned_meshes(sim, root);
    Ok(())
}
