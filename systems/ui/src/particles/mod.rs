//! Particles. What an emitter has been told is simulation state; the particles themselves are presentation.

mod effect;
mod emitter;
mod follow;
mod pool;
mod system;

pub use effect::{Blend, Effect, EmitterShape, MAX_PARTICLES, ShapeKind, Space, Span, TimedBurst};
pub use emitter::{Emitter, Emitters};
pub(crate) use emitter::{ParticleClock, Remnants, advance_clock};
pub use follow::Particles;
pub use pool::Particle;
pub use system::{ParticleSystem, Sprite};
