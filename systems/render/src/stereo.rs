//! Where the two eyes of a stereo view are.

use glam::{Mat4, UVec2, Vec3};
use tickstone_appearance::Camera;

/// One eye of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct EyePose {
    /// Relative to the camera, which acts as the rig.
    pub pose: Mat4,
    /// From the eye's view space to OpenGL's clip space, with the camera's near and far planes. It may be asymmetric.
    pub projection: Mat4,
}

impl EyePose {
    /// An eye at `pose`, relative to the camera.
    pub fn new(pose: Mat4, projection: Mat4) -> Self {
        Self { pose, projection }
    }
}

/// Supplies the eyes' poses, once a frame. A headset's runtime, such as OpenXR, plugs in here.
pub trait PoseSource {
    /// The left eye and the right, each of which has `pixels` to fill.
    fn eyes(&mut self, camera: &Camera, pixels: UVec2) -> [EyePose; 2];
}

/// Two parallel eyes, level with the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ParallelEyes {
    /// Metres between them.
    pub separation: f32,
}

impl ParallelEyes {
    /// Eyes this many metres apart. The default is 0.064.
    pub fn new(separation: f32) -> Self {
        Self { separation }
    }
}

impl Default for ParallelEyes {
    fn default() -> Self {
        Self::new(0.064)
    }
}

impl PoseSource for ParallelEyes {
    fn eyes(&mut self, camera: &Camera, pixels: UVec2) -> [EyePose; 2] {
        let projection = camera.projection_matrix(pixels.x as f32 / pixels.y as f32);
        let left = Mat4::from_translation(Vec3::X * -0.5 * self.separation);
        let right = Mat4::from_translation(Vec3::X * 0.5 * self.separation);
        [EyePose::new(left, projection), EyePose::new(right, projection)]
    }
}
