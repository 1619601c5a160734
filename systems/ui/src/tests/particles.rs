//! The particle calls of `SimUi`. `tickstone-particles` tests the emitters themselves.

use glam::{Quat, Vec3};
use tickstone_particles::Particles;

use super::Game;
use crate::SimUi;

/// One particle on every tick.
pub(super) const STREAM: &str = r#"{"rate": 60, "lifetime": 10, "speed": 0, "shape": {"type": "point"}}"#;

#[test]
fn an_emitter_is_started_stopped_and_fired_through_the_trait() {
    let mut game = Game::new(&[("fx.json", STREAM.as_bytes())]);
    let emitter = game.add("Fountain", Vec3::ZERO, r#"{"type": "PARTICLE", "file": "fx.json", "autoStart": false}"#);

    game.sim.start_particles(emitter, "fx").unwrap();
    for _ in 0..20 {
        game.play([]);
    }
    game.sim.stop_particles(emitter, "fx").unwrap();
    game.sim.burst_particles(emitter, "fx", 7).unwrap();
    for _ in 0..10 {
        game.play([]);
    }

    let mut particles = Particles::default();
    particles.update(&game.sim, 1.0, |_| (Vec3::ZERO, Quat::IDENTITY));
    let count: usize = particles.systems().map(|(system, _)| system.particles().len()).sum();
    assert_eq!(count, 20 + 7);
}
