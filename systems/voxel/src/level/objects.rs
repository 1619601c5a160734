//! Spawning a world's objects as entities, which are built from rows like any other.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use glam::{IVec3, Vec3};
use hecs::Entity;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim, Transform};

use super::object_types::{self, ObjectRole};
use crate::{Object, WorldObject, palette::linear_from_srgb};

/// The service that gives a world's objects their rows. Models and bodies belong to crates above this one, so a crate
/// that knows them all must supply it.
pub struct ObjectRows {
    /// The rows of an object for whose type the level names an assembly. The path is as the `VOXELS` row wrote it.
    pub from_assembly: fn(file: &str) -> Vec<Row>,
    /// The rows of any other object.
    pub by_default: fn(&DefaultObject) -> Vec<Row>,
}

impl ObjectRows {
    /// Leaves objects as bare entities, which have a name and move but cannot be seen or touched.
    pub(crate) const NONE: Self = Self { from_assembly: |_| Vec::new(), by_default: |_| Vec::new() };
}

/// An object that has no assembly. Its entity is already scaled to its size, so its rows describe a unit shape.
#[derive(Clone, Copy, Debug)]
pub struct DefaultObject {
    /// The name of its type, such as "Treasure".
    pub name: &'static str,
    /// What kind of thing it is.
    pub role: ObjectRole,
    /// Its linear colour.
    pub color: Vec3,
    /// Whether it follows a route.
    pub moves: bool,
    /// The world's thickness along Z, in the entity's own scaled units. A trigger this deep cannot be walked around.
    pub world_depth: f32,
}

/// What a row's `objects` field asks for.
pub(super) struct ObjectSettings {
    enabled: bool,
    /// The assembly for each type that is listed; `None` leaves that type out.
    assemblies: BTreeMap<u8, Option<Arc<str>>>,
}

impl ObjectSettings {
    pub(super) fn read(field: &Value) -> Result<Self, Diagnostic> {
        let mut settings = Self { enabled: true, assemblies: BTreeMap::new() };
        if let Some(map) = field.as_map() {
            for (key, value) in map.iter() {
                let (kind, assembly) = match (key.trim().parse(), value) {
                    (Ok(kind), Value::Text(file)) => (kind, Some(file.clone())),
                    (Ok(kind), Value::Null | Value::Bool(false)) => (kind, None),
                    _ => return Err(invalid_setting(&format!("\"{key}\": {value}"))),
                };
                settings.assemblies.insert(kind, assembly);
            }
        } else if let Some(enabled) = field.as_bool() {
            settings.enabled = enabled;
        } else if !field.is_null() {
            return Err(invalid_setting(&field.to_string()));
        }
        Ok(settings)
    }
}

fn invalid_setting(found: &str) -> Diagnostic {
    let help = r#"give false, or an assembly for each type's number: {"5": "coin.scene.json", "2": null}"#;
    Diagnostic::error(format!("{found} does not say how to build objects")).help(help)
}

/// The assemblies that a row names.
pub(super) fn assembly_files(row: &Row) -> Vec<String> {
    let Some(map) = row.data().get("objects").and_then(Value::as_map) else { return Vec::new() };
    map.values().filter_map(Value::as_str).map(str::to_owned).collect()
}

/// Makes an entity for each object, with the id `object-N`. Lifts and triggers reach across `depths`, the values of z
/// that the world fills around them.
pub(super) fn spawn(
    sim: &mut Sim,
    row: &Row,
    objects: &[Object],
    settings: &ObjectSettings,
    offset: IVec3,
    depths: RangeInclusive<i32>,
) {
    let objects = if settings.enabled { objects } else { &[] };
    let object_rows = sim.service::<ObjectRows>();
    let mut rows_by_entity = Vec::new();
    for (index, object) in objects.iter().enumerate() {
        let (name, role, color) = object_types::look_up(object.kind);
        let mut route = object.translated(offset).route;
        let mut transform = Transform::IDENTITY;
        let rows = match settings.assemblies.get(&object.kind) {
            Some(None) => continue,
            Some(Some(file)) => {
                let rows = (object_rows.from_assembly)(file);
                rows.into_iter().map(|made| made.in_folder(row.folder()).within(row.reach().cloned())).collect()
            }
            None => {
                let (shift, size) = role.offset_and_size(&depths);
                route.start += shift;
                route.end += shift;
                transform.scale = size;
                let world_depth = depths.clone().count() as f32 / size.z;
                let color = linear_from_srgb(color);
                (object_rows.by_default)(&DefaultObject { name, role, color, moves: route.moves(), world_depth })
            }
        };

        transform.position = route.position(0.0);
        let marker = WorldObject { kind: object.kind };
        let entity = if route.moves() {
            sim.world.spawn((transform, marker, route))
        } else {
            sim.world.spawn((transform, marker))
        };
        // The number counts the objects that are left out too, so that an id does not depend on the settings.
        sim.identify(entity, &format!("object-{}", index + 1), name, 0);
        rows_by_entity.push((entity, rows));
    }
    sim.apply_rows(rows_by_entity);
}

pub(super) fn destroy_all(sim: &mut Sim) {
    let objects: Vec<Entity> =
        sim.world.query_mut::<(Entity, &WorldObject)>().into_iter().map(|(entity, _)| entity).collect();
    for entity in objects {
        sim.destroy(entity);
    }
}
