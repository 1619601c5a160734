//! The handler of MODEL rows.

use glam::{Vec3, Vec4};
use hecs::Entity;
use serde::Deserialize;
use tickstone_appearance::{Surface, deserialize_color};
use tickstone_assets::{Assets, MeshRef, Shape};
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Attachment, Handler, Row, Sim, Transform};

use super::spawned::destroy_spawned;
use crate::load::{SpawnAs, check_entity_budget, owned_meshes, spawn_entities, update_owned_meshes};
use crate::plan::{Plan, path_from_root};
use crate::row_types::MODEL;

/// The name of a field, and what is wrong with it.
type FieldError = (&'static str, Diagnostic);

#[derive(Default, Deserialize)]
#[serde(default)]
struct ModelRow {
    #[serde(deserialize_with = "tickstone_data::file_path")]
    file: Option<String>,
    shape: Option<Shape>,
    #[serde(deserialize_with = "deserialize_color")]
    color: Option<Vec4>,
    metallic: Option<f32>,
    roughness: Option<f32>,
    #[serde(deserialize_with = "deserialize_color")]
    emissive: Option<Vec3>,
    unlit: Option<bool>,
}

/// The handler of [`MODEL`] rows.
///
/// A row's handle is the entity itself if the row put a shape on it, or else a list of the children that it spawned.
pub struct ModelRows;

impl Handler for ModelRows {
    fn types(&self) -> Vec<&str> {
        vec![MODEL]
    }

    fn apply(&self, sim: &mut Sim, entity: Entity, rows: &mut [Row]) {
        for row in rows.iter_mut().filter(|row| row.is_new()) {
            let Some(fields) = row.parse::<ModelRow>(sim) else { continue };
            if let Err((field, problem)) = apply_row(sim, entity, row, &fields) {
                row.fail(sim, field, problem);
            }
        }
        update_owned_meshes(sim, entity);
    }

    fn remove(&self, sim: &mut Sim, entity: Entity, row: &Attachment) {
        if sim.is_alive(entity) && row.handle == Value::Entity(entity) {
            let _ = sim.world.remove_one::<MeshRef>(entity);
            let _ = sim.world.remove_one::<Surface>(entity);
        }
        destroy_spawned(sim, entity, &row.handle);
    }
}

fn apply_row(sim: &mut Sim, entity: Entity, row: &mut Row, fields: &ModelRow) -> Result<(), FieldError> {
    fields.check_source(row)?;
    fields.check_surface()?;

    if !sim.world.satisfies::<&Transform>(entity) {
        let _ = sim.world.insert_one(entity, Transform::IDENTITY);
    }

    let existing = owned_meshes(sim, entity);
    let meshes = if let Some(file) = &fields.file {
        spawn_model(sim, entity, row, file).map_err(|problem| ("file", problem))?
    } else if fields.shape.is_none() && !existing.is_empty() {
        // With nothing of its own to show, the row recolours the meshes that the entity has.
        existing
    } else {
        let shape = fields.shape.unwrap_or_default();
        vec![add_shape(sim, entity, row, shape).map_err(|problem| ("shape", problem))?]
    };

    let surface = fields.surface();
    if surface != Surface::default() {
        for mesh in meshes {
            let _ = sim.world.insert_one(mesh, surface);
        }
    }
    Ok(())
}

/// Gives the entity a built-in shape, and returns the entity that holds its mesh.
fn add_shape(sim: &mut Sim, entity: Entity, row: &mut Row, shape: Shape) -> Result<Entity, Diagnostic> {
    let mesh = MeshRef::shape(shape);
    if !sim.world.satisfies::<&MeshRef>(entity) {
        let _ = sim.world.insert_one(entity, mesh);
        row.set_handle(entity);
        return Ok(entity);
    }

    // An entity can hold only one mesh, so a further shape goes on a child.
    let child = sim.spawn("", (Transform::IDENTITY, mesh));
    row.set_handle(Value::list([child]));
    sim.set_parent(child, Some(entity))?;
    Ok(child)
}

/// Spawns a model's nodes under the entity, and returns those that have a mesh.
fn spawn_model(sim: &mut Sim, entity: Entity, row: &mut Row, file: &str) -> Result<Vec<Entity>, Diagnostic> {
    let plan = Plan::open_geometry(&sim.service::<Assets>(), &path_from_root(row.folder(), file))?;
    check_entity_budget(sim, plan.entities.len())?;
    for warning in &plan.warnings {
        sim.report_once(warning.clone());
    }

    let nodes = spawn_entities(sim, &plan, &plan.entities, SpawnAs::Geometry(entity));
    let mut children = Vec::new();
    let mut meshes = Vec::new();
    for node in nodes.into_iter().flatten() {
        if sim.parent(node) == Some(entity) {
            children.push(node);
        }
        if sim.world.satisfies::<&MeshRef>(node) {
            meshes.push(node);
        }
    }
    row.set_handle(Value::list(children));
    Ok(meshes)
}

impl ModelRow {
    fn surface(&self) -> Surface {
        let mut surface = Surface::default();
        surface.color = self.color;
        surface.metallic = self.metallic;
        surface.roughness = self.roughness;
        surface.emissive = self.emissive;
        surface.unlit = self.unlit;
        surface
    }

    /// Checks `file` and `shape`.
    fn check_source(&self, row: &Row) -> Result<(), FieldError> {
        match (&self.file, self.shape) {
            (Some(_), Some(_)) => {
                let problem = Diagnostic::error("a MODEL cannot have both a file and a shape");
                Err(("shape", problem.help("remove one, or use two MODEL rows")))
            }
            (Some(file), None) if file.trim().is_empty() => {
                Err(("file", Diagnostic::error("the model's path is empty").help("name a file, or a shape")))
            }
            // `"file": null` shows that a file was meant, so it must not become the default box.
            (None, None) if row.data().get("file").is_some() => {
                Err(("file", Diagnostic::warning("the model has no file").help("name a file, or a shape")))
            }
            _ => Ok(()),
        }
    }

    fn check_surface(&self) -> Result<(), FieldError> {
        check_fraction("metallic", self.metallic)?;
        check_fraction("roughness", self.roughness)?;
        check_color("color", self.color)?;
        check_color("emissive", self.emissive.map(|light| light.extend(1.0)))
    }
}

fn check_fraction(field: &'static str, value: Option<f32>) -> Result<(), FieldError> {
    if let Some(value) = value
        && !(0.0..=1.0).contains(&value)
    {
        let problem = Diagnostic::error(format!("{field} cannot be {value}"));
        return Err((field, problem.help("give a number from 0 to 1")));
    }
    Ok(())
}

fn check_color(field: &'static str, color: Option<Vec4>) -> Result<(), FieldError> {
    if color.is_some_and(|color| !color.is_finite() || color.min_element() < 0.0) {
        return Err((field, Diagnostic::error("this is not a colour").help("give numbers from 0 to 1")));
    }
    Ok(())
}
