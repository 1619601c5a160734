//! The crate as a game uses it: rows in, events through the journal, pictures out.

mod files;
mod gui;
mod particles;
mod world;

use std::rc::Rc;

use glam::{Vec2, Vec3};
use hecs::Entity;
use tickstone_assets::Assets;
use tickstone_data::Document;
use tickstone_sim::{Command, Message, Registry, Row, Sim, Stage, Transform};

use crate::{Ui, UiEvent, UiKey};

struct Game {
    sim: Sim,
    ui: Rc<Ui>,
    journal: Vec<Command>,
}

impl Game {
    fn new(files: &[(&str, &[u8])]) -> Self {
        let mut registry = Registry::new();
        tickstone_assets::register(&mut registry);
        tickstone_appearance::register(&mut registry);
        tickstone_voxel::register(&mut registry);
        crate::register(&mut registry);
        registry.service(Assets::memory(files.iter().map(|&(path, bytes)| (path, bytes.to_vec()))));
        registry.system(Stage::Late, "ui", crate::update);

        let sim = Sim::new(registry, 0);
        Self { ui: sim.service(), sim, journal: Vec::new() }
    }

    /// Spawns an entity with one manifest row.
    fn add(&mut self, name: &str, position: Vec3, row: &str) -> Entity {
        let entity = self.sim.spawn(name, (Transform::at(position),));
        self.apply(entity, row);
        entity
    }

    fn apply(&mut self, entity: Entity, row: &str) {
        let document = Document::parse("level.scene.json", row.as_bytes()).unwrap();
        self.sim.apply_rows([(entity, vec![Row::in_document(&document.into(), "".into())])]);
    }

    /// Gives the events to the UI, runs a tick with the commands that come of them, and returns its messages.
    fn play(&mut self, events: impl IntoIterator<Item = UiEvent>) -> Vec<String> {
        let mut commands = Vec::new();
        for event in events {
            if let Some(command) = self.ui.handle(&self.sim, event).command {
                commands.push(command);
            }
        }
        self.sim.step(&commands);
        self.journal.extend(commands);
        self.sim.events::<Message>().iter().map(|message| message.name.to_string()).collect()
    }

    fn click(&mut self, pixel: Vec2) -> Vec<String> {
        self.play(click_events(pixel))
    }

    fn keys(&mut self, keys: &[UiKey]) -> Vec<String> {
        self.play(keys.iter().copied().map(UiEvent::Key))
    }

    fn diagnostics(&self) -> Vec<String> {
        self.sim.take_diagnostics().iter().map(ToString::to_string).collect()
    }

    #[track_caller]
    fn assert_no_diagnostics(&self) {
        assert_eq!(self.diagnostics(), Vec::<String>::new());
    }
}

fn click_events(pixel: Vec2) -> [UiEvent; 3] {
    [UiEvent::PointerMoved(pixel), UiEvent::PointerDown, UiEvent::PointerUp]
}

/// The bytes of a blank PNG file.
fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
