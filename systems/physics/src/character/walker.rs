//! One tick of a character's movement, as a function of what is around it.

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::{
    obstacle::Gap,
    surroundings::{SLOP, Surroundings},
};

/// The fastest that a character falls, in metres a second.
const TERMINAL_SPEED: f32 = 100.0;
/// Shorter movements than this are rounding errors, and would keep a standing character's neighbours awake.
const STILL: f32 = 1e-5;
const MAX_SLIDES: usize = 5;

/// What a character remembers from tick to tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Walker {
    /// The level velocity asked for this tick.
    pub walk: Vec3,
    /// From gravity, jumps and impulses. The ground takes it away.
    pub momentum: Vec3,
    /// How fast it really moved in the last tick.
    pub velocity: Vec3,
    pub footing: Option<Footing>,
}

/// What a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footing {
    pub entity: Entity,
    /// Where that entity's body was, so that the character can follow it.
    pub position: Vec3,
    pub rotation: Quat,
    /// Of the point of contact, from the character's centre.
    pub height: f32,
}

/// Where a tick's movement ended.
pub(super) struct Stride {
    pub center: Vec3,
    pub support: Option<Gap>,
    /// The last dynamic body that stood in the way.
    pub pushed: Option<Gap>,
}

impl Walker {
    /// The velocity that it would move at with nothing in the way.
    pub(super) fn intent(&self) -> Vec3 {
        self.walk + self.momentum
    }

    /// `carry` is how far the ground has moved under the character; `gravity` is negative downwards.
    pub(super) fn advance(&mut self, around: Surroundings, start: Vec3, carry: Vec3, gravity: f32, dt: f32) -> Stride {
        let mut center = start;
        if let Some(footing) = self.footing.filter(|_| carry != Vec3::ZERO) {
            let around = around.without(footing.entity);
            center = around.fall(around.slide(center, carry.with_y(0.0)).center, carry.y).0;
        }
        center = around.escape(center);

        let level = self.intent().with_y(0.0) * dt;
        // Averaging the speed over the tick makes a jump exactly as high as the textbook says.
        let rise = (self.momentum.y + gravity * dt / 2.0) * dt;
        let footing = self.footing.filter(|_| self.momentum.y <= 0.0 && rise <= 0.0);
        let mut stride = match footing {
            Some(footing) => around.walk(center, level, center.y + footing.height),
            None => around.slide(center, level).into(),
        };

        if stride.support.is_none() {
            let stopped;
            (stride.center, stopped) = around.fall(stride.center, rise);
            self.momentum.y = if stopped { 0.0 } else { (self.momentum.y + gravity * dt).max(-TERMINAL_SPEED) };
            stride.support = around.support(stride.center).filter(|_| rise <= 0.0);
        }
        if stride.support.is_some() {
            self.momentum = Vec3::ZERO;
        } else if self.footing.is_some() {
            self.momentum += carry.with_y(carry.y.max(0.0)) / dt;
        }

        stride.center = Vec3::select((stride.center - start).abs().cmplt(Vec3::splat(STILL)), start, stride.center);
        self.velocity = (stride.center - start) / dt;
        self.walk = Vec3::ZERO;
        stride
    }
}

/// Where a level movement ended.
#[derive(Clone, Copy)]
struct Slide {
    center: Vec3,
    met_wall: bool,
    pushed: Option<Gap>,
}

impl From<Slide> for Stride {
    fn from(slide: Slide) -> Self {
        Self { center: slide.center, support: None, pushed: slide.pushed }
    }
}

impl Surroundings<'_> {
    /// Moves along the ground, whose height is `floor`, up a step if that gets further, and down slopes and steps.
    fn walk(&self, from: Vec3, motion: Vec3, floor: f32) -> Stride {
        let step_height = self.character.step_height;
        let plain = self.slide(from, motion);
        if plain.met_wall && step_height > 0.0 {
            let raised = self.plumb(from, step_height + SLOP);
            let over = self.slide(raised, motion);
            let center = self.plumb(over.center, from.y - over.center.y - 2.0 * SLOP);
            let is_reachable = |gap: &Gap| !gap.source.is_loose && gap.point.y - floor <= step_height + 2.0 * SLOP;
            let support = self.support(center).filter(is_reachable);
            if support.is_some() && (center - plain.center).dot(motion.normalize()) > SLOP / 4.0 {
                return Stride { center, support, pushed: over.pushed };
            }
        }
        let center = self.plumb(plain.center, -deepest_drop(step_height, motion));
        match self.support(center) {
            Some(support) => Stride { center, support: Some(support), pushed: plain.pushed },
            None => plain.into(),
        }
    }

    /// Covers a level motion, going up walkable slopes and along everything else as if it were an upright wall.
    fn slide(&self, from: Vec3, mut motion: Vec3) -> Slide {
        let mut slide = Slide { center: from, met_wall: false, pushed: None };
        let (mut ramp, mut last_wall) = (Vec3::Y, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            if motion.length() < STILL {
                break;
            }
            let path = motion.with_y((-ramp.dot(motion) / ramp.y).max(0.0));
            let Some((share, gap)) = self.sweep(slide.center, path) else {
                slide.center += path;
                break;
            };
            slide.center += path * share;
            motion *= 1.0 - share;
            if self.is_walkable(gap.normal) {
                slide.center.y += overshoot(&gap) / gap.normal.y;
                ramp = gap.normal;
                continue;
            }

            let Some(wall) = gap.normal.with_y(0.0).try_normalize() else { break };
            slide.center += wall * overshoot(&gap) / wall.dot(gap.normal).max(0.2);
            slide.met_wall = true;
            slide.pushed = gap.source.body.map(|_| gap).or(slide.pushed);
            motion -= wall * motion.dot(wall).min(0.0);
            if motion.dot(last_wall) < -STILL {
                break;
            }
            last_wall = wall;
        }
        slide
    }

    /// Rises or falls, slipping along steep faces. Also says whether a floor or a ceiling stopped it.
    fn fall(&self, mut center: Vec3, rise: f32) -> (Vec3, bool) {
        let (mut motion, mut last_face) = (Vec3::Y * rise, Vec3::ZERO);
        for _ in 0..MAX_SLIDES {
            let Some((share, gap)) = self.sweep(center, motion) else { return (center + motion, false) };
            center += motion * share;
            if self.is_walkable(gap.normal.abs()) || rise < 0.0 && self.is_step(&gap) {
                return (center + Vec3::Y * lift(&gap), true);
            }
            center += gap.normal * overshoot(&gap);
            motion = (motion * (1.0 - share)).reject_from_normalized(gap.normal);
            if motion.dot(last_face) < -STILL {
                motion = motion.project_onto_normalized(last_face.cross(gap.normal).normalize_or_zero());
            }
            last_face = gap.normal;
        }
        (center, false)
    }

    /// Goes straight up or down until it touches anything.
    fn plumb(&self, from: Vec3, rise: f32) -> Vec3 {
        let rise = self.sweep(from, Vec3::Y * rise).map_or(rise, |(share, gap)| rise * share + lift(&gap));
        from + Vec3::Y * rise
    }
}

/// How far below itself a walking character looks for ground: a step, and what a slope loses over the motion.
pub(super) fn deepest_drop(step_height: f32, motion: Vec3) -> f32 {
    step_height + 2.0 * motion.length() + 4.0 * SLOP
}

/// How far a sweep went into what it hit.
fn overshoot(gap: &Gap) -> f32 {
    (-gap.distance).clamp(0.0, 2.0 * SLOP)
}

/// The upright movement that undoes [`overshoot`].
fn lift(gap: &Gap) -> f32 {
    (overshoot(gap) / gap.normal.y.abs().max(0.2)).copysign(gap.normal.y)
}
