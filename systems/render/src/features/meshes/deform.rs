//! Skins and morphs. The processor gathers matrices and weights into one palette, and the GPU moves the vertices.

use glam::Mat4;
use tickstone_assets::{Bounds, Skin};
use tickstone_appearance::Skeleton;

use crate::Frame;

/// The texels of `u_palette` in this frame.
#[derive(Default)]
pub(super) struct Palette {
    pub texels: Vec<[f32; 4]>,
    /// The matrices of the skeleton added last.
    joints: Vec<Mat4>,
}

impl Palette {
    /// Adds three texels for each joint, and returns the first's index.
    pub fn add_skeleton(&mut self, frame: &Frame, skeleton: &Skeleton, skin: &Skin) -> usize {
        let start = self.texels.len();
        self.joints.clear();
        for (index, &inverse_bind) in skin.inverse_binds.iter().enumerate() {
            let joint = skeleton.joints.get(index).filter(|&&joint| frame.sim.world.contains(joint));
            // What hung on a joint that has been destroyed follows the one before it.
            let orphaned = self.joints.last().copied().unwrap_or_default();
            let matrix = joint.map_or(orphaned, |&joint| frame.pose(joint) * inverse_bind);
            self.texels.extend([0, 1, 2].map(|row| matrix.row(row).to_array()));
            self.joints.push(matrix);
        }
        start
    }

    /// Around a mesh that the last skeleton bends. Each vertex lies between the places where its joints would put it.
    pub fn skinned(&self, bounds: Bounds) -> Bounds {
        self.joints.iter().map(|&joint| bounds.transformed(joint)).reduce(Bounds::union).unwrap_or(bounds)
    }

    /// Whether the last skeleton is mirrored as a whole.
    pub fn is_mirrored(&self) -> bool {
        self.joints.first().is_some_and(|joint| joint.determinant() < 0.0)
    }

    /// Adds a texel for each target whose weight is not zero, and grows `bounds` by how far those can move a vertex.
    pub fn add_morphs(&mut self, weights: &[f32], reach: &[Bounds], bounds: &mut Bounds) -> [usize; 2] {
        let start = self.texels.len();
        for (target, (&weight, reach)) in weights.iter().zip(reach).enumerate() {
            if weight != 0.0 {
                self.texels.push([weight, target as f32, 0.0, 0.0]);
                let (a, b) = (reach.min * weight, reach.max * weight);
                *bounds = Bounds { min: bounds.min + a.min(b), max: bounds.max + a.max(b) };
            }
        }
        [start, self.texels.len()]
    }
}
