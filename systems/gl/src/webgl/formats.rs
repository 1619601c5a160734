//! The formats in which WebGL stores textures, and the pixels that it takes for each.

use web_sys::WebGl2RenderingContext as Gl;

use super::pixels::Layout;

const COMPRESSED_RED: u32 = 0x8225;
const COMPRESSED_RG: u32 = 0x8226;
const COMPRESSED_RGB: u32 = 0x84ED;
const COMPRESSED_RGBA: u32 = 0x84EE;
const DEPTH_COMPONENT32: u32 = 0x81A7;
const R16: u32 = 0x822A;
const RG16: u32 = 0x822C;
const RGB16: u32 = 0x8054;
const RGBA16: u32 = 0x805B;

/// For each type of component, the formats with one, two, three and four channels.
const COLORS: [(u32, [u32; 4]); 4] = [
    (Gl::UNSIGNED_BYTE, [Gl::R8, Gl::RG8, Gl::RGB8, Gl::RGBA8]),
    (Gl::BYTE, [Gl::R8_SNORM, Gl::RG8_SNORM, Gl::RGB8_SNORM, Gl::RGBA8_SNORM]),
    (Gl::FLOAT, [Gl::R16F, Gl::RG16F, Gl::RGB16F, Gl::RGBA16F]),
    (Gl::FLOAT, [Gl::R32F, Gl::RG32F, Gl::RGB32F, Gl::RGBA32F]),
];
const INTEGERS: [(u32, [u32; 4]); 6] = [
    (Gl::UNSIGNED_BYTE, [Gl::R8UI, Gl::RG8UI, Gl::RGB8UI, Gl::RGBA8UI]),
    (Gl::BYTE, [Gl::R8I, Gl::RG8I, Gl::RGB8I, Gl::RGBA8I]),
    (Gl::UNSIGNED_SHORT, [Gl::R16UI, Gl::RG16UI, Gl::RGB16UI, Gl::RGBA16UI]),
    (Gl::SHORT, [Gl::R16I, Gl::RG16I, Gl::RGB16I, Gl::RGBA16I]),
    (Gl::UNSIGNED_INT, [Gl::R32UI, Gl::RG32UI, Gl::RGB32UI, Gl::RGBA32UI]),
    (Gl::INT, [Gl::R32I, Gl::RG32I, Gl::RGB32I, Gl::RGBA32I]),
];

#[derive(Clone, Copy)]
pub(super) struct Format {
    /// The sized internal format.
    pub stored: u32,
    /// What an upload must be converted to.
    pub layout: Layout,
}

impl Format {
    /// The format that stands in for OpenGL's `requested`, if there is one.
    pub fn nearest(requested: u32, filters_floats: bool) -> Option<Self> {
        // WebGL lacks these, or can neither draw on them nor make their mipmaps.
        let stored = match requested {
            COMPRESSED_RED => Gl::R8,
            COMPRESSED_RG => Gl::RG8,
            COMPRESSED_RGB => Gl::RGB8,
            COMPRESSED_RGBA => Gl::RGBA8,
            Gl::SRGB8 => Gl::SRGB8_ALPHA8,
            Gl::RGB16F | Gl::RGB10_A2 => Gl::RGBA16F,
            R16 => Gl::R32F,
            RG16 => Gl::RG32F,
            RGB16 | RGBA16 | Gl::RGB32F => Gl::RGBA32F,
            DEPTH_COMPONENT32 => Gl::DEPTH_COMPONENT32F,
            other => other,
        };
        // A texture that cannot be filtered would read as black.
        Self::exactly(match stored {
            Gl::R32F if !filters_floats => Gl::R16F,
            Gl::RG32F if !filters_floats => Gl::RG16F,
            Gl::RGBA32F if !filters_floats => Gl::RGBA16F,
            other => other,
        })
    }

    pub fn exactly(stored: u32) -> Option<Self> {
        let (channels, kind) = match stored {
            Gl::SRGB8_ALPHA8 | Gl::RGBA4 | Gl::RGB5_A1 => (Gl::RGBA, Gl::UNSIGNED_BYTE),
            Gl::R11F_G11F_B10F | Gl::RGB9_E5 => (Gl::RGB, Gl::FLOAT),
            Gl::DEPTH_COMPONENT16 | Gl::DEPTH_COMPONENT24 => (Gl::DEPTH_COMPONENT, Gl::UNSIGNED_INT),
            Gl::DEPTH_COMPONENT32F => (Gl::DEPTH_COMPONENT, Gl::FLOAT),
            Gl::DEPTH24_STENCIL8 => (Gl::DEPTH_STENCIL, Gl::UNSIGNED_INT_24_8),
            Gl::DEPTH32F_STENCIL8 | Gl::STENCIL_INDEX8 => (Gl::DEPTH_STENCIL, Gl::FLOAT_32_UNSIGNED_INT_24_8_REV),
            _ => find(&COLORS, [Gl::RED, Gl::RG, Gl::RGB, Gl::RGBA], stored).or_else(|| {
                find(&INTEGERS, [Gl::RED_INTEGER, Gl::RG_INTEGER, Gl::RGB_INTEGER, Gl::RGBA_INTEGER], stored)
            })?,
        };
        Some(Self { stored, layout: Layout { channels, kind } })
    }

    /// Its bits of depth and of stencil.
    pub fn depth_and_stencil(self) -> (i32, i32) {
        match self.stored {
            Gl::DEPTH_COMPONENT16 => (16, 0),
            Gl::DEPTH_COMPONENT24 => (24, 0),
            Gl::DEPTH_COMPONENT32F => (32, 0),
            Gl::DEPTH24_STENCIL8 => (24, 8),
            Gl::DEPTH32F_STENCIL8 => (32, 8),
            Gl::STENCIL_INDEX8 => (0, 8),
            _ => (0, 0),
        }
    }
}

fn find(table: &[(u32, [u32; 4])], channels: [u32; 4], stored: u32) -> Option<(u32, u32)> {
    for (kind, formats) in table {
        if let Some(index) = formats.iter().position(|&format| format == stored) {
            return Some((channels[index], *kind));
        }
    }
    None
}
