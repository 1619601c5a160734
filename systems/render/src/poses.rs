//! Where entities were a tick ago, so that frames between ticks move smoothly.

use glam::{Affine3, Mat4};
use hecs::Entity;
use tickstone_level::Scene;
use tickstone_sim::Sim;

/// Metres. Whatever goes farther in one tick has been put there, and is not drawn on the way.
const TELEPORT_DISTANCE: f32 = 8.0;

/// World transforms at the end of one tick, by entity index.
#[derive(Default)]
struct Record {
    /// The scene's generation and the tick.
    moment: Option<(u64, u64)>,
    poses: Vec<Option<(Entity, Mat4)>>,
}

#[derive(Default)]
pub(crate) struct Poses {
    previous: Record,
    latest: Record,
    /// Kept only for its memory.
    matrices: Vec<(Entity, Affine3)>,
}

pub(crate) fn scene_generation(sim: &Sim) -> u64 {
    sim.resource::<Scene>().generation
}

fn world_matrix(sim: &Sim, entity: Entity) -> Mat4 {
    sim.world_matrix(entity).into()
}

impl Poses {
    pub fn record(&mut self, sim: &Sim) {
        let moment = Some((scene_generation(sim), sim.time.tick));
        if self.latest.moment != moment {
            std::mem::swap(&mut self.previous, &mut self.latest);
        }
        let Record { poses, .. } = &mut self.latest;
        poses.clear();
        sim.world_matrices(&mut self.matrices);
        for &(entity, matrix) in &self.matrices {
            let index = entity.id() as usize;
            poses.resize(poses.len().max(index + 1), None);
            poses[index] = Some((entity, matrix.into()));
        }
        self.latest.moment = moment;
    }

    /// Whether the earlier record is one tick from `sim`, in either direction, and in the same scene.
    pub fn can_blend(&self, sim: &Sim) -> bool {
        let now = (scene_generation(sim), sim.time.tick);
        self.latest.moment == Some(now)
            && self.previous.moment.is_some_and(|(scene, tick)| scene == now.0 && tick.abs_diff(now.1) == 1)
    }

    /// The entity's world transform, `blend` of the way from the earlier record to `sim`.
    pub fn get(&self, sim: &Sim, entity: Entity, blend: f32) -> Mat4 {
        let now = world_matrix(sim, entity);
        match self.previous.poses.get(entity.id() as usize) {
            Some(&Some((recorded, before))) if blend < 1.0 && recorded == entity && before != now => {
                between(before, now, blend)
            }
            _ => now,
        }
    }
}

/// Blends each axis and restores its length, which unlike a decomposition survives shear and mirroring.
fn between(before: Mat4, now: Mat4, blend: f32) -> Mat4 {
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
        assert!(between(pose(0.0, 0.0), pose(0.8, 2.0), 0.5).abs_diff_eq(pose(0.4, 1.0), 1e-5));
    }

    #[test]
    fn a_teleport_is_not_drawn_on_the_way() {
        let far = Mat4::from_translation(Vec3::X * 100.0);
        assert_eq!(between(Mat4::IDENTITY, far, 0.5), far);
    }
}
