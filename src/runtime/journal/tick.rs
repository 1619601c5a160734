//! One entry of the journal.

use tickstone_data::Diagnostic;
use tickstone_sim::{Command, Sim};

/// What went into one tick, and the hash after it.
#[derive(Clone)]
pub(crate) struct RecordedTick {
    pub(crate) commands: Vec<Command>,
    pub(crate) hash: u64,
}

impl RecordedTick {
    /// Fails unless `sim`, which has just run this tick, has its hash.
    pub(crate) fn check(&self, sim: &Sim) -> Result<(), Diagnostic> {
        let hash = sim.hash();
        if hash == self.hash {
            return Ok(());
        }
        Err(Diagnostic::error(format!("the game diverged at tick {}", sim.time.tick - 1))
            .note(format!("the hash was {:016x}, and is now {hash:016x}", self.hash))
            .help("`verify` finds a system or script that does not repeat itself"))
    }
}
