//! Range checks for numbers that come from files and scripts.

use std::ops::RangeInclusive;

use crate::{Value, ValueError};

/// The greatest length, in any unit, that a file or a script may give.
pub const MAX_LENGTH: f32 = 100_000.0;

/// An error located at `field`, whose message is the field's name followed by `problem`.
pub fn field_error(field: &str, problem: &str) -> ValueError {
    ValueError::new(format!("\"{field}\" {problem}")).inside(field)
}

/// Refuses a value outside `range`, and NaN.
pub fn within(field: &str, value: f32, range: RangeInclusive<f32>) -> Result<(), ValueError> {
    if range.contains(&value) {
        return Ok(());
    }
    let help = format!("give a number from {} to {}", range.start(), range.end());
    Err(field_error(field, &format!("cannot be {value}")).help(help))
}

/// Checks each of a field's numbers with [`within`], and stops at the first that fails.
pub fn all_within(field: &str, values: &[f32], range: RangeInclusive<f32>) -> Result<(), ValueError> {
    for &value in values {
        within(field, value, range.clone())?;
    }
    Ok(())
}

/// Reads a value that is either one number or a list of numbers.
pub fn numbers(value: &Value) -> Option<Vec<f32>> {
    if let Ok(number) = value.to::<f32>() {
        return Some(vec![number]);
    }
    value.to::<Vec<f32>>().ok()
}
