use glam::{Quat, Vec3};
use hecs::Entity;

use super::Game;
use crate::*;

pub(super) const STREAM: &str = r#"{"rate": 60, "lifetime": 10, "speed": 0, "shape": {"type": "point"}}"#;
const BLAST: &str = r#"{"bursts": [{"count": 25}], "duration": 0.1, "lifetime": 10}"#;

struct Watched {
    game: Game,
    emitter: Entity,
    particles: Particles,
}

impl Watched {
    fn new(effect: &str, fields: &str) -> Self {
        let mut game = Game::new(&[("fx.json", effect.as_bytes())]);
        let emitter = game.add("Empty", Vec3::X, &format!(r#"{{"type": "PARTICLE", "file": "fx.json", {fields}}}"#));
        assert_eq!(game.diagnostics(), [""; 0]);
        Self { game, emitter, particles: Particles::default() }
    }

    fn step(&mut self, ticks: u32) {
        (0..ticks).for_each(|_| self.game.sim.step(&[]));
    }

    /// Draws a frame, and gives the live particles.
    fn look(&mut self) -> Vec<Particle> {
        let sim = &self.game.sim;
        self.particles.update(sim, 1.0, |entity| (sim.world_position(entity), Quat::IDENTITY));
        self.particles.systems().flat_map(|(system, _)| system.particles()).collect()
    }

    fn watch(&mut self, ticks: u32) -> usize {
        (0..ticks).fold(0, |_, _| {
            self.step(1);
            self.look().len()
        })
    }
}

#[test]
fn an_emitter_emits_between_start_and_stop_but_not_while_paused() {
    let mut fx = Watched::new(STREAM, r#""autoStart": false"#);
    assert_eq!(fx.watch(10), 0);
    fx.game.sim.start_particles(fx.emitter, "fx").unwrap();
    assert_eq!(fx.watch(20), 20);
    fx.game.sim.time.paused = true;
    assert_eq!(fx.watch(5), 20);
    fx.game.sim.time.paused = false;
    fx.game.sim.stop_particles(fx.emitter, "").unwrap();
    assert_eq!(fx.watch(10), 20);
}

#[test]
fn a_single_picture_and_a_rewind_show_what_would_be_alive() {
    let mut fx = Watched::new(STREAM, "");
    fx.step(10);
    let earlier = fx.game.sim.snapshot().unwrap();
    fx.step(40);
    assert_eq!(fx.look().len(), 50);
    fx.game.sim.restore(&earlier);
    assert_eq!(fx.look().len(), 10);
}

#[test]
fn a_burst_and_a_start_happen_once_even_when_rollback_moves_them() {
    let fire = |fx: &mut Watched| {
        fx.game.sim.start_particles(fx.emitter, "").unwrap();
        fx.game.sim.burst_particles(fx.emitter, "", 100).unwrap();
    };
    let mut fx = Watched::new(BLAST, r#""autoStart": false"#);
    let before = fx.game.sim.snapshot().unwrap();
    for delay in [0, 0, 2, 1] {
        let shown = fx.game.sim.time.tick as u32;
        fx.game.sim.restore(&before);
        fx.step(delay);
        fire(&mut fx);
        fx.step(shown.max(delay) - delay);
        assert_eq!(fx.watch(3), 125, "moved by {delay} ticks");
    }
    fire(&mut fx);
    assert_eq!(fx.watch(1), 250);
}

#[test]
fn a_burst_on_the_tick_of_its_entitys_death_is_seen_where_it_died() {
    let mut fx = Watched::new(STREAM, r#""autoStart": false"#);
    fx.game.sim.burst_particles(fx.emitter, "", 7).unwrap();
    fx.game.sim.destroy(fx.emitter);
    fx.step(2);
    assert_eq!(fx.look().iter().map(|particle| particle.position).collect::<Vec<_>>(), [Vec3::X; 7]);
}

#[test]
fn an_emitter_follows_its_entity_only_if_attached() {
    for (fields, expected) in [(r#""attachToEntity": true"#, Vec3::Y), (r#""attachToEntity": false"#, Vec3::X)] {
        let mut fx = Watched::new(STREAM, fields);
        fx.game.sim.set_world_pose(fx.emitter, Vec3::Y, Quat::IDENTITY);
        fx.step(1);
        assert_eq!(fx.look()[0].position, expected);
    }
}

#[test]
fn neither_the_effect_nor_watching_it_changes_the_hash() {
    let (mut watched, mut unwatched) =
        (Watched::new(STREAM, r#""capacity": 5"#), Watched::new(BLAST, r#""capacity": 5"#));
    assert_eq!(watched.watch(20), 5);
    unwatched.step(20);
    assert_eq!(watched.game.sim.hash(), unwatched.game.sim.hash());
}

#[test]
fn emitters_share_the_games_two_million_particles() {
    let mut fx =
        Watched::new(r#"{"bursts": [{"count": 1500000}], "shape": {"type": "box"}}"#, r#""capacity": 2000000"#);
    fx.game.add("Second", Vec3::X, r#"{"type": "PARTICLE", "file": "fx.json", "capacity": 2000000}"#);
    assert_eq!(fx.watch(1), 2_000_000);
}
