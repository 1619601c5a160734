//! Gives back the memory of values that a hook has dropped.
//!
//! The meter is told when a value is made, but not when it is freed. So a function or a loop that has made a lot
//! measures its variables, and whatever else it has made is gone.

use super::account::{held, set_held};
use super::watched::CaptureMark;
use super::{Metered, spend};
use crate::value::ValueSize;

/// The bytes that are made before the first measurement.
const FIRST_STEP: u64 = 4 << 20;

/// Belongs to one call of a function, or one run of a loop.
#[derive(Clone, Copy)]
pub(crate) struct Reclaimer {
    /// What was held when it began. That may be out of its sight, in a caller's variables.
    base: u64,
    due_at: u64,
    captured: CaptureMark,
}

impl Reclaimer {
    pub const NEVER: Self = Self { base: 0, due_at: u64::MAX, captured: CaptureMark::NEVER };

    #[inline]
    pub fn start() -> Self {
        let base = held();
        Self { base, due_at: base.saturating_add(FIRST_STEP), captured: CaptureMark::now() }
    }

    #[inline]
    pub fn is_due(&self) -> bool {
        held() > self.due_at
    }

    /// `live` is the size of all its variables, and of `this`. Those that are captured must be
    /// [watched](super::watch_captured) again afterwards.
    pub fn reclaim(&mut self, live: &ValueSize) -> Metered {
        // Cycles are searched anew each time, which is only affordable at steps that grow with them.
        if self.captured.has_variables() && !self.is_due() {
            return spend(live.scan_work());
        }
        let bytes = live.memory() + self.captured.keep_only_cycles()?;
        set_held(held().min(self.base.saturating_add(bytes)));
        // The step grows with what has to be measured, so that measuring stays a fraction of the work.
        self.due_at = held().saturating_add(FIRST_STEP.max(bytes / 4));
        spend(live.scan_work())
    }
}
