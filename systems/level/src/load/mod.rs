//! The stages by which staged entities enter the simulation, all on one tick.

mod defaults;
mod lights;
mod settings;
mod spawn;

use std::collections::BTreeMap;

use hecs::Entity;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim};

pub(crate) use defaults::add_defaults;
pub use defaults::{add_bounds, scene_bounds};
pub(crate) use lights::apply_light;
pub(crate) use settings::{FOREIGN_FIELDS, files_of as files_of_settings, set_input_maps};
pub(crate) use spawn::{Role, note_owned_meshes, own_nodes, owned_meshes, spawn_parts};

use crate::plan::{Part, Staged, check_game_entities};
use crate::{animation, camera, rows};

/// Brings in a level or an assembly, and returns its top entities. If an error stops it, they are destroyed again.
///
/// The manifest has been validated and its `.glb` read by now, and `on_start` follows in the script pipeline.
pub(crate) fn commit(sim: &mut Sim, staged: &Staged, role: Role) -> Result<Vec<Entity>, Diagnostic> {
    let size = staged.tally.entities + rows::nodes_of_models(sim, staged);
    check_room(sim, size).map_err(|problem| problem.in_file(&staged.top().plan.path))?;
    let mut tops = Vec::new();
    // A script that does not compile stops that script, and not the load.
    let is_a_scripts = |error: &Diagnostic| error.file().is_some_and(|file| file.to_lowercase().ends_with(".rhai"));
    let outcome = sim.attempt_except(is_a_scripts, |sim| {
        report_plans(sim, staged);
        if role == Role::Level {
            set_input_maps(sim, &staged.top().plan.scene);
            settings::set_scene(sim, &staged.top().plan);
        }
        staged.instances.iter().for_each(|instance| settings::add_materials(sim, &instance.plan));

        // Nodes, their visibility and their ids: after this, any reference can be looked up.
        let mut spawned = Spawned::new(sim, staged, role);
        tops = std::mem::take(&mut spawned.tops);
        for &(entity, part) in &spawned.authored {
            own(&part.light, entity).into_iter().for_each(|block| apply_light(sim, entity, block));
            own(&part.camera, entity).into_iter().for_each(|block| camera::apply_camera(sim, entity, block));
        }

        // Each entity's rows, handler by handler; then the second pass, for references, bodies, joints and targets.
        sim.apply_rows(spawned.rows);

        for &(entity, part) in &spawned.authored {
            own(&part.animation, entity).into_iter().for_each(|block| animation::apply_animation(sim, entity, block));
            rows::apply_layers(sim, entity);
        }
        // A model that is played on its own has nothing else to show its clips.
        if role == Role::Level && spawned.authored.is_empty() {
            tops.iter().for_each(|&top| animation::play_first_clip(sim, top));
        }
    });
    outcome.map(|()| tops.clone()).inspect_err(|_| tops.iter().for_each(|&top| sim.destroy(top)))
}

pub(crate) fn check_room(sim: &Sim, added: usize) -> Result<(), Diagnostic> {
    check_game_entities(sim.world.len() as usize + added)
}

fn own(block: &Option<Box<Row>>, entity: Entity) -> Option<Row> {
    block.as_deref().cloned().map(|block| block.of_entity(entity))
}

fn report_plans(sim: &Sim, staged: &Staged) {
    for instance in &staged.instances {
        instance.plan.warnings.iter().for_each(|warning| sim.report_once(warning.clone()));
        instance.complaints.iter().for_each(|(place, problem)| place.report(sim, "", problem.clone()));
    }
}

/// The entities of one load, before their rows are applied.
struct Spawned<'a> {
    tops: Vec<Entity>,
    authored: Vec<(Entity, &'a Part)>,
    rows: Vec<(Entity, Vec<Row>)>,
}

impl<'a> Spawned<'a> {
    fn new(sim: &mut Sim, staged: &'a Staged, role: Role) -> Self {
        let mut entities: Vec<Vec<Option<Entity>>> = Vec::with_capacity(staged.instances.len());
        let mut tops = BTreeMap::new();
        for instance in &staged.instances {
            let holder = instance.holder.map(|[instance, part, _]| entities[instance][part]);
            let role = holder.map_or(Some(role), |holder| Some(Role::Assembly(Some(holder?))));
            let own = match role {
                Some(role) => spawn_parts(sim, &instance.plan, &instance.parts, role),
                None => vec![None; instance.parts.len()],
            };
            let own_tops = instance.parts.iter().zip(&own).filter(|(part, _)| part.parent.is_none());
            tops.insert(instance.holder, own_tops.filter_map(|(_, entity)| *entity).collect::<Vec<_>>());
            entities.push(own);
        }

        let (mut authored, mut rows) = (Vec::new(), Vec::new());
        for (index, (instance, entities)) in staged.instances.iter().zip(entities).enumerate() {
            for (place, (part, entity)) in instance.parts.iter().zip(entities).enumerate() {
                let Some(entity) = entity.filter(|_| part.is_authored) else { continue };
                let mut own = part.rows.to_vec();
                for (row_index, row) in own.iter_mut().enumerate() {
                    // This tells the ASSEMBLY handler that the row's work is done.
                    if let Some(held) = tops.remove(&Some([index, place, row_index])) {
                        row.set_handle(Value::list(held));
                    }
                }
                note_owned_meshes(sim, entity);
                authored.push((entity, &**part));
                rows.push((entity, own));
            }
        }
        Self { tops: tops.remove(&None).unwrap_or_default(), authored, rows }
    }
}
