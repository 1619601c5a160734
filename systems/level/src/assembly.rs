//! Adding an assembly (a prefab) to a running game.

use std::sync::Arc;

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, gate, path};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Reach, Row, Sim, Transform, Work};

use crate::load::{SpawnAs, commit, update_owned_meshes};
use crate::plan::{LevelSources, Plan, StagedLoad, StagingError, check_level_name, path_from_root};

/// A manifest or a model to add to the game, and where to put it. Other engines call it a prefab. See
/// [`instantiate`](crate::SimLevel::instantiate).
#[doc(alias = "prefab")]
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
    /// Set if a script wrote the overrides. They are applied when the files arrive, which may be after a save.
    #[serde(serialize_with = "tickstone_data::added")]
    reach: Option<Reach>,
}

/// The component of a root from `instantiate_later` whose assembly has not arrived yet.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct PendingAssembly {
    pub assembly: Assembly,
    /// Whether this tick's commands say that its files are not ready.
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

    /// Says that a script asks for it, and refuses it if it is out of that script's reach. Call it last.
    #[doc(hidden)]
    pub fn within(mut self, sim: &Sim, reach: &Reach) -> Result<Self, Diagnostic> {
        check_level_name(sim, reach, &self.written_path())?;
        if !self.overrides.is_null() {
            self.reach = Some(reach.clone());
        }
        Ok(self)
    }

    /// Refuses now, while the script's line is known, those files of the overrides that the load would refuse. A
    /// relative path has to wait unless its row has a `file`, since it starts from the row that it is merged into.
    #[doc(hidden)]
    pub fn check_overrides_early(&self, sim: &Sim) -> Result<(), Diagnostic> {
        let (Some(reach), Some(entities)) = (&self.reach, self.overrides.as_map()) else { return Ok(()) };
        for fields in entities.values().filter_map(|entity| entity.get("components")?.as_list()).flatten() {
            let row = Row::new(fields.get("type").and_then(Value::as_str).unwrap_or_default(), fields.clone());
            for file in sim.registry().files_of(&row) {
                if fields.get("file").is_some() || path::is_url(&file) || path::is_absolute(&file) {
                    gate::check_path(sim, reach, &path_from_root(&self.folder, &file))?;
                }
            }
        }
        Ok(())
    }

    /// Its path from the game's root, unless the game's resolver knows better.
    pub(crate) fn written_path(&self) -> String {
        path_from_root(&self.folder, &self.name)
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// Stages it on this thread.
    pub(crate) fn stage(&self, sim: &Sim) -> Result<StagedLoad, Diagnostic> {
        let _span = tracing::info_span!("plan level", name = self.name()).entered();
        let sources = LevelSources::of(sim.registry());
        let staged = self.stage_with(&sim.service::<Assets>(), &sources);
        match &staged {
            Ok(staged) => sim.charge(Work::Test, 4 + staged.size.entities),
            // A failure is not cached, and searches the folder for a similar name.
            Err(_) => sim.charge(Work::Build, 40),
        }
        staged.map_err(|error| error.into_diagnostic(sim))
    }

    /// Stages it without a simulation, as a worker thread must.
    pub(crate) fn stage_with(&self, assets: &Assets, sources: &LevelSources) -> Result<StagedLoad, StagingError> {
        let path = sources.assembly_path(assets, &self.folder, &self.name);
        let plan = Plan::open(assets, sources, &path)?;

        let mut overrides = None;
        if !self.overrides.is_null() {
            let row = Row::new("overrides", self.overrides.clone()).in_folder(self.folder.clone());
            overrides = Some(row.within(self.reach.clone().map(Arc::new)));
        }
        StagedLoad::new(assets, sources, plan, overrides)
    }

    /// `base`, with the position and rotation that were asked for. It fails if the assembly cannot be put there.
    fn top_transform(&self, sim: &Sim, base: Transform) -> Result<Transform, Diagnostic> {
        let name = &self.name;
        if let Some(parent) = self.parent
            && !sim.is_alive(parent)
        {
            let problem = format!("\"{name}\" cannot be put under {}, which has been destroyed", sim.label(parent));
            return Err(Diagnostic::error(problem).help("check that the parent is alive first"));
        }

        let position = self.position.unwrap_or(base.position);
        let rotation = self.rotation.map_or(base.rotation, Quat::normalize);
        let transform = Transform { position, rotation, ..base };
        if !transform.is_finite() {
            let problem = Diagnostic::error(format!("\"{name}\" cannot be put at {position}, turned {rotation}"));
            return Err(problem.help("give finite numbers, and a rotation that is not zero"));
        }
        Ok(transform)
    }

    /// Spawns an empty entity to hold the assembly, named after its file.
    fn spawn_root(&self, sim: &mut Sim) -> Result<Entity, Diagnostic> {
        let transform = self.top_transform(sim, Transform::IDENTITY)?;
        let root = sim.world.spawn((transform,));

        let stem = path::stem(&self.name);
        let stem = stem.strip_suffix(".scene").unwrap_or(stem);
        let name = if stem.is_empty() { "assembly" } else { stem };
        // In a group of its own, the root's id cannot hide one of the assembly's ids.
        let group = sim.new_group();
        sim.identify(root, name, name, group);

        if let Err(error) = sim.set_parent(root, self.parent) {
            sim.destroy(root);
            return Err(error);
        }
        Ok(root)
    }
}

/// Adds an assembly now, and returns its top entity. See [`SimLevel::instantiate`](crate::SimLevel::instantiate).
pub fn instantiate(sim: &mut Sim, assembly: &Assembly) -> Result<Entity, Diagnostic> {
    let mut staged = assembly.stage(sim)?;

    // An assembly with a single authored top entity needs no root: that entity is placed and returned.
    let mut tops = staged.instances[0].entities.iter_mut().filter(|entity| entity.parent.is_none());
    if let (Some(top), None) = (tops.next(), tops.next())
        && top.is_authored
    {
        Arc::make_mut(top).transform = assembly.top_transform(sim, top.transform)?;
        let spawned = commit(sim, &staged, SpawnAs::Assembly(assembly.parent))?;
        return Ok(spawned[0]);
    }

    let root = assembly.spawn_root(sim)?;
    fill_root(sim, root, &staged)?;
    Ok(root)
}

/// Spawns an empty root, which the first system of a later tick fills.
pub(crate) fn instantiate_later(sim: &mut Sim, assembly: &Assembly) -> Result<Entity, Diagnostic> {
    // This pays for the loader that a later tick starts.
    sim.charge(Work::Build, 20);
    sim.charge_kept(&assembly.overrides);
    let root = assembly.spawn_root(sim)?;
    let _ = sim.world.insert_one(root, PendingAssembly { assembly: assembly.clone(), is_held: false });
    Ok(root)
}

/// Commits an assembly under `root`. If that fails, the root is destroyed too.
pub(crate) fn fill_root(sim: &mut Sim, root: Entity, staged: &StagedLoad) -> Result<(), Diagnostic> {
    if let Err(error) = commit(sim, staged, SpawnAs::Assembly(Some(root))) {
        sim.destroy(root);
        return Err(error);
    }
    update_owned_meshes(sim, root);
    Ok(())
}
