//! The sky dome of a world's region.

use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec3, vec3};
use glium::texture::{MipmapsOption, RawImage2d, SrgbTexture2d};
use tickstone_voxel::Voxels;

use crate::features::background::draw_behind;
use crate::{COLOR, DEPTH, Error, Feature, Frame, Graph, Pass, Result, SMOOTH, Shader, Stage, Uniform, UniformSet};

/// The linear colours of the zenith, the horizon and the depths.
const SKIES: [[Vec3; 3]; 8] = [
    [vec3(0.10, 0.30, 0.85), vec3(0.50, 0.72, 1.00), vec3(0.16, 0.30, 0.52)], // noon
    [vec3(0.05, 0.32, 0.42), vec3(0.50, 0.85, 0.68), vec3(0.05, 0.20, 0.16)], // forest
    [vec3(0.10, 0.12, 0.42), vec3(1.00, 0.48, 0.24), vec3(0.22, 0.10, 0.16)], // sunset
    [vec3(0.01, 0.02, 0.08), vec3(0.08, 0.12, 0.30), vec3(0.01, 0.02, 0.05)], // night
    [vec3(0.20, 0.42, 0.80), vec3(1.00, 0.80, 0.48), vec3(0.42, 0.26, 0.12)], // desert
    [vec3(0.30, 0.44, 0.66), vec3(0.82, 0.90, 1.00), vec3(0.36, 0.46, 0.60)], // snow
    [vec3(0.12, 0.05, 0.32), vec3(0.66, 0.34, 0.70), vec3(0.08, 0.04, 0.18)], // twilight
    [vec3(0.10, 0.02, 0.03), vec3(0.66, 0.18, 0.07), vec3(0.07, 0.01, 0.01)], // volcano
];
/// Each sky serves four regions, with one of these tints.
const TINTS: [Vec3; 4] = [Vec3::ONE, vec3(0.75, 1.0, 1.1), vec3(1.15, 0.9, 0.8), vec3(0.65, 0.65, 0.75)];

pub(crate) struct RegionSky {
    shader: Shader,
    /// The path, and the generation of the assets, that `image` was looked for with.
    key: Option<(Arc<str>, u64)>,
    image: Option<Rc<SrgbTexture2d>>,
}

impl Default for RegionSky {
    fn default() -> Self {
        let shader = Shader::fullscreen("region sky", include_str!("../../shaders/region_sky.frag"));
        Self { shader, key: None, image: None }
    }
}

/// The path of the world's sky image, unless it wants no sky or the scene has one of its own.
fn sky_path<'a>(frame: &Frame<'a>) -> Option<&'a Arc<str>> {
    let has_skybox = frame.scene.environment.as_ref().is_some_and(|environment| environment.create_skybox);
    if has_skybox || frame.scene.atmosphere.is_some() {
        return None;
    }
    frame.sim.resources.try_get::<Voxels>()?.sky.as_ref()
}

impl Feature for RegionSky {
    fn name(&self) -> &str {
        "region-sky"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let key = sky_path(frame).map(|path| (path.clone(), frame.assets.generation()));
        if self.key == key {
            return Ok(());
        }
        self.key = key;
        self.image = None;

        // The image is optional: without it, the region's colours make a gradient.
        let Some(path) = sky_path(frame) else { return Ok(()) };
        if !frame.assets.exists(path) {
            return Ok(());
        }
        let Some(image) = frame.gpu.ok_or_warn(frame.assets.image(path)) else { return Ok(()) };
        let pixels = image.rgba8().ok_or_else(|| Error::new("an HDR sky belongs in the scene's `environment`"))?;
        let pixels = RawImage2d::from_raw_rgba(pixels.to_vec(), (image.width, image.height));
        self.image = Some(Rc::new(SrgbTexture2d::with_mipmaps(frame.gpu, pixels, MipmapsOption::NoMipmap)?));
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if self.key.is_some() {
            graph.add("region-sky", Stage::Sky).draws_on(COLOR).draws_on(DEPTH);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let region = usize::from(pass.frame.sim.resource::<Voxels>().info.region());
        let [zenith, horizon, depths] = SKIES[region % SKIES.len()];
        let tint = TINTS[region / SKIES.len() % TINTS.len()];
        let mut uniforms = UniformSet::new()
            .with("u_zenith", zenith * tint)
            .with("u_horizon", horizon * tint)
            .with("u_depths", depths * tint);
        if let Some(image) = &self.image {
            uniforms.set("u_backdrop", Uniform::Texture(image.clone(), SMOOTH));
        }
        let shader = self.shader.clone().define_if("BACKDROP", self.image.is_some());
        draw_behind(pass, &shader, &uniforms)
    }
}
