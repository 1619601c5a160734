//! The sizes that a GPU supports.

use glam::UVec2;
use glium::CapabilitiesSource;
use glium::backend::Context;

use crate::{Error, Result};

/// What this GPU can hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Limits {
    /// Pixels along a side of a texture.
    pub texture_size: u32,
    /// Texels in a buffer texture.
    pub table_texels: usize,
    /// Samples per pixel.
    pub samples: u32,
}

impl Limits {
    pub fn of(context: &Context) -> Self {
        let capabilities = context.get_capabilities();
        // The fallbacks are what OpenGL 3.3 promises.
        Self {
            texture_size: capabilities.max_texture_size as u32,
            table_texels: capabilities.max_texture_buffer_size.unwrap_or(65_536) as usize,
            samples: capabilities.max_framebuffer_samples.unwrap_or(4) as u32,
        }
    }

    /// Fails unless a texture can have this size.
    pub fn check_size(&self, size: UVec2) -> Result {
        let limit = self.texture_size;
        if size.min_element() == 0 || size.max_element() > limit {
            let UVec2 { x, y } = size;
            return Err(Error::new(format!("cannot draw {x}x{y} pixels: each side must be 1 to {limit}")));
        }
        Ok(())
    }

    /// Rounds a number of samples per pixel up to a power of two, and down to what the GPU has.
    pub fn supported_samples(&self, wanted: u32) -> u32 {
        wanted.clamp(1, 64).next_power_of_two().min(self.samples).max(1)
    }
}
