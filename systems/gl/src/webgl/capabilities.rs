//! The browser's extensions and limits, and OpenGL's questions about them.

use std::ffi::{CStr, CString};
use std::ops::Range;

use js_sys::Int32Array;
use wasm_bindgen::JsCast;
use web_sys::WebGl2RenderingContext as Gl;

use super::glsl_es::TEXELS_IN_A_ROW;

const CONTEXT_PROFILE_MASK: u32 = 0x9126;
const CONTEXT_CORE_PROFILE_BIT: i32 = 1;
const MAX_TEXTURE_BUFFER_SIZE: u32 = 0x8C2B;
const MAX_TEXTURE_MAX_ANISOTROPY: u32 = 0x84FF;
const NUM_EXTENSIONS: u32 = 0x821D;
const UNMASKED_VENDOR: u32 = 0x9245;
const UNMASKED_RENDERER: u32 = 0x9246;

/// Texture units that glium is not told of: one for uploads, and the others for samplers that nobody sets.
const RESERVED_UNITS: u32 = 8;

pub(super) struct Capabilities {
    /// Whether textures of 32-bit floats can be filtered. Many phones cannot.
    pub filters_floats: bool,
    pub has_depth_clamp: bool,
    /// The most samples per pixel that the renderer's targets can all have.
    pub samples: i32,
    /// Texture units that glium may use.
    units: u32,
    texture_size: i32,
    viewport_size: [i32; 2],
    draw_buffers: i32,
    color_attachments: i32,
    uniform_buffers: i32,
    anisotropy: f32,
    /// As OpenGL names them.
    extensions: Vec<&'static CStr>,
    vendor: CString,
    renderer: CString,
}

impl Capabilities {
    /// Also switches on each extension that is of use.
    pub fn of(gl: &Gl) -> Result<Self, String> {
        let enable = |name| matches!(gl.get_extension(name), Ok(Some(_)));
        let parameter = |name| gl.get_parameter(name).unwrap_or_default();
        let number = |name| parameter(name).as_f64().unwrap_or(0.0);
        let text = |name| CString::new(parameter(name).as_string().unwrap_or_default()).unwrap_or_default();

        if !enable("EXT_color_buffer_float") {
            return Err("this browser's WebGL 2 lacks EXT_color_buffer_float, which lighting needs; \
                        update the browser or the graphics driver"
                .to_owned());
        }
        enable("EXT_float_blend");
        enable("EXT_disjoint_timer_query_webgl2");

        // With this one, glium allocates each texture whole and in a sized format, as WebGL prefers.
        let mut extensions = vec![c"GL_ARB_texture_storage"];
        let mut anisotropy = 1.0;
        if enable("EXT_texture_filter_anisotropic") {
            extensions.push(c"GL_EXT_texture_filter_anisotropic");
            anisotropy = number(MAX_TEXTURE_MAX_ANISOTROPY) as f32;
        }
        let is_unmasked = enable("WEBGL_debug_renderer_info");

        let mut samples = number(Gl::MAX_SAMPLES) as i32;
        for format in [Gl::RGBA16F, Gl::RGBA8, Gl::DEPTH_COMPONENT24] {
            // The counts are listed from the greatest down.
            let counts = gl.get_internalformat_parameter(Gl::RENDERBUFFER, format, Gl::SAMPLES).unwrap_or_default();
            samples = samples.min(integers(&counts).first().copied().unwrap_or(0));
        }

        Ok(Self {
            filters_floats: enable("OES_texture_float_linear"),
            has_depth_clamp: enable("EXT_depth_clamp"),
            samples,
            units: (number(Gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS) as u32).saturating_sub(RESERVED_UNITS),
            texture_size: number(Gl::MAX_TEXTURE_SIZE) as i32,
            viewport_size: integers(&parameter(Gl::MAX_VIEWPORT_DIMS)).try_into().unwrap_or_default(),
            draw_buffers: number(Gl::MAX_DRAW_BUFFERS) as i32,
            color_attachments: number(Gl::MAX_COLOR_ATTACHMENTS) as i32,
            uniform_buffers: number(Gl::MAX_UNIFORM_BUFFER_BINDINGS) as i32,
            anisotropy,
            extensions,
            vendor: text(if is_unmasked { UNMASKED_VENDOR } else { Gl::VENDOR }),
            renderer: text(if is_unmasked { UNMASKED_RENDERER } else { Gl::RENDERER }),
        })
    }

    /// The unit on which a texture can be changed without glium noticing.
    pub fn upload_unit(&self) -> u32 {
        self.units
    }

    /// Units that never hold a texture.
    pub fn empty_units(&self) -> Range<u32> {
        self.units + 1..self.units + RESERVED_UNITS
    }

    /// The answer to `glGetIntegerv`, and how many of its numbers count.
    pub fn integers(&self, name: u32) -> ([i32; 2], usize) {
        let value = match name {
            Gl::MAX_VIEWPORT_DIMS => return (self.viewport_size, 2),
            Gl::MAX_COLOR_ATTACHMENTS => self.color_attachments,
            Gl::MAX_COMBINED_TEXTURE_IMAGE_UNITS => self.units as i32,
            Gl::MAX_DRAW_BUFFERS => self.draw_buffers,
            Gl::MAX_TEXTURE_SIZE => self.texture_size,
            Gl::MAX_UNIFORM_BUFFER_BINDINGS => self.uniform_buffers,
            MAX_TEXTURE_BUFFER_SIZE => self.texture_size * TEXELS_IN_A_ROW as i32,
            CONTEXT_PROFILE_MASK => CONTEXT_CORE_PROFILE_BIT,
            NUM_EXTENSIONS => self.extensions.len() as i32,
            // glium's other questions are about what there is none of: flags, clip planes and transform feedback.
            _ => 0,
        };
        ([value, 0], 1)
    }

    /// The answer to `glGetFloatv`.
    pub fn float(&self, name: u32) -> f32 {
        if name == MAX_TEXTURE_MAX_ANISOTROPY { self.anisotropy } else { 0.0 }
    }

    /// The answer to `glGetString`.
    pub fn string(&self, name: u32) -> &CStr {
        match name {
            Gl::VERSION => c"3.3 on WebGL 2",
            Gl::VENDOR => &self.vendor,
            Gl::RENDERER => &self.renderer,
            _ => c"",
        }
    }

    /// The answer to `glGetStringi`.
    pub fn extension(&self, index: u32) -> &CStr {
        self.extensions.get(index as usize).copied().unwrap_or_default()
    }
}

fn integers(array: &wasm_bindgen::JsValue) -> Vec<i32> {
    array.dyn_ref::<Int32Array>().map(Int32Array::to_vec).unwrap_or_default()
}
