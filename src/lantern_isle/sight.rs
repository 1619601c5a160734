//! What the guards can see. `scripts/guard.rhai` decides what they do about it.

use tickstone::prelude::*;

/// Anything nearer than this is noticed, even from behind.
const EARSHOT: f32 = 1.2;

/// Watches a cone ahead for entities with a tag.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Sight {
    tag: String,
    /// Metres.
    range: f32,
    /// The whole cone, in degrees.
    angle: f32,
    /// Who is in plain view on this tick.
    sees: Option<Entity>,
}

pub fn look(sim: &mut Sim) {
    for (watcher, sight) in &mut sim.world.query::<(Entity, &mut Sight)>() {
        let mut tagged = sim.world.query::<(Entity, &Tag)>();
        let mut suspects = tagged.iter().filter(|(_, tag)| tag.as_str() == sight.tag).map(|(suspect, _)| suspect);
        sight.sees = suspects.find(|&suspect| is_in_view(sim, watcher, sight, suspect));
    }
}

fn is_in_view(sim: &Sim, watcher: Entity, sight: &Sight, suspect: Entity) -> bool {
    let eye = sim.world_transform(watcher);
    let (direction, distance) = (sim.world_position(suspect) - eye.position).normalize_and_length();
    let is_ahead = eye.forward().dot(direction) >= libm::cosf(sight.angle.to_radians() / 2.0);
    let is_unhidden =
        || sim.shapes().ignoring(&[watcher, suspect]).raycast(eye.position, direction, distance).is_none();
    (distance < EARSHOT || is_ahead && distance < sight.range) && is_unhidden()
}
