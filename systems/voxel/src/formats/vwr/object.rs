//! Object records.
//!
//! The payload is a `u8` type, eleven `f32`s, and an optional `u16` picture. The numbers are the start, the end, a
//! speed, and then in ticks the way out, the way back, the pause at the start and the pause at the end.

use glam::{IVec3, Vec3};

use super::Record;
use crate::{Object, PatrolRoute, object::EGGBERT_TICK_RATE};

/// Galaxy Eggbert's default, in cells a second. It is written but never read: the four durations time a route.
const DEFAULT_SPEED: f32 = 1.5;
/// A number in an object that is larger than this means that the file is damaged.
const MAX_MAGNITUDE: f32 = 1e9;
const NUMBER_COUNT: usize = 11;

impl Record {
    /// The record for an object whose route is in the file's coordinates. Its head start is not stored.
    pub fn from_object(object: &Object) -> Self {
        let PatrolRoute { start, end, outbound, inbound, start_pause, end_pause, .. } = object.route;
        let mut payload = vec![object.kind];
        for number in [start.x, start.y, start.z, end.x, end.y, end.z, DEFAULT_SPEED] {
            payload.extend(number.to_le_bytes());
        }
        for seconds in [outbound, inbound, start_pause, end_pause] {
            payload.extend(ticks_from_seconds(seconds).to_le_bytes());
        }
        payload.extend(object.picture.to_le_bytes());
        Self { cell: start.floor().as_ivec3(), kind: Self::OBJECT, payload }
    }

    /// The object in this record, if it is a valid record of that kind.
    pub fn object(&self) -> Option<Object> {
        if self.kind != Self::OBJECT {
            return None;
        }
        let (&kind, rest) = self.payload.split_first()?;
        let (number_bytes, picture_bytes) = rest.split_at_checked(4 * NUMBER_COUNT)?;
        let picture = match *picture_bytes {
            [] => 0,
            [low, high] => u16::from_le_bytes([low, high]),
            _ => return None,
        };

        let (words, _) = number_bytes.as_chunks::<4>();
        let numbers: [f32; NUMBER_COUNT] = std::array::from_fn(|index| f32::from_le_bytes(words[index]));
        if !numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE) {
            return None;
        }
        let route = PatrolRoute {
            start: Vec3::from_slice(&numbers[0..3]),
            end: Vec3::from_slice(&numbers[3..6]),
            outbound: seconds_from_ticks(numbers[7]),
            inbound: seconds_from_ticks(numbers[8]),
            start_pause: seconds_from_ticks(numbers[9]),
            end_pause: seconds_from_ticks(numbers[10]),
            ..PatrolRoute::default()
        };
        Some(Object { kind, picture, route })
    }

    /// Moves the record, and the two ends of its object if it has one.
    pub(crate) fn translate(&mut self, offset: IVec3) {
        self.cell += offset;
        if offset == IVec3::ZERO || self.object().is_none() {
            return;
        }
        // The six coordinates are changed in place, so that the rest of the payload keeps its exact bytes.
        let (coordinates, _) = self.payload[1..25].as_chunks_mut::<4>();
        for (index, bytes) in coordinates.iter_mut().enumerate() {
            *bytes = (f32::from_le_bytes(*bytes) + offset[index % 3] as f32).to_le_bytes();
        }
    }
}

/// Rounded to a thousandth, so that whole ticks stay whole on their way through seconds.
fn ticks_from_seconds(seconds: f32) -> f32 {
    ((f64::from(seconds) * f64::from(EGGBERT_TICK_RATE) * 1000.0).round() / 1000.0) as f32
}

fn seconds_from_ticks(ticks: f32) -> f32 {
    ticks.max(0.0) / EGGBERT_TICK_RATE
}
