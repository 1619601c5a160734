//! The smallest game in Rust. WASD moves the ball: `cargo run --example walker`.

use tickstone::prelude::*;

#[derive(Clone, Serialize, Deserialize)]
struct Walker {
    speed: f32,
}

fn walk(sim: &mut Sim) {
    let stick = sim.input.vector("Move");
    for (transform, walker) in sim.world.query_mut::<(&mut Transform, &Walker)>() {
        transform.position += vec3(stick.x, 0.0, -stick.y) * walker.speed * sim.time.dt;
    }
}

fn main() -> ExitCode {
    Game::new().component::<Walker>("Walker").system(walk).level("examples/walker/walk.scene.json").run()
}
