//! Particles. What an emitter has been told is simulation state; the particles themselves are presentation.

mod effect;
mod emitter;
mod follow;
mod pool;
mod system;

use effect::MAX_PARTICLES;
pub use effect::{Blend, Effect, EmitterShape, ShapeKind, Space, Span, TimedBurst};
pub(crate) use emitter::{Emitter, Emitters, ParticleClock, Remnants, advance_clock};
pub use follow::Particles;
pub use pool::Particle;
pub use system::{ParticleSystem, Sprite};
