//! Tickstone's particles, with no GL.
//!
//! The simulation holds only what each emitter has been told: when it was started and stopped, and its recent bursts.
//! The particles themselves are presentation. [`Particles`] works them out from those times and from the emitter's
//! [`Effect`], so they are right after a rollback, a rewind or a load, and they are in no hash.

mod commands;
mod effect;
mod emitter;
mod live;
mod motion;
mod playback;
mod pool;
mod random;
mod reload;
mod removed;
mod rows;
mod system;
#[cfg(test)]
mod tests;

use tickstone_sim::{Registry, Sim};

pub use commands::{burst_emitters, start_emitters, stop_emitters};
pub use effect::{Blend, Effect, EmitterShape, ShapeKind, Space, Span, TimedBurst};
pub use live::Particles;
pub use motion::Particle;
pub use reload::check_edit;
pub use rows::ParticleRows;
pub use system::{ParticleSystem, Sprite};

use emitter::{Emitters, ParticleClock};
use removed::RemovedEmitters;

/// Registers this crate's component, its resources and the handler of `PARTICLE` rows.
pub fn register(registry: &mut Registry) {
    registry
        .component::<Emitters>("Emitters")
        .internal_resource::<ParticleClock>("ParticleClock")
        .internal_resource::<RemovedEmitters>("EmitterRemnants")
        .handler(ParticleRows)
        .service(reload::NamedEffects::default());
    tickstone_assets::gate::add_format(registry, |assets, file| drop(Effect::parse(assets, file)));
}

/// Advances the particle clock unless the game is paused, and forgets emitters that were removed long ago.
/// Call it once on every tick.
pub fn advance_clock(sim: &mut Sim) {
    let is_paused = sim.time.paused;
    let tick_rate = u64::from(sim.time.rate());

    let clock = sim.resource_mut::<ParticleClock>();
    if !is_paused {
        clock.0 = clock.0.saturating_add(1);
    }
    let now = *clock;

    sim.resource_mut::<RemovedEmitters>().forget_old(now, tick_rate);
}
