//! The steps of committing a staged load, in their order.

use std::collections::BTreeMap;

use hecs::Entity;
use tickstone_animation::{Play, apply_animation_block, play_animation};
use tickstone_assets::{Assets, gate};
use tickstone_camera::apply_camera_block;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim, Work};

use super::input_maps::set_input_maps;
use super::layers::apply_layers;
use super::lights::apply_light_block;
use super::meshes::update_owned_meshes;
use super::settings::{add_materials, apply_scene_block};
use super::spawn::{SpawnAs, spawn_entities};
use crate::hooks::LevelHooks;
use crate::plan::{Plan, PlannedEntity, RowAddress, StagedLoad, check_game_entities, path_from_root};
use crate::row_types::MODEL;

/// Brings in a level or an assembly, and returns its top entities. If an error stops it, they are destroyed again.
///
/// Scripts do not start here, but in the script pipeline that follows.
pub(crate) fn commit(sim: &mut Sim, staged: &StagedLoad, spawn_as: SpawnAs) -> Result<Vec<Entity>, Diagnostic> {
    let path = &staged.top_plan().path;
    let _span = tracing::info_span!("commit level", path = &**path).entered();

    check_overridden_rows(sim, staged)?;
    let entity_count = staged.size.entities + count_model_nodes(sim, staged);
    check_entity_budget(sim, entity_count).map_err(|problem| problem.in_file(path))?;
    // Entities and rows are charged as they are made. This refuses what is far too much before any of them is.
    sim.charge(Work::Build, entity_count / 2 + 1);
    sim.check_budget()?;

    // Handlers report their errors instead of returning them. The first that is not tolerated fails the load.
    let hooks = LevelHooks::of(sim.registry());
    let mut tops = Vec::new();
    let result = sim.attempt_except(|error| hooks.tolerates(error), |sim| tops = build(sim, staged, spawn_as));
    if let Err(error) = result {
        for top in tops {
            sim.destroy(top);
        }
        return Err(error);
    }
    Ok(tops)
}

/// Passes the rows that a script's overrides have made through the gate, before any of their files is opened.
fn check_overridden_rows(sim: &Sim, staged: &StagedLoad) -> Result<(), Diagnostic> {
    for entity in staged.instances.iter().flat_map(|instance| &instance.entities) {
        for row in entity.rows.written_by_scripts() {
            gate::check_row(sim, row).map_err(|refusal| row.locate(sim, "", refusal))?;
        }
    }
    Ok(())
}

/// Checks that the game has room for this many more entities.
pub(crate) fn check_entity_budget(sim: &Sim, added: usize) -> Result<(), Diagnostic> {
    check_game_entities(sim.world.len() as usize + added)
}

/// How many entities the MODEL rows of a load will add. A file that cannot be read is left for its row to report.
fn count_model_nodes(sim: &Sim, staged: &StagedLoad) -> usize {
    let mut count = 0;
    for row in staged.rows_of_type(MODEL) {
        if let Some(file) = row.data().get("file").and_then(Value::as_str)
            && let Ok(plan) = Plan::open_geometry(&sim.service::<Assets>(), &path_from_root(row.folder(), file))
        {
            count += plan.entities.len();
        }
    }
    count
}

/// Runs every step of the load, even after an error, so that all errors are reported. Returns the top entities.
fn build(sim: &mut Sim, staged: &StagedLoad, spawn_as: SpawnAs) -> Vec<Entity> {
    report_planning_problems(sim, staged);

    // Settings come first, because rows refer to what they define, such as collision layers.
    if spawn_as == SpawnAs::Level {
        set_input_maps(sim, &staged.top_plan().scene);
        apply_scene_block(sim, staged.top_plan());
    }
    for instance in &staged.instances {
        add_materials(sim, &instance.plan);
    }

    // Every entity is spawned before any row is applied, so that a row can refer to any of them.
    let SpawnedLoad { tops, authored, mut rows } = spawn_load(sim, staged, spawn_as);
    for &(entity, planned) in &authored {
        if let Some(block) = planned.light.as_deref() {
            apply_light_block(sim, entity, block.clone().of_entity(entity));
        }
        if let Some(block) = planned.camera.as_deref() {
            apply_camera_block(sim, entity, block.clone().of_entity(entity));
        }
    }

    if let Some(is_kept) = LevelHooks::of(sim.registry()).row_filter {
        for (_, rows) in &mut rows {
            rows.retain(is_kept);
        }
    }
    sim.apply_rows(rows);

    // Clips and layers apply to the nodes that MODEL rows have just added.
    for &(entity, planned) in &authored {
        if let Some(block) = planned.animation.as_deref() {
            apply_animation_block(sim, entity, block.clone().of_entity(entity));
        }
        apply_layers(sim, entity);
    }

    // A bare model that is run as a level has nothing else to start its clips. Having none is not an error.
    if spawn_as == SpawnAs::Level && authored.is_empty() {
        for &top in &tops {
            let _ = play_animation(sim, top, "", Play::default());
        }
    }
    tops
}

fn report_planning_problems(sim: &Sim, staged: &StagedLoad) {
    for instance in &staged.instances {
        // Many instances may share one plan, and so its warnings.
        for warning in &instance.plan.warnings {
            sim.report_once(warning.clone());
        }
        for problem in &instance.override_problems {
            problem.place.report(sim, "", problem.diagnostic.clone());
        }
    }
}

/// The entities of one load, before their rows are applied.
struct SpawnedLoad<'a> {
    /// The top entities of the level or assembly that was asked for.
    tops: Vec<Entity>,
    authored: Vec<(Entity, &'a PlannedEntity)>,
    rows: Vec<(Entity, Vec<Row>)>,
}

fn spawn_load<'a>(sim: &mut Sim, staged: &'a StagedLoad, spawn_as: SpawnAs) -> SpawnedLoad<'a> {
    let spawned = spawn_instances(sim, staged, spawn_as);

    let mut load = SpawnedLoad { tops: Vec::new(), authored: Vec::new(), rows: Vec::new() };
    let mut tops_by_holder = BTreeMap::new();
    for (instance, entities) in staged.instances.iter().zip(&spawned) {
        let mut tops = Vec::new();
        for (planned, &entity) in instance.entities.iter().zip(entities) {
            if planned.parent.is_none()
                && let Some(entity) = entity
            {
                tops.push(entity);
            }
        }
        if let Some(holder) = instance.holder {
            tops_by_holder.insert(holder, tops);
        } else {
            load.tops = tops;
        }
    }

    for (instance_index, instance) in staged.instances.iter().enumerate() {
        for (entity_index, planned) in instance.entities.iter().enumerate() {
            let Some(entity) = spawned[instance_index][entity_index] else { continue };
            if !planned.is_authored {
                continue;
            }

            let mut rows = planned.rows.to_vec();
            for (row_index, row) in rows.iter_mut().enumerate() {
                // A handle tells the ASSEMBLY handler that the row's entities have been spawned already.
                let address = RowAddress { instance: instance_index, entity: entity_index, row: row_index };
                if let Some(tops) = tops_by_holder.remove(&address) {
                    row.set_handle(Value::list(tops));
                }
            }
            update_owned_meshes(sim, entity);
            load.authored.push((entity, planned));
            load.rows.push((entity, rows));
        }
    }
    load
}

/// Spawns every instance. For each one, it returns what [`spawn_entities`] does.
fn spawn_instances(sim: &mut Sim, staged: &StagedLoad, spawn_as: SpawnAs) -> Vec<Vec<Option<Entity>>> {
    let mut spawned: Vec<Vec<Option<Entity>>> = Vec::with_capacity(staged.instances.len());
    for instance in &staged.instances {
        let entities = match instance.holder {
            None => spawn_entities(sim, &instance.plan, &instance.entities, spawn_as),
            Some(holder) => match spawned[holder.instance][holder.entity] {
                Some(parent) => {
                    spawn_entities(sim, &instance.plan, &instance.entities, SpawnAs::Assembly(Some(parent)))
                }
                // Its holder survives from the last scene, and has brought the assembly along.
                None => vec![None; instance.entities.len()],
            },
        };
        spawned.push(entities);
    }
    spawned
}
