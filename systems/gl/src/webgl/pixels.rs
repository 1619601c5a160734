//! Converts pixels between layouts. OpenGL does that in each upload and read, and WebGL leaves it to the caller.

use std::borrow::Cow;

use js_sys::{Float32Array, Int8Array, Int16Array, Int32Array, Object, Uint8Array, Uint16Array, Uint32Array};
use web_sys::WebGl2RenderingContext as Gl;

/// How a pixel lies in memory: the `format` and `type` arguments of OpenGL's calls.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Layout {
    pub channels: u32,
    pub kind: u32,
}

impl Layout {
    /// The size of a pixel, or `None` if its components are packed together or are half floats.
    pub fn bytes(self) -> Option<usize> {
        Some(self.channel_count()? * self.component_bytes()?)
    }

    fn channel_count(self) -> Option<usize> {
        match self.channels {
            Gl::RED | Gl::RED_INTEGER | Gl::DEPTH_COMPONENT => Some(1),
            Gl::RG | Gl::RG_INTEGER => Some(2),
            Gl::RGB | Gl::RGB_INTEGER => Some(3),
            Gl::RGBA | Gl::RGBA_INTEGER => Some(4),
            _ => None,
        }
    }

    fn component_bytes(self) -> Option<usize> {
        match self.kind {
            Gl::UNSIGNED_BYTE | Gl::BYTE => Some(1),
            Gl::UNSIGNED_SHORT | Gl::SHORT => Some(2),
            Gl::UNSIGNED_INT | Gl::INT | Gl::FLOAT => Some(4),
            _ => None,
        }
    }

    /// The component that stands for 1.
    fn unit(self) -> f64 {
        if matches!(self.channels, Gl::RED_INTEGER | Gl::RG_INTEGER | Gl::RGB_INTEGER | Gl::RGBA_INTEGER) {
            return 1.0;
        }
        match self.kind {
            Gl::UNSIGNED_BYTE => u8::MAX.into(),
            Gl::BYTE => i8::MAX.into(),
            Gl::UNSIGNED_SHORT => u16::MAX.into(),
            Gl::SHORT => i16::MAX.into(),
            Gl::UNSIGNED_INT => u32::MAX.into(),
            Gl::INT => i32::MAX.into(),
            _ => 1.0,
        }
    }

    /// The same memory as the one kind of array that WebGL accepts for this layout.
    pub fn typed_array(self, bytes: &Uint8Array) -> Object {
        let buffer = bytes.buffer();
        match self.kind {
            Gl::BYTE => Int8Array::new(&buffer).into(),
            Gl::UNSIGNED_SHORT => Uint16Array::new(&buffer).into(),
            Gl::SHORT => Int16Array::new(&buffer).into(),
            Gl::UNSIGNED_INT => Uint32Array::new(&buffer).into(),
            Gl::INT => Int32Array::new(&buffer).into(),
            Gl::FLOAT => Float32Array::new(&buffer).into(),
            _ => bytes.clone().into(),
        }
    }
}

/// `None` if either layout has no [size](Layout::bytes).
pub(super) fn convert(pixels: &[u8], from: Layout, to: Layout) -> Option<Cow<'_, [u8]>> {
    if from == to {
        return Some(Cow::Borrowed(pixels));
    }
    let (source_bytes, component_bytes, channels) = (from.bytes()?, from.component_bytes()?, to.channel_count()?);
    let (source_unit, unit) = (from.unit(), to.unit());
    let mut converted = Vec::with_capacity(pixels.len() / source_bytes * to.bytes()?);
    for pixel in pixels.chunks_exact(source_bytes) {
        // Channels that the source lacks are those of opaque black.
        let mut values = [0.0, 0.0, 0.0, 1.0];
        for (value, component) in values.iter_mut().zip(pixel.chunks_exact(component_bytes)) {
            *value = read_component(component, from.kind) / source_unit;
        }
        for value in &values[..channels] {
            write_component(value * unit, to.kind, &mut converted);
        }
    }
    Some(Cow::Owned(converted))
}

fn read_component(bytes: &[u8], kind: u32) -> f64 {
    let mut word = [0; 4];
    word[..bytes.len()].copy_from_slice(bytes);
    let bits = u32::from_le_bytes(word);
    match kind {
        Gl::BYTE => (bits as i8).into(),
        Gl::SHORT => (bits as i16).into(),
        Gl::INT => (bits as i32).into(),
        Gl::FLOAT => f32::from_bits(bits).into(),
        _ => bits.into(),
    }
}

/// A value that an integer cannot hold becomes the nearest that it can.
fn write_component(value: f64, kind: u32, bytes: &mut Vec<u8>) {
    let whole = value.round();
    match kind {
        Gl::UNSIGNED_BYTE => bytes.push(whole as u8),
        Gl::BYTE => bytes.extend((whole as i8).to_le_bytes()),
        Gl::UNSIGNED_SHORT => bytes.extend((whole as u16).to_le_bytes()),
        Gl::SHORT => bytes.extend((whole as i16).to_le_bytes()),
        Gl::UNSIGNED_INT => bytes.extend((whole as u32).to_le_bytes()),
        Gl::INT => bytes.extend((whole as i32).to_le_bytes()),
        _ => bytes.extend((value as f32).to_le_bytes()),
    }
}
