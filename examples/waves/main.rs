//! A wave shooter in Rust systems alone. WASD moves and the arrows fire: `cargo run --example waves`.

use tickstone::prelude::*;

const ARENA_RADIUS: f32 = 12.0;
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
    /// Until it fades.
    seconds: f32,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
struct Battle {
    waves: u32,
    wave: u32,
    /// Drones of this wave that have yet to come.
    waiting: u32,
    score: u32,
    won: bool,
}

fn fly(sim: &mut Sim) {
    let Some((entity, mut ship)) = sim.first::<Ship>() else { return };
    let [heading, aim] = ["Move", "Fire"].map(|action| sim.input.vector(action)).map(|it| vec3(it.x, 0.0, -it.y));
    let position = sim.world_position(entity);
    let goal = (position + heading * ship.speed * sim.time.dt).clamp_length_max(ARENA_RADIUS);
    sim.walk(entity, (goal - position) / sim.time.dt);

    ship.reload -= sim.time.dt;
    if ship.reload <= 0.0
        && ship.lives > 0
        && let Some(aim) = aim.try_normalize()
        && let Some(bolt) = sim.create("bolt.scene.json", position + aim)
    {
        sim.set_velocity(bolt, aim * 20.0);
        ship.reload = 0.1;
    }
    sim.set(entity, ship);
}

fn fade(sim: &mut Sim) {
    for (entity, mut bolt) in sim.all::<Bolt>() {
        bolt.seconds -= sim.time.dt;
        if bolt.seconds > 0.0 { sim.set(entity, bolt) } else { sim.destroy(entity) }
    }
}

fn chase(sim: &mut Sim) {
    let Some((ship, _)) = sim.first::<Ship>() else { return };
    for (entity, drone) in sim.all::<Drone>() {
        let way = sim.world_position(ship) - sim.world_position(entity);
        sim.walk(entity, way.normalize_or_zero() * drone.speed);
    }
}

fn clash(sim: &mut Sim) {
    let is_drone = |sim: &Sim, entity| sim.is_alive(entity) && sim.get::<Drone>(entity).is_some();
    for TriggerEnter { entity, other, .. } in sim.events::<TriggerEnter>() {
        if sim.is_alive(entity) && sim.get::<Bolt>(entity).is_some() && is_drone(sim, other) {
            sim.destroy(entity);
            sim.destroy(other);
            sim.world.query_mut::<&mut Battle>().into_iter().for_each(|battle| battle.score += 1);
        }
    }
    for CollisionEnter { entity, other, .. } in sim.events::<CollisionEnter>() {
        if let Some(ship) = sim.get::<Ship>(entity).filter(|ship| ship.lives > 0 && is_drone(sim, other)) {
            sim.set(entity, Ship { lives: ship.lives - 1, ..ship });
            sim.destroy(other);
        }
    }
}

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

fn keep_score(sim: &mut Sim) {
    let (Some((_, Ship { lives, .. })), Some((_, Battle { wave, score, won, .. }))) = (sim.first(), sim.first()) else {
        return;
    };
    let line = match (won, lives) {
        (_, 0) => format!("Overrun, with {score} shot down. Space plays again."),
        (true, _) => format!("Victory, with {score} shot down. Space plays again."),
        _ => format!("Wave {wave} · Score {score} · Lives {lives}"),
    };
    sim.show_text(&line, None);
    if (won || lives == 0) && sim.input.just_pressed("Again") {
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
