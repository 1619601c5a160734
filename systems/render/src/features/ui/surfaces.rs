//! The textures of GUIs on meshes. Each is drawn again only when its canvas changes.

use std::rc::Rc;

use glium::texture::{MipmapsOption, UncompressedFloatFormat};
use glium::{Depth, Texture2d};
use tickstone_data::Diagnostic;
use tickstone_ui::{Canvas, MeshScreen};

use super::painter::{Painter, Placement};
use crate::frame::MeshTexture;
use crate::gpu::full_rect;
use crate::{Frame, MIPMAPPED, Pass, Result, Uniform};

/// A screen is often seen at a slant.
const ANISOTROPY: u16 = 8;
/// The most texels in all screens together. They take 683 MiB, with mipmaps.
const MAX_TEXELS: u64 = 1 << 27;

struct Surface {
    canvas: Rc<Canvas>,
    texture: Rc<Texture2d>,
    is_drawn: bool,
}

#[derive(Default)]
pub(super) struct Surfaces(Vec<Surface>);

impl Surfaces {
    /// Gives each screen a texture, and puts that on its meshes.
    pub fn assign(&mut self, frame: &mut Frame, screens: Vec<MeshScreen>) -> Result {
        let mut old = std::mem::take(&mut self.0).into_iter();
        let mut texels_left = MAX_TEXELS;
        for MeshScreen { entities, canvas, texels } in screens {
            let texel_count = texels.as_u64vec2().element_product();
            if texel_count > texels_left {
                let problem = format!("the GUIs on meshes have more than {MAX_TEXELS} texels, so some are left out");
                frame.gpu.warn(Diagnostic::warning(problem).help("give their rows a smaller \"width\" and \"height\""));
                continue;
            }
            texels_left -= texel_count;

            let surface = match old.next() {
                Some(old) if old.texture.dimensions() == texels.into() => {
                    // The UI makes a new canvas whenever anything on it changes.
                    let is_drawn = old.is_drawn && Rc::ptr_eq(&old.canvas, &canvas);
                    Surface { canvas, texture: old.texture, is_drawn }
                }
                _ => {
                    frame.gpu.limits().check_size(texels)?;
                    let format = UncompressedFloatFormat::U8U8U8U8;
                    let texture = Texture2d::empty_with_format(
                        frame.gpu,
                        format,
                        MipmapsOption::EmptyMipmaps,
                        texels.x,
                        texels.y,
                    )?;
                    Surface { canvas, texture: Rc::new(texture), is_drawn: false }
                }
            };

            let mut sampler = MIPMAPPED;
            sampler.max_anisotropy = if frame.settings.simple_shading { 1 } else { ANISOTROPY };
            let texture = Uniform::Texture(surface.texture.clone(), sampler);
            let shown = MeshTexture { texture, translucent: !surface.canvas.is_opaque() };
            for entity in entities {
                frame.show_on_mesh(entity, shown.clone());
            }
            self.0.push(surface);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn draw_changed(&mut self, pass: &mut Pass, painter: &Painter) -> Result {
        for surface in &mut self.0 {
            if surface.is_drawn {
                continue;
            }
            surface.is_drawn = true;
            let mut pass = pass.onto(surface.texture.as_surface(), full_rect(surface.texture.dimensions().into()));
            pass.clear(Some([0.0; 4]), None);
            painter.draw(&mut pass, &surface.canvas, Placement::Cover, Depth::default())?;
            // SAFETY: the texture has room for its mipmaps, in a format that GL can filter and render to.
            unsafe { surface.texture.generate_mipmaps() };
        }
        Ok(())
    }
}
