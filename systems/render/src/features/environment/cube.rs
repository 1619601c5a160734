//! Cube maps of light, and their blurring for rough surfaces.

use std::rc::Rc;

use glam::{Mat3, UVec2, Vec3};
use glium::framebuffer::SimpleFrameBuffer;
use glium::texture::{CubeLayer, Cubemap, MipmapsOption, UncompressedFloatFormat};

use crate::gpu::full_rect;
use crate::{Gpu, MIPMAPPED, Pass, Result, Shader, Uniform, UniformSet};

/// Each face, with the directions of its columns and rows and of its middle, as OpenGL lays them out.
pub(crate) const FACES: [(CubeLayer, Mat3); 6] = [
    (CubeLayer::PositiveX, Mat3::from_cols(Vec3::NEG_Z, Vec3::NEG_Y, Vec3::X)),
    (CubeLayer::NegativeX, Mat3::from_cols(Vec3::Z, Vec3::NEG_Y, Vec3::NEG_X)),
    (CubeLayer::PositiveY, Mat3::from_cols(Vec3::X, Vec3::Z, Vec3::Y)),
    (CubeLayer::NegativeY, Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::NEG_Y)),
    (CubeLayer::PositiveZ, Mat3::from_cols(Vec3::X, Vec3::NEG_Y, Vec3::Z)),
    (CubeLayer::NegativeZ, Mat3::from_cols(Vec3::NEG_X, Vec3::NEG_Y, Vec3::NEG_Z)),
];

/// Linear light from every direction.
#[derive(Clone)]
pub(crate) struct CubeMap(pub(crate) Rc<Cubemap>);

impl CubeMap {
    /// The level of a blurred map that suits a roughness of 1.
    pub(crate) const ROUGHEST_LEVEL: u32 = 4;

    /// An empty map. Its side is rounded up to a power of two from 16 to 2,048.
    pub fn new(gpu: &Gpu, side: u32) -> Result<Self> {
        let format = UncompressedFloatFormat::F16F16F16F16;
        let side = side.clamp(16, 2048).next_power_of_two();
        Ok(Self(Rc::new(Cubemap::empty_with_format(gpu, format, MipmapsOption::EmptyMipmaps, side)?)))
    }

    /// Fills it with a [`Shader::fullscreen`], in which the direction is `u_face * vec3(v_uv * 2.0 - 1.0, 1.0)`.
    pub fn fill(&self, pass: &mut Pass, shader: &Shader, uniforms: &UniformSet) -> Result {
        self.fill_level(pass, 0, shader, uniforms)?;
        self.make_mipmaps();
        Ok(())
    }

    /// The map as a `samplerCube`.
    pub fn sampled(&self) -> Uniform {
        Uniform::Texture(self.0.clone(), MIPMAPPED)
    }

    pub(crate) fn side(&self) -> u32 {
        self.0.get_width()
    }

    pub(crate) fn make_mipmaps(&self) {
        // SAFETY: the texture has room for its mipmaps, in a format that GL can filter and render to.
        unsafe { self.0.generate_mipmaps() };
    }

    /// Fills each level with `sharp` as a rougher surface reflects it. `sharp` must have its mipmaps.
    pub(crate) fn blur_from(&self, pass: &mut Pass, sharp: &Self, samples: u32) -> Result {
        let shader = Shader::fullscreen("blur-cube", include_str!("../../shaders/blur_cube.frag"));
        for level in 0..=Self::ROUGHEST_LEVEL {
            // The first level is a mirror, for which one sample is exact.
            let samples = if level == 0 { 1 } else { samples as i32 };
            let uniforms = UniformSet::new()
                .with("u_sharp", sharp.sampled())
                .with("u_sharp_side", sharp.side() as f32)
                .with("u_finest_level", (sharp.side() as f32 / (self.side() >> level) as f32).log2())
                .with("u_roughness", level as f32 / Self::ROUGHEST_LEVEL as f32)
                .with("u_samples", samples);
            self.fill_level(pass, level, &shader, &uniforms)?;
        }
        Ok(())
    }

    /// The nine spherical harmonic coefficients from which `environment.glsl` lights a matte surface.
    pub(crate) fn harmonics(&self) -> [Vec3; 9] {
        const SIDE: u32 = 16;
        // Each basis function's normalisation, squared, times its share of a cosine lobe.
        const SCALES: [f32; 9] = [1.0, 2.0, 2.0, 2.0, 3.75, 3.75, 0.3125, 3.75, 0.9375];

        let mut sums = [Vec3::ZERO; 9];
        let mut total = 0.0;
        // Nine coefficients hold no fine detail, so a small mipmap level is enough to read back.
        let level = self.0.first_layer().mipmap((self.side() / SIDE).ilog2());
        for (face, axes) in FACES {
            let Some(image) = level.and_then(|level| level.into_image(Some(face))) else { continue };
            let rows: Vec<Vec<(f32, f32, f32, f32)>> = image.raw_read(&full_rect(UVec2::splat(SIDE)));
            for (index, &(red, green, blue, _)) in rows.iter().flatten().enumerate() {
                let texel = UVec2::new(index as u32 % SIDE, index as u32 / SIDE).as_vec2();
                let through = axes * ((texel + 0.5) / SIDE as f32 * 2.0 - 1.0).extend(1.0);
                let Vec3 { x, y, z } = through.normalize();
                // Texels near a face's corners are farther away and slanted, so they cover less of the sphere.
                let solid_angle = through.length().powi(-3);
                let basis = [1.0, y, z, x, x * y, y * z, 3.0 * z * z - 1.0, x * z, x * x - y * y];
                for (sum, weight) in sums.iter_mut().zip(basis) {
                    *sum += Vec3::new(red, green, blue) * weight * solid_angle;
                }
                total += solid_angle;
            }
        }
        std::array::from_fn(|index| sums[index] * SCALES[index] / total)
    }

    fn fill_level(&self, pass: &mut Pass, level: u32, shader: &Shader, uniforms: &UniformSet) -> Result {
        let Some(mipmap) = self.0.mipmap(level) else { return Ok(()) };
        let area = full_rect(UVec2::splat(self.side() >> level));
        let mut uniforms = uniforms.clone();
        for (face, axes) in FACES {
            let target = SimpleFrameBuffer::new(pass.frame.gpu, mipmap.image(face))?;
            uniforms.set("u_face", axes);
            pass.onto(target, area).fullscreen(shader, &uniforms)?;
        }
        Ok(())
    }
}
