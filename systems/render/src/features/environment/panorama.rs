//! Light from an image of the surroundings, and the skybox that shows it.

use std::sync::{Arc, Weak};

use glam::{Mat3, Vec3};
use glium::uniforms::{SamplerBehavior, SamplerWrapFunction};
use tickstone_assets::Image;

use super::cube::CubeMap;
use super::light::EnvironmentLight;
use crate::features::background::draw_behind;
use crate::{
    COLOR, ColorSpace, DEPTH, Feature, Frame, Graph, MIPMAPPED, Pass, Result, Shader, Stage, Uniform, UniformSet,
};

/// Texels along a side of what a mirror reflects.
const REFLECTION_SIDE: u32 = 128;
/// A panorama wraps around the vertical, but not over the poles.
const PANORAMA_SAMPLER: SamplerBehavior = SamplerBehavior {
    wrap_function: (SamplerWrapFunction::Repeat, SamplerWrapFunction::Clamp, SamplerWrapFunction::Clamp),
    ..MIPMAPPED
};

/// The image in use.
#[derive(Default)]
struct Source {
    /// The path, and the generation of the assets in which it was looked up.
    key: Option<(Option<String>, u64)>,
    image: Weak<Image>,
    /// `None` stands for the built-in sky.
    panorama: Option<Uniform>,
    light: Option<EnvironmentLight>,
}

pub(crate) struct Environment {
    source: Source,
    shader: Shader,
}

impl Default for Environment {
    fn default() -> Self {
        Self { source: Source::default(), shader: Shader::fullscreen("sky", include_str!("../../shaders/sky.frag")) }
    }
}

impl Feature for Environment {
    fn name(&self) -> &str {
        "environment"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let Some(settings) = &frame.scene.environment else {
            self.source = Source::default();
            return Ok(());
        };
        let path = if settings.use_default { None } else { settings.file.as_ref() };
        let key = Some((path.cloned(), frame.assets.generation()));
        if key == self.source.key {
            return Ok(());
        }
        self.source.key = key;

        let image = match path {
            Some(path) => frame.gpu.ok_or_warn(frame.assets.image(path)),
            None => None,
        };
        // Any changed file starts a new generation, but the lighting is redone only if this image changed.
        let weak = image.as_ref().map_or_else(Weak::new, Arc::downgrade);
        if !weak.ptr_eq(&self.source.image) {
            self.source.panorama = match &image {
                Some(image) => Some(Uniform::Texture(frame.gpu.image(image, ColorSpace::Srgb)?, PANORAMA_SAMPLER)),
                None => None,
            };
            self.source.image = weak;
            self.source.light = None;
        }
        Ok(())
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(settings) = &frame.scene.environment else { return };
        graph.add("environment", Stage::Prepare).writes("environment");
        if settings.create_skybox {
            graph.add("skybox", Stage::Sky).draws_on(COLOR).draws_on(DEPTH);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(settings) = &pass.frame.scene.environment else { return Ok(()) };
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

        // This is the "environment" pass.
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
