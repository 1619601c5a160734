//! The limit on what scripts add to the game over many ticks: names, rows, components and the shared state.

use tickstone_sim::Sim;

use crate::limits::Limits;
use crate::meter::{self, Exceeded};
use crate::state::Scripts;
use crate::value::ValueSize;

/// Ends the running hook if it has added to a game that is over the limit. Call it as the hook returns.
#[inline]
pub(crate) fn check(sim: &mut Sim, limits: &Limits) {
    if sim.has_outgrown(limits.memory_bytes, shared_bytes) {
        meter::trip(Exceeded::GameSize);
    }
}

fn shared_bytes(sim: &Sim) -> u64 {
    let mut bytes = 0;
    for (name, value) in sim.resource::<Scripts>().shared.iter() {
        let mut size = ValueSize::default();
        size.add_entry(name, value);
        bytes += size.memory();
    }
    bytes
}
