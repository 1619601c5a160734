//! How the hooks of one tick share its budget.

use super::account::{Allowance, Spent, run};
use super::prices::{FAILURE, INTERPRETED_OPERATION};
use crate::limits::Limits;

/// The work of calling a hook that does nothing.
const HOOK: u64 = 200;

/// The least that a hook gets from the reserve: enough for a few hundred operations.
const SMALLEST_SHARE: u64 = 10_000;

/// What the hooks of this tick have used.
#[derive(Clone, Copy, Default)]
pub(crate) struct TickUsage {
    pub work: u64,
    /// Bytes in the messages, entities and text that they have made.
    pub kept: u64,
    /// Bytes put into fields and timers since those were last measured.
    pub stored: u64,
    /// Whether a hook has found nothing left.
    pub has_refused: bool,
}

impl TickUsage {
    /// What the next hook may use, in a game with so many instances.
    ///
    /// Once runaways have spent the tick's budget, each hook still gets a share of a reserve, so that the modest
    /// scripts that happen to come after them are not stopped too.
    #[inline]
    pub fn allowance(self, limits: &Limits, instances: usize) -> Allowance {
        let call_work = limits.work.saturating_add(limits.operations.saturating_mul(INTERPRETED_OPERATION));
        let budget = call_work.saturating_add(call_work / 2);
        let reserve = call_work / 2;

        let mut tick_work = budget.saturating_sub(self.work);
        if tick_work < reserve {
            // Each may also have to be reported.
            let share = (reserve / instances.max(1) as u64).saturating_sub(HOOK + FAILURE).max(SMALLEST_SHARE);
            let reserve_left = budget.saturating_add(reserve).saturating_sub(self.work);
            tick_work = tick_work.max(share.min(reserve_left));
        }
        // The same goes for memory.
        let memory_reserve = limits.memory_bytes / 4;
        let reserve_left = limits.memory_bytes.saturating_add(memory_reserve).saturating_sub(self.kept);
        let memory = limits.memory_bytes.saturating_sub(self.kept).max(reserve_left / 16);
        Allowance { call_work, tick_work, memory }
    }

    #[inline]
    pub fn add(&mut self, spent: Spent, allowance: Allowance) {
        // A charge that is refused comes before the job, so the part above the allowance was never used.
        let work = spent.work.min(allowance.call_work).min(allowance.tick_work);
        self.work = self.work.saturating_add(HOOK).saturating_add(work);
        self.kept = self.kept.saturating_add(spent.kept.min(allowance.memory));
        self.stored = self.stored.saturating_add(spent.stored);
    }
}

/// Runs `job` on an account of its own. Use it for what is cached, which must cost the hook that asks for it nothing.
pub(crate) fn isolated<R>(limits: &Limits, job: impl FnOnce() -> R) -> R {
    let (result, _) = run(TickUsage::default().allowance(limits, 1), job);
    result
}
