//! Finding the system or script hook that made a tick diverge, by running the tick again under a probe.

use std::sync::Arc;

use hecs::Entity;
use tickstone_script::Scripts;
use tickstone_sim::{Command, Difference, Probe, Sim, Snapshot, Span, StateHasher};

/// A fault need not show every time: two entries of a small hash map fall in the same order in half of all runs.
const ATTEMPTS: usize = 8;

/// Hashes the game, or a part of it.
type HashFunction = Box<dyn Fn(&Sim) -> u64>;

/// One game, and what it needs to run the tick in question again.
pub(super) struct Rerun<'a> {
    pub(super) sim: &'a mut Sim,
    pub(super) before: &'a Snapshot,
    pub(super) commands: &'a [Command],
}

impl Rerun<'_> {
    fn run_with<P: Probe>(&mut self, probe: P) -> P {
        self.sim.restore(self.before);
        self.sim.probed(probe, |sim| sim.step(self.commands))
    }

    /// Runs the tick, and returns each span's name with what `hash` gave when it ended.
    fn trace(&mut self, hash: HashFunction) -> Vec<(String, u64)> {
        self.run_with(TraceProbe { hash, trace: Vec::new() }).trace
    }

    /// The game in the middle of the tick, when the span with this index in a trace ended.
    fn state_after_span(&mut self, span_index: usize) -> Option<Sim> {
        let snapshot = self.run_with(SnapshotProbe { span_index, spans_ended: 0, snapshot: None }).snapshot?;
        let mut state = Sim::new(self.sim.registry().clone(), 0);
        state.restore(&snapshot);
        Some(state)
    }

    /// The hash after the tick, when the component or resource `key` is saved and loaded before it.
    fn hash_after_reloading(&mut self, key: &str) -> Option<u64> {
        self.sim.restore(self.before);
        self.sim.reload_state(key).ok()?;
        self.sim.step(self.commands);
        Some(self.sim.hash())
    }
}

/// Takes a hash at the end of every span.
struct TraceProbe {
    hash: HashFunction,
    trace: Vec<(String, u64)>,
}

impl Probe for TraceProbe {
    fn exit(&mut self, sim: &Sim, span: Span) {
        let name = match span {
            Span::Hook { entity: Some(entity), .. } => format!("{span} on entity {}", sim.label(entity)),
            _ => span.to_string(),
        };
        self.trace.push((name, (self.hash)(sim)));
    }
}

/// Takes a snapshot at the end of one span.
struct SnapshotProbe {
    span_index: usize,
    spans_ended: usize,
    snapshot: Option<Snapshot>,
}

impl Probe for SnapshotProbe {
    fn exit(&mut self, sim: &Sim, _: Span) {
        if self.spans_ended == self.span_index {
            self.snapshot = sim.snapshot().ok();
        }
        self.spans_ended += 1;
    }
}

/// Names the first system or hook after which the games differ, and moves the differences that it made to the front.
pub(super) fn find_writer(
    left: &mut Rerun,
    right: &mut Rerun,
    mut differences: Vec<Difference>,
) -> (Option<String>, Vec<Difference>) {
    for _ in 0..ATTEMPTS {
        let left_trace = left.trace(Box::new(Sim::hash));
        let right_trace = right.trace(Box::new(Sim::hash));
        let Some(span) = left_trace.iter().zip(&right_trace).position(|(left, right)| left != right) else { continue };

        // What differs just after that span is the cause. What differs only later is an effect.
        let causes = match (left.state_after_span(span), right.state_after_span(span)) {
            (Some(left), Some(right)) => left.diff(&right),
            _ => Vec::new(),
        };

        // A rerun may give other values than the first run, which are the ones to show. So it only sets the order.
        let (mut ordered, effects): (Vec<_>, Vec<_>) =
            differences.drain(..).partition(|seen| causes.iter().any(|cause| is_same_field(seen, cause)));
        ordered.extend(effects);
        return (Some(left_trace[span].0.clone()), ordered);
    }

    // The fault did not show again, so blame whatever first writes to the first thing that differed.
    let Some(first) = differences.first() else { return (None, differences) };
    let writer = first_to_write(left, first).or_else(|| first_to_write(right, first));
    (writer, differences)
}

fn is_same_field(a: &Difference, b: &Difference) -> bool {
    a.entity == b.entity && a.owner == b.owner && a.field == b.field
}

/// Names the first span that changes the component or resource in which `difference` lies.
fn first_to_write(rerun: &mut Rerun, difference: &Difference) -> Option<String> {
    let entity = difference.entity;
    let owner = difference.owner.clone();
    rerun.sim.restore(rerun.before);
    let untouched = hash_owner(rerun.sim, entity, &owner);

    let trace = rerun.trace(Box::new(move |sim| hash_owner(sim, entity, &owner)));
    let (name, _) = trace.into_iter().find(|(_, hash)| *hash != untouched)?;
    Some(name)
}

/// Hashes one component of an entity, or one resource.
fn hash_owner(sim: &Sim, entity: Option<Entity>, owner: &str) -> u64 {
    let registered = match entity {
        Some(entity) => sim.component_value(entity, owner),
        None => sim.resource_value(owner).map(Some),
    };
    // An owner that is not registered is a script.
    let value = registered.unwrap_or_else(|_| Some(sim.resource::<Scripts>().describe(entity)));
    let exists = entity.is_none_or(|entity| sim.world.contains(entity));
    StateHasher::digest(&(exists, value))
}

/// The component or resource that, saved and loaded alone, changes how the tick goes.
pub(super) fn find_lossy_state(rerun: &mut Rerun) -> Option<Arc<str>> {
    let keys = rerun.sim.state_keys();
    // No state has an empty key, so this reloads nothing.
    let expected = rerun.hash_after_reloading("");
    keys.into_iter().find(|key| rerun.hash_after_reloading(key) != expected)
}
