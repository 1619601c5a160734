//! Particle emitters, for scripts.

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_script::{Api, Text};
use tickstone_sim::Sim;
use tickstone_ui::SimUi;

/// An empty name matches every emitter of the entity.
const ALL: &str = "";

pub(super) fn bind(api: &mut Api) {
    const BY_NAME: &str = "The same for one of them, by its name or file stem, or a part of either.";
    api.section("Particles");

    let doc = "Starts its emitters afresh.";
    api.method("start_particles()", doc, |sim: &mut Sim, entity: Entity| start(sim, entity, ALL));
    api.method("start_particles(name)", BY_NAME, |sim: &mut Sim, entity: Entity, name: Text| start(sim, entity, &name));

    let doc = "Stops its emitters; their particles live on.";
    api.method("stop_particles()", doc, |sim: &mut Sim, entity: Entity| stop(sim, entity, ALL));
    api.method("stop_particles(name)", BY_NAME, |sim: &mut Sim, entity: Entity, name: Text| stop(sim, entity, &name));

    let doc = "Has each of its emitters emit this many at once, started or not.";
    api.method("burst_particles(count)", doc, |sim: &mut Sim, entity: Entity, count: u32| {
        burst(sim, entity, ALL, count);
    });
    api.method("burst_particles(name, count)", BY_NAME, |sim: &mut Sim, entity: Entity, name: Text, count: u32| {
        burst(sim, entity, &name, count);
    });
}

fn start(sim: &mut Sim, entity: Entity, name: &str) {
    let result = sim.start_particles(entity, name);
    warn_on_failure(sim, result);
}

fn stop(sim: &mut Sim, entity: Entity, name: &str) {
    let result = sim.stop_particles(entity, name);
    warn_on_failure(sim, result);
}

fn burst(sim: &mut Sim, entity: Entity, name: &str, count: u32) {
    let result = sim.burst_particles(entity, name, count);
    warn_on_failure(sim, result);
}

/// An effect that did not load has no emitter, and that must not stop the script that fires it.
fn warn_on_failure(sim: &Sim, result: Result<(), Diagnostic>) {
    if let Err(warning) = result {
        sim.report_once(warning);
    }
}
