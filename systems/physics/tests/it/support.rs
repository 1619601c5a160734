//! Building small levels for tests, and checking numbers and messages.

use std::sync::Arc;

use glam::{IVec3, Quat, Vec3};
use hecs::Entity;
use serde_json::{Value as Json, json};
use tickstone_assets::{Assets, MeshRef, Shape};
use tickstone_data::{Document, Value, ValuePath};
use tickstone_physics::SimPhysics;
use tickstone_sim::{Registry, Row, Sim, Stage, Transform};
use tickstone_voxel::{Block, Voxels};

pub const G: f32 = 9.81;
pub const DT: f32 = 1.0 / 60.0;
pub const STONE: Block = Block::new(1);

/// A trough along Z, 4 m wide and 2 m deep, whose floor and walls are 0.5 m thick. Its underside is at y = 0.
fn trough() -> String {
    let slabs = [([-2.0, 0.0], [2.0, 0.5]), ([-2.0, 0.5], [-1.5, 2.0]), ([1.5, 0.5], [2.0, 2.0])];
    let mut text = String::new();
    for (first, (min, max)) in (1..).step_by(8).zip(slabs) {
        for corner in 0..8 {
            let pick = |bit: usize, low: f32, high: f32| if corner >> bit & 1 == 0 { low } else { high };
            text += &format!("v {} {} {}\n", pick(0, min[0], max[0]), pick(1, min[1], max[1]), pick(2, -2.0, 2.0));
        }
        for face in [[0, 4, 6, 2], [1, 3, 7, 5], [0, 1, 5, 4], [2, 6, 7, 3], [0, 2, 3, 1], [4, 5, 7, 6]] {
            text += &format!("f {}\n", face.map(|corner| (first + corner).to_string()).join(" "));
        }
    }
    text
}

pub fn empty() -> Sim {
    let mut registry = Registry::new();
    registry.service(Assets::memory([("trough.obj", trough().into_bytes())]));
    tickstone_assets::register(&mut registry);
    tickstone_voxel::register(&mut registry);
    tickstone_physics::register(&mut registry);
    registry.system(Stage::Physics, "physics", tickstone_physics::step);
    Sim::new(registry, 0)
}

/// Loads entities of the form `{id, at, turn, scale, parent, mesh, rows}`, and keeps any diagnostics for the test to take.
pub fn load(scene: Json, entities: Json) -> Sim {
    let mut sim = empty();
    let text = serde_json::to_string_pretty(&json!({"scene": scene, "entities": entities})).unwrap();
    let document = Arc::new(Document::parse("test.scene.json", text.as_bytes()).unwrap());
    sim.configure_scene(&Row::in_document(&document, "scene".into()));
    let mut rows = Vec::new();
    for (index, described) in entities.as_array().unwrap().iter().enumerate() {
        let vector = |key, default| serde_json::from_value(described[key].clone()).unwrap_or(default);
        let rotation = serde_json::from_value(described["turn"].clone()).unwrap_or(Quat::IDENTITY);
        let transform = Transform { position: vector("at", Vec3::ZERO), rotation, scale: vector("scale", Vec3::ONE) };
        let entity = sim.spawn(described["id"].as_str().unwrap(), (transform,));
        let parent = described["parent"].as_str().map(|id| sim.entity(id));
        sim.set_parent(entity, parent).unwrap();
        if let Some(mesh) = described["mesh"].as_str() {
            let mesh_ref = match Value::from(mesh).to::<Shape>() {
                Ok(shape) => MeshRef::shape(shape),
                Err(_) => MeshRef::file(mesh, 0),
            };
            sim.world.insert_one(entity, mesh_ref).unwrap();
        }

        let mut own_rows = Vec::new();
        for row in 0..described["rows"].as_array().map_or(0, Vec::len) {
            own_rows.push(Row::in_document(&document, ValuePath::from("entities").then(index).then("rows").then(row)));
        }
        rows.push((entity, own_rows));
    }
    sim.apply_rows(rows);
    sim
}

/// Like [`load`], for entities that must load with no error or warning.
#[track_caller]
pub fn level(entities: Json) -> Sim {
    let sim = load(json!({}), entities);
    assert_eq!(sim.problems(), "");
    sim
}

pub fn weightless(entities: Json) -> Sim {
    let mut sim = level(entities);
    sim.set_gravity(Vec3::ZERO).unwrap();
    sim
}

/// A static box.
pub fn slab(id: &str, at: [f32; 3], size: [f32; 3]) -> Json {
    json!({"id": id, "at": at, "scale": size, "mesh": "BOX", "rows": [{"type": "COLLIDER"}]})
}

/// A large static floor, whose top is at y = 0.
pub fn floor() -> Json {
    slab("floor", [0.0, -0.5, 0.0], [200.0, 1.0, 200.0])
}

/// A BOX or a SPHERE one metre across, with these RIGIDBODY fields.
pub fn body(id: &str, shape: &str, at: [f32; 3], mut fields: Json) -> Json {
    fields["type"] = "RIGIDBODY".into();
    json!({"id": id, "at": at, "mesh": shape, "rows": [{"type": "COLLIDER", "shape": shape}, fields]})
}

/// A default character whose feet are at a point.
pub fn hero([x, y, z]: [f32; 3]) -> Json {
    json!({"id": "hero", "at": [x, y + 0.9, z], "rows": [{"type": "CHARACTER"}]})
}

pub fn with_row(mut entity: Json, row: Json) -> Json {
    entity["rows"].as_array_mut().unwrap().push(row);
    entity
}

pub fn with(mut entity: Json, key: &str, value: Json) -> Json {
    entity[key] = value;
    entity
}

pub trait SimTesting {
    fn entity(&self, id: &str) -> Entity;
    fn at(&self, id: &str) -> Vec3;
    fn put(&mut self, id: &str, position: Vec3);
    fn run(&mut self, ticks: u32);
    /// Walks the hero.
    fn walk_hero(&mut self, velocity: Vec3, ticks: u32);
    fn fill(&mut self, min: [i32; 3], max: [i32; 3], block: Block);
    /// Takes all that has been reported, as text.
    fn problems(&self) -> String;
    /// Where a ray from 50 m away first meets something, on its way through `target`.
    fn probe(&self, target: Vec3, direction: Vec3) -> Option<Vec3>;
}

impl SimTesting for Sim {
    fn entity(&self, id: &str) -> Entity {
        self.find(id).unwrap()
    }

    fn at(&self, id: &str) -> Vec3 {
        self.world_position(self.entity(id))
    }

    fn put(&mut self, id: &str, position: Vec3) {
        self.world.get::<&mut Transform>(self.entity(id)).unwrap().position = position;
    }

    fn run(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.step(&[]);
        }
    }

    fn walk_hero(&mut self, velocity: Vec3, ticks: u32) {
        for _ in 0..ticks {
            self.walk(self.entity("hero"), velocity);
            self.step(&[]);
        }
    }

    fn fill(&mut self, min: [i32; 3], max: [i32; 3], block: Block) {
        self.resource_mut::<Voxels>().fill(IVec3::from(min), IVec3::from(max), block).unwrap();
    }

    fn problems(&self) -> String {
        self.take_diagnostics().iter().map(|problem| format!("{problem}\n")).collect()
    }

    fn probe(&self, target: Vec3, direction: Vec3) -> Option<Vec3> {
        self.raycast(target - direction * 50.0, direction, 100.0).map(|hit| hit.point)
    }
}

#[track_caller]
pub fn assert_near(found: f32, expected: f32, tolerance: f32) {
    assert!((found - expected).abs() <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_close(found: Vec3, expected: Vec3, tolerance: f32) {
    assert!(found.distance(expected) <= tolerance, "{found} is not within {tolerance} of {expected}");
}

#[track_caller]
pub fn assert_mentions(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "{part:?} is not in:\n{text}");
    }
}
