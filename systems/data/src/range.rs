//! Range checks for numbers from files and scripts.

use std::ops::RangeInclusive;

use crate::{Value, ValueError};

/// The greatest length, in any unit, that a file or a script may give.
pub const MAX_LENGTH: f32 = 100_000.0;

pub fn flaw(field: &str, problem: impl std::fmt::Display) -> ValueError {
    ValueError::new(format!("\"{field}\" {problem}")).inside(field)
}

/// Refuses a value outside `range`, and NaN.
pub fn within(field: &str, value: f32, range: RangeInclusive<f32>) -> Result<(), ValueError> {
    if range.contains(&value) {
        return Ok(());
    }
    Err(flaw(field, format!("cannot be {value}")).help(format!(
        "give a number from {} to {}",
        range.start(),
        range.end()
    )))
}

/// The value as numbers, if it is one or a list of them.
pub fn numbers(value: &Value) -> Option<Vec<f32>> {
    value.to::<f32>().map(|number| vec![number]).or_else(|_| value.to()).ok()
}
