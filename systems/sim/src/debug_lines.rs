use std::cell::RefCell;
use std::f32::consts::TAU;

use glam::{BVec3, Vec3};

use crate::Sim;

/// Lines kept at once. Further ones are dropped.
const MAX_LINES: usize = 1 << 17;
const CIRCLE_SEGMENTS: u32 = 24;

#[derive(Debug)]
struct Line {
    ends: [Vec3; 2],
    color: Vec3,
    drawn: u64,
    /// The last value of `time.tick` at which it shows.
    until: u64,
}

#[derive(Debug, Default)]
pub(crate) struct DebugLines {
    lines: Vec<Line>,
    /// The tick at which old lines were last removed.
    swept: u64,
}

/// Draws debug lines in the world, in one colour; see [`Sim::pen`].
#[derive(Clone, Copy, Debug)]
pub struct Pen<'a> {
    lines: &'a RefCell<DebugLines>,
    color: Vec3,
    tick: u64,
    dt: f32,
    ticks: u64,
}

impl Sim {
    /// A pen of this linear colour, whose lines show until the next tick.
    ///
    /// Lines are not state: no hash or save covers them, and a build with no window accepts them too.
    ///
    /// ```
    /// # let sim = tickstone_sim::Sim::new(tickstone_sim::Registry::new(), 0);
    /// # use glam::Vec3;
    /// sim.pen(Vec3::X).line(Vec3::ZERO, Vec3::Y).lasting(2.0).sphere(Vec3::Y, 0.1);
    /// ```
    pub fn pen(&self, color: Vec3) -> Pen<'_> {
        Pen { lines: &self.debug_lines, color, tick: self.time.tick, dt: self.time.dt, ticks: 1 }
    }

    /// Calls `visit` with the two ends and the colour of each debug line that shows now.
    #[doc(hidden)]
    pub fn debug_lines(&self, mut visit: impl FnMut(Vec3, Vec3, Vec3)) {
        let shown = |line: &&Line| line.until >= self.time.tick;
        self.debug_lines
            .borrow()
            .lines
            .iter()
            .filter(shown)
            .for_each(|line| visit(line.ends[0], line.ends[1], line.color));
    }
}

/// After a restore, drops the lines of ticks that have been undone.
pub(crate) fn forget_future(sim: &mut Sim) {
    let tick = sim.time.tick;
    sim.debug_lines.get_mut().lines.retain(|line| line.drawn < tick);
}

impl Pen<'_> {
    /// The same pen, with lines that stay for this many seconds of game time.
    pub fn lasting(self, seconds: f32) -> Self {
        Self { ticks: ((seconds / self.dt).round() as u64).max(1), ..self }
    }

    /// Draws a line. One whose ends are not finite is left out.
    pub fn line(self, from: Vec3, to: Vec3) -> Self {
        let DebugLines { lines, swept } = &mut *self.lines.borrow_mut();
        if std::mem::replace(swept, self.tick) != self.tick {
            lines.retain(|line| line.until > self.tick);
        }
        if lines.len() < MAX_LINES && from.is_finite() && to.is_finite() {
            let until = self.tick.saturating_add(self.ticks);
            lines.push(Line { ends: [from, to], color: self.color, drawn: self.tick, until });
        }
        self
    }

    /// Draws the edges of a box that lies along the world's axes. `size` is its full extent.
    pub fn cuboid(self, center: Vec3, size: Vec3) -> Self {
        let corner = |bits: u32| {
            center + Vec3::select(BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0), size, -size) / 2.0
        };
        let edges = (0..8).flat_map(|bits| [1, 2, 4].map(|axis| (bits, bits | axis))).filter(|(from, to)| from != to);
        edges.fold(self, |pen, (from, to)| pen.line(corner(from), corner(to)))
    }

    /// Draws a sphere as three circles.
    pub fn sphere(self, center: Vec3, radius: f32) -> Self {
        let point = |axis: usize, step: u32| {
            let (sin, cos) = libm::sincosf(step as f32 * TAU / CIRCLE_SEGMENTS as f32);
            center + (Vec3::AXES[axis] * cos + Vec3::AXES[(axis + 1) % 3] * sin) * radius
        };
        let segments = (0..3).flat_map(|axis| (0..CIRCLE_SEGMENTS).map(move |step| (axis, step)));
        segments.fold(self, |pen, (axis, step)| pen.line(point(axis, step), point(axis, step + 1)))
    }
}
