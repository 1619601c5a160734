//! Framebuffers and renderbuffers, and reading pixels back.

use js_sys::{Array, Uint8Array};
use wasm_bindgen::JsValue;
use web_sys::WebGl2RenderingContext as Gl;

use super::objects::TextureObject;
use super::pixels::{Layout, convert};
use super::state::State;

impl State {
    pub fn delete_framebuffer(&mut self, name: u32) {
        self.gl.delete_framebuffer(self.framebuffers.remove(name).as_ref());
        if self.read_framebuffer == name {
            self.read_framebuffer = 0;
        }
    }

    pub fn bind_framebuffer(&mut self, target: u32, name: u32) {
        if target != Gl::DRAW_FRAMEBUFFER {
            self.read_framebuffer = name;
        }
        self.gl.bind_framebuffer(target, self.framebuffers.get(name));
    }

    /// `samples` is 0 for one that is not multisampled.
    pub fn allocate_renderbuffer(&self, samples: i32, requested: u32, width: i32, height: i32) {
        let Some(format) = self.format_for(requested) else { return };
        let samples = samples.min(self.capabilities.samples);
        self.gl.renderbuffer_storage_multisample(Gl::RENDERBUFFER, samples, format.stored, width, height);
    }

    /// `face` is a face of a cube map, or else `TEXTURE_2D`.
    pub fn attach_texture(&self, target: u32, attachment: u32, face: u32, name: u32, level: i32) {
        match self.textures.get(name).and_then(|texture| texture.object.as_ref()) {
            Some(TextureObject::Plain(object)) => {
                self.gl.framebuffer_texture_2d(target, attachment, face, Some(object), level);
            }
            Some(TextureObject::Multisampled(object)) => {
                self.gl.framebuffer_renderbuffer(target, attachment, Gl::RENDERBUFFER, Some(object));
            }
            None => {}
        }
    }

    pub fn attach_layer(&self, target: u32, attachment: u32, name: u32, level: i32, layer: i32) {
        if let Some(TextureObject::Plain(object)) = self.textures.get(name).and_then(|texture| texture.object.as_ref())
        {
            self.gl.framebuffer_texture_layer(target, attachment, Some(object), level, layer);
        }
    }

    pub fn set_draw_buffers(&self, buffers: &[u32]) {
        self.gl.draw_buffers(&buffers.iter().map(|&buffer| JsValue::from(buffer)).collect::<Array>());
    }

    pub fn set_read_buffer(&self, buffer: u32) {
        // A canvas has one buffer, where a window has a front and a back.
        self.gl.read_buffer(if self.read_framebuffer == 0 { Gl::BACK } else { buffer });
    }

    /// Reads a rectangle, given as left, bottom, width and height, in any layout. It waits for the GPU.
    pub fn read_pixels(&self, [x, y, width, height]: [i32; 4], layout: Layout, pixels: &mut [u8]) {
        let readable = self.readable_layout();
        let size = width as usize * height as usize * readable.bytes().unwrap_or(0);
        let bytes = Uint8Array::new_with_length(size as u32);
        let array = readable.typed_array(&bytes);
        let Layout { channels, kind } = readable;
        let result = self.gl.read_pixels_with_opt_array_buffer_view(x, y, width, height, channels, kind, Some(&array));
        self.check("glReadPixels", result);
        if let Some(converted) = convert(&bytes.to_vec(), readable, layout) {
            pixels.copy_from_slice(&converted);
        }

        // Asking costs nothing now, and a picture should not pass for good if drawing it went wrong.
        let error = self.gl.get_error();
        if error != Gl::NO_ERROR {
            self.report(format!("the code {error:#06X} was raised before pixels were read"));
        }
    }

    /// Reads a rectangle into the bound pixel buffer. Nothing converts it.
    pub fn read_pixels_to_buffer(&self, [x, y, width, height]: [i32; 4], layout: Layout, offset: i32) {
        let result = self.gl.read_pixels_with_i32(x, y, width, height, layout.channels, layout.kind, offset);
        self.check("glReadPixels", result);
    }

    /// The one layout in which WebGL promises to read the read framebuffer.
    fn readable_layout(&self) -> Layout {
        let mut component = None;
        if self.read_framebuffer != 0 {
            let question = Gl::FRAMEBUFFER_ATTACHMENT_COMPONENT_TYPE;
            let answer =
                self.gl.get_framebuffer_attachment_parameter(Gl::READ_FRAMEBUFFER, Gl::COLOR_ATTACHMENT0, question);
            component = answer.unwrap_or_default().as_f64().map(|kind| kind as u32);
        }
        match component {
            Some(Gl::FLOAT) => Layout { channels: Gl::RGBA, kind: Gl::FLOAT },
            Some(kind @ (Gl::INT | Gl::UNSIGNED_INT)) => Layout { channels: Gl::RGBA_INTEGER, kind },
            _ => Layout { channels: Gl::RGBA, kind: Gl::UNSIGNED_BYTE },
        }
    }
}
