//! Where entities were a tick ago, so that frames between ticks move smoothly, through rollbacks too.

use glam::{Affine3, Mat4};
use hecs::Entity;
use tickstone_sim::Sim;

use crate::corrections::{Corrections, Offset};

/// Metres. An entity that moves farther than this in one tick has teleported, and is not interpolated.
const TELEPORT_DISTANCE: f32 = 8.0;

/// World transforms at the end of one tick, by entity index.
#[derive(Default)]
struct TickPoses {
    /// The scene's generation and the tick.
    moment: Option<(u64, u64)>,
    poses: Vec<Option<(Entity, Mat4)>>,
}

impl TickPoses {
    /// `matrices` is a scratch list.
    fn record(&mut self, sim: &Sim, matrices: &mut Vec<(Entity, Affine3)>) {
        self.moment = Some(moment_of(sim));
        self.poses.clear();
        sim.world_matrices(matrices);
        for &(entity, matrix) in matrices.iter() {
            let index = entity.id() as usize;
            if index >= self.poses.len() {
                self.poses.resize(index + 1, None);
            }
            self.poses[index] = Some((entity, matrix.into()));
        }
    }

    fn get(&self, entity: Entity) -> Option<Mat4> {
        let (recorded, pose) = (*self.poses.get(entity.id() as usize)?)?;
        // A new entity may have taken over the index of the one that was recorded.
        (recorded == entity).then_some(pose)
    }
}

fn moment_of(sim: &Sim) -> (u64, u64) {
    (sim.scene_status().generation, sim.time.tick)
}

/// The world transforms of the last two ticks that were shown.
#[derive(Default)]
pub struct PoseHistory {
    previous: TickPoses,
    latest: TickPoses,
    /// The game as it was before the last correction.
    mistaken: TickPoses,
    corrections: Corrections,
    /// A scratch list, kept so that recording does not allocate.
    matrices: Vec<(Entity, Affine3)>,
}

impl PoseHistory {
    /// Notes where everything is. Call it after each tick that is shown.
    pub fn record(&mut self, sim: &Sim) {
        if self.latest.moment.is_some_and(|(scene, _)| scene != sim.scene_status().generation) {
            self.corrections = Corrections::default();
        }
        // Recording the same tick again, as after a rollback, replaces it and keeps the tick before.
        if self.latest.moment != Some(moment_of(sim)) {
            std::mem::swap(&mut self.previous, &mut self.latest);
        }
        self.latest.record(sim, &mut self.matrices);
    }

    /// Notes where everything is, before a rollback replaces `sim` with another course of the game.
    pub fn begin_correction(&mut self, sim: &Sim) {
        self.mistaken.record(sim, &mut self.matrices);
    }

    /// Takes the game after the rollback. Its entities are drawn where they were, and [eased](Self::ease) from there.
    pub fn end_correction(&mut self, sim: &Sim) {
        self.record(sim);
        if self.mistaken.moment != self.latest.moment {
            // At another tick, or in another scene, there is no telling a jump from a move.
            return;
        }

        for &(entity, now) in self.latest.poses.iter().flatten() {
            let Some(before) = self.mistaken.get(entity) else { continue };
            // The tick before is of the mistaken course too. It jumps along, or a blend would show the jump again.
            if before != now
                && let Some(Some((recorded, earlier))) = self.previous.poses.get_mut(entity.id() as usize)
                && *recorded == entity
            {
                *earlier = Offset::between(before, now).about(*earlier) * *earlier;
            }

            let in_both_courses = |parent| self.mistaken.get(parent).zip(self.latest.get(parent));
            match sim.ancestors(entity).find_map(in_both_courses) {
                Some((parent_before, parent_now)) if parent_before != parent_now => {
                    let jump = Offset::between(parent_before, parent_now);
                    self.corrections.add(entity, Offset::between(now, jump.about(parent_before) * before), jump);
                }
                _ if before != now => self.corrections.add(entity, Offset::between(now, before), Offset::default()),
                _ => {}
            }
        }
    }

    /// Lets so many real seconds pass for the corrections.
    pub fn ease(&mut self, seconds: f32) {
        self.corrections.advance(seconds);
    }

    /// Whether a correction still keeps anything from being drawn where it is.
    pub fn is_easing(&self) -> bool {
        !self.corrections.is_empty()
    }

    /// `blend` if a frame can be drawn between the last two ticks, and otherwise 1.
    pub fn usable_blend(&self, sim: &Sim, blend: f32) -> f32 {
        if self.can_blend(sim) && blend < 1.0 { blend.max(0.0) } else { 1.0 }
    }

    /// Whether the earlier record is one tick from `sim`, in either direction, and in the same scene.
    fn can_blend(&self, sim: &Sim) -> bool {
        let Some((previous_scene, previous_tick)) = self.previous.moment else { return false };
        let scene = sim.scene_status().generation;
        let tick = sim.time.tick;
        self.latest.moment == Some((scene, tick)) && previous_scene == scene && previous_tick.abs_diff(tick) == 1
    }

    /// The entity's world transform, `blend` of the way from the earlier record to `sim`, with what is left of any
    /// corrections.
    pub fn get(&self, sim: &Sim, entity: Entity, blend: f32) -> Mat4 {
        let mut pose = self.blended(entity, sim.world_matrix(entity).into(), blend);
        if !self.is_easing() {
            return pose;
        }
        for holder in std::iter::once(entity).chain(sim.ancestors(entity)) {
            if let Some(offset) = self.corrections.offset_of(holder)
                && let Some(now) = self.latest.get(holder)
            {
                pose = offset.about(self.blended(holder, now, blend)) * pose;
            }
        }
        pose
    }

    fn blended(&self, entity: Entity, now: Mat4, blend: f32) -> Mat4 {
        match self.previous.get(entity) {
            Some(before) if blend < 1.0 && before != now => interpolate(before, now, blend),
            _ => now,
        }
    }
}

/// Blends each axis and restores its length, which unlike a decomposition survives shear and mirroring.
fn interpolate(before: Mat4, now: Mat4, blend: f32) -> Mat4 {
    if before.w_axis.distance(now.w_axis) > TELEPORT_DISTANCE {
        return now;
    }
    let mut blended = before + (now - before) * blend;
    for axis in 0..3 {
        let (from, to) = (before.col(axis), now.col(axis));
        if from.dot(to) < 0.0 {
            // It has flipped, or turned by more than a right angle: there is no telling which way.
            *blended.col_mut(0) = now.x_axis;
            *blended.col_mut(1) = now.y_axis;
            *blended.col_mut(2) = now.z_axis;
            break;
        }
        let length = from.length() + (to.length() - from.length()) * blend;
        *blended.col_mut(axis) = blended.col(axis).normalize_or_zero() * length;
    }
    blended
}

#[cfg(test)]
mod tests {
    use glam::{Quat, Vec3};

    use super::*;

    #[test]
    fn half_way_through_a_turn_keeps_size_and_mirroring() {
        let pose = |angle, x| {
            Mat4::from_scale_rotation_translation(Vec3::new(-2.0, 1.0, 1.0), Quat::from_rotation_y(angle), Vec3::X * x)
        };
        assert!(interpolate(pose(0.0, 0.0), pose(0.8, 2.0), 0.5).abs_diff_eq(pose(0.4, 1.0), 1e-5));
    }

    #[test]
    fn a_teleport_is_not_drawn_on_the_way() {
        let far = Mat4::from_translation(Vec3::X * 100.0);
        assert_eq!(interpolate(Mat4::IDENTITY, far, 0.5), far);
    }
}
