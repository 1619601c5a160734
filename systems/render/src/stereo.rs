//! Where the two eyes of a stereo view are.

use glam::{Mat4, UVec2, Vec3};
use tickstone_level::Camera;

/// One eye of a pair.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct EyePose {
    /// Relative to the camera, which acts as the rig.
    pub pose: Mat4,
    /// From the eye's view space to OpenGL's clip space, with the camera's near and far planes. It may be lopsided.
    pub projection: Mat4,
}

/// Supplies the eyes' poses, once a frame. A headset's runtime, such as OpenXR, plugs in here.
pub trait PoseSource {
    /// The left eye and the right, each of which has `pixels` to fill.
    fn eyes(&mut self, camera: &Camera, pixels: UVec2) -> [EyePose; 2];
}

/// Two parallel eyes, level with the camera.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ParallelEyes {
    /// Metres between them.
    pub separation: f32,
}

impl Default for ParallelEyes {
    fn default() -> Self {
        Self { separation: 0.064 }
    }
}

impl PoseSource for ParallelEyes {
    fn eyes(&mut self, camera: &Camera, pixels: UVec2) -> [EyePose; 2] {
        let projection = camera.projection_matrix(pixels.x as f32 / pixels.y as f32);
        [-0.5, 0.5].map(|side| EyePose { pose: Mat4::from_translation(Vec3::X * side * self.separation), projection })
    }
}
