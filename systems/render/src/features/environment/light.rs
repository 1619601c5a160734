//! Image-based lighting from a cube map of the surroundings.

use glam::{Mat3, Vec3};

use super::cube::CubeMap;
use crate::{Pass, Result};

const BLUR_SAMPLES: u32 = 32;

/// Surroundings prepared for lighting: blurred for each roughness, and summed for matte surfaces.
pub(crate) struct EnvironmentLight {
    blurred: CubeMap,
    harmonics: [Vec3; 9],
}

impl EnvironmentLight {
    /// Prepares a filled cube map. This waits for the GPU, so do it only when the surroundings change.
    pub fn new(pass: &mut Pass, surroundings: &CubeMap) -> Result<Self> {
        let blurred = CubeMap::new(pass.frame.gpu, surroundings.side())?;
        blurred.blur_from(pass, surroundings, BLUR_SAMPLES)?;
        Ok(Self { blurred, harmonics: surroundings.harmonics() })
    }

    /// Lights the rest of the view with it, turned `rotation` radians about +Y. The pass must write `"environment"`.
    pub fn publish(&self, pass: &mut Pass, intensity: f32, rotation: f32) {
        pass.publish_define("ENVIRONMENT_MAP", 1);
        pass.publish("u_environment", self.blurred.sampled());
        pass.publish("u_environment_scale", glam::vec2(intensity.max(0.0), CubeMap::ROUGHEST_LEVEL as f32));
        pass.publish("u_environment_rotation", Mat3::from_rotation_y(-rotation));
        for (index, weight) in self.harmonics.into_iter().enumerate() {
            pass.publish(format!("u_harmonics[{index}]"), weight);
        }
    }
}
