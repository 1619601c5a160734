//! The systems that call scripts on every tick.

use std::collections::BTreeSet;

use tickstone_sim::{Message, Sim};

use crate::call::call_each;
use crate::pipeline::Job;
use crate::runtime::Runtime;
use crate::state::{Life, Scripts};
use crate::value::{IntoVal, Val};

/// Calls the timers that are due, then every `on_update`, in the order attached.
pub fn update(sim: &mut Sim) {
    let runtime = sim.service::<Runtime>();
    fire_timers(&runtime, sim);
    let dt = [Val::Float(sim.time.dt)];
    for index in 0..sim.resource::<Scripts>().instances.len() {
        let Some(instance) = sim.resource::<Scripts>().instances.get(index) else { break };
        if let Some(entity) = instance.entity.filter(|&entity| !sim.is_alive(entity)) {
            if !sim.world.contains(entity) {
                // It was despawned through the world, which tells nobody.
                let id = instance.id;
                sim.resource_mut::<Scripts>().pipeline.push_once(Job::Unload(id));
            }
        } else if instance.is_running()
            && let Some(program) = runtime.program_at(sim, index)
            && let Some(update) = program.update
        {
            runtime.call(sim, index, &program, &program.functions[update], &dt);
        }
    }
}

/// Calls every `on_paused_update`, in a tick that has had no [`update`] because the game is paused.
pub fn update_paused(sim: &mut Sim) {
    let scripts = sim.resource::<Scripts>();
    if scripts.timers.next_tick > sim.time.tick {
        return;
    }
    let runtime = sim.service::<Runtime>();
    for index in 0..scripts.instances.len() {
        let Some(instance) = sim.resource::<Scripts>().instances.get(index) else { break };
        if instance.is_running() && instance.entity.is_none_or(|entity| sim.is_alive(entity)) {
            runtime.call_named(sim, index, "on_paused_update", &[Val::Float(sim.time.dt)]);
        }
    }
}

fn fire_timers(runtime: &Runtime, sim: &mut Sim) {
    let tick = sim.time.tick;
    sim.resource_mut::<Scripts>().timers.begin_update(tick);
    loop {
        let Scripts { timers, instances, .. } = sim.resource_mut::<Scripts>();
        let find = |id| instances.binary_search_by_key(&id, |instance| instance.id).ok();
        let must_wait = |id| {
            find(id).is_some_and(|index| !instances[index].has_started || instances[index].life == Life::Reloading)
        };
        let Some(timer) = timers.next_due(tick, must_wait) else { return };
        let Some(index) = find(timer.owner).filter(|&index| instances[index].is_running()) else { continue };
        if instances[index].entity.is_none_or(|entity| sim.is_alive(entity)) {
            runtime.call_named(sim, index, &timer.function, timer.argument.as_slice());
        }
    }
}

/// Gives each [`Message`] to its target's `on_message`. A reply arrives on the next tick, and a message to an entity
/// whose scripts are still queued waits until they have started.
pub fn deliver_messages(sim: &mut Sim) {
    let mut messages = std::mem::take(&mut sim.resource_mut::<Scripts>().held);
    messages.extend(sim.events::<Message>());
    if messages.is_empty() {
        return;
    }
    let scripts = sim.resource::<Scripts>();
    let unready: BTreeSet<_> = scripts.pipeline.unready_owners(scripts).collect();
    for message in messages {
        if message.target.is_some_and(|target| !sim.is_alive(target)) {
            continue;
        }
        if unready.contains(&message.target) {
            sim.resource_mut::<Scripts>().held.push(message);
            continue;
        }
        let args = [message.name.into_val(), message.source.into_val(), Val::from_value(&message.payload)];
        call_each(sim, message.target, |code| code.function("on_message", 3).or(code.function("on_message", 2)), &args);
    }
}

/// Unloads the scripts of every destroyed entity, while it is still in the world: `on_unloaded`, then `on_destroy`.
pub fn destroy_scripts(sim: &mut Sim) {
    // An `on_destroy` can destroy more.
    let mut done = 0;
    while sim.destroyed().len() > done {
        let destroyed: Vec<_> = sim.destroyed().skip(done).collect();
        done += destroyed.len();
        destroyed.into_iter().for_each(|entity| crate::pipeline::unload_now(sim, entity));
    }
    sim.resource_mut::<Scripts>().sweep();
}
