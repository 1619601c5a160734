//! Decides how much of the queue is done in a tick, and when instances start.

use hecs::Entity;
use tickstone_sim::Sim;

use super::steps::{run_to_end, step};
use crate::call::is_owner_alive;
use crate::meter::TickUsage;
use crate::migrate::migrate_loaded;
use crate::players::{introduce_players, presence_calls, tell_running_scripts};
use crate::runtime::Runtime;
use crate::state::{Job, Lifecycle, Scripts};
use crate::state_limit::held_message_bytes;

/// Works through what was queued before this call, in order and within the budget, then calls `on_start` on what has
/// been loaded. What those hooks queue waits for the next call, unless a level has just started.
pub fn run_pipeline(sim: &mut Sim) {
    if sim.resource::<Scripts>().pipeline.has_new_level {
        run_opening_pass(sim);
    }
    run_pass(sim);
}

/// Starts a new level's scripts ahead of the pass of its first tick, which then starts what their `on_start` attached.
///
/// A game calls this before its first tick. For a level that is reached in any other way, [`run_pipeline`] does.
pub fn run_opening_pass(sim: &mut Sim) {
    let scripts = sim.resource_mut::<Scripts>();
    if scripts.running.is_none() {
        scripts.pipeline.has_new_level = false;
        run_pass(sim);
    }
}

/// Tells the running scripts who has joined or left in this tick. It must run before any script starts in the tick,
/// since one that starts is told of all who are present.
pub fn deliver_presence(sim: &mut Sim) {
    let calls = presence_calls(sim);
    if calls.is_empty() {
        return;
    }
    // These are the tick's first hooks. They must neither pay for the last tick nor see a save's old fields.
    let runtime = sim.service::<Runtime>();
    renew_limits(sim.resource_mut());
    migrate_if_loaded(&runtime, sim);
    tell_running_scripts(&runtime, sim, &calls);
}

fn renew_limits(scripts: &mut Scripts) {
    scripts.messages_sent = 0;
    scripts.usage = TickUsage { kept: held_message_bytes(scripts), ..TickUsage::default() };
}

fn migrate_if_loaded(runtime: &Runtime, sim: &mut Sim) {
    if std::mem::take(&mut sim.resource_mut::<Scripts>().is_from_save) {
        migrate_loaded(runtime, sim);
    }
}

fn run_pass(sim: &mut Sim) {
    let runtime = sim.service::<Runtime>();
    let scripts = sim.resource_mut::<Scripts>();
    // A running hook has taken its fields and relies on its index, so nothing may change under it.
    if scripts.running.is_some() {
        return;
    }
    renew_limits(scripts);

    // A batch is all that was queued when the previous one had finished. Its scripts start together, so each
    // `on_start` finds the others loaded, however many ticks the budget spreads the work over.
    let pipeline = &mut scripts.pipeline;
    if pipeline.batch == 0 && pipeline.current.is_none() {
        pipeline.batch = pipeline.queue.len();
    }

    migrate_if_loaded(&runtime, sim);
    let is_batch_over = run_batch(&runtime, sim);
    if is_batch_over {
        start_instances(&runtime, sim);
    }
    sim.resource_mut::<Scripts>().sweep();
}

/// Takes steps until the batch is over or the budget is spent. Returns whether the batch is over.
fn run_batch(runtime: &Runtime, sim: &mut Sim) -> bool {
    let mut budget = runtime.settings.budget.map_or(u64::MAX, |steps| steps.get().into());
    loop {
        // A load that waits for its source ends the batch early, so that the scripts before it can start.
        let pipeline = &mut sim.resource_mut::<Scripts>().pipeline;
        if pipeline.current.is_none() && (pipeline.batch == 0 || pipeline.queue.is_empty() || pipeline.is_blocked()) {
            pipeline.batch = 0;
            return true;
        }
        if budget == 0 {
            return false;
        }
        budget -= 1;
        step(runtime, sim);
    }
}

fn start_instances(runtime: &Runtime, sim: &mut Sim) {
    let unstarted = std::mem::take(&mut sim.resource_mut::<Scripts>().pipeline.unstarted);
    for &id in &unstarted {
        // It may have been detached in the same batch, or destroyed by an earlier `on_start`.
        let scripts = sim.resource::<Scripts>();
        let Some(index) = scripts.index_of(id) else { continue };
        let instance = &scripts.instances[index];
        if instance.lifecycle == Lifecycle::Active && is_owner_alive(sim, instance.entity) {
            sim.resource_mut::<Scripts>().instances[index].has_started = true;
            runtime.call_named(sim, index, "on_start", &[]);
        }
    }
    introduce_players(runtime, sim, &unstarted);
}

/// Unloads a destroyed entity's scripts at once, because it will not be there at the start of the next tick.
pub(crate) fn unload_now(sim: &mut Sim, entity: Entity) {
    let scripts = sim.resource::<Scripts>();
    if scripts.running.is_some() || scripts.next_on(Some(entity), 0).is_none() {
        return;
    }
    let runtime = sim.service::<Runtime>();
    // Jobs never interleave, so one that the budget interrupted has to finish first.
    while sim.resource::<Scripts>().pipeline.current.is_some() {
        step(&runtime, sim);
    }
    let mut last_id = 0;
    while let Some((id, _)) = sim.resource::<Scripts>().next_on(Some(entity), last_id) {
        run_to_end(&runtime, sim, Job::Unload(id));
        last_id = id;
    }
}
