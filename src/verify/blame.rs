//! Finding who made a tick diverge, by running it again under a probe.

use std::sync::Arc;

use tickstone_sim::{Command, Difference, Probe, Sim, Snapshot, Span, StateHasher};

/// One game, and what it needs to run the tick in question again.
pub(super) struct Rerun<'a> {
    pub(super) sim: &'a mut Sim,
    pub(super) before: &'a Snapshot,
    pub(super) commands: &'a [Command],
}

impl Rerun<'_> {
    fn under<P: Probe>(&mut self, probe: P) -> P {
        self.sim.restore(self.before);
        self.sim.probed(probe, |sim| sim.step(self.commands))
    }

    /// Each span's name, and what `read` gave when it ended.
    fn trace(&mut self, read: impl Fn(&Sim) -> u64 + 'static) -> Vec<(String, u64)> {
        self.under(Trace { read: Box::new(read), readings: Vec::new() }).readings
    }

    /// The game in the middle of the tick, when the span at this place in a trace ended.
    fn stop_after(&mut self, span: usize) -> Option<Sim> {
        let snapshot = self.under(Capture { spans_to_go: Some(span), snapshot: None }).snapshot?;
        let mut then = Sim::new(self.sim.registry().clone(), 0);
        then.restore(&snapshot);
        Some(then)
    }
}

struct Trace {
    read: Box<dyn Fn(&Sim) -> u64>,
    readings: Vec<(String, u64)>,
}

impl Probe for Trace {
    fn exit(&mut self, sim: &Sim, span: Span) {
        let name = match span {
            Span::Hook { entity: Some(entity), .. } => format!("{span} on entity {}", sim.label(entity)),
            _ => span.to_string(),
        };
        self.readings.push((name, (self.read)(sim)));
    }
}

struct Capture {
    spans_to_go: Option<usize>,
    snapshot: Option<Snapshot>,
}

impl Probe for Capture {
    fn exit(&mut self, sim: &Sim, _: Span) {
        if self.spans_to_go == Some(0) {
            self.snapshot = sim.snapshot().ok();
        }
        self.spans_to_go = self.spans_to_go.and_then(|spans| spans.checked_sub(1));
    }
}

/// The first system or hook after which the games differ, and how they differ just then, before the difference has
/// spread. For a fault that does not show again: the first to write the first of `differences`.
pub(super) fn find_writer<'a>(
    left: &mut Rerun<'a>,
    right: &mut Rerun<'a>,
    differences: Vec<Difference>,
) -> (Option<String>, Vec<Difference>) {
    // Two entries of a small hash map fall in the same order half of the time.
    const ATTEMPTS: usize = 8;
    for _ in 0..ATTEMPTS {
        let traces = [&mut *left, &mut *right].map(|rerun| rerun.trace(Sim::hash));
        let Some(span) = traces[0].iter().zip(&traces[1]).position(|(left, right)| left != right) else { continue };
        let at_source = left.stop_after(span).zip(right.stop_after(span)).map(|(left, right)| left.diff(&right));
        let is_same_field =
            |a: &Difference, b: &Difference| (a.entity, &a.owner, &a.field) == (b.entity, &b.owner, &b.field);
        // The values of the first run are the ones to show, so the rerun only chooses among its differences.
        let (mut causes, effects): (Vec<_>, Vec<_>) = differences
            .into_iter()
            .partition(|seen| at_source.iter().flatten().any(|cause| is_same_field(seen, cause)));
        causes.extend(effects);
        return (Some(traces[0][span].0.clone()), causes);
    }
    let writer =
        differences.first().and_then(|first| [left, right].into_iter().find_map(|rerun| first_to_write(rerun, first)));
    (writer, differences)
}

fn first_to_write(rerun: &mut Rerun, difference: &Difference) -> Option<String> {
    let (entity, owner) = (difference.entity, difference.owner.clone());
    let read = move |sim: &Sim| {
        let named = match entity {
            Some(entity) => sim.component_value(entity, &owner).ok(),
            None => sim.resource_value(&owner).ok().map(Some),
        };
        let exists = entity.is_none_or(|entity| sim.world.contains(entity));
        StateHasher::digest(&(
            exists,
            named.unwrap_or_else(|| Some(sim.resource::<tickstone_script::Scripts>().describe(entity))),
        ))
    };
    rerun.sim.restore(rerun.before);
    let untouched = read(rerun.sim);
    rerun.trace(read).into_iter().find(|(_, reading)| *reading != untouched).map(|(name, _)| name)
}

/// The component or resource that, saved and loaded alone, changes how the tick goes.
pub(super) fn find_lossy_state(rerun: &mut Rerun) -> Option<Arc<str>> {
    let keys = rerun.sim.state_keys();
    let mut hash_with = |key: &str| {
        rerun.sim.restore(rerun.before);
        rerun.sim.reload_state(key).ok()?;
        rerun.sim.step(rerun.commands);
        Some(rerun.sim.hash())
    };
    let straight = hash_with("");
    keys.into_iter().find(|key| hash_with(key) != straight)
}
