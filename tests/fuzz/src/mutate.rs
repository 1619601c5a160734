//! Mutators that change one part of a decoded tree, since a changed byte seldom leaves JSON or a stored value readable.

use libfuzzer_sys::fuzzer_mutate;
use tickstone::Rng;
use tickstone::prelude::*;
use tickstone_data::Document;

const WHOLE_NUMBERS: [i64; 16] =
    [-1, 0, 1, 2, 3, 4, 255, 256, 5121, 5123, 5126, 65_535, 1 << 24, i32::MAX as i64, u32::MAX as i64, i64::MAX];
const FRACTIONS: [f32; 10] = [0.0, -1.0, 0.5, 1e-30, 1e6, 1e20, f32::MAX, f32::MIN, f32::INFINITY, f32::NAN];

/// A mutator for the bytes of a stored [`Value`].
pub fn mutate_binary(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    mutate_value(data, size, max_size, seed, |bytes| Value::from_bytes(bytes).ok(), Value::to_bytes)
}

/// A mutator for JSON text.
pub fn mutate_json(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let parse = |bytes: &[u8]| Some(Document::parse("", bytes).ok()?.value().clone());
    mutate_value(data, size, max_size, seed, parse, |value| value.to_string().into_bytes())
}

/// A mutator for any file that holds a tree. One time in four, it leaves the work to libFuzzer.
pub fn mutate_value(
    data: &mut [u8],
    size: usize,
    max_size: usize,
    seed: u32,
    parse: impl FnOnce(&[u8]) -> Option<Value>,
    write: impl FnOnce(&Value) -> Vec<u8>,
) -> usize {
    let mut rng = Rng::new(seed.into());
    if rng.chance(0.75)
        && let Some(mut tree) = parse(&data[..size])
    {
        let parts = parts_of(&tree);
        let mut donors = Vec::new();
        for _ in 0..16 {
            donors.push(parts[below(&mut rng, parts.len())].clone());
        }
        let mut index = below(&mut rng, parts.len());
        change(nth_part(&mut tree, &mut index).unwrap(), &donors, &mut rng);
        let bytes = write(&tree);
        if bytes.len() <= max_size {
            data[..bytes.len()].copy_from_slice(&bytes);
            return bytes.len();
        }
    }
    fuzzer_mutate(data, size, max_size)
}

/// `donors` are other parts of the same tree, so that a name or an entity may be swapped for another real one.
fn change(part: &mut Value, donors: &[Value], rng: &mut Rng) {
    let same_type = donors.iter().find(|donor| std::mem::discriminant(*donor) == std::mem::discriminant(part));
    let fraction = FRACTIONS[below(rng, FRACTIONS.len())];
    let choice = rng.below(8);
    if choice == 0 {
        *part = donors[0].clone();
        return;
    }
    match part {
        Value::Bool(flag) => *flag = !*flag,
        Value::Int(number) if choice == 1 => *number = number.wrapping_add(1),
        Value::Int(_) if choice == 2 => *part = fraction.into(),
        Value::Int(number) => *number = WHOLE_NUMBERS[below(rng, WHOLE_NUMBERS.len())],
        Value::Float(number) => *number = fraction.into(),
        Value::Vec2(vector) => vector[below(rng, 2)] = fraction,
        Value::Vec3(vector) => vector[below(rng, 3)] = fraction,
        Value::Quat(rotation) => *rotation *= fraction,
        Value::Bytes(bytes) if !bytes.is_empty() => {
            let mut changed = bytes.to_vec();
            let length = fuzzer_mutate(&mut changed, bytes.len(), bytes.len());
            *bytes = changed[..length].into();
        }
        Value::List(items) if !items.is_empty() => {
            let index = below(rng, items.len());
            if choice < 4 {
                items.remove(index);
            } else {
                items.push(items[index].clone());
            }
        }
        Value::Map(fields) if !fields.is_empty() && choice < 6 => {
            let key = fields.keys().nth(below(rng, fields.len())).unwrap().clone();
            fields.remove(&key);
        }
        _ => *part = same_type.cloned().unwrap_or_default(),
    }
}

fn below(rng: &mut Rng, limit: usize) -> usize {
    rng.below(limit as u64) as usize
}

/// The value and all that is inside it, depth first.
fn parts_of(value: &Value) -> Vec<&Value> {
    let mut parts = vec![value];
    match value {
        Value::List(items) => {
            for item in items {
                parts.extend(parts_of(item));
            }
        }
        Value::Map(fields) => {
            for field in fields.values() {
                parts.extend(parts_of(field));
            }
        }
        _ => {}
    }
    parts
}

/// The part at `index` in the order of [`parts_of`]. `index` is counted down for each part that is passed.
fn nth_part<'a>(value: &'a mut Value, index: &mut usize) -> Option<&'a mut Value> {
    if *index == 0 {
        return Some(value);
    }
    *index -= 1;
    match value {
        Value::List(items) => items.iter_mut().find_map(|item| nth_part(item, index)),
        Value::Map(fields) => fields.values_mut().find_map(|field| nth_part(field, index)),
        _ => None,
    }
}
