//! Keeps places in a string within 32 bits. Beyond that Rhai answers by the width of `usize`, which differs in a browser.
//!
//! No string is that long, so on a 64-bit machine a clamped place means what the real one did.

use std::any::TypeId;
use std::ops::{Range, RangeInclusive};

use rhai::Dynamic;

use crate::value::Text;

const FARTHEST: i64 = i32::MAX as i64;

/// Whether this function of Rhai's library needs [`clamp_arguments`].
pub(super) fn takes_places(name: &str, types: &[TypeId]) -> bool {
    matches!(name, "index_of" | "sub_string" | "crop") && types.first() == Some(&TypeId::of::<Text>())
}

pub(super) fn clamp_arguments(arguments: &mut [&mut Dynamic]) {
    for argument in arguments.iter_mut().skip(1) {
        if let Ok(place) = argument.as_int() {
            **argument = place.clamp(-FARTHEST, FARTHEST).into();
        }
    }
}

/// For an index, as in `text[1..end]`. Rhai refuses a bound that is too far below zero, on every machine.
pub(crate) fn clamp_range(index: &mut Dynamic) {
    if let Some(mut range) = index.write_lock::<Range<i64>>() {
        *range = range.start.min(FARTHEST)..range.end.min(FARTHEST);
    }
    if let Some(mut range) = index.write_lock::<RangeInclusive<i64>>() {
        *range = FARTHEST.min(*range.start())..=FARTHEST.min(*range.end());
    }
}
