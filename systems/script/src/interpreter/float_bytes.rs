//! Floats in blobs, which is the one place where Rhai's library shows the bits of a float.
//!
//! Processors, and compilers, disagree about the sign and payload of a NaN. Here there is only one NaN.

use std::ops::{Range, RangeInclusive};

use rhai::{Blob, FuncRegistration, Module};

use crate::value::canonical;

const FLOAT_BYTES: usize = 4;

#[derive(Clone, Copy)]
enum ByteOrder {
    Little,
    Big,
}

/// The start, which counts from the end if it is negative, and the length.
type Place = (i64, i64);

pub(super) fn register(module: &mut Module) {
    for (order, write_name, parse_name) in
        [(ByteOrder::Little, "write_le", "parse_le_float"), (ByteOrder::Big, "write_be", "parse_be_float")]
    {
        let writer = || FuncRegistration::new(write_name).with_purity(false);
        writer().set_into_module(module, move |blob: &mut Blob, start: i64, length: i64, value: f32| {
            write(blob, (start, length), value, order);
        });
        writer().set_into_module(module, move |blob: &mut Blob, range: Range<i64>, value: f32| {
            write(blob, place_of(range), value, order);
        });
        writer().set_into_module(module, move |blob: &mut Blob, range: RangeInclusive<i64>, value: f32| {
            write(blob, place_of_inclusive(range), value, order);
        });

        let parser = || FuncRegistration::new(parse_name).with_purity(true);
        parser().set_into_module(module, move |blob: &mut Blob, start: i64, length: i64| {
            parse(blob, (start, length), order)
        });
        parser().set_into_module(module, move |blob: &mut Blob, range: Range<i64>| parse(blob, place_of(range), order));
        parser().set_into_module(module, move |blob: &mut Blob, range: RangeInclusive<i64>| {
            parse(blob, place_of_inclusive(range), order)
        });
    }
}

fn write(blob: &mut [u8], place: Place, value: f32, order: ByteOrder) {
    let bits = canonical(value).to_bits();
    let bytes = match order {
        ByteOrder::Little => bits.to_le_bytes(),
        ByteOrder::Big => bits.to_be_bytes(),
    };
    let part = part_of(blob, place);
    part.copy_from_slice(&bytes[..part.len()]);
}

fn parse(blob: &mut [u8], place: Place, order: ByteOrder) -> f32 {
    let part = part_of(blob, place);
    let mut bytes = [0; FLOAT_BYTES];
    bytes[..part.len()].copy_from_slice(part);
    let value = match order {
        ByteOrder::Little => f32::from_le_bytes(bytes),
        ByteOrder::Big => f32::from_be_bytes(bytes),
    };
    // This keeps out signalling NaNs, for which `min` and `max` differ between processors.
    canonical(value)
}

/// The bytes at `place`, as far as the blob and a float have them.
fn part_of(blob: &mut [u8], (start, length): Place) -> &mut [u8] {
    let size = blob.len() as i64;
    let start = if start < 0 { (size + start).max(0) } else { start.min(size) };
    let length = length.clamp(0, FLOAT_BYTES as i64).min(size - start);
    &mut blob[start as usize..][..length as usize]
}

fn place_of(range: Range<i64>) -> Place {
    let start = range.start.max(0);
    (start, range.end.max(start) - start)
}

fn place_of_inclusive(range: RangeInclusive<i64>) -> Place {
    let start = (*range.start()).max(0);
    (start, ((*range.end()).max(start) - start).saturating_add(1))
}
