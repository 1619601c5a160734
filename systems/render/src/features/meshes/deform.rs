//! Skins and morphs. The CPU gathers matrices and weights into one palette, and the GPU moves the vertices.

use std::ops::Range;

use glam::Mat4;
use hecs::Entity;
use tickstone_appearance::Skeleton;
use tickstone_assets::{Bounds, Skin};

/// The texels of `u_palette` in this frame.
#[derive(Default)]
pub(super) struct Palette {
    pub texels: Vec<[f32; 4]>,
    /// The matrices of the skeleton added last.
    joints: Vec<Mat4>,
}

impl Palette {
    /// Adds three texels for each joint, and returns the first's index. A joint that has gone has no pose.
    pub fn add_skeleton(
        &mut self,
        skeleton: &Skeleton,
        skin: &Skin,
        pose_of: impl Fn(Entity) -> Option<Mat4>,
    ) -> usize {
        let start = self.texels.len();
        self.joints.clear();
        for (index, &inverse_bind) in skin.inverse_binds.iter().enumerate() {
            let matrix = match skeleton.joints.get(index).and_then(|&joint| pose_of(joint)) {
                Some(pose) => pose * inverse_bind,
                // The vertices of a joint that has been despawned follow the joint before it.
                None => self.joints.last().copied().unwrap_or_default(),
            };
            // The fourth row is always (0, 0, 0, 1).
            for row in 0..3 {
                self.texels.push(matrix.row(row).to_array());
            }
            self.joints.push(matrix);
        }
        start
    }

    /// The bounds of a mesh that the last skeleton bends. A vertex lies between the places where its joints put it.
    pub fn skinned_bounds(&self, bounds: Bounds) -> Bounds {
        self.joints.iter().map(|&joint| bounds.transformed(joint)).reduce(Bounds::union).unwrap_or(bounds)
    }

    /// Whether the last skeleton is mirrored as a whole.
    pub fn is_mirrored(&self) -> bool {
        self.joints.first().is_some_and(|joint| joint.determinant() < 0.0)
    }

    /// Adds a texel for each target whose weight is not zero, and returns their indices. It also grows `bounds` by how
    /// far those targets can move a vertex.
    pub fn add_morphs(&mut self, weights: &[f32], displacements: &[Bounds], bounds: &mut Bounds) -> Range<usize> {
        let start = self.texels.len();
        for (target, (&weight, displacement)) in weights.iter().zip(displacements).enumerate() {
            if weight != 0.0 {
                self.texels.push([weight, target as f32, 0.0, 0.0]);
                // A negative weight swaps the two corners.
                let a = displacement.min * weight;
                let b = displacement.max * weight;
                *bounds = Bounds { min: bounds.min + a.min(b), max: bounds.max + a.max(b) };
            }
        }
        start..self.texels.len()
    }
}
