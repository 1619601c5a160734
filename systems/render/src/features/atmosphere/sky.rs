//! A sky that follows the sun. It colours the sun's light, and lights the scene unless an environment does.

use std::borrow::Cow;
use std::f32::consts::PI;
use std::rc::Rc;

use glam::Vec3;
use glium::texture::{ClientFormat, MipmapsOption, RawImage2d, Texture2d, UncompressedFloatFormat};
use tickstone_appearance::lamp_of;
use tickstone_data::Diagnostic;

use super::scattering::{Planet, SKY_SIZE};
use crate::features::background::draw_behind;
use crate::features::environment::{CubeMap, EnvironmentLight};
use crate::lights::Sun;
use crate::{COLOR, DEPTH, Feature, Frame, Gpu, Graph, Pass, Result, SMOOTH, Shader, Stage, Uniform, UniformSet};

/// The change in the sine of the sun's elevation after which the sky's textures are made again.
const SKY_STEP: f32 = 0.001;
/// Radians that the sun moves before the sky's light is worked out again.
const LIGHT_STEP: f32 = 0.01;
const CUBE_SIDE: u32 = 32;
/// Radians: the real sun's radius.
const SMALLEST_DISC: f32 = 0.0047;

pub(crate) struct Atmosphere {
    shader: Shader,
    sky: Option<Sky>,
}

struct Sky {
    planet: Planet,
    uniforms: UniformSet,
    /// The sine of the sun's elevation when the textures were made.
    tabulated_sine: Option<f32>,
    sun: Sunlight,
    /// The light that the sky gives, with the sun for which that was made.
    light: Option<(Sunlight, EnvironmentLight)>,
}

#[derive(Clone, Copy)]
struct Sunlight {
    to_sun: Vec3,
    /// Above the air.
    color: Vec3,
}

impl Sunlight {
    /// With no sun in the level, it is night.
    const NIGHT: Self = Self { to_sun: Vec3::NEG_Y, color: Vec3::splat(PI) };

    fn is_close_to(self, other: Self) -> bool {
        self.to_sun.distance(other.to_sun) < LIGHT_STEP && self.color == other.color
    }
}

impl Sky {
    fn new(planet: Planet) -> Self {
        Self { planet, uniforms: UniformSet::new(), tabulated_sine: None, sun: Sunlight::NIGHT, light: None }
    }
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
        let Some(settings) = &frame.scene.atmosphere else {
            self.sky = None;
            return Ok(());
        };
        let sky = match self.sky.take() {
            Some(sky) if sky.planet.is_for(settings) => sky,
            _ => Sky::new(Planet::new(settings)),
        };
        let sky = self.sky.insert(sky);

        let mut sunlight = Sunlight::NIGHT;
        let mut disc = Vec3::ZERO.extend(SMALLEST_DISC);
        if let Some(sun) = find_sun(frame, settings.sun_light_id.as_deref()) {
            let color = if settings.pbr_sun_intensity { sun.component.color.max(Vec3::ZERO) * PI } else { sun.color };
            sunlight = Sunlight { to_sun: -sun.direction, color };
            // The rest of the frame is lit by what gets through the air.
            sun.color = color * sky.planet.sun_tint(sunlight.to_sun.y);
            disc = (sun.color * 20.0).extend((sun.component.sun_angle / 2.0).clamp(SMALLEST_DISC, 0.1));
        }

        // The textures depend only on the sun's elevation. The shader turns them to face it.
        let sine = sunlight.to_sun.y;
        if sky.tabulated_sine.is_none_or(|tabulated| (tabulated - sine).abs() > SKY_STEP) {
            let (clear, haze) = sky.planet.sky(sine);
            sky.uniforms.set("u_sky", sky_texture(frame.gpu, &clear)?);
            sky.uniforms.set("u_haze", sky_texture(frame.gpu, &haze)?);
            sky.tabulated_sine = Some(sine);
        }
        sky.sun = sunlight;
        sky.uniforms.set("u_to_sun", sunlight.to_sun);
        sky.uniforms.set("u_sunlight", sunlight.color);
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

        // This is the "sky-light" pass.
        let (sun, light) = match sky.light.take() {
            Some((sun, light)) if sun.is_close_to(sky.sun) => (sun, light),
            _ => {
                let surroundings = CubeMap::new(pass.frame.gpu, CUBE_SIDE)?;
                surroundings.fill(pass, &self.shader.clone().define("CUBE_SIDE", CUBE_SIDE as i32), &sky.uniforms)?;
                (sky.sun, EnvironmentLight::new(pass, &surroundings)?)
            }
        };
        light.publish(pass, 1.0, 0.0);
        sky.light = Some((sun, light));
        Ok(())
    }
}

/// The sun of the entity with this id, or else the first.
fn find_sun<'a>(frame: &'a mut Frame, id: Option<&str>) -> Option<&'a mut Sun> {
    if let Some(id) = id
        && !id.is_empty()
    {
        if let Some(entity) = frame.sim.find(id)
            && let Some(light) = lamp_of(frame.sim, entity)
        {
            return frame.lights.suns.iter_mut().find(|sun| sun.entity == light);
        }
        let warning = Diagnostic::warning(format!("the atmosphere's sunLightId, \"{id}\", names no light"));
        frame.gpu.warn(warning.note("the first sun is used"));
    }
    frame.lights.suns.iter_mut().min_by_key(|sun| sun.entity.id())
}

fn sky_texture(gpu: &Gpu, colors: &[Vec3]) -> Result<Uniform> {
    let data = Cow::Borrowed(bytemuck::cast_slice::<_, f32>(colors));
    let raw = RawImage2d { data, width: SKY_SIZE.x, height: SKY_SIZE.y, format: ClientFormat::F32F32F32 };
    let texture = Texture2d::with_format(gpu, raw, UncompressedFloatFormat::F32F32F32F32, MipmapsOption::NoMipmap)?;
    Ok(Uniform::Texture(Rc::new(texture), SMOOTH))
}
