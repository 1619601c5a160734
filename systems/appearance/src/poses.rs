//! Where entities were a tick ago, so that frames between ticks move smoothly.

use glam::{Affine3, Mat4};
use hecs::Entity;
use tickstone_sim::Sim;

/// Metres. An entity that moves farther than this in one tick has teleported, and is not interpolated.
const TELEPORT_DISTANCE: f32 = 8.0;

/// World transforms at the end of one tick, by entity index.
#[derive(Default)]
struct TickPoses {
    /// The scene's generation and the tick.
    moment: Option<(u64, u64)>,
    poses: Vec<Option<(Entity, Mat4)>>,
}

/// The world transforms of the last two ticks that were shown.
#[derive(Default)]
pub struct PoseHistory {
    previous: TickPoses,
    latest: TickPoses,
    /// A scratch list, kept so that recording does not allocate.
    matrices: Vec<(Entity, Affine3)>,
}

impl PoseHistory {
    /// Notes where everything is. Call it after each tick that is shown.
    pub fn record(&mut self, sim: &Sim) {
        let moment = Some((sim.scene_status().generation, sim.time.tick));
        // Recording the same tick again, as after a rollback, replaces it and keeps the tick before.
        if self.latest.moment != moment {
            std::mem::swap(&mut self.previous, &mut self.latest);
        }
        self.latest.moment = moment;

        let poses = &mut self.latest.poses;
        poses.clear();
        sim.world_matrices(&mut self.matrices);
        for &(entity, matrix) in &self.matrices {
            let index = entity.id() as usize;
            if index >= poses.len() {
                poses.resize(index + 1, None);
            }
            poses[index] = Some((entity, matrix.into()));
        }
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

    /// The entity's world transform, `blend` of the way from the earlier record to `sim`.
    pub fn get(&self, sim: &Sim, entity: Entity, blend: f32) -> Mat4 {
        let now: Mat4 = sim.world_matrix(entity).into();
        let Some(&Some((recorded, before))) = self.previous.poses.get(entity.id() as usize) else { return now };
        // A new entity may have taken over the index of the one that was recorded.
        if blend < 1.0 && recorded == entity && before != now { interpolate(before, now, blend) } else { now }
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
