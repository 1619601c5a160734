//! Textures.

use js_sys::Uint8Array;
use web_sys::WebGl2RenderingContext as Gl;

use super::buffers::TEXTURE_BUFFER;
use super::formats::Format;
use super::objects::TextureObject;
use super::pixels::{Layout, convert};
use super::state::State;

const TEXTURE_2D_MULTISAMPLE: u32 = 0x9100;
const TEXTURE_DEPTH_SIZE: u32 = 0x884A;
const TEXTURE_DEPTH_TYPE: u32 = 0x8C16;
const TEXTURE_STENCIL_SIZE: u32 = 0x88F1;

/// A box of texels in one level of the active texture.
pub(super) struct Region {
    pub target: u32,
    pub level: i32,
    pub corner: [i32; 3],
    pub size: [i32; 3],
}

impl Region {
    pub fn texels(&self) -> usize {
        self.size.iter().map(|&side| side as usize).product()
    }
}

/// Whether WebGL has textures of this kind.
fn is_plain(target: u32) -> bool {
    matches!(target, Gl::TEXTURE_2D | Gl::TEXTURE_CUBE_MAP) || has_layers(target)
}

fn has_layers(target: u32) -> bool {
    matches!(target, Gl::TEXTURE_3D | Gl::TEXTURE_2D_ARRAY)
}

impl State {
    pub fn delete_texture(&mut self, name: u32) {
        self.bound_2d_textures.retain(|_, bound| *bound != name);
        match self.textures.remove(name).and_then(|texture| texture.object) {
            Some(TextureObject::Plain(object)) => self.gl.delete_texture(Some(&object)),
            Some(TextureObject::Multisampled(object)) => self.gl.delete_renderbuffer(Some(&object)),
            None => {}
        }
    }

    pub fn activate_unit(&mut self, unit: u32) {
        self.active_unit = unit - Gl::TEXTURE0;
        self.gl.active_texture(unit);
    }

    pub fn bind_texture(&mut self, target: u32, name: u32) {
        if target == TEXTURE_BUFFER && self.borrow_unit(name) {
            return;
        }
        self.bound_textures.insert(self.active_unit, name);
        let target = if target == TEXTURE_BUFFER { Gl::TEXTURE_2D } else { target };
        if target == Gl::TEXTURE_2D {
            self.bound_2d_textures.insert(self.active_unit, name);
        }
        if !is_plain(target) && target != TEXTURE_2D_MULTISAMPLE {
            return self.unsupported("one-dimensional textures, or arrays of cube maps or of multisampled textures");
        }

        let Some(texture) = self.textures.get_mut(name) else { return };
        if texture.object.is_none() && is_plain(target) {
            texture.object = self.gl.create_texture().map(TextureObject::Plain);
        } else if texture.object.is_none() {
            texture.object = self.gl.create_renderbuffer().map(TextureObject::Multisampled);
        }
        if let Some(TextureObject::Plain(object)) = &texture.object {
            self.gl.bind_texture(target, Some(object));
        }
    }

    pub fn set_texture_parameter(&self, target: u32, name: u32, value: i32) {
        if is_plain(target) {
            self.gl.tex_parameteri(target, name, value);
        }
    }

    /// Makes the active texture readable in a format that cannot be filtered.
    pub fn filter_nearest(&self, target: u32) {
        self.gl.tex_parameteri(target, Gl::TEXTURE_MIN_FILTER, Gl::NEAREST as i32);
        self.gl.tex_parameteri(target, Gl::TEXTURE_MAG_FILTER, Gl::NEAREST as i32);
    }

    /// The format that stands in for `requested`. If there is none, that is reported.
    pub fn format_for(&self, requested: u32) -> Option<Format> {
        let format = Format::nearest(requested, self.capabilities.filters_floats);
        if format.is_none() {
            self.unsupported(&format!("the texture format {requested:#06X}"));
        }
        format
    }

    pub fn allocate_texture(&mut self, target: u32, levels: i32, requested: u32, [width, height, depth]: [i32; 3]) {
        let name = self.active_texture();
        let Some(format) = self.format_for(requested) else { return };
        let Some(texture) = self.textures.get_mut(name).filter(|_| is_plain(target)) else { return };
        texture.format = Some(format);

        if has_layers(target) {
            self.gl.tex_storage_3d(target, levels, format.stored, width, height, depth);
        } else {
            self.gl.tex_storage_2d(target, levels, format.stored, width, height);
        }
        // WebGL filters depth only in a comparison, and would otherwise read 0.
        if format.depth_and_stencil().0 > 0 {
            self.filter_nearest(target);
        }
    }

    /// For `glTexImage`, which does not say how many levels there will be.
    pub fn allocate_every_level(&mut self, target: u32, requested: u32, size: [i32; 3]) {
        let sides = if target == Gl::TEXTURE_3D { &size[..] } else { &size[..2] };
        let longest = sides.iter().copied().fold(1, i32::max);
        self.allocate_texture(target, longest.ilog2() as i32 + 1, requested, size);
    }

    pub fn allocate_multisampled_texture(&mut self, samples: i32, requested: u32, width: i32, height: i32) {
        let name = self.active_texture();
        let format = self.format_for(requested);
        let Some(texture) = self.textures.get_mut(name) else { return };
        texture.format = format;
        if let Some(TextureObject::Multisampled(object)) = &texture.object {
            self.gl.bind_renderbuffer(Gl::RENDERBUFFER, Some(object));
            self.allocate_renderbuffer(samples, requested, width, height);
        }
    }

    fn active_format(&self) -> Option<Format> {
        self.textures.get(self.active_texture())?.format
    }

    pub fn generate_mipmaps(&self, target: u32) {
        // glium asks for those of every new texture that has contents, and WebGL makes none of depth.
        if self.active_format().is_some_and(|format| format.depth_and_stencil().0 == 0) {
            self.gl.generate_mipmap(target);
        }
    }

    /// Writes pixels of any layout to the active texture.
    pub fn write_texture(&self, region: &Region, layout: Layout, pixels: &[u8]) {
        let Some(format) = self.active_format() else { return };
        match convert(pixels, layout, format.layout) {
            Some(converted) => self.upload(region, format.layout, &converted),
            None => self.unsupported(&format!("an upload to the texture format {:#06X}", format.stored)),
        }
    }

    /// Writes pixels that have the layout which the texture's format takes.
    pub fn upload(&self, region: &Region, layout: Layout, pixels: &[u8]) {
        let &Region { target, level, corner: [x, y, z], size: [width, height, depth] } = region;
        let Layout { channels, kind } = layout;
        let array = layout.typed_array(&Uint8Array::from(pixels));
        let array = Some(&array);
        let result = if has_layers(target) {
            self.gl.tex_sub_image_3d_with_opt_array_buffer_view(
                target, level, x, y, z, width, height, depth, channels, kind, array,
            )
        } else {
            self.gl.tex_sub_image_2d_with_i32_and_i32_and_u32_and_type_and_opt_array_buffer_view(
                target, level, x, y, width, height, channels, kind, array,
            )
        };
        self.check("glTexSubImage", result);
    }

    /// Writes pixels that lie in the bound pixel buffer. Nothing converts them.
    pub fn upload_from_buffer(&self, region: &Region, Layout { channels, kind }: Layout, offset: i32) {
        let &Region { target, level, corner: [x, y, z], size: [width, height, depth] } = region;
        let result = if has_layers(target) {
            self.gl.tex_sub_image_3d_with_i32(target, level, x, y, z, width, height, depth, channels, kind, offset)
        } else {
            self.gl.tex_sub_image_2d_with_i32_and_i32_and_u32_and_type_and_i32(
                target, level, x, y, width, height, channels, kind, offset,
            )
        };
        self.check("glTexSubImage", result);
    }

    /// Tells a texture's depth and stencil, which glium needs for a framebuffer. Of colour it says nothing, and
    /// `get_internal_format` then returns an error.
    pub fn texture_parameter(&self, name: u32, parameter: u32) -> i32 {
        let format = self.textures.get(name).and_then(|texture| texture.format);
        let (depth, stencil) = format.map(Format::depth_and_stencil).unwrap_or_default();
        match parameter {
            TEXTURE_DEPTH_SIZE => depth,
            TEXTURE_DEPTH_TYPE if depth == 32 => Gl::FLOAT as i32,
            TEXTURE_DEPTH_TYPE if depth > 0 => Gl::UNSIGNED_NORMALIZED as i32,
            TEXTURE_STENCIL_SIZE => stencil,
            _ => 0,
        }
    }
}
