//! Light from an image of the surroundings, and the skybox that shows it.

mod cube;

use std::sync::{Arc, Weak};

use glam::{Mat3, Vec3};
use glium::uniforms::{SamplerBehavior, SamplerWrapFunction};
use glium::{Depth, DepthTest, DrawParameters};
use tickstone_assets::Image;

pub(crate) use cube::CubeMap;
pub(super) use cube::FACES;

use crate::{
    COLOR, ColorSpace, DEPTH, Feature, Frame, Graph, MIPMAPPED, Pass, Result, Shader, Stage, Uniform, UniformSet,
};

/// Texels along a side of what a mirror reflects.
const REFLECTION_SIDE: u32 = 128;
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

    /// Lights the rest of the view with it, turned `rotation` radians about +Y. The pass writes `"environment"`.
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

/// The image in use.
#[derive(Default)]
struct Source {
    /// The path, and the generation of the assets in which it was looked up.
    asked: Option<(Option<String>, u64)>,
    image: Weak<Image>,
    /// `None` stands for the built-in sky.
    panorama: Option<Uniform>,
    light: Option<EnvironmentLight>,
}

pub(super) struct Environment {
    source: Source,
    shader: Shader,
}

impl Default for Environment {
    fn default() -> Self {
        Self { source: Source::default(), shader: Shader::fullscreen("sky", include_str!("../../shaders/sky.frag")) }
    }
}

/// Fills the pixels that nothing has been drawn on.
pub(super) fn draw_behind(pass: &mut Pass, shader: &Shader, uniforms: &UniformSet) -> Result {
    let behind = Depth { test: DepthTest::IfLessOrEqual, ..Depth::default() };
    pass.fullscreen_with(shader, uniforms, &DrawParameters { depth: behind, ..DrawParameters::default() })
}

fn settings<'a>(frame: &Frame<'a>) -> Option<&'a tickstone_appearance::Environment> {
    frame.scene.environment.as_ref()
}

impl Feature for Environment {
    fn name(&self) -> &str {
        "environment"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let Some(settings) = settings(frame) else {
            self.source = Source::default();
            return Ok(());
        };
        let asked = Some((settings.file.clone().filter(|_| !settings.use_default), frame.assets.generation()));
        if asked == self.source.asked {
            return Ok(());
        }
        self.source.asked = asked;
        let path = settings.file.as_ref().filter(|_| !settings.use_default);
        let image = path.and_then(|path| frame.assets.image(path).map_err(|error| frame.gpu.warn(error)).ok());
        let weak = image.as_ref().map_or_else(Weak::new, Arc::downgrade);
        if !weak.ptr_eq(&self.source.image) {
            let (around, clamp) = (SamplerWrapFunction::Repeat, SamplerWrapFunction::Clamp);
            let sampler = SamplerBehavior { wrap_function: (around, clamp, clamp), ..MIPMAPPED };
            let texture = image.map(|image| frame.gpu.image(&image, ColorSpace::Srgb)).transpose()?;
            self.source.panorama = texture.map(|texture| Uniform::Texture(texture, sampler));
            (self.source.image, self.source.light) = (weak, None);
        }
        Ok(())
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(settings) = settings(frame) else { return };
        graph.add("environment", Stage::Prepare).writes("environment");
        if settings.create_skybox {
            graph.add("skybox", Stage::Sky).draws_on(COLOR).draws_on(DEPTH);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(settings) = settings(pass.frame) else { return Ok(()) };
        let mut uniforms = UniformSet::new();
        let mut shader = self.shader.clone();
        let mut rotation = settings.rotation_y;
        if let Some(panorama) = &self.source.panorama {
            uniforms.set("u_panorama", panorama.clone());
            shader = shader.define("PANORAMA", 1);
            // The extra quarter turn brings the image's middle in front of a camera that looks down -Z.
            rotation += std::f32::consts::FRAC_PI_2;
        }

        if pass.name() == "skybox" {
            uniforms.set("u_sky_rotation", Mat3::from_rotation_y(-rotation));
            uniforms.set("u_sky_tint", settings.skybox_color.unwrap_or(Vec3::ONE) * settings.intensity.max(0.0));
            return draw_behind(pass, &shader.define_if("SKY_FOG", !settings.skybox_ignore_fog), &uniforms);
        }
        let light = match self.source.light.take() {
            Some(light) => light,
            None => {
                let side = if self.source.panorama.is_some() { REFLECTION_SIDE } else { REFLECTION_SIDE / 2 };
                let surroundings = CubeMap::new(pass.frame.gpu, side)?;
                surroundings.fill(pass, &shader.define("CUBE_SIDE", side as i32), &uniforms)?;
                EnvironmentLight::new(pass, &surroundings)?
            }
        };
        self.source.light.insert(light).publish(pass, settings.intensity, rotation);
        Ok(())
    }
}
