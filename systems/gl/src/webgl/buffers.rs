//! Buffers.

use web_sys::WebGl2RenderingContext as Gl;

use super::objects::{Buffer, Mapping};
use super::state::State;

/// OpenGL's target for buffer textures and for their buffers.
pub(super) const TEXTURE_BUFFER: u32 = 0x8C2A;
const MAP_WRITE_BIT: u32 = 2;

impl State {
    pub fn create_buffer(&mut self) -> u32 {
        self.buffers.add(self.gl.create_buffer().map(|object| Buffer { object, size: 0, texels: None, mapping: None }))
    }

    pub fn delete_buffer(&mut self, name: u32) {
        self.gl.delete_buffer(self.buffers.remove(name).as_ref().map(|buffer| &buffer.object));
        self.bound_buffers.retain(|_, bound| *bound != name);
    }

    pub fn bind_buffer(&mut self, target: u32, name: u32) {
        self.bound_buffers.insert(target, name);
        if target != TEXTURE_BUFFER {
            self.restore_buffer(target);
        } else if let Some(buffer) = self.buffers.get_mut(name) {
            buffer.texels.get_or_insert_default();
        }
    }

    /// Gives `target` the buffer that glium last bound to it.
    pub fn restore_buffer(&self, target: u32) {
        self.gl.bind_buffer(target, self.buffers.get(self.buffer_at(target)).map(|buffer| &buffer.object));
    }

    pub fn bind_buffer_range(&self, target: u32, index: u32, name: u32, offset: i32, size: i32) {
        let object = self.buffers.get(name).map(|buffer| &buffer.object);
        self.gl.bind_buffer_range_with_i32_and_i32(target, index, object, offset, size);
        // That binds the plain target too, which glium does not expect.
        self.restore_buffer(target);
    }

    pub fn allocate_buffer(&mut self, target: u32, size: usize, contents: Option<&[u8]>, usage: u32) {
        let name = self.buffer_at(target);
        let Some(buffer) = self.buffers.get_mut(name) else { return };
        // This is how glium invalidates a buffer. A browser never makes a write wait, and would clear all of it.
        if contents.is_none() && size == buffer.size {
            return;
        }
        buffer.size = size;
        match (&mut buffer.texels, contents) {
            (Some(texels), Some(contents)) => texels.bytes = contents.to_vec(),
            (Some(texels), None) => texels.bytes = vec![0; size],
            (None, Some(contents)) => self.gl.buffer_data_with_u8_array(target, contents, usage),
            (None, None) => self.gl.buffer_data_with_i32(target, size as i32, usage),
        }
    }

    pub fn buffer_size(&self, target: u32) -> usize {
        self.buffers.get(self.buffer_at(target)).map_or(0, |buffer| buffer.size)
    }

    pub fn write_buffer(&mut self, target: u32, offset: usize, bytes: &[u8]) {
        let name = self.buffer_at(target);
        let Some(buffer) = self.buffers.get_mut(name) else { return };
        let Some(texels) = &mut buffer.texels else {
            self.gl.buffer_sub_data_with_i32_and_u8_array(target, offset as i32, bytes);
            return;
        };
        let range = offset..offset + bytes.len();
        texels.bytes[range.clone()].copy_from_slice(bytes);
        self.upload_texels(name, range);
    }

    pub fn read_buffer(&self, target: u32, offset: usize, bytes: &mut [u8]) {
        let Some(buffer) = self.buffers.get(self.buffer_at(target)) else { return };
        match &buffer.texels {
            Some(texels) => bytes.copy_from_slice(&texels.bytes[offset..offset + bytes.len()]),
            None => self.gl.get_buffer_sub_data_with_i32_and_u8_array(target, offset as i32, bytes),
        }
    }

    /// Each end is a target and an offset.
    pub fn copy_buffer(&mut self, from: (u32, usize), to: (u32, usize), size: usize) {
        let is_texels = |target| self.buffers.get(self.buffer_at(target)).is_some_and(|buffer| buffer.texels.is_some());
        if is_texels(from.0) || is_texels(to.0) {
            let mut bytes = vec![0; size];
            self.read_buffer(from.0, from.1, &mut bytes);
            self.write_buffer(to.0, to.1, &bytes);
        } else {
            self.gl.copy_buffer_sub_data_with_i32_and_i32_and_i32(
                from.0,
                to.0,
                from.1 as i32,
                to.1 as i32,
                size as i32,
            );
        }
    }

    /// The memory stays where it is until the buffer is unmapped or deleted.
    pub fn map_buffer(&mut self, target: u32, offset: usize, length: usize, access: u32) -> *mut u8 {
        // Even a mapping for writing is read first, because what is not written must keep its value.
        let mut memory = vec![0_u128; length.div_ceil(size_of::<u128>())];
        self.read_buffer(target, offset, &mut bytemuck::cast_slice_mut(&mut memory)[..length]);

        let name = self.buffer_at(target);
        let Some(buffer) = self.buffers.get_mut(name) else { return std::ptr::null_mut() };
        let mapping = Mapping { offset, length, memory, is_writable: access & MAP_WRITE_BIT != 0 };
        buffer.mapping.insert(mapping).memory.as_mut_ptr().cast()
    }

    /// Returns whether the buffer was mapped.
    pub fn unmap_buffer(&mut self, target: u32) -> bool {
        let name = self.buffer_at(target);
        let Some(mapping) = self.buffers.get_mut(name).and_then(|buffer| buffer.mapping.take()) else { return false };
        if mapping.is_writable {
            self.write_buffer(target, mapping.offset, &bytemuck::cast_slice(&mapping.memory)[..mapping.length]);
        }
        true
    }

    /// Whether the pointer of an upload is an offset into a buffer.
    pub fn unpacks_from_buffer(&self) -> bool {
        self.buffer_at(Gl::PIXEL_UNPACK_BUFFER) != 0
    }
}
