//! Rhai limits how large a value is, but not how deep, and drops one by recursion. A loop that wraps a value again and
//! again, in arrays or in closures, would exhaust the stack.

use std::collections::BTreeMap;

use rhai::{Dynamic, FnPtr};

/// How deeply a variable's arrays, maps and closures may nest.
pub(crate) const MAX_DEPTH: usize = 512;

/// Operations between two looks at the variables. A prime, so that no loop keeps step with it.
pub(super) const INSPECTION_INTERVAL: u64 = 4093;

/// Whether any of `values` nests more than [`MAX_DEPTH`] deep.
pub(super) fn any_too_deep<'a>(values: impl IntoIterator<Item = &'a Dynamic>) -> bool {
    Survey::default().highest(values, 0).is_none()
}

#[derive(Default)]
struct Survey {
    /// The height of each captured variable met, by its address: closures can share one, or capture themselves.
    captured: BTreeMap<usize, usize>,
}

impl Survey {
    /// The levels that lie below `value`, or `None` if they take `depth` past the limit.
    fn height(&mut self, value: &Dynamic, depth: usize) -> Option<usize> {
        let height = if depth > MAX_DEPTH {
            return None;
        } else if value.is_shared() {
            value.read_lock::<Dynamic>().map_or(Some(0), |inner| self.height_of_captured(&inner, depth))?
        } else if let Ok(items) = value.as_array_ref() {
            1 + self.highest(items.iter(), depth + 1)?
        } else if let Ok(map) = value.as_map_ref() {
            1 + self.highest(map.values(), depth + 1)?
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            1 + self.highest(function.curry(), depth + 1)?
        } else {
            0
        };
        (depth + height <= MAX_DEPTH).then_some(height)
    }

    fn height_of_captured(&mut self, value: &Dynamic, depth: usize) -> Option<usize> {
        let address = std::ptr::from_ref(value).addr();
        if let Some(&known) = self.captured.get(&address) {
            return Some(known);
        }
        self.captured.insert(address, 0);
        self.height(value, depth).inspect(|&height| _ = self.captured.insert(address, height))
    }

    fn highest<'a>(&mut self, values: impl IntoIterator<Item = &'a Dynamic>, depth: usize) -> Option<usize> {
        values.into_iter().try_fold(0, |highest, value| Some(self.height(value, depth)?.max(highest)))
    }
}
