//! The game: its components, its resources and its systems.

mod menu;

use tickstone::prelude::*;

/// Walks where the player steers. A level gives it with `{"type": "Walker", "speed": 5}`.
#[derive(Clone, Serialize, Deserialize)]
pub struct Walker {
    pub speed: f32,
}

/// The coins that have been found.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Score {
    pub coins: u32,
}

/// In metres a second.
const JUMP_SPEED: f32 = 5.5;
/// A walker below this height has fallen off the floor.
const FALL_LIMIT: f32 = -10.0;

/// Whatever is registered here is loaded, saved, hashed and rolled back.
pub fn game() -> Game {
    menu::add_to(Game::new())
        .level("assets/main.scene.json")
        .component::<Walker>("Walker")
        .resource::<Score>("Score")
        .on_start(|sim| sim.show_text("Find the coins", None))
        .system(walk)
        .system(collect_coins)
}

fn walk(sim: &mut Sim) {
    let stick = sim.input.vector("Move");
    let wants_to_jump = sim.input.just_pressed("Jump");

    for (entity, Walker { speed }) in sim.all::<Walker>() {
        // Pushing the stick up walks along -Z, which is forwards.
        sim.walk(entity, vec3(stick.x, 0.0, -stick.y) * speed);
        if wants_to_jump && sim.is_grounded(entity) {
            sim.jump(entity, JUMP_SPEED);
        }
        if sim.world_position(entity).y < FALL_LIMIT {
            sim.set_world_pose(entity, vec3(0.0, 1.0, 0.0), Quat::IDENTITY);
        }
    }
}

fn collect_coins(sim: &mut Sim) {
    for TriggerEnter { entity, other, .. } in sim.events() {
        if sim.has_tag(entity, "Coin") && sim.has_tag(other, "Player") {
            sim.destroy(entity);
            sim.resource_mut::<Score>().coins += 1;

            let left = sim.find_tagged("Coin").len();
            if left == 0 {
                sim.show_text("You win!", None);
            } else {
                sim.show_text(&format!("{left} to go"), None);
            }
        }
    }
}
