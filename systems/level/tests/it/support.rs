//! A game with only this crate and those below it, and files in memory.

use hecs::Entity;
use tickstone_assets::{Assets, MemoryFiles};
use tickstone_data::{Diagnostic, Document, Value};
use tickstone_level::{leave_scene, load_level, start_scene};
use tickstone_sim::{Identity, Registry, Sim, Stage};

pub const LEVEL: &str = "main.scene.json";

pub struct Game {
    pub sim: Sim,
    pub files: MemoryFiles,
}

impl Game {
    pub fn new(files: &[(&str, &str)]) -> Self {
        Self::with(files, |_| {})
    }

    pub fn with(files: &[(&str, &str)], register: impl FnOnce(&mut Registry)) -> Self {
        let files: MemoryFiles = files.iter().map(|&(path, text)| (path, text.to_owned())).collect();
        let mut registry = Registry::new();
        registry.service(Assets::new(files.clone()));
        tickstone_assets::register(&mut registry);
        tickstone_animation::register(&mut registry);
        tickstone_camera::register(&mut registry);
        tickstone_level::register(&mut registry);
        tickstone_appearance::register(&mut registry);
        registry.system(Stage::Start, "start", start_scene).system(Stage::Cleanup, "leave", leave_scene);
        register(&mut registry);
        Self { sim: Sim::new(registry, 0), files }
    }

    /// A game with [`LEVEL`] loaded.
    #[track_caller]
    pub fn loaded(files: &[(&str, &str)]) -> Self {
        let mut game = Self::new(files);
        load_level(&mut game.sim, LEVEL).unwrap();
        game
    }

    #[track_caller]
    pub fn find(&self, id: &str) -> Entity {
        self.sim.find(id).unwrap_or_else(|| panic!("no entity \"{id}\""))
    }

    #[track_caller]
    pub fn get<T: hecs::Component + Clone>(&self, id: &str) -> T {
        self.sim.get(self.find(id)).unwrap_or_else(|| panic!("\"{id}\" has no {}", std::any::type_name::<T>()))
    }

    /// The ids of the authored entities, oldest first.
    pub fn ids(&self) -> Vec<String> {
        let mut all: Vec<Identity> = self.sim.world.query::<&Identity>().iter().cloned().collect();
        all.sort_by_key(Identity::serial);
        all.iter().map(|identity| identity.id().to_string()).filter(|id| !id.is_empty()).collect()
    }

    /// Takes the diagnostics that have been reported, as text.
    pub fn problems(&self) -> String {
        self.sim.take_diagnostics().iter().map(Diagnostic::to_string).collect::<Vec<_>>().join("\n")
    }
}

/// The error that loading [`LEVEL`] gives.
#[track_caller]
pub fn load_error(files: &[(&str, &str)]) -> String {
    load_level(&mut Game::new(files).sim, LEVEL).expect_err("the level is bad").to_string()
}

/// A manifest with these fields at its top and these entities, one a line from line 2.
pub fn manifest(top: &str, entities: &[String]) -> String {
    format!("{{\"version\": 5, {top} \"entities\": [\n{}]}}", entities.join(",\n"))
}

/// An entity whose name is its id in capitals. Each of `fields` ends with a comma.
pub fn entity(id: &str, fields: &str, components: &str) -> String {
    format!(r#"{{"id": "{id}", "name": "{}", {fields} "components": [{components}]}}"#, id.to_uppercase())
}

/// A glTF file with these nodes, of which `roots` are at the top. Mesh 0 is a triangle from the origin to (1, 1, 0).
pub fn gltf(roots: &str, nodes: &str) -> String {
    format!(
        r#"{{"asset": {{"version": "2.0"}}, "scene": 0, "scenes": [{{"nodes": [{roots}]}}], "nodes": [{nodes}],
        "extensionsUsed": ["KHR_lights_punctual"],
        "extensions": {{"KHR_lights_punctual": {{"lights": [{{"type": "point", "intensity": 543.514, "range": 7}}]}}}},
        "cameras": [{{"type": "perspective", "perspective": {{"yfov": 0.5, "znear": 0.1}}}}],
        "meshes": [{{"primitives": [{{"attributes": {{"POSITION": 0}}}}]}}],
        "accessors": [{{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3", "min": [0, 0, 0], "max": [1, 1, 0]}}],
        "bufferViews": [{{"buffer": 0, "byteLength": 36}}],
        "buffers": [{{"byteLength": 36, "uri": "data:application/octet-stream;base64,AAAAAAAAAAAAAAAAAACAPwAAAAAAAAAAAAAAAAAAgD8AAAAA"}}]}}"#
    )
}

pub fn json(text: &str) -> Value {
    Document::parse("test", text.as_bytes()).unwrap().value().clone()
}

#[track_caller]
pub fn assert_says(text: &str, words: &[&str]) {
    for word in words {
        assert!(text.contains(word), "no `{word}` in:\n{text}");
    }
}
