//! What is left of the jumps that rollbacks have made, so that the picture can ease them out.

use glam::{Mat4, Quat, Vec3};
use hecs::Entity;

/// How long a jump takes to be eased out.
const EASE_SECONDS: f32 = 0.15;
/// Metres. A longer jump is shown at once, since a slide that far looks worse than the jump.
const SNAP_DISTANCE: f32 = 4.0;
/// Less than this, in metres or in half-radians, is rounding.
const LEAST_JUMP: f32 = 1e-4;

/// A turn about an entity's own position, and a shift, both along the world's axes.
#[derive(Clone, Copy, Default)]
pub(crate) struct Offset {
    shift: Vec3,
    turn: Quat,
}

impl Offset {
    /// What takes the pose `from` to the place and the rotation of `to`.
    pub(crate) fn between(from: Mat4, to: Mat4) -> Self {
        let rotation_of = |pose: Mat4| pose.to_scale_rotation_translation().1.normalize();
        let turn = rotation_of(to) * rotation_of(from).conjugate();
        // An entity with a scale of zero has no rotation.
        Self { shift: (to.w_axis - from.w_axis).truncate(), turn: if turn.is_finite() { turn } else { Quat::IDENTITY } }
    }

    /// Its effect on an entity whose pose is `pivot`, and on all below that.
    pub(crate) fn about(self, pivot: Mat4) -> Mat4 {
        let pivot = pivot.w_axis.truncate();
        Mat4::from_rotation_translation(self.turn, pivot + self.shift) * Mat4::from_translation(-pivot)
    }

    /// The same offset, for an entity whose parent has been turned by `parent`.
    pub(crate) fn carried_by(self, parent: Self) -> Self {
        Self { shift: parent.turn * self.shift, turn: parent.turn * self.turn * parent.turn.conjugate() }
    }

    fn is_rounding(self) -> bool {
        self.shift.length() < LEAST_JUMP && self.turn.xyz().length() < LEAST_JUMP
    }
}

#[derive(Clone, Copy)]
struct Correction {
    entity: Entity,
    /// As it was at the start.
    offset: Offset,
    /// It falls from 1 to 0.
    time_left: f32,
}

impl Correction {
    fn offset_now(&self) -> Offset {
        // The square slows to a stop, where a straight line would end with a jerk.
        let share = self.time_left * self.time_left;
        Offset { shift: self.offset.shift * share, turn: Quat::IDENTITY.lerp(self.offset.turn, share) }
    }
}

/// How far each entity is still drawn from where it is. An offset leaves out what the entity's ancestors account for,
/// so children stay fixed to a parent that is eased or that snaps.
#[derive(Default)]
pub(crate) struct Corrections {
    /// By entity index. It is empty when nothing is being eased.
    slots: Vec<Option<Correction>>,
}

impl Corrections {
    pub(crate) fn is_empty(&self) -> bool {
        self.slots.is_empty()
    }

    pub(crate) fn offset_of(&self, entity: Entity) -> Option<Offset> {
        let correction = self.slots.get(entity.id() as usize)?.as_ref()?;
        (correction.entity == entity).then(|| correction.offset_now())
    }

    /// Adds `way_back`, which undoes an entity's own jump, to what is left of its earlier ones.
    pub(crate) fn add(&mut self, entity: Entity, way_back: Offset, parents_jump: Offset) {
        let index = entity.id() as usize;
        if let Some(Some(earlier)) = self.slots.get_mut(index) {
            earlier.offset = earlier.offset.carried_by(parents_jump);
        }
        if way_back.is_rounding() {
            return;
        }

        let left = self.offset_of(entity).unwrap_or_default();
        let offset = Offset { shift: left.shift + way_back.shift, turn: (left.turn * way_back.turn).normalize() };
        if index >= self.slots.len() {
            self.slots.resize(index + 1, None);
        }
        let can_ease = offset.shift.length() <= SNAP_DISTANCE;
        self.slots[index] = can_ease.then_some(Correction { entity, offset, time_left: 1.0 });
    }

    pub(crate) fn advance(&mut self, seconds: f32) {
        for slot in &mut self.slots {
            if let Some(correction) = slot {
                correction.time_left -= seconds / EASE_SECONDS;
                if correction.time_left <= 0.0 {
                    *slot = None;
                }
            }
        }
        if self.slots.iter().all(Option::is_none) {
            self.slots.clear();
        }
    }
}
