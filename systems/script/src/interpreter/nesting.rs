//! Measures how deeply a script's variables nest.
//!
//! Rhai limits how large a value is, but not how deep, and drops one by recursion. A loop that wraps a value again and
//! again, in arrays or in closures, would exhaust the stack.

use std::collections::BTreeMap;

use rhai::{Dynamic, FnPtr};

use crate::limits::MAX_VARIABLE_NESTING;

/// Operations between two checks of the variables. It is a prime, so that a loop is not always caught at one point.
pub(super) const CHECK_INTERVAL: u64 = 4093;

/// Whether any of `values` nests more than [`MAX_VARIABLE_NESTING`] deep.
pub(super) fn any_too_deep<'a>(values: impl IntoIterator<Item = &'a Dynamic>) -> bool {
    HeightSearch::default().max_height(values, 0).is_none()
}

#[derive(Default)]
struct HeightSearch {
    /// The height of each captured variable seen, by its address. Closures can share one, or capture themselves.
    captured: BTreeMap<usize, usize>,
}

impl HeightSearch {
    /// How many levels lie below `value`, which is itself `depth` levels down. `None` means that it is too deep.
    fn height(&mut self, value: &Dynamic, depth: usize) -> Option<usize> {
        if depth > MAX_VARIABLE_NESTING {
            return None;
        }
        let height = if value.is_shared() {
            match value.read_lock::<Dynamic>() {
                Some(inner) => self.height_of_captured(&inner, depth)?,
                // It is being changed right now, and will be measured by a later check.
                None => 0,
            }
        } else if let Ok(items) = value.as_array_ref() {
            1 + self.max_height(items.iter(), depth + 1)?
        } else if let Ok(map) = value.as_map_ref() {
            1 + self.max_height(map.values(), depth + 1)?
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            1 + self.max_height(function.curry(), depth + 1)?
        } else {
            0
        };
        // A remembered height was measured from another depth, so the sum needs its own test.
        if depth + height > MAX_VARIABLE_NESTING {
            return None;
        }
        Some(height)
    }

    fn height_of_captured(&mut self, value: &Dynamic, depth: usize) -> Option<usize> {
        let address = std::ptr::from_ref(value).addr();
        if let Some(&known) = self.captured.get(&address) {
            return Some(known);
        }
        // The provisional 0 ends the search when a closure has captured itself.
        self.captured.insert(address, 0);
        let height = self.height(value, depth)?;
        self.captured.insert(address, height);
        Some(height)
    }

    fn max_height<'a>(&mut self, values: impl IntoIterator<Item = &'a Dynamic>, depth: usize) -> Option<usize> {
        let mut max = 0;
        for value in values {
            max = max.max(self.height(value, depth)?);
        }
        Some(max)
    }
}
