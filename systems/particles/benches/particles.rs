//! Times a frame of 100,000 particles, births and deaths included, beside a loop that only integrates as many.
#![allow(clippy::disallowed_methods, reason = "a benchmark reads the clock")]

use std::hint::black_box;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::{Quat, Vec3};
use tickstone_particles::{Effect, ParticleSystem, ShapeKind, Span};

const COUNT: usize = 100_000;
const FRAMES: usize = 2000;
const DT: f64 = 1.0 / 60.0;
const GRAVITY: Vec3 = Vec3::new(0.0, -9.81, 0.0);

fn main() {
    let mut effect = Effect::default();
    (effect.rate, effect.lifetime, effect.capacity) =
        (COUNT as f32 / 2.0, Span { min: 1.0, max: 3.0 }, 2 * COUNT as u32);
    (effect.gravity, effect.drag, effect.shape.kind) = (GRAVITY, 0.5, ShapeKind::Cone);
    let mut now = 10.0;
    let mut system = ParticleSystem::new(Arc::new(effect), 0, 1, now);
    system.emit_stream(0.0..now);
    let (mut positions, mut velocities) = (vec![Vec3::ZERO; COUNT], vec![Vec3::ONE; COUNT]);
    let mut sprites = Vec::new();

    let mut times = [const { Vec::new() }; 3];
    for _ in 0..FRAMES {
        times[0].push(timed(|| {
            for (position, velocity) in black_box(&mut positions).iter_mut().zip(black_box(&mut velocities)) {
                *velocity += GRAVITY * DT as f32;
                *position += *velocity * DT as f32;
            }
        }));
        times[1].push(timed(|| {
            system.advance(now + DT, Vec3::ZERO, Quat::IDENTITY);
            system.emit_stream(now..now + DT);
            now += DT;
        }));
    }
    times[2].extend((0..FRAMES / 10).map(|_| {
        timed(|| {
            system.sprites(Vec3::ZERO, black_box(&mut sprites));
            black_box(system.bounds());
        })
    }));
    assert!(sprites.len().abs_diff(COUNT) < COUNT / 50, "{} particles are alive", sprites.len());

    let [plain, update, drawing] = times.map(|mut times| {
        times.sort_unstable();
        times[times.len() / 2]
    });
    println!("plain loop       {plain:>10.1?}");
    println!(
        "particle update  {update:>10.1?}  {:.2} times the plain loop (target: 3)",
        update.div_duration_f64(plain)
    );
    println!("sprites to draw  {drawing:>10.1?}  {:.2} times", drawing.div_duration_f64(plain));
}

fn timed(work: impl FnOnce()) -> Duration {
    let start = Instant::now();
    work();
    start.elapsed()
}
