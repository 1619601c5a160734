//! The two ways in which the renderer writes to a buffer. `clippy.toml` refuses any other.

#![allow(clippy::disallowed_methods, reason = "every write passes through here")]

use glium::buffer::{Buffer, BufferSlice};

/// Fills part of a buffer that has not been drawn with yet, and will not change afterwards.
pub(crate) fn write_once<T: Copy>(buffer: &Buffer<[T]>, start: usize, values: &[T]) {
    if !values.is_empty()
        && let Some(part) = buffer.slice(start..start + values.len())
    {
        part.write(values);
    }
}

/// Replaces the contents of a buffer that was made with `empty_dynamic`, and returns the part that they fill.
///
/// The rest of it becomes undefined. Returns `None` if they do not fit.
pub(crate) fn refill<'a, T: Copy>(buffer: &'a Buffer<[T]>, values: &[T]) -> Option<BufferSlice<'a, [T]>> {
    // This lets the driver hand out fresh memory. It would otherwise wait for the draws that read the old contents.
    buffer.invalidate();
    write_once(buffer, 0, values);
    buffer.slice(..values.len())
}
