//! How large a value is, by Rhai's way of counting.

use rhai::{EvalAltResult, Position};

use super::Val;
use crate::interpreter::{MAX_DEPTH, RhaiResult, TOO_NESTED};
use crate::settings::Limits;

/// Totals over a value and all that is nested in it.
#[derive(Clone, Copy, Default)]
pub(crate) struct Size {
    items: usize,
    entries: usize,
    bytes: usize,
    depth: usize,
}

impl Size {
    pub fn of(value: &Val) -> Self {
        match value {
            Val::Text(text) => Self { bytes: text.len(), ..Self::default() },
            Val::Bytes(bytes) => Self { items: bytes.len(), ..Self::default() },
            Val::List(items) => Self::of_list(items),
            Val::Map(map) => Self::of_entries(map.values()),
            _ => Self::default(),
        }
    }

    pub fn of_list(items: &[Val]) -> Self {
        items.iter().fold(Self::default(), Self::with_item)
    }

    pub fn of_entries<'a>(values: impl Iterator<Item = &'a Val>) -> Self {
        values.fold(Self::default(), |size, value| Self { entries: size.entries + 1, ..size }.holding(value))
    }

    #[inline]
    pub fn with_item(self, item: &Val) -> Self {
        Self { items: self.items + 1, ..self }.holding(item)
    }

    #[inline]
    fn holding(self, value: &Val) -> Self {
        if !value.has_size() {
            return self;
        }
        let inner = Self::of(value);
        Self {
            items: self.items + inner.items,
            entries: self.entries + inner.entries,
            bytes: self.bytes + inner.bytes,
            depth: self.depth.max(inner.depth + 1),
        }
    }

    /// Gives Rhai's error for what is beyond the limits.
    pub fn check(self, limits: &Limits, position: Position) -> RhaiResult<()> {
        let what = match self {
            Self { bytes, .. } if bytes > limits.string_bytes => "Length of string",
            Self { depth, .. } if depth > MAX_DEPTH => TOO_NESTED,
            Self { items, .. } if items > limits.items => "Size of array/BLOB",
            Self { entries, .. } if entries > limits.items => "Size of object map",
            _ => return Ok(()),
        };
        Err(EvalAltResult::ErrorDataTooLarge(what.into(), position).into())
    }
}

impl Val {
    #[inline]
    pub(crate) fn has_size(&self) -> bool {
        matches!(self, Self::Text(_) | Self::Bytes(_) | Self::List(_) | Self::Map(_))
    }

    /// Whether keeping it could take an instance beyond the limits, or leave it with what cannot be saved.
    #[inline]
    pub(crate) fn is_bulky(&self) -> bool {
        const SHORT_TEXT: usize = 64;
        match self {
            Self::Text(text) => text.len() > SHORT_TEXT,
            _ => matches!(self, Self::Bytes(_) | Self::List(_) | Self::Map(_) | Self::Foreign(_)),
        }
    }
}
