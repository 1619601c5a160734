//! Charging the engine's work to the script that asked for it.
//!
//! Code whose cost depends on its arguments, or on the size of the game, says how much it does. While a script runs,
//! that goes to the script's budget; at any other time it is ignored. A charge decides where a runaway script is
//! stopped, so it may depend only on the game's state: never on a cache, a capacity, a type's size or the clock.

use tickstone_data::{Diagnostic, Value};

use crate::Sim;
use crate::accounts::{Meter, VALUE_BYTES, Work, value_bytes};

impl Sim {
    /// Sends charges to `meter` from now on, and returns the meter that had them.
    #[doc(hidden)]
    #[inline]
    pub fn set_meter(&mut self, meter: Option<Meter>) -> Option<Meter> {
        self.meter.replace(meter)
    }

    /// The meter that has the charges now.
    #[doc(hidden)]
    pub fn meter(&self) -> Option<Meter> {
        self.meter.get()
    }

    /// Sends the charges of `read` to the `meter` of the player's side. The game's own accounts stay as they were.
    #[doc(hidden)]
    pub fn read_metered<R>(&self, meter: Option<Meter>, read: impl FnOnce() -> R) -> R {
        let (outer, growth) = (self.meter.replace(meter), self.growth.get());
        let result = read();
        self.meter.set(outer);
        self.growth.set(growth);
        result
    }

    /// Whether anything is being charged, for a caller that has to count before it can charge.
    #[doc(hidden)]
    #[inline]
    pub fn is_metered(&self) -> bool {
        self.meter.get().is_some()
    }

    /// Charges for `count` steps. A script that cannot afford them is stopped when its present call returns.
    #[doc(hidden)]
    #[inline]
    pub fn charge(&self, work: Work, count: usize) {
        if let Some(meter) = self.meter.get() {
            meter((work as u64).saturating_mul(count as u64), 0);
        }
    }

    /// Charges for memory that outlasts the call.
    #[doc(hidden)]
    #[inline]
    pub fn charge_memory(&self, bytes: usize) {
        if let Some(meter) = self.meter.get() {
            meter(0, bytes as u64);
            self.note_growth(bytes as u64);
        }
    }

    /// Charges for making or copying a value.
    #[doc(hidden)]
    pub fn charge_copy(&self, value: &Value) {
        if self.is_metered() {
            self.charge(Work::Copy, value_bytes(value) / VALUE_BYTES);
        }
    }

    /// Charges for keeping a copy of a value.
    #[doc(hidden)]
    pub fn charge_kept(&self, value: &Value) {
        if self.is_metered() {
            self.charge_memory(value_bytes(value));
        }
    }

    /// Charges for looking among `candidates` names for one that `word` may be a misspelling of.
    #[doc(hidden)]
    pub fn charge_suggestion(&self, word: &str, candidates: usize) {
        // Two words are compared letter by letter, and long ones not at all.
        let letters = word.len().min(64);
        self.charge(Work::Scan, candidates.saturating_mul(20 + letters * letters / 2));
    }

    /// Fails if the charges so far are over the budget. Call it between charging for a long job and doing it.
    #[doc(hidden)]
    pub fn check_budget(&self) -> Result<(), Diagnostic> {
        if self.is_over_budget() {
            return Err(Diagnostic::error("this is more than a script may ask for at once"));
        }
        Ok(())
    }

    /// Whether the running script is about to be stopped, so that a long loop may as well end.
    #[doc(hidden)]
    #[inline]
    pub fn is_over_budget(&self) -> bool {
        self.meter.get().is_some_and(|meter| !meter(0, 0))
    }
}
