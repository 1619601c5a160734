//! Emitters as a game uses them: rows and calls in, live particles out.

use glam::{Quat, Vec3};
use hecs::Entity;
use tickstone_assets::Assets;
use tickstone_data::Document;
use tickstone_sim::{Registry, Row, Sim, Stage, Transform};

use crate::{Particle, Particles, burst_emitters, start_emitters, stop_emitters};

/// One particle on every tick.
const STREAM: &str = r#"{"rate": 60, "lifetime": 10, "speed": 0, "shape": {"type": "point"}}"#;
const BLAST: &str = r#"{"bursts": [{"count": 25}], "duration": 0.1, "lifetime": 10}"#;

/// A simulation with one emitter, at `Vec3::X`, and the particles that a renderer would keep for it.
struct Game {
    sim: Sim,
    emitter: Entity,
    particles: Particles,
}

impl Game {
    fn new(effect: &str, row_fields: &str) -> Self {
        let mut registry = Registry::new();
        tickstone_assets::register(&mut registry);
        tickstone_appearance::register(&mut registry);
        crate::register(&mut registry);
        registry.service(Assets::memory([("fx.json", effect.as_bytes().to_vec())]));
        registry.system(Stage::Late, "particles", crate::advance_clock);

        let mut sim = Sim::new(registry, 0);
        let emitter = spawn_emitter(&mut sim, "Empty", row_fields);
        let diagnostics = sim.take_diagnostics();
        assert!(diagnostics.is_empty(), "{diagnostics:?}");
        Self { sim, emitter, particles: Particles::default() }
    }

    /// Runs ticks without drawing.
    fn step(&mut self, ticks: u32) {
        for _ in 0..ticks {
            self.sim.step(&[]);
        }
    }

    /// Draws a frame, and returns the live particles.
    fn draw(&mut self) -> Vec<Particle> {
        let sim = &self.sim;
        self.particles.update(sim, 1.0, |entity| (sim.world_position(entity), Quat::IDENTITY));
        self.particles.systems().flat_map(|(system, _)| system.particles()).collect()
    }

    /// Runs ticks with a frame after each, and returns the number of particles in the last frame.
    fn step_and_draw(&mut self, ticks: u32) -> usize {
        let mut count = 0;
        for _ in 0..ticks {
            self.step(1);
            count = self.draw().len();
        }
        count
    }
}

fn spawn_emitter(sim: &mut Sim, name: &str, row_fields: &str) -> Entity {
    let entity = sim.spawn(name, (Transform::at(Vec3::X),));
    let row = format!(r#"{{"type": "PARTICLE", "file": "fx.json", {row_fields}}}"#);
    let document = Document::parse("level.scene.json", row.as_bytes()).unwrap();
    sim.apply_rows([(entity, vec![Row::in_document(&document.into(), "".into())])]);
    entity
}

#[test]
fn an_emitter_emits_between_start_and_stop_but_not_while_paused() {
    let mut game = Game::new(STREAM, r#""autoStart": false"#);
    assert_eq!(game.step_and_draw(10), 0);

    start_emitters(&mut game.sim, game.emitter, "fx").unwrap();
    assert_eq!(game.step_and_draw(20), 20);

    game.sim.time.paused = true;
    assert_eq!(game.step_and_draw(5), 20);

    game.sim.time.paused = false;
    stop_emitters(&mut game.sim, game.emitter, "").unwrap();
    assert_eq!(game.step_and_draw(10), 20);
}

#[test]
fn a_single_picture_and_a_rewind_show_what_would_be_alive() {
    let mut game = Game::new(STREAM, "");
    game.step(10);
    let earlier = game.sim.snapshot().unwrap();
    game.step(40);
    assert_eq!(game.draw().len(), 50);

    game.sim.restore(&earlier);
    assert_eq!(game.draw().len(), 10);
}

#[test]
fn a_burst_and_a_start_happen_once_even_when_rollback_moves_them() {
    /// Emits 125 particles: the effect's own 25, and 100 more.
    fn fire(game: &mut Game) {
        start_emitters(&mut game.sim, game.emitter, "").unwrap();
        burst_emitters(&mut game.sim, game.emitter, "", 100).unwrap();
    }

    let mut game = Game::new(BLAST, r#""autoStart": false"#);
    let before = game.sim.snapshot().unwrap();
    for delay in [0, 0, 2, 1] {
        let shown_tick = game.sim.time.tick as u32;
        game.sim.restore(&before);
        game.step(delay);
        fire(&mut game);
        game.step(shown_tick.saturating_sub(delay));
        assert_eq!(game.step_and_draw(3), 125, "moved by {delay} ticks");
    }

    fire(&mut game);
    assert_eq!(game.step_and_draw(1), 250);
}

#[test]
fn a_burst_on_the_tick_of_its_entitys_death_is_seen_where_it_died() {
    let mut game = Game::new(STREAM, r#""autoStart": false"#);
    burst_emitters(&mut game.sim, game.emitter, "", 7).unwrap();
    game.sim.destroy(game.emitter);
    game.step(2);

    let positions: Vec<_> = game.draw().iter().map(|particle| particle.position).collect();
    assert_eq!(positions, [Vec3::X; 7]);
}

#[test]
fn an_emitter_follows_its_entity_only_if_attached() {
    for (fields, expected) in [(r#""attachToEntity": true"#, Vec3::Y), (r#""attachToEntity": false"#, Vec3::X)] {
        let mut game = Game::new(STREAM, fields);
        game.sim.set_world_pose(game.emitter, Vec3::Y, Quat::IDENTITY);
        game.step(1);
        assert_eq!(game.draw()[0].position, expected);
    }
}

#[test]
fn neither_the_effect_nor_drawing_it_changes_the_hash() {
    let mut drawn = Game::new(STREAM, r#""capacity": 5"#);
    let mut undrawn = Game::new(BLAST, r#""capacity": 5"#);
    assert_eq!(drawn.step_and_draw(20), 5);
    undrawn.step(20);
    assert_eq!(drawn.sim.hash(), undrawn.sim.hash());
}

#[test]
fn emitters_share_the_games_two_million_particles() {
    let effect = r#"{"bursts": [{"count": 1500000}], "shape": {"type": "box"}}"#;
    let mut game = Game::new(effect, r#""capacity": 2000000"#);
    spawn_emitter(&mut game.sim, "Second", r#""capacity": 2000000"#);
    assert_eq!(game.step_and_draw(1), 2_000_000);
}
