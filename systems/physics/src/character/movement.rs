//! Collide and slide: the moves of which a character's tick is made.

use glam::Vec3;

use super::{
    obstacle::Separation,
    surroundings::{SLOP, Surroundings, SweepHit},
};

/// Shorter movements than this, in metres, are rounding errors, and would keep a standing character's neighbours awake.
pub(super) const MIN_MOTION: f32 = 1e-5;
/// The most surfaces that one move slides along. Any motion that is left after that is lost.
const MAX_SLIDES: usize = 5;

/// Where a tick's movement ended.
pub(super) struct MoveResult {
    pub center: Vec3,
    /// What the character stands on.
    pub support: Option<Separation>,
    /// The last dynamic body that stood in the way.
    pub pushed: Option<Separation>,
}

/// Where a horizontal move ended.
#[derive(Clone, Copy)]
pub(super) struct SlideResult {
    pub center: Vec3,
    hit_wall: bool,
    pushed: Option<Separation>,
}

/// Where a vertical move ended.
pub(super) struct FallResult {
    pub center: Vec3,
    /// Whether it ended at a floor or a ceiling.
    pub was_stopped: bool,
}

impl SlideResult {
    pub fn airborne(self) -> MoveResult {
        MoveResult { center: self.center, support: None, pushed: self.pushed }
    }
}

/// Moves along the ground: up a step if that gets further, and down slopes and steps.
pub(super) fn walk(surroundings: &Surroundings, from: Vec3, motion: Vec3, ground_height: f32) -> MoveResult {
    let step_height = surroundings.character.step_height;
    let direct = slide(surroundings, from, motion);

    // The wall may be a step. Try the move again in three parts: up, across, and back down.
    if direct.hit_wall && step_height > 0.0 {
        let raised = move_straight(surroundings, from, step_height + SLOP);
        let across = slide(surroundings, raised, motion);
        let center = move_straight(surroundings, across.center, from.y - across.center.y - 2.0 * SLOP);

        if let Some(support) = surroundings.support(center) {
            // The contact's height counts, not the capsule's: its round end can rest on an edge that is too high.
            let is_low_enough = support.point.y - ground_height <= step_height + 2.0 * SLOP;
            let got_further = (center - direct.center).dot(motion.normalize()) > SLOP / 4.0;
            if !support.owner.is_pushable && is_low_enough && got_further {
                return MoveResult { center, support: Some(support), pushed: across.pushed };
            }
        }
    }

    // Snap to the ground, or the character would hop down slopes and stairs. Over a ledge, the snap is undone.
    let center = move_straight(surroundings, direct.center, -ground_snap_distance(step_height, motion));
    match surroundings.support(center) {
        Some(support) => MoveResult { center, support: Some(support), pushed: direct.pushed },
        None => direct.airborne(),
    }
}

/// Makes a horizontal move, going up walkable slopes and along everything else as if it were an upright wall.
pub(super) fn slide(surroundings: &Surroundings, from: Vec3, mut motion: Vec3) -> SlideResult {
    let mut result = SlideResult { center: from, hit_wall: false, pushed: None };
    let mut slope_normal = Vec3::Y;
    let mut last_wall_normal = Vec3::ZERO;
    for _ in 0..MAX_SLIDES {
        if motion.length() < MIN_MOTION {
            break;
        }
        // The path is lifted onto the slope, not projected onto it, so that climbing costs no horizontal speed.
        let climb = (-slope_normal.dot(motion) / slope_normal.y).max(0.0);
        let path = motion.with_y(climb);
        let Some(SweepHit { fraction, contact }) = surroundings.sweep(result.center, path) else {
            result.center += path;
            break;
        };
        result.center += path * fraction;
        motion *= 1.0 - fraction;

        if surroundings.is_walkable(contact.normal) {
            // Back out of the slope straight upwards, which keeps all the horizontal progress.
            result.center.y += penetration(&contact) / contact.normal.y;
            slope_normal = contact.normal;
            continue;
        }

        // Flattening the normal keeps a character from creeping up a slope that is too steep.
        let Some(wall_normal) = contact.normal.with_y(0.0).try_normalize() else { break };
        result.center += wall_normal * penetration(&contact) / wall_normal.dot(contact.normal).max(0.2);
        result.hit_wall = true;
        if contact.owner.dynamic_body.is_some() {
            result.pushed = Some(contact);
        }

        motion -= wall_normal * motion.dot(wall_normal).min(0.0);
        // If sliding along this wall leads back into the last one, it is a corner. Going on would jitter.
        if motion.dot(last_wall_normal) < -MIN_MOTION {
            break;
        }
        last_wall_normal = wall_normal;
    }
    result
}

/// Makes a vertical move, slipping along steep faces until a floor or a ceiling stops it.
pub(super) fn rise_or_fall(surroundings: &Surroundings, mut center: Vec3, rise: f32) -> FallResult {
    let mut motion = Vec3::Y * rise;
    let mut last_normal = Vec3::ZERO;
    for _ in 0..MAX_SLIDES {
        let Some(SweepHit { fraction, contact }) = surroundings.sweep(center, motion) else {
            return FallResult { center: center + motion, was_stopped: false };
        };
        center += motion * fraction;

        let is_floor_or_ceiling = surroundings.is_walkable(contact.normal.abs());
        if is_floor_or_ceiling || (rise < 0.0 && surroundings.is_step(&contact)) {
            return FallResult { center: center + Vec3::Y * vertical_correction(&contact), was_stopped: true };
        }

        center += contact.normal * penetration(&contact);
        motion = (motion * (1.0 - fraction)).reject_from_normalized(contact.normal);
        // Between two faces, the only way on is along the crease where they meet.
        if motion.dot(last_normal) < -MIN_MOTION {
            motion = motion.project_onto_normalized(last_normal.cross(contact.normal).normalize_or_zero());
        }
        last_normal = contact.normal;
    }
    FallResult { center, was_stopped: false }
}

/// Goes straight up or down until it touches anything, without sliding.
fn move_straight(surroundings: &Surroundings, from: Vec3, rise: f32) -> Vec3 {
    let allowed = match surroundings.sweep(from, Vec3::Y * rise) {
        Some(hit) => rise * hit.fraction + vertical_correction(&hit.contact),
        None => rise,
    };
    from + Vec3::Y * allowed
}

/// How far below itself a walking character looks for ground: a step, and what a slope loses over the motion.
pub(super) fn ground_snap_distance(step_height: f32, motion: Vec3) -> f32 {
    step_height + 2.0 * motion.length() + 4.0 * SLOP
}

/// How far a sweep went into what it hit. Any deeper overlap was there before, and is not the sweep's to undo.
fn penetration(contact: &Separation) -> f32 {
    (-contact.distance).clamp(0.0, 2.0 * SLOP)
}

/// The vertical move that undoes [`penetration`]. The divisor is bounded, since for a wall it would be zero.
fn vertical_correction(contact: &Separation) -> f32 {
    (penetration(contact) / contact.normal.y.abs().max(0.2)).copysign(contact.normal.y)
}
