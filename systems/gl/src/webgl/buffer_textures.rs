//! Buffer textures, which WebGL lacks. Each is a two-dimensional texture that holds its buffer's texels row by row.

use std::ops::Range;

use web_sys::{WebGl2RenderingContext as Gl, WebGlTexture};

use super::formats::Format;
use super::glsl_es::TEXELS_IN_A_ROW;
use super::objects::{Texture, TextureObject};
use super::state::State;
use super::textures::Region;

impl State {
    /// Makes the active texture show the buffer called `name`.
    pub fn attach_buffer(&mut self, requested: u32, name: u32) {
        let format = Format::exactly(requested).filter(|_| !is_half_float(requested));
        let Some((format, texel_bytes)) = format.and_then(|format| Some((format, format.layout.bytes()?))) else {
            return self.unsupported(&format!("buffer textures of the format {requested:#06X}"));
        };
        let texture = self.active_texture();
        let Some(texels) = self.buffers.get_mut(name).and_then(|buffer| buffer.texels.as_mut()) else {
            return self.unsupported("a buffer texture whose buffer was made for another use");
        };

        let count = texels.bytes.len().div_ceil(texel_bytes).max(1);
        let (width, height) = (count.min(TEXELS_IN_A_ROW), count.div_ceil(TEXELS_IN_A_ROW));
        let size = width * height * texel_bytes;
        texels.texture = texture;
        texels.row_bytes = width * texel_bytes;
        texels.bytes.resize(size, 0);
        // WebGL clears a new texture, so an empty buffer has nothing to upload.
        let is_empty = texels.bytes.iter().all(|&byte| byte == 0);

        self.gl.tex_storage_2d(Gl::TEXTURE_2D, 1, format.stored, width as i32, height as i32);
        self.filter_nearest(Gl::TEXTURE_2D);
        if let Some(texture) = self.textures.get_mut(texture) {
            texture.format = Some(format);
        }
        if !is_empty {
            self.upload_texels(name, 0..size);
        }
    }

    /// Binds a buffer texture for the next draw alone. Returns false if it is new, and so is being bound to be made.
    ///
    /// In OpenGL it has a target of its own, so glium takes the unit's two-dimensional texture to be there still.
    pub fn borrow_unit(&mut self, name: u32) -> bool {
        let Some(object) = self.plain_texture(name) else { return false };
        self.gl.bind_texture(Gl::TEXTURE_2D, Some(object));
        self.borrowed_units.push(self.active_unit);
        true
    }

    /// Makes a draw, and then puts back what its buffer textures took the place of.
    pub fn draw(&mut self, draw: impl FnOnce(&Self)) {
        draw(self);
        if self.borrowed_units.is_empty() {
            return;
        }
        while let Some(unit) = self.borrowed_units.pop() {
            self.gl.active_texture(Gl::TEXTURE0 + unit);
            let name = self.bound_2d_textures.get(&unit);
            self.gl.bind_texture(Gl::TEXTURE_2D, name.and_then(|&name| self.plain_texture(name)));
        }
        self.gl.active_texture(Gl::TEXTURE0 + self.active_unit);
    }

    fn plain_texture(&self, name: u32) -> Option<&WebGlTexture> {
        match &self.textures.get(name)?.object {
            Some(TextureObject::Plain(object)) => Some(object),
            _ => None,
        }
    }

    /// Copies to a buffer's texture, if it has one, the rows in which a range of its bytes lies.
    pub fn upload_texels(&self, name: u32, changed: Range<usize>) {
        let Some(texels) = self.buffers.get(name).and_then(|buffer| buffer.texels.as_ref()) else { return };
        let Some(Texture { object: Some(TextureObject::Plain(object)), format: Some(format) }) =
            self.textures.get(texels.texture)
        else {
            return;
        };
        let Some(texel_bytes) = format.layout.bytes() else { return };
        let rows = changed.start / texels.row_bytes..changed.end.div_ceil(texels.row_bytes);
        let region = Region {
            target: Gl::TEXTURE_2D,
            level: 0,
            corner: [0, rows.start as i32, 0],
            size: [(texels.row_bytes / texel_bytes) as i32, rows.len() as i32, 1],
        };

        // glium takes this for a write to a buffer, so the bindings that it knows of must stay as they are.
        self.gl.active_texture(Gl::TEXTURE0 + self.capabilities.upload_unit());
        self.gl.bind_texture(Gl::TEXTURE_2D, Some(object));
        if self.unpacks_from_buffer() {
            self.gl.bind_buffer(Gl::PIXEL_UNPACK_BUFFER, None);
        }
        self.upload(&region, format.layout, &texels.bytes[rows.start * texels.row_bytes..rows.end * texels.row_bytes]);
        if self.unpacks_from_buffer() {
            self.restore_buffer(Gl::PIXEL_UNPACK_BUFFER);
        }
        self.gl.active_texture(Gl::TEXTURE0 + self.active_unit);
    }
}

/// Such a format is uploaded from whole floats, which is not what its buffer holds.
fn is_half_float(format: u32) -> bool {
    matches!(format, Gl::R16F | Gl::RG16F | Gl::RGBA16F)
}
