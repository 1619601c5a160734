//! Lines that a game draws in the world to debug it. They are not state.

use std::cell::RefCell;
use std::f32::consts::TAU;

use glam::{BVec3, Vec3};

use crate::Time;

/// Lines kept at once. Further ones are dropped.
const MAX_LINES: usize = 1 << 17;
const CIRCLE_SEGMENTS: u32 = 24;

#[derive(Debug)]
struct Line {
    ends: [Vec3; 2],
    color: Vec3,
    drawn_tick: u64,
    /// The last value of `time.tick` at which it shows.
    last_tick: u64,
}

#[derive(Debug, Default)]
pub(crate) struct DebugLines {
    lines: Vec<Line>,
    /// The tick at which old lines were last removed.
    last_sweep: u64,
}

/// Draws debug lines in the world, in one colour; see [`Sim::pen`](crate::Sim::pen).
#[derive(Clone, Copy, Debug)]
#[doc(alias = "gizmos", alias = "debug draw")]
pub struct Pen<'a> {
    lines: &'a RefCell<DebugLines>,
    color: Vec3,
    tick: u64,
    dt: f32,
    ticks: u64,
}

impl DebugLines {
    /// Calls `visit` with the two ends and the colour of each line that shows at `tick`.
    pub(crate) fn visit(&self, tick: u64, visit: &mut dyn FnMut(Vec3, Vec3, Vec3)) {
        for line in &self.lines {
            if line.last_tick >= tick {
                visit(line.ends[0], line.ends[1], line.color);
            }
        }
    }

    /// After a restore to `tick`, drops the lines of the ticks that were undone.
    pub(crate) fn rewind_to(&mut self, tick: u64) {
        self.lines.retain(|line| line.drawn_tick < tick);
    }
}

impl<'a> Pen<'a> {
    pub(crate) fn new(lines: &'a RefCell<DebugLines>, color: Vec3, time: &Time) -> Self {
        Self { lines, color, tick: time.tick, dt: time.dt, ticks: 1 }
    }
}

impl Pen<'_> {
    /// The same pen, with lines that stay for this many seconds of game time.
    pub fn lasting(self, seconds: f32) -> Self {
        Self { ticks: ((seconds / self.dt).round() as u64).max(1), ..self }
    }

    /// Draws a line. One whose ends are not finite is left out.
    pub fn line(self, from: Vec3, to: Vec3) -> Self {
        let DebugLines { lines, last_sweep } = &mut *self.lines.borrow_mut();
        // Expired lines go when a tick draws its first, so a game that draws none pays nothing.
        if *last_sweep != self.tick {
            *last_sweep = self.tick;
            lines.retain(|line| line.last_tick > self.tick);
        }
        if lines.len() < MAX_LINES && from.is_finite() && to.is_finite() {
            let last_tick = self.tick.saturating_add(self.ticks);
            lines.push(Line { ends: [from, to], color: self.color, drawn_tick: self.tick, last_tick });
        }
        self
    }

    /// Draws the edges of a box that lies along the world's axes. `size` is its full extent.
    pub fn cuboid(self, center: Vec3, size: Vec3) -> Self {
        let corner = |bits: u32| {
            center + Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), size, -size) / 2.0
        };
        // A corner's bits say which side it is on along x, y and z. An edge joins two that differ in one bit.
        for from in 0..8 {
            for axis_bit in [1, 2, 4] {
                if from & axis_bit == 0 {
                    self.line(corner(from), corner(from | axis_bit));
                }
            }
        }
        self
    }

    /// Draws a sphere as three circles.
    pub fn sphere(self, center: Vec3, radius: f32) -> Self {
        let point = |axis: usize, step: u32| {
            let (sin, cos) = libm::sincosf(step as f32 * TAU / CIRCLE_SEGMENTS as f32);
            center + (Vec3::AXES[axis] * cos + Vec3::AXES[(axis + 1) % 3] * sin) * radius
        };
        for axis in 0..3 {
            for step in 0..CIRCLE_SEGMENTS {
                self.line(point(axis, step), point(axis, step + 1));
            }
        }
        self
    }
}
