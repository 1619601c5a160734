//! Arrays that shaders read by index.

use std::rc::Rc;

use glium::buffer::Content;
use glium::texture::buffer_texture::{BufferTexture, BufferTextureType, TextureBufferContent};

use super::buffer_writes::refill;
use crate::{Error, Gpu, NEAREST, Result, Uniform};

/// A buffer texture that is filled afresh each time, and grows as needed.
pub(crate) struct TexelBuffer<T>
where
    [T]: Content,
{
    kind: BufferTextureType,
    texture: Option<Rc<BufferTexture<T>>>,
}

impl<T: TextureBufferContent + Copy + 'static> TexelBuffer<T> {
    pub fn new(kind: BufferTextureType) -> Self {
        Self { kind, texture: None }
    }

    /// Replaces its contents, and returns it as a `samplerBuffer`.
    pub fn fill(&mut self, gpu: &Gpu, texels: &[T]) -> Result<Uniform> {
        let limit = gpu.limits().table_texels;
        if texels.len() > limit {
            return Err(Error::new(format!("{} values exceed this GPU's buffer textures of {limit}", texels.len())));
        }
        let texture = match self.texture.take() {
            Some(texture) if texture.len() >= texels.len() => texture,
            outgrown => {
                gpu.retire(outgrown);
                let capacity = texels.len().next_power_of_two().min(limit);
                Rc::new(BufferTexture::empty_dynamic(gpu.context(), capacity, self.kind)?)
            }
        };
        refill(&texture, texels);
        self.texture = Some(texture.clone());
        Ok(Uniform::Texture(texture, NEAREST))
    }
}
