//! How a native function charges the script that called it.

use super::account::{keep, spend};
use crate::fault::Outcome;

/// Counts work that a native function is about to do, in nanoseconds of a release build.
///
/// Every call is already charged for the sizes of its arguments and its result. Use this for work that grows with
/// something else, such as the number of entities. Estimate it from the game's state alone, and never from a clock or a
/// cache. Outside a script it does nothing.
///
/// # Errors
/// If the script cannot afford it. The script is then stopped, whatever the function does with the error.
pub fn charge(work: u64) -> Outcome<()> {
    Ok(spend(work)?)
}

/// Like [`charge`], for bytes that stay allocated after the call.
///
/// # Errors
/// If the script cannot afford them.
pub fn charge_memory(bytes: u64) -> Outcome<()> {
    Ok(keep(bytes)?)
}
