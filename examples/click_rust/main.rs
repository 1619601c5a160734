//! Click-to-move in Rust: `cargo run --example click_rust`. `examples/click` does the same in Rhai.

use std::collections::BTreeMap;

use tickstone::prelude::*;

/// Both the command that asks for a move, and the component that remembers it.
#[derive(Clone, Copy, Serialize, Deserialize)]
struct Goal(Vec3);

fn aim(sim: &Sim, local: &mut Local) {
    if let (true, Some(point)) = (local.just_pressed("Go"), local.pick_ground(sim, 0.0)) {
        local.send(Goal(point));
    }
}

fn walk(sim: &mut Sim) {
    let orders = BTreeMap::from_iter(sim.commands::<Goal>());
    for (player, goal, transform) in sim.world.query_mut::<(&Player, &mut Goal, &mut Transform)>() {
        *goal = *orders.get(&player.index).unwrap_or(goal);
        transform.position = transform.position.move_towards(goal.0, 6.0 * sim.time.dt);
    }
}

fn main() -> ExitCode {
    let game = Game::new().component::<Goal>("Goal").player_command::<Goal>("Go").local_system(aim).system(walk);
    game.level("examples/click_rust/main.scene.json").run()
}
