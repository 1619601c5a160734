//! The systems that call scripts on every tick.

use tickstone_sim::{Message, Sim};

use crate::call::{call_each, is_owner_alive};
use crate::meter::TickUsage;
use crate::pipeline::unload_now;
use crate::program::{Function, Program};
use crate::runtime::Runtime;
use crate::state::{Job, Lifecycle, Scripts};
use crate::state_limit;
use crate::value::{IntoVal, Val};

/// Calls the timers that are due, then every `on_update`, in the order attached.
pub fn update(sim: &mut Sim) {
    let runtime = sim.service::<Runtime>();
    fire_timers(&runtime, sim);
    call_updates(&runtime, sim, sim.time.dt);
}

/// Calls the timers that are due: all that a tick of the player's side has of [`update`].
pub fn update_timers(sim: &mut Sim) {
    fire_timers(&sim.service::<Runtime>(), sim);
}

/// Calls every `on_frame` on the player's side, with a budget like that of a tick.
pub fn update_frame(own: &mut Sim, dt: f32) {
    let runtime = own.service::<Runtime>();
    call_updates(&runtime, own, dt);
    end_budget(&runtime, own);
}

/// Makes the paths of local scripts start where those of the game's scripts do.
pub fn follow_level(own: &mut Sim, game: &Sim) {
    own.resource_mut::<Scripts>().level.clone_from(&game.resource::<Scripts>().level);
}

fn call_updates(runtime: &Runtime, sim: &mut Sim, dt: f32) {
    let dt = [Val::Float(dt)];
    // Each hook needs the whole `Sim`, so the instance is looked up again on every pass.
    for index in 0..sim.resource::<Scripts>().instances.len() {
        let Some(instance) = sim.resource::<Scripts>().instances.get(index) else { break };
        if let Some(entity) = instance.entity
            && !sim.is_alive(entity)
        {
            // An entity that was despawned straight from the world never reaches `destroy_scripts`.
            if !sim.world.contains(entity) {
                let id = instance.id;
                let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
                if !pipeline.is_unload_queued(id) {
                    pipeline.push(Job::Unload(id));
                }
            }
            continue;
        }
        if instance.is_running()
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
    let has_updated = scripts.timers.next_tick > sim.time.tick;
    if has_updated {
        return;
    }
    let runtime = sim.service::<Runtime>();
    for index in 0..scripts.instances.len() {
        let Some(instance) = sim.resource::<Scripts>().instances.get(index) else { break };
        if instance.is_running() && is_owner_alive(sim, instance.entity) {
            runtime.call_named(sim, index, "on_paused_update", &[Val::Float(sim.time.dt)]);
        }
    }
}

fn fire_timers(runtime: &Runtime, sim: &mut Sim) {
    let tick = sim.time.tick;
    sim.resource_mut::<Scripts>().timers.begin_update(tick);
    loop {
        let Scripts { timers, instances, .. } = sim.resource_mut::<Scripts>();
        let index_of = |id| instances.binary_search_by_key(&id, |instance| instance.id);
        // An instance that is not ready yet keeps its timer. One that is gone or stopped misses the call.
        let must_wait = |id| {
            let Ok(index) = index_of(id) else { return false };
            !instances[index].has_started || instances[index].lifecycle == Lifecycle::Reloading
        };
        let Some(timer) = timers.next_due(tick, must_wait) else { return };
        let Ok(index) = index_of(timer.owner) else { continue };

        let owner = instances[index].entity;
        if instances[index].is_running() && is_owner_alive(sim, owner) {
            runtime.call_named(sim, index, &timer.function, timer.argument.as_slice());
        }
    }
}

/// Gives each [`Message`] to its target's `on_message`. A reply arrives on the next tick, and a message to an entity
/// whose scripts are still queued waits until they have started.
pub fn deliver_messages(sim: &mut Sim) {
    let mut messages = std::mem::take(&mut sim.resource_mut::<Scripts>().held_messages);
    messages.extend(sim.events::<Message>());
    if messages.is_empty() {
        return;
    }

    let unready = sim.resource::<Scripts>().unready_owners();
    for message in messages {
        if !is_owner_alive(sim, message.target) {
            continue;
        }
        if unready.contains(&message.target) {
            sim.resource_mut::<Scripts>().held_messages.push(message);
            continue;
        }
        let payload = Val::from_value(&message.payload);
        let args = [message.name.into_val(), message.source.into_val(), payload, message.player.into_val()];
        call_each(sim, message.target, &message_hook, &args);
    }
}

/// `on_message` with or without its `payload` and `player` parameters.
fn message_hook(program: &Program) -> Option<&Function> {
    let released = program.function("on_message", 3).or_else(|| program.function("on_message", 2));
    released.or_else(|| program.added_hook("on_message", 4))
}

/// Unloads the scripts of every destroyed entity, while it is still in the world: `on_unloaded`, then `on_destroy`.
pub fn destroy_scripts(sim: &mut Sim) {
    // An `on_destroy` can destroy more entities, so go on until the list stops growing.
    let mut done = 0;
    while sim.destroyed().len() > done {
        let destroyed: Vec<_> = sim.destroyed().skip(done).collect();
        done += destroyed.len();
        for entity in destroyed {
            unload_now(sim, entity);
        }
    }
    sim.resource_mut::<Scripts>().sweep();
    end_budget(&sim.service::<Runtime>(), sim);
}

fn end_budget(runtime: &Runtime, sim: &mut Sim) {
    state_limit::check_after_tick(sim, &runtime.settings.limits);
    // A save does not keep this, so no hook of the next tick may see it.
    sim.resource_mut::<Scripts>().usage = TickUsage::default();
}
