//! What the functions of Rhai's library cost, and what they are refused before they allocate.

use std::any::TypeId;

use rhai::{Array, Blob, Dynamic, FnPtr, Map, Position};

use super::usage;
use crate::fault::{Fault, RhaiResult};
use crate::limits::Limits;
use crate::meter::{self, bytes_work};
use crate::value::{Captures, Text, ValueSize, text_too_long, too_many_items};

/// The work of any call, besides the operation that Rhai counts for it.
const CALL: u64 = 60;

/// The work of comparing two items, besides the operation. Rhai looks `==` up anew for each pair.
const COMPARISON: u64 = 80;

/// The work of decoding, converting or formatting one byte of text.
const TEXT_BYTE: u64 = 12;

/// How the work of a function grows with its first argument. The others have been paid for as copies.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Cost {
    /// It does not.
    Constant,
    Push,
    /// It moves the items of an array along, or passes over the bytes of a string or a blob.
    Move,
    /// It visits every part, and does so much work for each byte of text.
    Scan(u64),
    /// It compares each item with a copy of its second argument.
    Search,
    /// It compares items in pairs.
    Compare,
    Sort,
    /// It moves the rest of the array for each item that it takes out.
    Sift,
    /// It prints its arguments, with whatever their closures have captured.
    Format,
    Pad,
    Replace,
    NewBlob,
}

impl Cost {
    pub fn of(name: &str, types: &[TypeId]) -> Self {
        let name = name.strip_prefix("get$").unwrap_or(name);
        let is = |index: usize, ty: TypeId| types.get(index) == Some(&ty);
        let is_array = is(0, TypeId::of::<Array>());
        let is_map = is(0, TypeId::of::<Map>());
        let is_blob = is(0, TypeId::of::<Blob>());
        let is_text = is(0, TypeId::of::<Text>());
        let has_callback = is(1, TypeId::of::<FnPtr>()) || is(1, TypeId::of::<Text>());
        match name {
            "blob" => Self::NewBlob,
            "pad" => Self::Pad,
            "replace" => Self::Replace,
            "push" if is_array => Self::Push,
            "len" | "is_empty" | "bytes" | "starts_with" | "ends_with" if is_text => Self::Move,
            "pop" if is_text && types.len() == 1 => Self::Move,
            "get" | "sub_string" if is_text => Self::Scan(1),
            "contains" | "index_of" if is_text || is_blob => Self::Scan(2),
            "len" | "is_empty" | "get" | "set" | "pop" | "clear" | "truncate" | "take" | "tag" if !is_text => {
                Self::Constant
            }
            "contains" | "remove" if is_map => Self::Constant,
            "push" if is_blob => Self::Constant,
            _ if is_blob && (name.starts_with("parse_") || name.starts_with("write_")) => Self::Constant,
            "drain" | "retain" if is_array && has_callback => Self::Sift,
            "shift" | "remove" | "chop" | "reverse" | "extract" if is_array || is_blob => Self::Move,
            "contains" | "index_of" if is_array && !is(1, TypeId::of::<FnPtr>()) => Self::Search,
            "==" | "!=" => Self::Compare,
            "dedup" if !has_callback => Self::Compare,
            _ if name.starts_with("sort") || name.starts_with("order") => Self::Sort,
            "to_string" | "to_debug" | "to_json" | "print" | "debug" if !is_text => Self::Format,
            "to_string" | "print" => Self::Move,
            // The other operand is formatted in a call of its own.
            "+" | "+=" | "append" if is_text => Self::Move,
            "parse_json" => Self::Scan(4 * TEXT_BYTE),
            _ if is_array || is_map || is_blob => Self::Scan(1),
            _ => Self::Scan(TEXT_BYTE),
        }
    }
}

/// One call of a function of the library.
pub(super) struct Call<'a> {
    pub cost: Cost,
    pub limits: &'a Limits,
    /// Whether it gets its first argument by reference. Otherwise Rhai may just have copied that.
    pub is_method: bool,
    /// Whether it leaves its first argument as it is.
    pub is_pure: bool,
}

impl Call<'_> {
    pub fn run(
        &self,
        args: &mut [&mut Dynamic],
        function: impl FnOnce(&mut [&mut Dynamic]) -> RhaiResult,
    ) -> RhaiResult {
        meter::spend(CALL)?;
        let pushed = if self.cost == Cost::Push { Some(ValueSize::of_dynamic(args[1])) } else { None };
        if !args.is_empty() {
            self.charge_before(args)?;
        }
        let operations_before = usage::operations();
        let result = function(args)?;
        if matches!(self.cost, Cost::Search | Cost::Compare) {
            // Each comparison is one operation. They are charged afterwards, as there may be far fewer than items.
            meter::spend(usage::operations().saturating_sub(operations_before) * COMPARISON)?;
        }

        if let Some(item) = pushed {
            item.check_push(length(args[0]), || ValueSize::of_dynamic(args[0]), self.limits, Position::NONE)?;
        } else if self.is_method && !self.is_pure {
            self.check_changed(args[0])?;
        }
        if !is_small(&result) {
            let size = ValueSize::of_dynamic(&result);
            let formatted = if self.cost == Cost::Format { size.data_bytes() * TEXT_BYTE } else { 0 };
            // A new result, such as that of `keys` or `split`, costs an allocation for each string in it.
            let allocated = if matches!(self.cost, Cost::Constant | Cost::Move) { 0 } else { size.memory() / 2 };
            size.charge_made(size.copy_work() + formatted + allocated)?;
            size.check(self.limits, Position::NONE)?;
        }
        Ok(result)
    }

    fn charge_before(&self, args: &[&mut Dynamic]) -> RhaiResult<()> {
        let first = &*args[0];
        if !self.is_method && !is_small(first) {
            ValueSize::of_dynamic(first).charge_copy()?;
        }
        let count = length(first) as u64;
        match self.cost {
            Cost::Constant | Cost::Push => {}
            Cost::Move if first.is_array() => meter::spend(count / 2)?,
            Cost::Move => meter::spend(bytes_work(length(first)))?,
            Cost::Scan(per_byte) => _ = scan(first, per_byte)?,
            Cost::Compare => _ = scan(first, 0)?,
            Cost::Search => {
                scan(first, 0)?;
                meter::spend(count * ValueSize::of_dynamic(args[1]).copy_work())?;
            }
            Cost::Sort => meter::spend(scan(first, 0)?.copy_work() * u64::from(count.max(2).ilog2()))?,
            Cost::Sift => meter::spend(scan(first, 0)?.copy_work() + count * count / 8)?,
            Cost::Format => self.charge_format(first)?,
            Cost::Pad => self.check_pad(args)?,
            Cost::Replace => self.check_replace(args)?,
            Cost::NewBlob => check_length(first, self.limits.items, too_many_items)?,
        }
        Ok(())
    }

    fn charge_format(&self, value: &Dynamic) -> RhaiResult<()> {
        let mut size = ValueSize::default();
        size.add_variable(value, &mut Captures::Each);
        size.check(self.limits, Position::NONE)?;
        // Keys have no limit of their own, and an escape makes one byte into several.
        size.charge_made(size.copy_work() + size.memory())?;
        Ok(meter::hold(0, 4 * size.memory())?)
    }

    fn check_pad(&self, args: &[&mut Dynamic]) -> RhaiResult<()> {
        let [padded, wanted, filler] = args else { return Ok(()) };
        let mut size = scan(padded, 1)?;
        if let Ok(text) = padded.as_immutable_string_ref() {
            check_length(wanted, self.limits.string_bytes, text_too_long)?;
            // Rhai would go on adding nothing for ever.
            if filler.is_string() && length(filler) == 0 && as_length(wanted) > text.chars().count() {
                return Err(Fault::new("cannot pad with an empty string").help("give at least one character").into());
            }
            return Ok(meter::spend(as_length(wanted) as u64 * TEXT_BYTE)?);
        }
        check_length(wanted, self.limits.items, too_many_items)?;
        if padded.is_array() && as_length(wanted) > length(padded) {
            size.add_items(&ValueSize::of_dynamic(filler), as_length(wanted) - length(padded));
            size.check(self.limits, Position::NONE)?;
            size.charge_copy()?;
        }
        Ok(())
    }

    fn check_replace(&self, args: &[&mut Dynamic]) -> RhaiResult<()> {
        let [text, pattern, replacement] = args else { return Ok(()) };
        scan(text, 4)?;
        let (text, pattern, replacement) = (as_text(text), as_text(pattern), as_text(replacement));
        let matches = text.matches(pattern.as_str()).count();
        meter::spend(matches as u64 * 3 * TEXT_BYTE)?;
        let added = matches.saturating_mul(replacement.len());
        if (text.len() - matches * pattern.len()).saturating_add(added) > self.limits.string_bytes {
            return Err(text_too_long(Position::NONE));
        }
        Ok(())
    }

    /// Checks a first argument that may have grown.
    fn check_changed(&self, value: &Dynamic) -> RhaiResult<()> {
        let is_container = value.is_array() || value.is_map();
        if is_container && matches!(self.cost, Cost::Constant | Cost::Move) {
            // Measuring it would cost more than the call. Only `set` adds anything, and that was paid for as a copy.
            return if length(value) > self.limits.items { Err(too_many_items(Position::NONE)) } else { Ok(()) };
        }
        let size = ValueSize::of_dynamic(value);
        if value.is_string() || matches!(self.cost, Cost::Pad) {
            // Rhai builds a new string for most changes.
            size.charge_made(size.scan_work())?;
        }
        size.check(self.limits, Position::NONE)
    }
}

/// Charges for visiting all of `value`.
fn scan(value: &Dynamic, work_per_byte: u64) -> RhaiResult<ValueSize> {
    let size = ValueSize::of_dynamic(value);
    let data = size.data_bytes();
    meter::spend(size.scan_work() + (data * work_per_byte).max(data / 16))?;
    Ok(size)
}

#[inline]
pub(crate) fn is_small(value: &Dynamic) -> bool {
    value.is_int() || value.is_float() || value.is_variant() || value.is_bool() || value.is_unit() || value.is_char()
}

/// The items, entries or bytes directly in `value`.
fn length(value: &Dynamic) -> usize {
    if let Ok(items) = value.as_array_ref() {
        items.len()
    } else if let Ok(text) = value.as_immutable_string_ref() {
        text.len()
    } else if let Ok(map) = value.as_map_ref() {
        map.len()
    } else {
        value.as_blob_ref().map_or(0, |bytes| bytes.len())
    }
}

/// A length that a script asks for.
fn as_length(wanted: &Dynamic) -> usize {
    usize::try_from(wanted.as_int().unwrap_or(0).max(0)).unwrap_or(usize::MAX)
}

fn check_length(wanted: &Dynamic, limit: usize, error: fn(Position) -> Box<rhai::EvalAltResult>) -> RhaiResult<()> {
    if as_length(wanted) > limit { Err(error(Position::NONE)) } else { Ok(()) }
}

/// A string or a character.
fn as_text(value: &Dynamic) -> Text {
    match value.as_immutable_string_ref() {
        Ok(text) => text.clone(),
        Err(_) => value.to_string().into(),
    }
}
