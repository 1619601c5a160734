//! A value as bytes: a tag, then little-endian numbers or a LEB128 count and that many members.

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

impl Value {
    /// The exact binary form, which [`from_bytes`](Self::from_bytes) reads.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut out = Vec::new();
        encode(self, &mut out);
        out
    }

    /// Reads what [`to_bytes`](Self::to_bytes) wrote. Any other input is an error, never a panic.
    pub fn from_bytes(mut bytes: &[u8]) -> Result<Self, ValueError> {
        decode(&mut bytes, 0).filter(|_| bytes.is_empty()).ok_or_else(|| ValueError::new("the data is damaged"))
    }
}

fn encode(value: &Value, out: &mut Vec<u8>) {
    let counted = |out: &mut Vec<u8>, tag: u8, count: u64| {
        out.push(tag);
        put_count(out, count);
    };
    let floats = |out: &mut Vec<u8>, tag: u8, lanes: &[f32]| {
        out.push(tag);
        out.extend(lanes.iter().flat_map(|lane| lane.to_le_bytes()));
    };
    match value {
        Value::Null => out.push(NULL),
        Value::Bool(flag) => out.push(if *flag { TRUE } else { FALSE }),
        Value::Int(int @ 0..) => counted(out, NATURAL, *int as u64),
        Value::Int(int) => counted(out, NEGATIVE, !*int as u64),
        Value::UInt(int) => counted(out, NATURAL, *int),
        Value::Float(float) if f64::from(*float as f32) == *float => floats(out, F32, &[*float as f32]),
        Value::Float(float) => out.extend([F64].into_iter().chain(float.to_le_bytes())),
        Value::Text(text) => {
            out.push(TEXT);
            put_bytes(out, text.as_bytes());
        }
        Value::Bytes(bytes) => {
            out.push(BYTES);
            put_bytes(out, bytes);
        }
        Value::Vec2(vector) => floats(out, VEC2, vector.as_ref()),
        Value::Vec3(vector) => floats(out, VEC3, vector.as_ref()),
        Value::Quat(rotation) => floats(out, QUAT, rotation.as_ref()),
        Value::Entity(entity) => counted(out, ENTITY, entity.to_bits().get()),
        Value::List(items) => {
            counted(out, LIST, items.len() as u64);
            items.iter().for_each(|item| encode(item, out));
        }
        Value::Map(map) => {
            counted(out, MAP, map.len() as u64);
            for (key, item) in map {
                put_bytes(out, key.as_bytes());
                encode(item, out);
            }
        }
    }
}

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

/// Collections grow as members are read, so a false count allocates nothing.
fn decode(input: &mut &[u8], depth: usize) -> Option<Value> {
    if depth > MAX_STORED_DEPTH {
        return None;
    }
    Some(match *input.split_off_first()? {
        NULL => Value::Null,
        FALSE => Value::Bool(false),
        TRUE => Value::Bool(true),
        NATURAL => take_count(input)?.into(),
        NEGATIVE => Value::Int(!i64::try_from(take_count(input)?).ok()?),
        F32 => take_floats::<1>(input)?[0].into(),
        F64 => Value::Float(f64::from_le_bytes(input.split_off(..8)?.try_into().ok()?)),
        TEXT => Value::Text(take_text(input)?),
        BYTES => Value::Bytes(take_bytes(input)?.into()),
        VEC2 => Vec2::from_array(take_floats(input)?).into(),
        VEC3 => Vec3::from_array(take_floats(input)?).into(),
        QUAT => Quat::from_array(take_floats(input)?).into(),
        ENTITY => Entity::from_bits(take_count(input)?)?.into(),
        LIST => Value::List((0..take_count(input)?).map(|_| decode(input, depth + 1)).collect::<Option<_>>()?),
        MAP => {
            let entries = (0..take_count(input)?).map(|_| Some((take_text(input)?, decode(input, depth + 1)?)));
            Value::Map(entries.collect::<Option<Map>>()?)
        }
        _ => return None,
    })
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

fn take_bytes<'a>(input: &mut &'a [u8]) -> Option<&'a [u8]> {
    let length = usize::try_from(take_count(input)?).ok()?;
    input.split_off(..length)
}

fn take_text(input: &mut &[u8]) -> Option<Arc<str>> {
    str::from_utf8(take_bytes(input)?).ok().map(Arc::from)
}

fn take_floats<const N: usize>(input: &mut &[u8]) -> Option<[f32; N]> {
    let (words, _) = input.split_off(..4 * N)?.as_chunks();
    Some(std::array::from_fn(|lane| f32::from_le_bytes(words[lane])))
}
