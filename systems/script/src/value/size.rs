//! Measures a value the way Rhai does, so that lowered code can enforce the same limits.

use rhai::{EvalAltResult, Position};

use super::Val;
use crate::fault::RhaiResult;
use crate::limits::{Limits, MAX_VARIABLE_NESTING, NESTING_LIMIT_NAME};

/// Totals over a value and all that is nested in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct ValueSize {
    /// Array items. Rhai counts the bytes of a blob here too.
    items: usize,
    /// Map entries.
    entries: usize,
    /// Bytes of text.
    bytes: usize,
    depth: usize,
}

impl ValueSize {
    pub fn of(value: &Val) -> Self {
        match value {
            Val::Text(text) => Self { bytes: text.len(), ..Self::default() },
            Val::Bytes(bytes) => Self { items: bytes.len(), ..Self::default() },
            Val::List(items) => Self::of_list(items),
            Val::Map(map) => {
                let mut size = Self::default();
                for value in map.values() {
                    size.add_entry(value);
                }
                size
            }
            _ => Self::default(),
        }
    }

    pub fn of_list(items: &[Val]) -> Self {
        let mut size = Self::default();
        for item in items {
            size.add_item(item);
        }
        size
    }

    /// Counts one more item of an array.
    #[inline]
    pub fn add_item(&mut self, item: &Val) {
        self.items += 1;
        self.add_contents(item);
    }

    /// Counts one more entry of a map.
    #[inline]
    pub fn add_entry(&mut self, value: &Val) {
        self.entries += 1;
        self.add_contents(value);
    }

    #[inline]
    fn add_contents(&mut self, value: &Val) {
        if !value.has_size() {
            return;
        }
        let inner = Self::of(value);
        self.items += inner.items;
        self.entries += inner.entries;
        self.bytes += inner.bytes;
        self.depth = self.depth.max(inner.depth + 1);
    }

    /// Fails with Rhai's own error if a total exceeds its limit.
    pub fn check(self, limits: &Limits, position: Position) -> RhaiResult<()> {
        let exceeded = if self.bytes > limits.string_bytes {
            "Length of string"
        } else if self.depth > MAX_VARIABLE_NESTING {
            NESTING_LIMIT_NAME
        } else if self.items > limits.items {
            "Size of array/BLOB"
        } else if self.entries > limits.items {
            "Size of object map"
        } else {
            return Ok(());
        };
        Err(EvalAltResult::ErrorDataTooLarge(exceeded.into(), position).into())
    }
}

impl Val {
    /// Whether the size limits apply to its type.
    #[inline]
    pub(crate) fn has_size(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Bytes(_) | Self::List(_) | Self::Map(_))
    }

    /// Whether storing it in a field could exceed the instance's limits, or leave something that cannot be saved.
    #[inline]
    pub(crate) fn needs_validation(&self) -> bool {
        const SHORT_TEXT_BYTES: usize = 64;
        match self {
            Self::Text(text) => text.len() > SHORT_TEXT_BYTES,
            Self::Bytes(_) | Self::List(_) | Self::Map(_) | Self::Foreign(_) => true,
            _ => false,
        }
    }
}
