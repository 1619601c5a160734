//! Measures a value, for the limits on its size and for what it costs to copy.

use std::collections::BTreeMap;

use rhai::{Dynamic, EvalAltResult, FnPtr, Position};

use super::Val;
use crate::fault::RhaiResult;
use crate::limits::{Limits, MAX_VARIABLE_NESTING, NESTING_LIMIT_NAME};
use crate::meter::{self, Exceeded, Metered, bytes_work};

/// Measuring stops at this many items. Lists can share their items, and so be far larger than the memory.
const MAX_MEASURED_ITEMS: usize = 1 << 24;

/// The work of copying a part of a value, and its bytes, besides those of its contents.
#[derive(Clone, Copy, Default)]
struct Price {
    work: u64,
    bytes: u64,
}

const ITEM: Price = Price { work: 10, bytes: 24 };
const ENTRY: Price = Price { work: 40, bytes: 80 };
const LIST: Price = Price { work: 80, bytes: 64 };
/// A map's first node has room for eleven entries.
const MAP: Price = Price { work: 120, bytes: 480 };
/// The interpreter keeps a vector or an entity in a box.
const BOXED: Price = Price { work: 50, bytes: 48 };
/// A box, and a list of its curried arguments.
const FUNCTION: Price = Price { work: 250, bytes: 160 };
const TEXT: Price = Price { work: 5, bytes: 48 };

/// Totals over a value and all that is nested in it. What is shared counts each time, as it would in a save.
#[derive(Clone, Copy, Default)]
pub(crate) struct ValueSize {
    /// Array items.
    items: usize,
    /// Map entries.
    entries: usize,
    text_bytes: usize,
    blob_bytes: usize,
    depth: usize,
    longest_text: usize,
    /// What no limit on size counts: keys, containers, and the arguments curried into a function.
    overhead: Price,
}

/// How the variables that closures have captured are measured.
pub(crate) enum Captures {
    /// Not at all, as a copy of a closure shares them.
    Skip,
    /// Each once.
    Once {
        /// The height of each that has been seen, by its address. It is `None` while that one is being measured.
        heights: BTreeMap<usize, Option<usize>>,
        /// Those that were reached from within themselves. Every cycle has one of them.
        cycles: Vec<Dynamic>,
    },
    /// As often as they are reached, which is what printing does. A closure that has captured itself is too deep.
    Each,
}

impl Captures {
    pub fn once() -> Self {
        Self::Once { heights: BTreeMap::new(), cycles: Vec::new() }
    }

    /// The variables at which measuring has come full circle.
    pub fn into_cycles(self) -> Vec<Dynamic> {
        if let Self::Once { cycles, .. } = self { cycles } else { Vec::new() }
    }
}

/// What identifies a captured variable. It is `None` for any other value, and for one that is being changed right now.
#[inline]
pub(crate) fn address_of_captured(value: &Dynamic) -> Option<usize> {
    if !value.is_shared() {
        return None;
    }
    value.read_lock::<Dynamic>().map(|inner| std::ptr::from_ref::<Dynamic>(&inner).addr())
}

impl ValueSize {
    #[inline]
    pub fn of(value: &Val) -> Self {
        let mut size = Self::default();
        size.add(value);
        size
    }

    pub fn of_list(items: &[Val]) -> Self {
        let mut size = Self::default();
        size.add_list(items, 0);
        size
    }

    /// The size of a copy of `value`.
    pub fn of_dynamic(value: &Dynamic) -> Self {
        let mut size = Self::default();
        size.add_variable(value, &mut Captures::Skip);
        size
    }

    /// Counts one more value.
    #[inline]
    pub fn add(&mut self, value: &Val) {
        self.add_at(value, 0);
    }

    /// Counts one more entry of a map.
    #[inline]
    pub fn add_entry(&mut self, key: &str, value: &Val) {
        self.add_key(key);
        self.add_at(value, 1);
    }

    /// Counts one more of the interpreter's values, and looks inside it even if a closure has captured it.
    pub fn add_variable(&mut self, value: &Dynamic, captures: &mut Captures) {
        if value.is_shared()
            && matches!(captures, Captures::Skip)
            && let Some(inner) = value.read_lock::<Dynamic>()
        {
            self.add_dynamic(&inner, 0, captures);
        } else {
            self.add_dynamic(value, 0, captures);
        }
    }

    /// Counts `count` more items of an array, each of which has the size `item`.
    pub fn add_items(&mut self, item: &Self, count: usize) {
        let add = |total: &mut usize, each: usize| *total = total.saturating_add(each.saturating_mul(count));
        add(&mut self.items, 1 + item.items);
        add(&mut self.entries, item.entries);
        add(&mut self.text_bytes, item.text_bytes);
        add(&mut self.blob_bytes, item.blob_bytes);
        self.depth = self.depth.max(item.depth + 1);
        self.overhead.work = self.overhead.work.saturating_add(item.overhead.work.saturating_mul(count as u64));
        self.overhead.bytes = self.overhead.bytes.saturating_add(item.overhead.bytes.saturating_mul(count as u64));
    }

    #[inline]
    fn add_at(&mut self, value: &Val, depth: usize) {
        match value {
            Val::Unit | Val::Bool(_) | Val::Int(_) | Val::Float(_) | Val::Char(_) => {}
            Val::Text(text) => self.add_text(text.len()),
            Val::List(_) | Val::Map(_) | Val::Bytes(_) | Val::Foreign(_) => self.add_container(value, depth),
            _ => self.add_overhead(BOXED),
        }
    }

    fn add_container(&mut self, value: &Val, depth: usize) {
        if self.items + self.entries > MAX_MEASURED_ITEMS {
            return;
        }
        match value {
            Val::List(items) => self.add_list(items, depth),
            Val::Map(map) => {
                self.enter(MAP, depth);
                for (key, value) in map.iter() {
                    self.add_key(key);
                    self.add_at(value, depth + 1);
                }
            }
            Val::Bytes(bytes) => self.add_blob(bytes.len()),
            Val::Foreign(foreign) => _ = self.add_dynamic(&foreign.0, depth, &mut Captures::Skip),
            _ => {}
        }
    }

    fn add_list(&mut self, items: &[Val], depth: usize) {
        self.enter(LIST, depth);
        self.items += items.len();
        for item in items {
            self.add_at(item, depth + 1);
        }
    }

    /// Returns how many levels lie below `value`.
    #[inline]
    fn add_dynamic(&mut self, value: &Dynamic, depth: usize, captures: &mut Captures) -> usize {
        if value.is_int() || value.is_float() || value.is_bool() {
            return 0;
        }
        self.add_dynamic_contents(value, depth, captures)
    }

    fn add_dynamic_contents(&mut self, value: &Dynamic, depth: usize, captures: &mut Captures) -> usize {
        if self.is_too_deep() || self.items + self.entries > MAX_MEASURED_ITEMS {
            return 0;
        }
        let mut below = 0;
        if value.is_shared() {
            return self.add_captured(value, depth, captures);
        } else if value.is_variant() {
            self.add_overhead(BOXED);
        } else if let Ok(text) = value.as_immutable_string_ref() {
            self.add_text(text.len());
        } else if let Ok(items) = value.as_array_ref() {
            self.enter(LIST, depth);
            self.items += items.len();
            for item in items.iter() {
                below = below.max(1 + self.add_dynamic(item, depth + 1, captures));
            }
        } else if let Ok(map) = value.as_map_ref() {
            self.enter(MAP, depth);
            for (key, value) in map.iter() {
                self.add_key(key);
                below = below.max(1 + self.add_dynamic(value, depth + 1, captures));
            }
        } else if let Ok(bytes) = value.as_blob_ref() {
            self.add_blob(bytes.len());
        } else if let Some(function) = value.read_lock::<FnPtr>() {
            below = self.add_curried(function.curry(), depth, captures);
        }
        below
    }

    /// Curried arguments are copied with their function, but have never counted towards the size of what holds it.
    fn add_curried(&mut self, arguments: &[Dynamic], depth: usize, captures: &mut Captures) -> usize {
        self.enter(FUNCTION, depth);
        // Closures can share what they capture, so printing them can take far more steps than there are values.
        if self.overhead.work > MAX_MEASURED_ITEMS as u64 * ITEM.work {
            self.depth = self.depth.max(MAX_VARIABLE_NESTING + 1);
        }
        let mut curried =
            Self { depth: self.depth, overhead: self.overhead, items: arguments.len(), ..Self::default() };
        let mut below = 0;
        for argument in arguments {
            below = below.max(1 + curried.add_dynamic(argument, depth + 1, captures));
        }
        self.depth = curried.depth;
        self.overhead = Price { work: curried.copy_work(), bytes: curried.memory() };
        below
    }

    fn add_captured(&mut self, value: &Dynamic, depth: usize, captures: &mut Captures) -> usize {
        // One that is being changed right now is measured another time.
        let (Some(address), Some(inner)) = (address_of_captured(value), value.read_lock::<Dynamic>()) else { return 0 };
        match captures {
            Captures::Skip => return 0,
            Captures::Each => {}
            Captures::Once { heights, cycles } => {
                if let Some(&seen) = heights.get(&address) {
                    if seen.is_none() {
                        cycles.push(value.clone());
                    }
                    let height = seen.unwrap_or(0);
                    self.depth = self.depth.max(depth + height);
                    return height;
                }
                heights.insert(address, None);
            }
        }
        let height = self.add_dynamic(&inner, depth, captures);
        if let Captures::Once { heights, .. } = captures {
            heights.insert(address, Some(height));
        }
        height
    }

    #[inline]
    fn enter(&mut self, container: Price, depth: usize) {
        self.add_overhead(container);
        self.depth = self.depth.max(depth);
    }

    #[inline]
    fn add_key(&mut self, key: &str) {
        self.entries += 1;
        self.add_overhead(Price { work: bytes_work(key.len()), bytes: key.len() as u64 });
    }

    #[inline]
    fn add_text(&mut self, bytes: usize) {
        self.add_overhead(TEXT);
        self.text_bytes = self.text_bytes.saturating_add(bytes);
        self.longest_text = self.longest_text.max(bytes);
    }

    fn add_blob(&mut self, bytes: usize) {
        self.add_overhead(LIST);
        self.blob_bytes = self.blob_bytes.saturating_add(bytes);
    }

    #[inline]
    fn add_overhead(&mut self, price: Price) {
        self.overhead.work += price.work;
        self.overhead.bytes += price.bytes;
    }

    pub fn is_too_deep(&self) -> bool {
        self.depth > MAX_VARIABLE_NESTING
    }

    /// The bytes of its strings and blobs.
    pub fn data_bytes(&self) -> u64 {
        self.text_bytes as u64 + self.blob_bytes as u64
    }

    /// The bytes that it would take if it shared nothing.
    #[inline]
    pub fn memory(&self) -> u64 {
        self.items as u64 * ITEM.bytes + self.entries as u64 * ENTRY.bytes + self.data_bytes() + self.overhead.bytes
    }

    /// The work of measuring it, copying it and dropping the copy.
    #[inline]
    pub fn copy_work(&self) -> u64 {
        self.parts_work() + bytes_work(self.text_bytes) + bytes_work(self.blob_bytes)
    }

    /// The work of visiting all its parts.
    #[inline]
    pub fn scan_work(&self) -> u64 {
        self.parts_work() / 4
    }

    #[inline]
    fn parts_work(&self) -> u64 {
        self.items as u64 * ITEM.work + self.entries as u64 * ENTRY.work + self.overhead.work
    }

    /// Charges for a copy, which the hook then holds.
    #[inline]
    pub fn charge_copy(&self) -> Metered {
        self.charge_made(self.copy_work())
    }

    /// Charges for a value that it took `work` to make.
    #[inline]
    pub fn charge_made(&self, work: u64) -> Metered {
        if self.is_too_deep() {
            return Err(meter::trip(Exceeded::Nesting));
        }
        meter::saw_text(self.longest_text);
        meter::hold(work, self.memory())
    }

    /// Fails with Rhai's own error if a total exceeds its limit.
    #[inline]
    pub fn check(&self, limits: &Limits, position: Position) -> RhaiResult<()> {
        let exceeded = if self.text_bytes > limits.string_bytes {
            return Err(text_too_long(position));
        } else if self.is_too_deep() {
            NESTING_LIMIT_NAME
        } else if self.items.saturating_add(self.blob_bytes) > limits.items {
            return Err(too_many_items(position));
        } else if self.entries > limits.items {
            "Size of object map"
        } else {
            return Ok(());
        };
        Err(EvalAltResult::ErrorDataTooLarge(exceeded.into(), position).into())
    }

    /// Checks and charges for an array that this item brings to `length`. To keep a loop of pushes linear, `measure`
    /// is asked for the size of the whole array only when its length is a power of two.
    pub fn check_push(
        &self,
        length: usize,
        measure: impl FnOnce() -> Self,
        limits: &Limits,
        position: Position,
    ) -> RhaiResult<()> {
        let mut size = Self::default();
        if length.is_power_of_two() {
            size = measure();
        } else {
            size.add_items(self, 1);
        }
        meter::hold(size.scan_work(), ITEM.bytes).map_err(|limit| limit.at(position))?;
        if length > limits.items {
            return Err(too_many_items(position));
        }
        size.check(limits, position)
    }
}

#[cold]
pub(crate) fn text_too_long(position: Position) -> Box<EvalAltResult> {
    EvalAltResult::ErrorDataTooLarge("Length of string".into(), position).into()
}

#[cold]
pub(crate) fn too_many_items(position: Position) -> Box<EvalAltResult> {
    EvalAltResult::ErrorDataTooLarge("Size of array/BLOB".into(), position).into()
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
