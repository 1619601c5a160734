//! What a character keeps between ticks, and how one tick changes it.

use glam::{Quat, Vec3};
use hecs::Entity;
use serde::{Deserialize, Serialize};

use super::{
    movement::{self, MIN_MOTION, MoveResult},
    surroundings::Surroundings,
};

/// The fastest that a character falls, in metres a second.
const TERMINAL_SPEED: f32 = 100.0;

/// What a character keeps from tick to tick. Velocities are in metres a second.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct CharacterState {
    /// The horizontal velocity that the game asked for in this tick.
    pub walk: Vec3,
    /// The velocity from gravity, jumps and impulses. Landing clears it.
    pub momentum: Vec3,
    /// How fast it really moved in the last tick.
    pub velocity: Vec3,
    /// `None` in the air.
    pub footing: Option<Footing>,
}

/// The ground that a character stands on.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Footing {
    pub entity: Entity,
    /// Where that entity's body was, so that the character can follow it.
    pub position: Vec3,
    pub rotation: Quat,
    /// The height of the contact above the character's centre, so usually negative.
    pub height: f32,
}

impl CharacterState {
    /// The velocity that it would move at with nothing in the way.
    pub(super) fn desired_velocity(&self) -> Vec3 {
        self.walk + self.momentum
    }

    /// Moves the character through one tick. The caller updates `footing` from the result.
    ///
    /// `platform_motion` is how far the ground has moved under the character; `gravity` is negative downwards.
    pub(super) fn advance(
        &mut self,
        surroundings: Surroundings,
        start: Vec3,
        platform_motion: Vec3,
        gravity: f32,
        dt: f32,
    ) -> MoveResult {
        let mut center = start;
        if let Some(footing) = self.footing
            && platform_motion != Vec3::ZERO
        {
            // The platform has already moved, and may overlap its rider. Only other things can block the ride.
            let others = surroundings.without(footing.entity);
            center = movement::slide(&others, center, platform_motion.with_y(0.0)).center;
            center = movement::rise_or_fall(&others, center, platform_motion.y).center;
        }
        center = surroundings.resolve_overlaps(center);

        // Horizontal and vertical motion are separate, so that gravity never drags a character down a walkable slope.
        let horizontal = self.desired_velocity().with_y(0.0) * dt;
        // With the average speed over the tick, a jump peaks at exactly v² / 2g at any tick rate.
        let rise = (self.momentum.y + gravity * dt / 2.0) * dt;
        let mut result = match self.footing {
            Some(footing) if self.momentum.y <= 0.0 && rise <= 0.0 => {
                movement::walk(&surroundings, center, horizontal, center.y + footing.height)
            }
            // It is in the air or is jumping, so it neither climbs steps nor snaps to the ground.
            _ => movement::slide(&surroundings, center, horizontal).airborne(),
        };

        if result.support.is_none() {
            let fall = movement::rise_or_fall(&surroundings, result.center, rise);
            result.center = fall.center;
            self.momentum.y =
                if fall.was_stopped { 0.0 } else { (self.momentum.y + gravity * dt).max(-TERMINAL_SPEED) };
            // On the way up, brushing a ledge must not end the jump.
            if rise <= 0.0 {
                result.support = surroundings.support(result.center);
            }
        }
        if result.support.is_some() {
            self.momentum = Vec3::ZERO;
        } else if self.footing.is_some() {
            // It has just left the ground, and keeps the platform's velocity. A sinking one does not weaken a jump.
            self.momentum += platform_motion.with_y(platform_motion.y.max(0.0)) / dt;
        }

        // Rounding errors are dropped on each axis, so that a standing character stays exactly still.
        let is_rounding_error = (result.center - start).abs().cmplt(Vec3::splat(MIN_MOTION));
        result.center = Vec3::select(is_rounding_error, start, result.center);
        self.velocity = (result.center - start) / dt;
        self.walk = Vec3::ZERO;
        result
    }
}
