//! A value as bytes: a tag, then little-endian numbers or a LEB128 count and that many members.

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::{Quat, Vec2, Vec3};
use hecs::Entity;

use super::{MAX_DEPTH, Map, Value, ValueError};

const NULL: u8 = 0;
const FALSE: u8 = 1;
const TRUE: u8 = 2;
const NATURAL: u8 = 3;
const NEGATIVE: u8 = 4;
const F32: u8 = 5;
const F64: u8 = 6;
const TEXT: u8 = 7;
const BYTES: u8 = 8;
const VEC2: u8 = 9;
const VEC3: u8 = 10;
const QUAT: u8 = 11;
const ENTITY: u8 = 12;
const LIST: u8 = 13;
const MAP: u8 = 14;

/// A saved game wraps what it read from files in a few more levels.
const MAX_STORED_DEPTH: usize = 2 * MAX_DEPTH;

/// The memory that one decoded value may take. A byte of input can ask for a hundred times its size.
const MAX_MEMORY: usize = 1 << 30;
/// What is charged against that, in bytes. The figures are fixed, so that every machine accepts the same files.
const ITEM_COST: usize = 32;
const ENTRY_COST: usize = 80;
const MAP_COST: usize = 160;
const BLOCK_COST: usize = 32;

impl Value {
    /// The exact binary form, which [`from_bytes`](Self::from_bytes) reads.
    #[doc(hidden)]
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        encode(self, &mut out);
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any other input is an error, never a panic.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, ValueError> {
        let mut decoder = Decoder { input: bytes, memory: 0, keys: BTreeSet::new() };
        match decoder.value(0) {
            Some(value) if decoder.input.is_empty() => Ok(value),
            _ if decoder.memory > MAX_MEMORY => Err(ValueError::new("it would take over 1 GiB of memory")),
            _ => Err(ValueError::new("it is damaged")),
        }
    }

    /// The first entry of a map, from the start of its bytes.
    pub(crate) fn first_entry(start: &[u8]) -> Option<(Arc<str>, Self)> {
        let mut decoder = Decoder { input: start.strip_prefix(&[MAP])?, memory: 0, keys: BTreeSet::new() };
        take_count(&mut decoder.input)?;
        Some((decoder.key()?, decoder.value(1)?))
    }

    /// Why [`from_bytes`](Self::from_bytes) would refuse this value's bytes, if it would.
    pub(crate) fn check_storable(&self) -> Result<(), String> {
        match memory_of(self, 0) {
            None => Err(format!("it is nested more than {MAX_STORED_DEPTH} deep")),
            Some(memory) if memory > MAX_MEMORY => Err("it would take over 1 GiB of memory to read".to_owned()),
            Some(_) => Ok(()),
        }
    }
}

/// What [`Decoder`] charges for the value, or `None` if it is too deep.
fn memory_of(value: &Value, depth: usize) -> Option<usize> {
    if depth > MAX_STORED_DEPTH {
        return None;
    }
    let inner = |item| memory_of(item, depth + 1);
    Some(match value {
        Value::Text(text) => BLOCK_COST + text.len(),
        Value::Bytes(bytes) => BLOCK_COST + bytes.len(),
        Value::List(items) => BLOCK_COST + ITEM_COST * items.len() + items.iter().map(inner).sum::<Option<usize>>()?,
        Value::Map(map) => MAP_COST + ENTRY_COST * map.len() + map.values().map(inner).sum::<Option<usize>>()?,
        _ => 0,
    })
}

fn encode(value: &Value, out: &mut Vec<u8>) {
    match value {
        Value::Null => out.push(NULL),
        Value::Bool(flag) => out.push(if *flag { TRUE } else { FALSE }),
        Value::Int(int @ 0..) => put_tagged_count(out, NATURAL, *int as u64),
        // The complement of a small negative number is small, so it takes few bytes.
        Value::Int(int) => put_tagged_count(out, NEGATIVE, !*int as u64),
        Value::UInt(int) => put_tagged_count(out, NATURAL, *int),
        Value::Float(float) if f64::from(*float as f32) == *float => put_floats(out, F32, &[*float as f32]),
        Value::Float(float) => {
            out.push(F64);
            out.extend(float.to_le_bytes());
        }
        Value::Text(text) => {
            out.push(TEXT);
            put_bytes(out, text.as_bytes());
        }
        Value::Bytes(bytes) => {
            out.push(BYTES);
            put_bytes(out, bytes);
        }
        Value::Vec2(vector) => put_floats(out, VEC2, vector.as_ref()),
        Value::Vec3(vector) => put_floats(out, VEC3, vector.as_ref()),
        Value::Quat(rotation) => put_floats(out, QUAT, rotation.as_ref()),
        Value::Entity(entity) => put_tagged_count(out, ENTITY, entity.to_bits().get()),
        Value::List(items) => {
            put_tagged_count(out, LIST, items.len() as u64);
            for item in items {
                encode(item, out);
            }
        }
        Value::Map(map) => {
            put_tagged_count(out, MAP, map.len() as u64);
            for (key, item) in map {
                put_bytes(out, key.as_bytes());
                encode(item, out);
            }
        }
    }
}

fn put_tagged_count(out: &mut Vec<u8>, tag: u8, count: u64) {
    out.push(tag);
    put_count(out, count);
}

fn put_floats(out: &mut Vec<u8>, tag: u8, floats: &[f32]) {
    out.push(tag);
    for float in floats {
        out.extend(float.to_le_bytes());
    }
}

/// LEB128: seven bits a byte, lowest first, with the top bit set on all but the last.
fn put_count(out: &mut Vec<u8>, mut count: u64) {
    while count >= 0x80 {
        out.push(count as u8 | 0x80);
        count >>= 7;
    }
    out.push(count as u8);
}

fn put_bytes(out: &mut Vec<u8>, bytes: &[u8]) {
    put_count(out, bytes.len() as u64);
    out.extend_from_slice(bytes);
}

struct Decoder<'a> {
    input: &'a [u8],
    memory: usize,
    /// Field names, which a table repeats for each of its rows.
    keys: BTreeSet<Arc<str>>,
}

impl Decoder<'_> {
    fn value(&mut self, depth: usize) -> Option<Value> {
        if depth > MAX_STORED_DEPTH {
            return None;
        }
        let input = &mut self.input;
        Some(match *input.split_off_first()? {
            NULL => Value::Null,
            FALSE => Value::Bool(false),
            TRUE => Value::Bool(true),
            NATURAL => take_count(input)?.into(),
            NEGATIVE => Value::Int(!i64::try_from(take_count(input)?).ok()?),
            F32 => take_floats::<1>(input)?[0].into(),
            F64 => Value::Float(f64::from_le_bytes(input.split_off(..8)?.try_into().ok()?)),
            VEC2 => Vec2::from_array(take_floats(input)?).into(),
            VEC3 => Vec3::from_array(take_floats(input)?).into(),
            QUAT => Quat::from_array(take_floats(input)?).into(),
            ENTITY => Entity::from_bits(take_count(input)?)?.into(),
            TEXT => str::from_utf8(self.block()?).ok()?.into(),
            BYTES => Value::Bytes(self.block()?.into()),
            LIST => {
                let count = self.count(BLOCK_COST, ITEM_COST)?;
                let mut items = Vec::with_capacity(count);
                for _ in 0..count {
                    items.push(self.value(depth + 1)?);
                }
                Value::List(items)
            }
            MAP => {
                let count = self.count(MAP_COST, ENTRY_COST)?;
                let mut map = Map::with_capacity(count);
                for _ in 0..count {
                    map.insert(self.key()?, self.value(depth + 1)?);
                }
                Value::Map(map)
            }
            _ => return None,
        })
    }

    /// Reads a count of members, and charges for them before anything is allocated.
    fn count(&mut self, base: usize, each: usize) -> Option<usize> {
        let count = usize::try_from(take_count(&mut self.input)?).ok()?;
        // Each member takes at least a byte, so a larger count is damage.
        if count > self.input.len() {
            return None;
        }
        self.memory = self.memory.saturating_add(count.saturating_mul(each)).saturating_add(base);
        if self.memory > MAX_MEMORY {
            return None;
        }
        Some(count)
    }

    fn block(&mut self) -> Option<&[u8]> {
        let length = self.count(BLOCK_COST, 1)?;
        self.input.split_off(..length)
    }

    fn key(&mut self) -> Option<Arc<str>> {
        const MAX_SHARED: usize = 1024;
        let length = usize::try_from(take_count(&mut self.input)?).ok()?;
        let text = str::from_utf8(self.input.split_off(..length)?).ok()?;
        if let Some(shared) = self.keys.get(text) {
            return Some(shared.clone());
        }
        let key: Arc<str> = text.into();
        // The limit keeps look-ups quick in a file whose keys are all different.
        if self.keys.len() < MAX_SHARED {
            self.keys.insert(key.clone());
        }
        Some(key)
    }
}

fn take_count(input: &mut &[u8]) -> Option<u64> {
    let mut count = 0;
    for shift in (0..64).step_by(7) {
        let byte = *input.split_off_first()?;
        count |= u64::from(byte & 0x7F) << shift;
        if byte < 0x80 {
            return Some(count);
        }
    }
    None
}

fn take_floats<const N: usize>(input: &mut &[u8]) -> Option<[f32; N]> {
    let (words, _) = input.split_off(..4 * N)?.as_chunks();
    Some(std::array::from_fn(|lane| f32::from_le_bytes(words[lane])))
}
