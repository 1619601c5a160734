//! A world's objects as entities, built from manifest rows like any other.

use std::{collections::BTreeMap, ops::RangeInclusive, sync::Arc};

use glam::{IVec3, Vec3, vec3};
use hecs::Entity;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::{Row, Sim, Transform};

use crate::{Object, WorldObject, palette::linear_from_srgb};

/// How a type of object is built when the game has no assembly for it.
#[derive(Clone, Copy, PartialEq)]
enum Build {
    /// A slab, level with the top of its cell, that carries whoever stands on it.
    Lift,
    /// A solid box.
    Crate,
    /// A glowing trigger.
    Pickup,
    /// A trigger that stands on the ground.
    Hazard,
    /// A low, wide trigger.
    Vehicle,
    /// A tall, glowing trigger.
    Exit,
}

/// Each type's name, build and colour.
const TYPES: [(u8, &str, Build, u32); 29] = [
    (1, "Lift", Build::Lift, 0x4fa3d9),
    (2, "Mine", Build::Hazard, 0xc8322d),
    (3, "Hanging mine", Build::Hazard, 0xc8322d),
    (4, "Bulldozer", Build::Hazard, 0xe08a1e),
    (5, "Treasure", Build::Pickup, 0xffc933),
    (6, "Egg", Build::Pickup, 0xfff4d6),
    (7, "Exit", Build::Exit, 0x3ddc84),
    (12, "Crate", Build::Crate, 0xb07a3c),
    (13, "Helicopter", Build::Vehicle, 0x6fb7c9),
    (16, "Moving mine", Build::Hazard, 0xe0452d),
    (17, "Fish", Build::Hazard, 0xe06a8a),
    (19, "Jeep", Build::Vehicle, 0x6b8e3d),
    (20, "Bird", Build::Hazard, 0x9b4fd0),
    (21, "Golden key", Build::Pickup, 0xffe066),
    (24, "Skateboard", Build::Vehicle, 0xd96fb0),
    (26, "Lollipop", Build::Pickup, 0xff6fb5),
    (30, "Drink", Build::Pickup, 0x5fd0e8),
    (32, "Robot", Build::Hazard, 0x8a3b5c),
    (33, "Creature", Build::Hazard, 0xb0402a),
    (40, "Inverter", Build::Pickup, 0xa98cff),
    (44, "Wasp", Build::Hazard, 0xd9b31c),
    (46, "Hovercraft", Build::Vehicle, 0x4f7fd9),
    (47, "Conveyor lift", Build::Lift, 0x3fc1b0),
    (49, "Key", Build::Pickup, 0xff5252),
    (50, "Key", Build::Pickup, 0x52e06a),
    (51, "Key", Build::Pickup, 0x528cff),
    (54, "Big creature", Build::Hazard, 0x7a1f1f),
    (55, "Dynamite", Build::Pickup, 0xff7a33),
    (96, "Follower", Build::Hazard, 0x5c2d91),
];

/// What a row's `objects` field asks for.
pub(super) struct Choice {
    any: bool,
    /// The assembly for a type; `None` leaves that type out.
    assemblies: BTreeMap<u8, Option<Arc<str>>>,
}

impl Choice {
    pub(super) fn read(field: &Value) -> Result<Self, Diagnostic> {
        let refuse = |what: String| {
            let help = r#"give false, or an assembly for each type's number: {"5": "coin.scene.json", "2": null}"#;
            Diagnostic::error(format!("{what} does not say how to build objects")).help(help)
        };
        let Some(map) = field.as_map() else {
            let any = field.as_bool().or(field.is_null().then_some(true)).ok_or_else(|| refuse(field.to_string()))?;
            return Ok(Self { any, assemblies: BTreeMap::new() });
        };
        let entries = map.iter().map(|(kind, assembly)| match (kind.trim().parse(), assembly) {
            (Ok(kind), Value::Text(file)) => Ok((kind, Some(file.clone()))),
            (Ok(kind), Value::Null | Value::Bool(false)) => Ok((kind, None)),
            _ => Err(refuse(format!("\"{kind}\": {assembly}"))),
        });
        Ok(Self { any: true, assemblies: entries.collect::<Result<_, _>>()? })
    }
}

/// The assemblies that a row names.
pub(super) fn assemblies(row: &Row) -> impl Iterator<Item = &str> {
    let map = row.data().get("objects").and_then(Value::as_map);
    map.into_iter().flat_map(|map| map.values()).filter_map(Value::as_str)
}

/// Makes an entity for each object, with the id `object-N`. Lifts and triggers reach across `depth`, the values of z
/// that the world fills around them.
pub(super) fn spawn(
    sim: &mut Sim,
    row: &Row,
    objects: &[Object],
    choice: &Choice,
    offset: IVec3,
    depth: RangeInclusive<i32>,
) {
    let mut loads = Vec::new();
    for (object, number) in objects.iter().zip(1..).filter(|_| choice.any) {
        let unknown = (object.kind, "Object", Build::Vehicle, 0xaaaaaa);
        let (_, name, build, color) = TYPES.into_iter().find(|known| known.0 == object.kind).unwrap_or(unknown);
        let mut route = object.translated(offset).route;
        let mut transform = Transform::IDENTITY;
        let rows = match choice.assemblies.get(&object.kind) {
            Some(None) => continue,
            Some(Some(file)) => {
                vec![Row::new("ASSEMBLY", Value::map([("file", file.clone().into())])).in_folder(row.folder())]
            }
            None => {
                let (shift, size) = build.shape(&depth);
                (route.start, route.end, transform.scale) = (route.start + shift, route.end + shift, size);
                build.rows(name, linear_from_srgb(color), route.moves(), depth.clone().count() as f32 / size.z)
            }
        };
        transform.position = route.position(0.0);
        let (marker, id) = (WorldObject { kind: object.kind }, format!("object-{number}"));
        let entity = if route.moves() {
            sim.world.spawn((transform, marker, route))
        } else {
            sim.world.spawn((transform, marker))
        };
        sim.identify(entity, &id, name, 0);
        loads.push((entity, rows));
    }
    sim.apply_rows(loads);
}

pub(super) fn destroy_all(sim: &mut Sim) {
    let objects: Vec<Entity> =
        sim.world.query_mut::<(Entity, &WorldObject)>().into_iter().map(|found| found.0).collect();
    objects.into_iter().for_each(|entity| sim.destroy(entity));
}

impl Build {
    /// Its centre, from that of its cell, and its size.
    fn shape(self, depth: &RangeInclusive<i32>) -> (Vec3, Vec3) {
        let (front, back) = (*depth.end() as f32, *depth.start() as f32);
        match self {
            Self::Lift => (vec3(0.0, 0.375, (front + back) / 2.0), vec3(1.0, 0.25, front - back + 1.0)),
            Self::Crate => (Vec3::NEG_Y * 0.05, Vec3::splat(0.9)),
            Self::Pickup => (Vec3::ZERO, Vec3::splat(0.45)),
            Self::Hazard => (Vec3::NEG_Y * 0.2, Vec3::splat(0.6)),
            Self::Vehicle => (Vec3::NEG_Y * 0.3, vec3(0.8, 0.4, 0.5)),
            Self::Exit => (Vec3::ZERO, vec3(0.6, 1.0, 0.6)),
        }
    }

    /// `reach` is the depth of a trigger, in units of the object's own.
    fn rows(self, tag: &str, color: Vec3, moves: bool, reach: f32) -> Vec<Row> {
        let row = |kind, fields: &[(&str, Value)]| Row::new(kind, Value::map(fields.iter().cloned()));
        let (shape, glow) = match self {
            Self::Lift | Self::Crate | Self::Vehicle => ("BOX", 0.0),
            Self::Pickup => ("SPHERE", 0.6),
            Self::Hazard => ("SPHERE", 0.1),
            Self::Exit => ("CYLINDER", 0.8),
        };
        let collider = match self {
            Self::Lift | Self::Crate => row("COLLIDER", &[]),
            _ => {
                let size = vec3(1.0, 1.0, reach).into();
                row("COLLIDER", &[("isTrigger", true.into()), ("autoFit", false.into()), ("size", size)])
            }
        };
        let look =
            [("shape", shape.into()), ("color", Value::list(color.to_array())), ("emissive", (color * glow).into())];
        let body = moves.then(|| row("RIGIDBODY", &[("bodyType", "ANIMATED".into()), ("friction", 1.0_f32.into())]));
        [row("TAG", &[("tag", tag.into())]), row("MODEL", &look), collider].into_iter().chain(body).collect()
    }
}
