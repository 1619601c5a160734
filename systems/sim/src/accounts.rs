//! What a `Sim` holds in order to charge scripts for work and memory.

use tickstone_data::Value;

/// The bytes that one [`Value`] counts as, besides its text.
pub(crate) const VALUE_BYTES: usize = 48;

/// Takes work, in nominal nanoseconds, and bytes that stay allocated. Returns whether the budget covers all so far.
#[doc(hidden)]
pub type Meter = fn(work: u64, bytes: u64) -> bool;

/// A kind of step, with about the nanoseconds that it takes in a release build.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Work {
    /// Passing one item in a loop.
    Scan = 5,
    /// Finding one entity, chunk or key.
    Lookup = 30,
    /// Making, copying or converting one value.
    Copy = 100,
    /// Testing one shape against another, or reading one row.
    Test = 600,
    /// Making a live object, or asking the file system.
    Build = 5_000,
}

/// What scripts have added to the game in this tick.
#[derive(Clone, Copy, Default)]
pub(crate) struct Growth {
    pub(crate) bytes: u64,
    /// Whether anything has been added since `Sim::has_outgrown` was last asked.
    pub(crate) has_grown: bool,
    pub(crate) is_census_due: bool,
    /// What this tick's last census found.
    pub(crate) is_over_limit: bool,
}

/// An estimate of a value's memory that is the same on every machine.
pub(crate) fn value_bytes(value: &Value) -> usize {
    let inner = match value {
        Value::Text(text) => text.len(),
        Value::Bytes(bytes) => bytes.len(),
        Value::List(items) => items.iter().map(value_bytes).sum(),
        Value::Map(map) => map.iter().map(|(key, member)| key.len() + value_bytes(member)).sum(),
        _ => 0,
    };
    VALUE_BYTES + inner
}
