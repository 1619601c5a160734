//! The payload of an object record: a `u8` type, eleven `f32`s, and an optional `u16` picture.

use glam::{IVec3, Vec3};

use super::Record;
use crate::{Object, PatrolRoute, formats::TICKS_PER_SECOND};

/// Upstream's authoring default, in cells a second. The four durations are what time a route.
const DEFAULT_SPEED: f32 = 1.5;
/// Beyond this, a number in an object is taken for damage.
const MAX_MAGNITUDE: f32 = 1e9;

impl Record {
    /// The record for an object whose route is in the file's coordinates. Its head start is not stored.
    pub fn from_object(object: &Object) -> Self {
        let route = &object.route;
        let ticks = [route.outbound, route.inbound, route.start_pause, route.end_pause].map(ticks_from_seconds);
        let numbers = [&route.start.to_array()[..], &route.end.to_array(), &[DEFAULT_SPEED], &ticks].concat();
        let mut payload = vec![object.kind];
        payload.extend(numbers.iter().flat_map(|number| number.to_le_bytes()));
        payload.extend(object.picture.to_le_bytes());
        Self { cell: route.start.floor().as_ivec3(), kind: Self::OBJECT, payload }
    }

    /// The object in this record, if it is a sound record of that kind.
    pub fn object(&self) -> Option<Object> {
        let (&kind, rest) = self.payload.split_first().filter(|_| self.kind == Self::OBJECT)?;
        let (numbers, picture) = rest.split_at_checked(44)?;
        let picture = if picture.is_empty() { 0 } else { u16::from_le_bytes(picture.try_into().ok()?) };
        let numbers: [f32; 11] = std::array::from_fn(|i| f32::from_le_bytes(numbers.as_chunks().0[i]));
        let [outbound, inbound, start_pause, end_pause] = [7, 8, 9, 10].map(|i| numbers[i].max(0.0) / TICKS_PER_SECOND);
        let (start, end) = (Vec3::from_slice(&numbers), Vec3::from_slice(&numbers[3..]));
        let route = PatrolRoute { start, end, start_pause, outbound, end_pause, inbound, ..PatrolRoute::default() };
        numbers.iter().all(|number| number.abs() <= MAX_MAGNITUDE).then_some(Object { kind, picture, route })
    }

    /// Moves the record, and the two ends of its object if it has one.
    pub(crate) fn translate(&mut self, offset: IVec3) {
        self.cell += offset;
        if offset != IVec3::ZERO && self.object().is_some() {
            for (index, bytes) in self.payload[1..25].as_chunks_mut().0.iter_mut().enumerate() {
                *bytes = (f32::from_le_bytes(*bytes) + offset[index % 3] as f32).to_le_bytes();
            }
        }
    }
}

/// Rounded to a thousandth, so that whole ticks stay whole on their way through seconds.
fn ticks_from_seconds(seconds: f32) -> f32 {
    ((f64::from(seconds) * f64::from(TICKS_PER_SECOND) * 1000.0).round() / 1000.0) as f32
}
