//! A sky that follows the sun. It colours the sun's light, and lights the scene unless an environment does.

mod air;

use std::borrow::Cow;
use std::f32::consts::PI;
use std::rc::Rc;

use glam::Vec3;
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use tickstone_appearance::lamp_of;
use tickstone_data::Diagnostic;

use air::{Planet, SKY_SIZE};
use super::environment::draw_behind;
use crate::{
    COLOR, CubeMap, DEPTH, EnvironmentLight, Feature, Frame, Gpu, Graph, Pass, Result, SMOOTH, Shader, Stage, Sun,
    Uniform, UniformSet,
};

/// Radians that the sun moves before the sky, and the light that it gives, are worked out again.
const SKY_STEP: f32 = 0.001;
const LIGHT_STEP: f32 = 0.01;
const CUBE_SIDE: u32 = 32;
/// Radians: the real sun's radius.
const SMALLEST_DISC: f32 = 0.0047;

pub(super) struct Atmosphere {
    shader: Shader,
    sky: Option<Sky>,
}

struct Sky {
    planet: Planet,
    uniforms: UniformSet,
    /// The sine of the sun's elevation in the tables.
    tabulated: Option<f32>,
    /// Towards the sun, and its light above the air.
    sun: [Vec3; 2],
    /// With the sun for which it was made.
    light: Option<([Vec3; 2], EnvironmentLight)>,
}

impl Default for Atmosphere {
    fn default() -> Self {
        Self { shader: Shader::fullscreen("atmosphere", include_str!("../../shaders/atmosphere.frag")), sky: None }
    }
}

impl Feature for Atmosphere {
    fn name(&self) -> &str {
        "atmosphere"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let (gpu, earlier) = (frame.gpu, self.sky.take());
        let Some(settings) = &frame.scene.atmosphere else { return Ok(()) };
        let sky = self.sky.insert(earlier.filter(|sky| sky.planet.is_for(settings)).unwrap_or_else(|| Sky {
            planet: Planet::new(settings),
            uniforms: UniformSet::new(),
            tabulated: None,
            sun: Default::default(),
            light: None,
        }));

        // With no sun it is night.
        let (mut disc, mut sun) = (Vec3::ZERO.extend(SMALLEST_DISC), [Vec3::NEG_Y, Vec3::splat(PI)]);
        if let Some(lamp) = find_sun(frame, settings.sun_light_id.as_deref()) {
            let light = if settings.pbr_sun_intensity { lamp.light.color.max(Vec3::ZERO) * PI } else { lamp.color };
            sun = [-lamp.direction, light];
            lamp.color = light * sky.planet.sun_tint(sun[0].y);
            disc = (lamp.color * 20.0).extend((lamp.light.sun_angle / 2.0).clamp(SMALLEST_DISC, 0.1));
        }
        if sky.tabulated.is_none_or(|sine| (sine - sun[0].y).abs() > SKY_STEP) {
            let (clear, haze) = sky.planet.sky(sun[0].y);
            sky.uniforms.set("u_sky", table(gpu, &clear)?);
            sky.uniforms.set("u_haze", table(gpu, &haze)?);
            sky.tabulated = Some(sun[0].y);
        }
        sky.sun = sun;
        sky.uniforms.set("u_to_sun", sun[0]);
        sky.uniforms.set("u_sunlight", sun[1]);
        sky.uniforms.set("u_sun_disc", disc);
        sky.uniforms.set("u_horizon", sky.planet.horizon());
        Ok(())
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if self.sky.is_some() {
            graph.remove("skybox");
            graph.add("atmosphere", Stage::Sky).draws_on(COLOR).draws_on(DEPTH);
            if frame.scene.environment.is_none() {
                graph.add("sky-light", Stage::Prepare).writes("environment");
            }
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(sky) = &mut self.sky else { return Ok(()) };
        if pass.name() == "atmosphere" {
            return draw_behind(pass, &self.shader, &sky.uniforms);
        }
        let is_current = |[to_sun, light]: [Vec3; 2]| to_sun.distance(sky.sun[0]) < LIGHT_STEP && light == sky.sun[1];
        let light = match sky.light.take().filter(|(sun, _)| is_current(*sun)) {
            Some(light) => light,
            None => {
                let surroundings = CubeMap::new(pass.frame.gpu, CUBE_SIDE)?;
                surroundings.fill(pass, &self.shader.clone().define("CUBE_SIDE", CUBE_SIDE as i32), &sky.uniforms)?;
                (sky.sun, EnvironmentLight::new(pass, &surroundings)?)
            }
        };
        sky.light.insert(light).1.publish(pass, 1.0, 0.0);
        Ok(())
    }
}

/// The sun of the entity with this id, or else the first.
fn find_sun<'a>(frame: &'a mut Frame, id: Option<&str>) -> Option<&'a mut Sun> {
    let (sim, suns) = (frame.sim, &mut frame.lights.suns);
    let id = id.filter(|id| !id.is_empty());
    if let Some(lamp) = id.and_then(|id| lamp_of(sim, sim.find(id)?)) {
        return suns.iter_mut().find(|sun| sun.entity == lamp);
    }
    if let Some(id) = id {
        let warning = Diagnostic::warning(format!("the atmosphere's sunLightId, \"{id}\", names no light"));
        frame.gpu.warn(warning.note("the first sun is used"));
    }
    suns.iter_mut().min_by_key(|sun| sun.entity.id())
}

fn table(gpu: &Gpu, colors: &[Vec3]) -> Result<Uniform> {
    let data = Cow::Borrowed(bytemuck::cast_slice::<_, f32>(colors));
    let raw = RawImage2d { data, width: SKY_SIZE.x, height: SKY_SIZE.y, format: ClientFormat::F32F32F32 };
    let texture = Texture2d::with_format(gpu, raw, UncompressedFloatFormat::F32F32F32F32, MipmapsOption::NoMipmap)?;
    Ok(Uniform::Texture(Rc::new(texture), SMOOTH))
}
