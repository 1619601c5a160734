//! What the guards can see. `scripts/guard.rhai` decides what they do about it.

use tickstone::prelude::*;

/// Anything nearer than this many metres is noticed, even from behind.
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

/// Finds what each watcher sees on this tick.
pub fn look(sim: &mut Sim) {
    for (watcher, sight) in &mut sim.world.query::<(Entity, &mut Sight)>() {
        sight.sees = None;
        for (target, tag) in &mut sim.world.query::<(Entity, &Tag)>() {
            if tag.as_str() == sight.tag && can_see(sim, watcher, sight, target) {
                sight.sees = Some(target);
                break;
            }
        }
    }
}

fn can_see(sim: &Sim, watcher: Entity, sight: &Sight, target: Entity) -> bool {
    let eye = sim.world_transform(watcher);
    let (direction, distance) = (sim.world_position(target) - eye.position).normalize_and_length();

    // `libm` gives the same bits on every platform, which `f32::cos` does not.
    let is_in_cone = eye.forward().dot(direction) >= libm::cosf(sight.angle.to_radians() / 2.0);
    let is_noticed = distance < EARSHOT || (is_in_cone && distance < sight.range);
    if !is_noticed {
        return false;
    }

    // Targets do not hide each other, or two in one place would both go unseen.
    let mut ignored = sim.find_tagged(&sight.tag);
    ignored.push(watcher);
    let obstacle = sim.shapes().ignoring(&ignored).raycast(eye.position, direction, distance);
    obstacle.is_none()
}
