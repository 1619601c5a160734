//! Where a tick's time goes.

use std::time::{Duration, Instant};

use tickstone_sim::{Probe, Sim, Span};

/// Adds up the time of each system and of each script's hooks. A system's time includes the hooks that it calls.
#[derive(Default)]
pub(crate) struct Profile {
    /// In the order that they first ran.
    pub(crate) systems: Vec<Cost>,
    /// Named `script.hook`.
    pub(crate) hooks: Vec<Cost>,
    open: Vec<Instant>,
}

pub(crate) struct Cost {
    pub(crate) name: String,
    pub(crate) calls: u64,
    pub(crate) time: Duration,
}

impl Probe for Profile {
    #[allow(clippy::disallowed_methods, reason = "a probe only watches")]
    fn enter(&mut self, _: &Sim, _: Span) {
        self.open.push(Instant::now());
    }

    fn exit(&mut self, _: &Sim, span: Span) {
        let Some(time) = self.open.pop().map(|start| start.elapsed()) else { return };
        let (costs, [first, dot, last]) = match span {
            Span::Hook { script, hook, .. } => (&mut self.hooks, [script, ".", hook]),
            Span::System(name) => (&mut self.systems, [name, "", ""]),
            _ => (&mut self.systems, ["commands", "", ""]),
        };
        let is_it = |cost: &Cost| cost.name.strip_prefix(first).and_then(|rest| rest.strip_prefix(dot)) == Some(last);
        let place = costs.iter().position(is_it).unwrap_or_else(|| {
            costs.push(Cost { name: [first, dot, last].concat(), calls: 0, time: Duration::ZERO });
            costs.len() - 1
        });
        costs[place].calls += 1;
        costs[place].time += time;
    }
}
