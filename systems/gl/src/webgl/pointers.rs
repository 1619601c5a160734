//! Reads and writes the memory that OpenGL's calls point to.
//!
//! Each function here is safe to call if its pointers are valid for as much as OpenGL's specification says.

use std::borrow::Cow;
use std::ffi::{CStr, c_char};

use web_sys::WebGl2RenderingContext as Gl;

use super::objects::Variable;
use super::pixels::Layout;
use super::state::State;
use super::textures::Region;

pub(super) unsafe fn slice<'a, T>(start: *const T, count: usize) -> &'a [T] {
    // SAFETY: the caller vouches for `count` elements. With none, the pointer may be null.
    if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } }
}

/// The memory is cleared first, because glium leaves what OpenGL will fill uninitialised.
pub(super) unsafe fn cleared<'a>(start: *mut u8, count: usize) -> &'a mut [u8] {
    if count == 0 {
        return &mut [];
    }
    // SAFETY: the caller vouches for `count` bytes.
    unsafe {
        start.write_bytes(0, count);
        std::slice::from_raw_parts_mut(start, count)
    }
}

pub(super) unsafe fn text<'a>(start: *const c_char) -> Cow<'a, str> {
    // SAFETY: the caller vouches for a string that ends with a NUL.
    unsafe { CStr::from_ptr(start) }.to_string_lossy()
}

pub(super) unsafe fn write_all<T: Copy>(values: &[T], start: *mut T) {
    // SAFETY: the caller vouches for room for them all.
    unsafe { start.copy_from_nonoverlapping(values.as_ptr(), values.len()) }
}

/// Fills `count` names, each with what `create` returns.
pub(super) unsafe fn generate(count: i32, names: *mut u32, mut create: impl FnMut() -> u32) {
    for index in 0..count as usize {
        // SAFETY: the caller vouches for room for `count` names.
        unsafe { names.add(index).write(create()) }
    }
}

/// Writes as much of `text` as fits in `capacity` bytes with a NUL, and the length of that.
pub(super) unsafe fn write_text(text: &str, capacity: i32, length: *mut i32, start: *mut c_char) {
    let kept = &text.as_bytes()[..text.floor_char_boundary((capacity - 1).max(0) as usize)];
    // SAFETY: the caller vouches for `capacity` bytes, and glium always asks for the length.
    unsafe {
        if capacity > 0 {
            write_all(kept, start.cast());
            start.add(kept.len()).write(0);
        }
        length.write(kept.len() as i32);
    }
}

/// The outputs of `glGetActiveUniform` and `glGetActiveAttrib`.
pub(super) unsafe fn write_variable(
    variable: &Variable,
    capacity: i32,
    length: *mut i32,
    count: *mut i32,
    kind: *mut u32,
    name: *mut c_char,
) {
    // SAFETY: the caller vouches for each of them.
    unsafe {
        write_text(&variable.name, capacity, length, name);
        count.write(variable.count);
        kind.write(variable.kind);
    }
}

/// Writes to the active texture. `pixels` is an offset if a pixel buffer is bound, and otherwise may be null.
pub(super) unsafe fn write_pixels(state: &State, region: &Region, layout: Layout, pixels: *const u8) {
    if state.unpacks_from_buffer() {
        state.upload_from_buffer(region, layout, pixels as i32);
    } else if !pixels.is_null() {
        let Some(bytes) = layout.bytes() else { return unsupported_layout(state, layout) };
        // SAFETY: the caller vouches for a pixel for each texel.
        state.write_texture(region, layout, unsafe { slice(pixels, region.texels() * bytes) });
    }
}

/// Reads a rectangle of the read framebuffer. `pixels` is an offset if a pixel buffer is bound.
pub(super) unsafe fn read_pixels(state: &State, area: [i32; 4], layout: Layout, pixels: *mut u8) {
    if state.buffer_at(Gl::PIXEL_PACK_BUFFER) != 0 {
        return state.read_pixels_to_buffer(area, layout, pixels as i32);
    }
    let Some(bytes) = layout.bytes() else { return unsupported_layout(state, layout) };
    // SAFETY: the caller vouches for room for the rectangle.
    state.read_pixels(area, layout, unsafe { cleared(pixels, area[2] as usize * area[3] as usize * bytes) });
}

fn unsupported_layout(state: &State, Layout { channels, kind }: Layout) {
    state.unsupported(&format!("pixels of the format {channels:#06X} and the type {kind:#06X}"));
}
