//! The calls by which a game starts, stops and fires an entity's emitters.

use hecs::Entity;
use tickstone_assets::file_rows::position_by_name;
use tickstone_data::{Diagnostic, suggestion};
use tickstone_sim::{Sim, Work};

use crate::emitter::{Emitter, Emitters, ParticleClock};

/// Starts an emitter from the beginning of its effect.
///
/// `name` is an emitter's name or file stem, or a part of either; `""` means all of the entity's. The call fails with
/// a warning if a living entity has no such emitter.
pub fn start_emitters(sim: &mut Sim, entity: Entity, name: &str) -> Result<(), Diagnostic> {
    change_emitters(sim, entity, name, &Emitter::start)
}

/// Stops an emitter. Its particles live on. `name` is as for [`start_emitters`].
pub fn stop_emitters(sim: &mut Sim, entity: Entity, name: &str) -> Result<(), Diagnostic> {
    change_emitters(sim, entity, name, &Emitter::stop)
}

/// Emits `count` particles at once, whether or not the emitter is started. `name` is as for [`start_emitters`].
pub fn burst_emitters(sim: &mut Sim, entity: Entity, name: &str, count: u32) -> Result<(), Diagnostic> {
    change_emitters(sim, entity, name, &|emitter, now| emitter.burst(now, count))
}

fn change_emitters(
    sim: &mut Sim,
    entity: Entity,
    name: &str,
    change: &dyn Fn(&mut Emitter, ParticleClock),
) -> Result<(), Diagnostic> {
    let now = *sim.resource::<ParticleClock>();
    sim.charge(Work::Copy, 2 * sim.world.get::<&Emitters>(entity).map_or(0, |emitters| emitters.0.len()));
    let emitters: &mut [Emitter] = match sim.world.query_one_mut::<&mut Emitters>(entity) {
        Ok(emitters) => &mut emitters.0,
        Err(_) => &mut [],
    };

    let Some(index) = position_by_name(emitters, name, |emitter| (&emitter.name, &emitter.file)) else {
        let help = suggestion(name, "emitters", emitters.iter().map(|emitter| &emitter.name));
        if !sim.is_alive(entity) {
            return Ok(());
        }
        // This is only a warning because an emitter whose file did not load has no row, and its game must go on.
        return Err(Diagnostic::warning(format!("entity {} has no emitter \"{name}\"", sim.label(entity))).help(help));
    };

    if name.is_empty() {
        for emitter in emitters {
            change(emitter, now);
        }
    } else {
        change(&mut emitters[index], now);
    }
    Ok(())
}
