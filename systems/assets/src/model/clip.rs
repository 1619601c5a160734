//! Animation clips, and sampling their keyframes.

use glam::{Quat, Vec3, Vec4};
use tickstone_sim::Transform;

/// An animation of some of a model's nodes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Clip {
    /// Empty if the file gives none.
    pub name: String,
    /// Seconds from 0 to the last key.
    pub duration: f32,
    /// What moves.
    pub channels: Vec<Channel>,
}

impl Clip {
    /// A clip that lasts until its channels' last key.
    pub fn new(name: impl Into<String>, channels: Vec<Channel>) -> Self {
        let mut duration: f32 = 0.0;
        for channel in &channels {
            if let Some(&last) = channel.times.last() {
                duration = duration.max(last);
            }
        }
        Self { name: name.into(), duration, channels }
    }
}

/// The part of a node that a [`Channel`] drives.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Property {
    /// Local position: three numbers a key.
    Position,
    /// Local rotation: four numbers a key, xyzw.
    Rotation,
    /// Local scale: three numbers a key.
    Scale,
    /// Morph weights: one number for each target.
    Weights,
}

/// How a [`Channel`] passes from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Interpolation {
    /// Holds each key until the next.
    Step,
    /// At constant speed; a rotation takes the shorter arc.
    Linear,
    /// Along a Hermite curve. Each key is an in-tangent, a value and an out-tangent.
    CubicSpline,
}

/// The keys of one property of one node.
///
/// Sampling allocates nothing and gives the same bits on every processor. Before the first key and after the
/// last, the value is that key's.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Index into [`Model::nodes`](crate::Model::nodes).
    pub node: usize,
    /// What it drives.
    pub property: Property,
    interpolation: Interpolation,
    times: Vec<f32>,
    values: Vec<f32>,
    width: usize,
}

impl Channel {
    /// `times` are seconds, and `values` the numbers of all keys in a row.
    ///
    /// `None` if there are no keys, the times go backwards, or the number of values does not suit them.
    pub fn new(
        node: usize,
        property: Property,
        interpolation: Interpolation,
        times: Vec<f32>,
        values: Vec<f32>,
    ) -> Option<Self> {
        let rows_per_key = if interpolation == Interpolation::CubicSpline { 3 } else { 1 };
        let rows = times.len() * rows_per_key;
        let width = match property {
            Property::Position | Property::Scale => 3,
            Property::Rotation => 4,
            Property::Weights => values.len().checked_div(rows)?,
        };
        if values.is_empty() || values.len() != rows * width || !times.is_sorted() {
            return None;
        }
        Some(Self { node, property, interpolation, times, values, width })
    }

    /// How many numbers a sample has.
    pub fn width(&self) -> usize {
        self.width
    }

    /// Sets the part of `transform`, or the `weights`, that this channel drives.
    pub fn apply(&self, time: f32, transform: &mut Transform, weights: &mut [f32]) {
        match self.property {
            Property::Position => transform.position = self.vector(time),
            Property::Rotation => transform.rotation = self.rotation(time),
            Property::Scale => transform.scale = self.vector(time),
            Property::Weights => self.sample(time, weights),
        }
    }

    /// The position or scale at `time`.
    pub fn vector(&self, time: f32) -> Vec3 {
        let mut numbers = [0.0; 3];
        self.sample(time, &mut numbers);
        Vec3::from(numbers)
    }

    /// The rotation at `time`, of unit length.
    pub fn rotation(&self, time: f32) -> Quat {
        if self.property == Property::Rotation
            && self.interpolation == Interpolation::Linear
            && let (key, Some(fraction)) = self.locate(time)
        {
            let from = unit_quat(self.row(key));
            let to = unit_quat(self.row(key + 1));
            return from.slerp(to, fraction).normalize();
        }

        // glTF interpolates a spline's four numbers separately, and normalises the result.
        let mut numbers = [0.0; 4];
        self.sample(time, &mut numbers);
        unit_quat(&numbers)
    }

    /// Interpolates each number by itself, and writes as many as fit in `out`.
    pub fn sample(&self, time: f32, out: &mut [f32]) {
        let (key, fraction) = self.locate(time);
        for (index, out) in out.iter_mut().take(self.width).enumerate() {
            let at = |row: usize| self.row(row)[index];
            *out = match (self.interpolation, fraction) {
                (Interpolation::Step, _) | (Interpolation::Linear, None) => at(key),
                (Interpolation::Linear, Some(t)) => at(key) + (at(key + 1) - at(key)) * t,
                (Interpolation::CubicSpline, None) => at(3 * key + 1),
                (Interpolation::CubicSpline, Some(t)) => {
                    let span = self.times[key + 1] - self.times[key];
                    let from = at(3 * key + 1);
                    let out_tangent = at(3 * key + 2);
                    let in_tangent = at(3 * key + 3);
                    let to = at(3 * key + 4);
                    // The Hermite polynomial, factored. Tangents are per second, so they are scaled by the span.
                    let rest = 1.0 - t;
                    from + (to - from) * t * t * (3.0 - 2.0 * t)
                        + span * t * rest * (out_tangent * rest - in_tangent * t)
                }
            };
        }
    }

    /// The last key at or before `time`, and how far `time` is towards the next one, if it lies between two.
    fn locate(&self, time: f32) -> (usize, Option<f32>) {
        let next = self.times.partition_point(|&key| key <= time);
        if next == 0 {
            return (0, None);
        }
        let key = next - 1;
        if next == self.times.len() {
            return (key, None);
        }
        (key, Some((time - self.times[key]) / (self.times[next] - self.times[key])))
    }

    fn row(&self, row: usize) -> &[f32] {
        &self.values[row * self.width..][..self.width]
    }
}

fn unit_quat(numbers: &[f32]) -> Quat {
    Quat::from_vec4(Vec4::from_slice(numbers).normalize_or(Vec4::W))
}
