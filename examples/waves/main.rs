//! A wave shooter in Rust systems alone. WASD moves and the arrows fire: `cargo run --example waves`.

use tickstone::prelude::*;

const ARENA_RADIUS: f32 = 12.0;
/// The directions from the centre in which drones enter.
const GATES: [Vec3; 4] = [Vec3::X, Vec3::Z, Vec3::NEG_X, Vec3::NEG_Z];

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Ship {
    speed: f32,
    lives: u32,
    /// Seconds until it can fire again.
    reload: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Drone {
    speed: f32,
}

#[derive(Clone, Serialize, Deserialize)]
struct Bolt {
    /// Seconds until it disappears.
    seconds: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Battle {
    /// How many waves there are in all.
    waves: u32,
    /// The current wave, counted from 1.
    wave: u32,
    /// Drones of this wave that have yet to come.
    waiting: u32,
    score: u32,
    won: bool,
}

/// A stick action as a direction on the ground. Up on the stick is -Z, away from the camera.
fn stick_direction(sim: &Sim, action: &str) -> Vec3 {
    let stick = sim.input.vector(action);
    vec3(stick.x, 0.0, -stick.y)
}

/// Moves the ship, and fires its bolts.
fn fly(sim: &mut Sim) {
    let Some((entity, mut ship)) = sim.first::<Ship>() else { return };
    let heading = stick_direction(sim, "Move");
    let aim = stick_direction(sim, "Fire");

    // `walk` takes a velocity, so find the one that reaches the goal in this tick.
    let position = sim.world_position(entity);
    let goal = (position + heading * ship.speed * sim.time.dt).clamp_length_max(ARENA_RADIUS);
    sim.walk(entity, (goal - position) / sim.time.dt);

    ship.reload -= sim.time.dt;
    let can_fire = ship.reload <= 0.0 && ship.lives > 0;
    if can_fire
        && let Some(aim) = aim.try_normalize()
        && let Some(bolt) = sim.create("bolt.scene.json", position + aim)
    {
        sim.set_velocity(bolt, aim * 20.0);
        ship.reload = 0.1;
    }
    sim.set(entity, ship);
}

/// Removes bolts that have hit nothing in time.
fn fade(sim: &mut Sim) {
    for (entity, mut bolt) in sim.all::<Bolt>() {
        bolt.seconds -= sim.time.dt;
        if bolt.seconds > 0.0 {
            sim.set(entity, bolt);
        } else {
            sim.destroy(entity);
        }
    }
}

/// Steers every drone at the ship.
fn chase(sim: &mut Sim) {
    let Some((ship, _)) = sim.first::<Ship>() else { return };
    for (entity, drone) in sim.all::<Drone>() {
        let to_ship = sim.world_position(ship) - sim.world_position(entity);
        sim.walk(entity, to_ship.normalize_or_zero() * drone.speed);
    }
}

/// A destroyed entity keeps its components until the end of the tick. Without `is_alive`, a drone that is hit twice in
/// one tick would count twice.
fn is_live_drone(sim: &Sim, entity: Entity) -> bool {
    sim.is_alive(entity) && sim.get::<Drone>(entity).is_some()
}

/// A bolt that hits a drone scores a point, and a drone that hits the ship takes a life.
fn clash(sim: &mut Sim) {
    for TriggerEnter { entity, other, .. } in sim.events::<TriggerEnter>() {
        let is_live_bolt = sim.is_alive(entity) && sim.get::<Bolt>(entity).is_some();
        if is_live_bolt && is_live_drone(sim, other) {
            sim.destroy(entity);
            sim.destroy(other);
            for battle in sim.world.query_mut::<&mut Battle>() {
                battle.score += 1;
            }
        }
    }

    for CollisionEnter { entity, other, .. } in sim.events::<CollisionEnter>() {
        let Some(mut ship) = sim.get::<Ship>(entity) else { continue };
        if ship.lives > 0 && is_live_drone(sim, other) {
            ship.lives -= 1;
            sim.set(entity, ship);
            sim.destroy(other);
        }
    }
}

/// Lets drones in one at a time, and starts the next wave when the last of them is gone.
fn send_waves(sim: &mut Sim) {
    let Some((entity, mut battle)) = sim.first::<Battle>() else { return };
    let is_clear = battle.waiting == 0 && sim.first::<Drone>().is_none();
    if is_clear && battle.wave == battle.waves {
        battle.won = true;
    } else if is_clear {
        battle.wave += 1;
        battle.waiting = 6 * battle.wave;
    } else if battle.waiting > 0 && sim.time.tick.is_multiple_of(24) {
        let gate = GATES[sim.rng.below(4) as usize];
        sim.create("drone.scene.json", gate * ARENA_RADIUS + Vec3::Y * 0.5);
        battle.waiting -= 1;
    }
    sim.set(entity, battle);
}

/// Shows the score, and offers another game when this one is over.
fn keep_score(sim: &mut Sim) {
    let Some((_, ship)) = sim.first::<Ship>() else { return };
    let Some((_, battle)) = sim.first::<Battle>() else { return };

    let line = if ship.lives == 0 {
        format!("Overrun, with {} shot down. Space plays again.", battle.score)
    } else if battle.won {
        format!("Victory, with {} shot down. Space plays again.", battle.score)
    } else {
        format!("Wave {} · Score {} · Lives {}", battle.wave, battle.score, ship.lives)
    };
    sim.show_text(&line, None);

    let is_over = battle.won || ship.lives == 0;
    if is_over && sim.input.just_pressed("Again") {
        sim.restart_scene();
    }
}

fn main() -> ExitCode {
    Game::new()
        .component::<Ship>("Ship")
        .component::<Drone>("Drone")
        .component::<Bolt>("Bolt")
        .component::<Battle>("Battle")
        .system(fly)
        .system(fade)
        .system(chase)
        .system(clash)
        .system(send_waves)
        .system(keep_score)
        .level("examples/waves/arena.scene.json")
        .run()
}
