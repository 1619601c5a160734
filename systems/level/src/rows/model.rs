//! The MODEL row.

use glam::{Vec3, Vec4};
use hecs::Entity;
use serde::Deserialize;
use tickstone_assets::{Assets, MeshRef, Shape};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Attachment, Handler, Row, Sim, Transform};
use tickstone_appearance::Surface;

use crate::load::{Role, check_room, note_owned_meshes, owned_meshes, spawn_parts};
use crate::look::color;
use crate::plan::{Plan, Staged, in_folder};

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModelRow {
    file: Option<String>,
    shape: Option<Shape>,
    #[serde(deserialize_with = "color")]
    color: Option<Vec4>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    #[serde(deserialize_with = "color")]
    emissive: Option<Vec3>,
    unlit: Option<bool>,
}

/// A row's handle is the entity itself if the row put a shape on it, or else a list of what it spawned under it.
pub(super) struct ModelRows;

impl Handler for ModelRows {
    fn types(&self) -> Vec<&str> {
        vec!["MODEL"]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let Some(fields) = row.parse::<ModelRow>(sim) else { continue };
            if let Err((field, problem)) = fields.check(row).and_then(|()| show(sim, entity, row, &fields)) {
                row.fail(sim, field, problem);
            }
        }
        note_owned_meshes(sim, entity);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        if sim.is_alive(entity) && row.handle == Value::Entity(entity) {
            let _ = sim.world.remove_one::<MeshRef>(entity);
            let _ = sim.world.remove_one::<Surface>(entity);
        }
        super::destroy_spawned(sim, entity, &row.handle);
    }
}

/// A field and what is wrong with it.
type Fault = (&'static str, Diagnostic);

fn show(sim: &mut Sim, entity: Entity, row: &mut Row, fields: &ModelRow) -> Result<(), Fault> {
    if !sim.world.satisfies::<&Transform>(entity) {
        let _ = sim.world.insert_one(entity, Transform::IDENTITY);
    }
    let shape = MeshRef::shape(fields.shape.unwrap_or_default());
    let present = owned_meshes(sim, entity);
    let meshes = if let Some(file) = &fields.file {
        spawn_file(sim, entity, row, file).map_err(|problem| ("file", problem))?
    } else if fields.shape.is_none() && !present.is_empty() {
        // With nothing of its own to show, the row recolours what the entity has.
        present
    } else if sim.world.satisfies::<&MeshRef>(entity) {
        let extra = sim.spawn("", (Transform::IDENTITY, shape));
        row.set_handle(Value::list([extra]));
        sim.set_parent(extra, Some(entity)).map_err(|problem| ("shape", problem))?;
        vec![extra]
    } else {
        let _ = sim.world.insert_one(entity, shape);
        row.set_handle(entity);
        vec![entity]
    };
    let ModelRow { color, metallic, roughness, emissive, unlit, .. } = *fields;
    let surface = Surface { color, metallic, roughness, emissive, unlit };
    for mesh in meshes.into_iter().filter(|_| surface != Surface::default()) {
        let _ = sim.world.insert_one(mesh, surface);
    }
    Ok(())
}

/// How many entities the MODEL rows of a load will add. A file that cannot be read is left to its row to report.
pub(crate) fn nodes_of_models(sim: &Sim, staged: &Staged) -> usize {
    let nodes = |row: Row| {
        let file = in_folder(row.folder(), row.data().get("file")?.as_str()?);
        Some(Plan::open_model(&sim.service::<Assets>(), &file).ok()?.parts.len())
    };
    staged.rows_of_type("MODEL").filter_map(nodes).sum()
}

/// Spawns a model's nodes under the entity, and returns those that have a mesh.
fn spawn_file(sim: &mut Sim, entity: Entity, row: &mut Row, file: &str) -> Result<Vec<Entity>, Diagnostic> {
    let plan = Plan::open_model(&sim.service::<Assets>(), &in_folder(row.folder(), file))?;
    check_room(sim, plan.parts.len())?;
    plan.warnings.iter().for_each(|warning| sim.report_once(warning.clone()));
    let nodes = spawn_parts(sim, &plan, &plan.parts, Role::Geometry(entity)).into_iter().flatten();
    row.set_handle(Value::list(nodes.clone().filter(|&node| sim.parent(node) == Some(entity))));
    Ok(nodes.filter(|&node| sim.world.satisfies::<&MeshRef>(node)).collect())
}

impl ModelRow {
    fn check(&self, row: &Row) -> Result<(), Fault> {
        match (&self.file, self.shape) {
            (Some(_), Some(_)) => {
                let problem = Diagnostic::error("a MODEL cannot have both a file and a shape");
                return Err(("shape", problem.help("remove one, or use two MODEL rows")));
            }
            (Some(file), None) if file.trim().is_empty() => {
                return Err(("file", Diagnostic::error("the model's path is empty").help("name a file, or a shape")));
            }
            (None, None) if row.data().get("file").is_some() => {
                return Err(("file", Diagnostic::warning("the model has no file").help("name a file, or a shape")));
            }
            _ => {}
        }
        let shares = [("metallic", self.metallic), ("roughness", self.roughness)];
        for (field, share) in shares.into_iter().filter_map(|(field, share)| Some((field, share?))) {
            if !(0.0..=1.0).contains(&share) {
                let problem = Diagnostic::error(format!("{field} cannot be {share}"));
                return Err((field, problem.help("give a number from 0 to 1")));
            }
        }
        let colours = [("color", self.color), ("emissive", self.emissive.map(|light| light.extend(1.0)))];
        let is_bad = |colour: Vec4| !colour.is_finite() || colour.min_element() < 0.0;
        match colours.into_iter().find(|(_, colour)| colour.is_some_and(is_bad)) {
            Some((field, _)) => {
                Err((field, Diagnostic::error("this is not a colour").help("give numbers from 0 to 1")))
            }
            None => Ok(()),
        }
    }
}
