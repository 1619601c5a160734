//! Arrays that shaders read by index.

use std::rc::Rc;

use glium::buffer::Content;
use glium::texture::buffer_texture::{BufferTexture, BufferTextureType, TextureBufferContent};

use crate::{Error, Gpu, NEAREST, Result, Uniform};

/// A buffer texture that is filled afresh each time, and grows as needed.
pub(crate) struct Table<T>
where
    [T]: Content,
{
    kind: BufferTextureType,
    texture: Option<Rc<BufferTexture<T>>>,
}

impl<T: TextureBufferContent + Copy + 'static> Table<T> {
    pub fn new(kind: BufferTextureType) -> Self {
        Self { kind, texture: None }
    }

    pub fn fill(&mut self, gpu: &Gpu, texels: &[T]) -> Result<Uniform> {
        let limit = gpu.limits().table_texels;
        if texels.len() > limit {
            return Err(Error::new(format!("{} values exceed this GPU's buffer textures of {limit}", texels.len())));
        }
        let texture = match self.texture.take() {
            Some(texture) if texture.len() >= texels.len() => texture,
            outgrown => {
                gpu.retire(outgrown);
                Rc::new(BufferTexture::empty(gpu, texels.len().next_power_of_two().min(limit), self.kind)?)
            }
        };
        if let Some(used) = texture.slice(..texels.len()).filter(|_| !texels.is_empty()) {
            used.write(texels);
        }
        self.texture = Some(texture.clone());
        Ok(Uniform::Texture(texture, NEAREST))
    }
}
