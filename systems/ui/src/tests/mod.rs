//! The crate as a game uses it: rows in, events through the journal, pictures out.

mod drag;
mod dropdown;
mod editing;
mod files;
mod following;
mod gui;
mod looks;
mod monkey;
mod particles;
mod scrolling;
mod shaping;
mod sides;
mod text;
mod tweens;
mod typing;
mod world;

use std::rc::Rc;

use glam::{Vec2, Vec3};
use hecs::Entity;
use tickstone_assets::Assets;
use tickstone_data::{Document, Value};
use tickstone_sim::{Command, Message, Registry, Row, Sim, Stage, Transform};

use crate::{Quad, Rect, Ui, UiEvent, UiKey};

struct Game {
    sim: Sim,
    ui: Rc<Ui>,
    journal: Vec<Command>,
}

impl Game {
    fn new(files: &[(&str, &[u8])]) -> Self {
        Self::with_registry(Registry::new(), files)
    }

    /// A game whose entity "Hud" has a GUI of these controls, in a picture with a pixel for each design unit.
    fn with_controls(controls: &str) -> Self {
        Self::showing(Registry::new(), controls)
    }

    fn showing(registry: Registry, controls: &str) -> Self {
        let file = format!(r#"{{"fontSize": 20, "controls": [{controls}]}}"#);
        let mut game = Self::with_registry(registry, &[("hud.json", file.as_bytes()), ("frame.png", &png(30, 20))]);
        let local = game.sim.registry().is_local();
        game.add("Hud", Vec3::ZERO, &format!(r#"{{"type": "GUI", "file": "hud.json", "local": {local}}}"#));
        game.assert_no_diagnostics();
        game
    }

    fn with_registry(mut registry: Registry, files: &[(&str, &[u8])]) -> Self {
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

    /// Runs ticks in which the player does nothing, and draws a frame after each.
    fn wait(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.play([]);
            self.draw();
        }
    }

    /// Everything that is drawn over the scene, back to front.
    fn draw(&self) -> Vec<Quad> {
        self.ui.world(&self.sim);
        self.ui.foreground(&self.sim).iter().flat_map(|canvas| canvas.quads().to_vec()).collect()
    }

    fn locate(&self, name: &str) -> Option<Rect> {
        self.ui.locate(&self.sim, name)
    }

    /// The pixels of a control that must be in view.
    #[track_caller]
    fn rect(&self, name: &str) -> Rect {
        self.locate(name).unwrap_or_else(|| panic!("\"{name}\" is not in view"))
    }

    fn consumes(&self, event: UiEvent) -> bool {
        self.ui.handle(&self.sim, event).consumed
    }

    /// The payload of the last tick's only message.
    #[track_caller]
    fn payload(&self) -> Value {
        let [message] = &self.sim.events::<Message>()[..] else { panic!("there is not exactly one message") };
        message.payload.clone()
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

fn drag_events(from: Vec2, to: Vec2) -> [UiEvent; 4] {
    [UiEvent::PointerMoved(from), UiEvent::PointerDown, UiEvent::PointerMoved(to), UiEvent::PointerUp]
}

#[track_caller]
fn assert_near(actual: f32, expected: f32) {
    assert!((actual - expected).abs() < 0.02, "{actual} is not {expected}");
}

/// The bytes of a blank PNG file.
fn png(width: u32, height: u32) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    image::RgbaImage::new(width, height).write_to(&mut bytes, image::ImageFormat::Png).unwrap();
    bytes.into_inner()
}
