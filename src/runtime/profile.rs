//! Measuring where a tick's time goes.

use std::time::Duration;

use tickstone_platform::Instant;
use tickstone_sim::{Probe, Sim, Span};

/// Adds up the time of each system and of each script's hooks. A system's time includes the hooks that it calls.
#[derive(Default)]
pub(crate) struct Profile {
    /// In the order that they first ran.
    pub(crate) systems: Vec<Cost>,
    /// Named `script.hook`.
    pub(crate) hooks: Vec<Cost>,
    /// When each span that is still open began, innermost last.
    start_times: Vec<Instant>,
    /// Holds a hook's name, so that measuring does not allocate for each call.
    name_buffer: String,
}

pub(crate) struct Cost {
    pub(crate) name: String,
    pub(crate) calls: u64,
    pub(crate) time: Duration,
}

impl Probe for Profile {
    #[allow(clippy::disallowed_methods, reason = "a probe only watches")]
    fn enter(&mut self, _: &Sim, _: Span) {
        self.start_times.push(Instant::now());
    }

    fn exit(&mut self, _: &Sim, span: Span) {
        let Some(start) = self.start_times.pop() else { return };
        let time = start.elapsed();
        match span {
            Span::Hook { script, hook, .. } => {
                self.name_buffer.clear();
                self.name_buffer.push_str(script);
                self.name_buffer.push('.');
                self.name_buffer.push_str(hook);
                add_call(&mut self.hooks, &self.name_buffer, time);
            }
            Span::System(name) => add_call(&mut self.systems, name, time),
            _ => add_call(&mut self.systems, "commands", time),
        }
    }
}

fn add_call(costs: &mut Vec<Cost>, name: &str, time: Duration) {
    match costs.iter_mut().find(|cost| cost.name == name) {
        Some(cost) => {
            cost.calls += 1;
            cost.time += time;
        }
        None => costs.push(Cost { name: name.to_owned(), calls: 1, time }),
    }
}
