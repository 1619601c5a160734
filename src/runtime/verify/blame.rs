//! Finding the system or script hook that made a tick diverge, by running the tick again under a probe.

use hecs::Entity;
use tickstone_data::Diagnostic;
use tickstone_script::Scripts;
use tickstone_sim::{Command, Difference, Probe, Sim, Snapshot, Span, StateHasher};

/// A fault need not show every time: two entries of a small hash map fall in the same order in half of all runs.
const ATTEMPTS: usize = 8;

/// Hashes the game, or a part of it.
type HashFunction = Box<dyn Fn(&Sim) -> u64>;

/// All that is known of the writer when games differ before their first tick.
pub(super) const WRITTEN_AT_START: &str = "it was written as the level loaded, or by an `on_start`";

/// A game that can run the tick in question again, in this process or in another.
pub(super) trait Rerun {
    /// Runs the tick, and returns each span's name with the game's hash when it ended.
    fn trace(&mut self) -> Vec<(String, u64)>;

    /// The game in the middle of the tick, when the span with this index in a trace ended.
    fn state_after_span(&mut self, span_index: usize) -> Option<Sim>;

    /// Names the first span that changes a component or script of an entity, or else a resource.
    fn first_to_write(&mut self, entity: Option<Entity>, owner: &str) -> Option<String>;
}

/// A game in this process, and what it needs to run the tick again.
pub(super) struct LocalRerun<'a> {
    pub(super) sim: &'a mut Sim,
    pub(super) before: &'a Snapshot,
    pub(super) commands: &'a [Command],
}

impl Rerun for LocalRerun<'_> {
    fn trace(&mut self) -> Vec<(String, u64)> {
        self.trace_with(Box::new(Sim::hash))
    }

    fn state_after_span(&mut self, span_index: usize) -> Option<Sim> {
        let snapshot = self.run_with(SnapshotProbe { span_index, spans_ended: 0, snapshot: None }).snapshot?;
        let mut state = Sim::new(self.sim.registry().clone(), 0);
        state.restore(&snapshot);
        Some(state)
    }

    fn first_to_write(&mut self, entity: Option<Entity>, owner: &str) -> Option<String> {
        self.sim.restore(self.before);
        let untouched = hash_owner(self.sim, entity, owner);

        let owner = owner.to_owned();
        let trace = self.trace_with(Box::new(move |sim| hash_owner(sim, entity, &owner)));
        let (name, _) = trace.into_iter().find(|(_, hash)| *hash != untouched)?;
        Some(name)
    }
}

impl LocalRerun<'_> {
    fn run_with<P: Probe>(&mut self, probe: P) -> P {
        self.sim.restore(self.before);
        self.sim.probed(probe, |sim| sim.step(self.commands))
    }

    fn trace_with(&mut self, hash: HashFunction) -> Vec<(String, u64)> {
        self.run_with(TraceProbe { hash, trace: Vec::new() }).trace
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
    left: &mut dyn Rerun,
    right: &mut dyn Rerun,
    mut differences: Vec<Difference>,
) -> (Option<String>, Vec<Difference>) {
    for _ in 0..ATTEMPTS {
        let left_trace = left.trace();
        let right_trace = right.trace();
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
    let writer =
        left.first_to_write(first.entity, &first.owner).or_else(|| right.first_to_write(first.entity, &first.owner));
    (writer, differences)
}

fn is_same_field(a: &Difference, b: &Difference) -> bool {
    a.entity == b.entity && a.owner == b.owner && a.field == b.field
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

/// Adds a note of the component or resource that, saved and loaded alone, changes how the tick goes.
pub(super) fn note_lossy_state(problem: Diagnostic, rerun: &mut LocalRerun) -> Diagnostic {
    let keys = rerun.sim.state_keys();
    // No state has an empty key, so this reloads nothing.
    let expected = rerun.hash_after_reloading("");
    match keys.into_iter().find(|key| rerun.hash_after_reloading(key) != expected) {
        Some(key) => problem.note(format!("{key} is not the same after a save, though all that it serialises is")),
        None => problem,
    }
}
