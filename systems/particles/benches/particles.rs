//! Times a frame of 100,000 particles, births and deaths included, beside a loop that only integrates as many.
//!
//! With `--check`, a missed target makes it exit with status 1.

#[path = "../../../benches/measure/mod.rs"]
mod measure;

use std::hint::black_box;
use std::process::ExitCode;
use std::sync::Arc;
use std::time::Duration;

use glam::{Quat, Vec3};
use measure::report::{Report, Target};
use tickstone_particles::{Effect, ParticleSystem, ShapeKind, Span};

const COUNT: usize = 100_000;
const FRAMES: usize = 2000;
const DT: f64 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

fn main() -> ExitCode {
    measure::run_groups(&[("particles", particles)])
}

fn particles(report: &mut Report) {
    let mut now = 10.0;
    let mut system = ParticleSystem::new(Arc::new(fountain()), 0, 1, now);
    system.emit_stream(0.0..now);

    // The two take turns, so that both meet the same load on the machine.
    let mut positions = vec![Vec3::ZERO; COUNT];
    let mut velocities = vec![Vec3::ONE; COUNT];
    let mut plain_times = Vec::new();
    let mut update_times = Vec::new();
    for _ in 0..FRAMES {
        let start = measure::now();
        for (position, velocity) in black_box(&mut positions).iter_mut().zip(black_box(&mut velocities)) {
            *velocity += GRAVITY * DT as f32;
            *position += *velocity * DT as f32;
        }
        plain_times.push(start.elapsed());

        let start = measure::now();
        system.advance(now + DT, Vec3::ZERO, Quat::IDENTITY);
        system.emit_stream(now..now + DT);
        now += DT;
        update_times.push(start.elapsed());
    }

    let mut sprites = Vec::new();
    let mut sprite_times = Vec::new();
    for _ in 0..FRAMES / 10 {
        let start = measure::now();
        system.sprites(Vec3::ZERO, black_box(&mut sprites));
        black_box(system.bounds());
        sprite_times.push(start.elapsed());
    }
    assert!(sprites.len().abs_diff(COUNT) < COUNT / 50, "{} particles are alive", sprites.len());

    let plain = median(plain_times);
    let update = median(update_times);
    let drawing = median(sprite_times);
    report.compare("Updating 100,000 particles", update, "a plain loop", plain, Target::AtMost(3.0));
    report.compare("Packing them for drawing", drawing, "a plain loop", plain, Target::None);
}

/// Particles live for two seconds on average, so about `COUNT` are alive at once.
fn fountain() -> Effect {
    let mut effect = Effect::default();
    effect.rate = COUNT as f32 / 2.0;
    effect.lifetime = Span { min: 1.0, max: 3.0 };
    effect.capacity = 2 * COUNT as u32;
    effect.gravity = GRAVITY;
    effect.drag = 0.5;
    effect.shape.kind = ShapeKind::Cone;
    effect
}

fn median(mut times: Vec<Duration>) -> Duration {
    times.sort_unstable();
    times[times.len() / 2]
}
