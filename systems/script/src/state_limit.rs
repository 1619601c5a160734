//! The limit on what all instances together keep from tick to tick.
//!
//! Measuring that takes about as long as hashing it, so it is done only now and then: at fixed ticks, which catches slow
//! growth, and whenever hooks have stored much, which catches fast growth. Neither depends on earlier ticks, so a game
//! that is resumed from a save stops at the same point.

use std::collections::{BTreeMap, BTreeSet};

use tickstone_assets::Assets;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::limits::Limits;
use crate::state::{FieldStorage, Instance, Scripts};
use crate::value::{Fields, Text, Val, ValueSize};

/// Ticks between two regular measurements.
const INTERVAL: u64 = 32;

/// The bytes of an instance, a timer or a message, besides its values.
pub(crate) const INSTANCE_BYTES: u64 = 256;
const TIMER_BYTES: u64 = 96;
const MESSAGE_BYTES: u64 = 192;

/// Whether so much has been stored that the measurement cannot wait for the end of the tick.
#[inline]
pub(crate) fn is_due(scripts: &Scripts, limits: &Limits) -> bool {
    scripts.usage.stored > limits.state_bytes / 4
}

/// Call it when no hook is running.
pub(crate) fn check_during_tick(sim: &mut Sim, limits: &Limits) {
    if is_due(sim.resource(), limits) {
        enforce(sim, limits, margin(limits));
    }
}

pub(crate) fn check_after_tick(sim: &mut Sim, limits: &Limits) {
    if sim.time.tick.is_multiple_of(INTERVAL) {
        enforce(sim, limits, 0);
    } else if sim.resource::<Scripts>().usage.stored > margin(limits) / INTERVAL {
        enforce(sim, limits, margin(limits));
    }
}

/// How far the state may pass its limit between regular measurements. Growth that is too slow to cause a measurement
/// cannot use this up. So it does not matter that the two modes notice different stores.
fn margin(limits: &Limits) -> u64 {
    limits.state_bytes / 2
}

/// Stops the script that keeps the most, if the total is over the limit.
#[cold]
fn enforce(sim: &mut Sim, limits: &Limits, margin: u64) {
    let scripts = sim.resource_mut::<Scripts>();
    scripts.usage.stored = 0;
    // The total comes first, and by itself, so that a steady tick does not allocate.
    let mut total = 0;
    measure(scripts, &mut |_, bytes| total += bytes);
    if total <= limits.state_bytes.saturating_add(margin) {
        return;
    }
    let mut by_script = BTreeMap::<Text, u64>::new();
    measure(scripts, &mut |path, bytes| *by_script.entry(path.clone()).or_default() += bytes);
    let Some((path, bytes)) = by_script.into_iter().max_by_key(|&(_, bytes)| bytes) else { return };
    stop(scripts, &path);

    let message = format!("scripts keep more than {} MiB in fields and timers", limits.state_bytes >> 20);
    let error = Diagnostic::error(message)
        .in_file(sim.service::<Assets>().display(&path))
        .note(format!("this script keeps the most, about {} MiB", bytes >> 20))
        .note("each instance is stopped until its script is reloaded, and loses its timers, arrays, maps and long text")
        .help("look for something that only grows")
        .context(format!("tick {}", sim.time.tick));
    sim.report_once(error);
}

/// Calls `count` with the bytes of each instance and timer, and the path of its script.
fn measure(scripts: &Scripts, count: &mut dyn FnMut(&Text, u64)) {
    let mut seen_contexts = BTreeSet::new();
    for (index, instance) in scripts.instances.iter().enumerate() {
        let is_counted = matches!(&instance.storage, FieldStorage::Shared(key) if !seen_contexts.insert(key));
        let fields = scripts.fields_at(index).filter(|_| !is_counted);
        // A stopped instance counts only for what stopping it again would free.
        let mut size = ValueSize::default();
        for value in fields.map_or(&[][..], Fields::values) {
            if value.needs_validation() {
                size.add(value);
            }
        }
        count(&instance.script.path, size.memory() + if instance.is_stopped { 0 } else { INSTANCE_BYTES });
    }
    for timer in scripts.timers.waiting.values() {
        if let Some(index) = scripts.index_of(timer.owner) {
            count(&scripts.instances[index].script.path, timer_bytes(timer.argument.as_ref()));
        }
    }
}

pub(crate) fn timer_bytes(argument: Option<&Val>) -> u64 {
    TIMER_BYTES + argument.map_or(0, |argument| ValueSize::of(argument).memory())
}

/// The bytes of the messages that wait for their target to start. They count as made in each tick until they arrive.
pub(crate) fn held_message_bytes(scripts: &Scripts) -> u64 {
    let mut bytes = 0;
    for message in &scripts.held_messages {
        bytes += message_bytes(&message.name, &ValueSize::of(&Val::from_value(&message.payload)));
    }
    bytes
}

/// The payload is kept twice while it is delivered.
pub(crate) fn message_bytes(name: &str, payload: &ValueSize) -> u64 {
    MESSAGE_BYTES + name.len() as u64 + 2 * payload.memory()
}

fn stop(scripts: &mut Scripts, path: &Text) {
    for index in 0..scripts.instances.len() {
        if scripts.instances[index].script.path == *path {
            scripts.instances[index].is_stopped = true;
            if let Some(fields) = scripts.storage_at(index) {
                fields.drop_large_values();
            }
        }
    }
    let Scripts { timers, instances, .. } = scripts;
    let is_of_script = |instance: &Instance| instance.script.path == *path;
    timers.retain_owners(|id| {
        !instances.binary_search_by_key(&id, |instance| instance.id).is_ok_and(|index| is_of_script(&instances[index]))
    });
}
