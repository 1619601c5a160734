//! The textures of GUIs on meshes. Each is drawn again only when its canvas changes.

use std::rc::Rc;

use glium::texture::{MipmapsOption, UncompressedFloatFormat};
use glium::{Depth, Texture2d};
use tickstone_data::Diagnostic;
use tickstone_ui::{Canvas, MeshScreen};

use super::painter::{Painter, Placement};
use crate::gpu::whole;
use crate::{Frame, MIPMAPPED, Paint, Pass, Result, Uniform};

/// A screen is often seen at a slant.
const ANISOTROPY: u16 = 8;
/// Of all screens together: 683 MiB, with mipmaps.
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
        let mut room = MAX_TEXELS;
        for MeshScreen { entities, canvas, texels } in screens {
            let Some(left) = room.checked_sub(texels.as_u64vec2().element_product()) else {
                let problem = format!("the GUIs on meshes have more than {MAX_TEXELS} texels, so some are left out");
                frame.gpu.warn(Diagnostic::warning(problem).help("give their rows a smaller \"width\" and \"height\""));
                continue;
            };
            room = left;
            let surface = match old.next().filter(|old| old.texture.dimensions() == texels.into()) {
                Some(old) => Surface { is_drawn: old.is_drawn && Rc::ptr_eq(&old.canvas, &canvas), canvas, ..old },
                None => {
                    frame.gpu.check_size(texels)?;
                    let (format, mipmaps) = (UncompressedFloatFormat::U8U8U8U8, MipmapsOption::EmptyMipmaps);
                    let texture = Texture2d::empty_with_format(frame.gpu, format, mipmaps, texels.x, texels.y)?;
                    Surface { canvas, texture: Rc::new(texture), is_drawn: false }
                }
            };
            let mut sampler = MIPMAPPED;
            sampler.max_anisotropy = if frame.settings.simple_shading { 1 } else { ANISOTROPY };
            let texture = Uniform::Texture(surface.texture.clone(), sampler);
            let paint = Paint { texture, translucent: !surface.canvas.is_opaque() };
            entities.into_iter().for_each(|entity| frame.paint(entity, paint.clone()));
            self.0.push(surface);
        }
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn draw_changed(&mut self, pass: &mut Pass, painter: &Painter) -> Result {
        for surface in self.0.iter_mut().filter(|surface| !surface.is_drawn) {
            surface.is_drawn = true;
            let mut pass = pass.onto(surface.texture.as_surface(), whole(surface.texture.dimensions().into()));
            pass.clear(Some([0.0; 4]), None);
            painter.draw(&mut pass, &surface.canvas, Placement::Cover, Depth::default())?;
            // SAFETY: the texture has room for its mipmaps, in a format that GL can filter and render to.
            unsafe { surface.texture.generate_mipmaps() };
        }
        Ok(())
    }
}
