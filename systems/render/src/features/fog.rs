//! Hands the level's fog to `fog.glsl`.

use glam::vec3;
use tickstone_appearance::FogMode;

use crate::{Feature, Frame, Graph, Pass, Result, Stage};

pub(super) struct Fog;

impl Feature for Fog {
    fn name(&self) -> &str {
        "fog"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if frame.scene.fog.is_some() {
            graph.add("fog", Stage::Prepare).writes("fog");
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(fog) = pass.frame.scene.fog else { return Ok(()) };
        // These numbers are the values of `FOG_MODE` that the shader tests for.
        let mode = match fog.mode {
            FogMode::Linear => 0,
            FogMode::Exp => 1,
            _ => 2,
        };
        pass.publish_define("FOG_MODE", mode);
        pass.publish("u_fog_color", fog.color);
        pass.publish("u_fog", vec3(fog.density.max(0.0), fog.start, 1.0 / (fog.end - fog.start).max(1e-3)));
        Ok(())
    }
}
