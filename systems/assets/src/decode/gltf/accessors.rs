//! Typed views of buffers: interleaved, sparse, quantised or all three.

use std::ops::Range;

use bytemuck::Pod;
use gltf_json::accessor::{ComponentType, Type};
use gltf_json::{self as json, Index};
use tickstone_data::Diagnostic;

use super::document::Gltf;
use crate::decode::model_file::MAX_VERTICES;

/// An accessor whose own fields have been checked.
pub(super) struct Accessor<'a> {
    gltf: &'a Gltf<'a>,
    json: &'a json::Accessor,
    place: String,
    component: ComponentType,
    /// How many elements it has.
    pub count: usize,
    /// How many numbers an element has.
    pub width: usize,
}

/// Part of a buffer, with the distance in bytes from one element to the next.
#[derive(Clone, Copy)]
struct Strided<'a> {
    bytes: &'a [u8],
    stride: usize,
}

/// How a stored number becomes four bytes of the result.
#[derive(Clone, Copy)]
enum Conversion {
    /// An index or a float, whose bits are kept.
    KeepBits,
    /// An integer, which is divided by `scale` and raised to at least `min`.
    IntegerToFloat { scale: f32, min: f32 },
}

impl<'a> Gltf<'a> {
    /// The accessor that `user`, a place in the JSON, refers to.
    pub fn accessor(&'a self, user: &str, index: Index<json::Accessor>) -> Result<Accessor<'a>, Diagnostic> {
        let json = self.lookup(user, "accessors", &self.root.accessors, index)?;
        let place = format!("accessors[{index}] (used by {user})");
        let component = self.check_enum(&place, "componentType", json.component_type)?.0;
        let shape: Type = self.check_enum(&place, "type", json.type_)?;
        if json.count.0 > MAX_VERTICES as u64 {
            return Err(self.error(&place, &format!("its count is over the limit of {MAX_VERTICES}")));
        }
        Ok(Accessor { gltf: self, json, place, component, count: json.count.0 as usize, width: shape.multiplicity() })
    }

    pub fn optional_accessor(
        &'a self,
        user: &str,
        index: Option<Index<json::Accessor>>,
    ) -> Result<Option<Accessor<'a>>, Diagnostic> {
        let Some(index) = index else { return Ok(None) };
        self.accessor(user, index).map(Some)
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, user: &str, index: Index<json::buffer::View>) -> Result<(&'a [u8], Option<usize>), Diagnostic> {
        let view = self.lookup(user, "bufferViews", &self.root.buffer_views, index)?;
        let place = format!("bufferViews[{index}]");
        let buffer: &'a [u8] = self.lookup(&place, "buffers", &self.buffers, view.buffer)?;

        let offset = view.byte_offset.map_or(0, |offset| offset.0);
        let Some(bytes) = slice(buffer, offset, view.byte_length.0) else {
            let message = format!("it runs past the {} bytes of buffers[{}]", buffer.len(), view.buffer);
            return Err(self.error(&place, &message));
        };
        // A stride of 0 means tightly packed, as no stride does.
        let stride = view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0);
        Ok((bytes, stride))
    }
}

impl Accessor<'_> {
    /// Reads elements as `T`s, each made of as many `f32`s as an element has. Integers are scaled to 0..1 or -1..1 if
    /// the accessor is normalised, and otherwise keep their value.
    pub fn read<T: Pod>(&self, range: Range<usize>) -> Result<Vec<T>, Diagnostic> {
        self.expect_width(size_of::<T>() / 4)?;
        self.unpack(range, self.float_conversion(self.json.normalized))
    }

    /// Like [`read`](Self::read), for data whose integers can only be fractions: colours, weights and rotations.
    pub fn read_normalised<T: Pod>(&self, range: Range<usize>) -> Result<Vec<T>, Diagnostic> {
        self.expect_width(size_of::<T>() / 4)?;
        self.unpack(range, self.float_conversion(true))
    }

    /// Every number in one list, whatever the width.
    pub fn read_flat(&self, always_normalise: bool) -> Result<Vec<f32>, Diagnostic> {
        self.unpack(0..self.count, self.float_conversion(always_normalise || self.json.normalized))
    }

    pub fn read_indices(&self) -> Result<Vec<u32>, Diagnostic> {
        self.expect_width(1)?;
        self.expect_integers(self.component)?;
        self.unpack(0..self.count, Conversion::KeepBits)
    }

    fn error(&self, message: &str) -> Diagnostic {
        self.gltf.error(&self.place, message)
    }

    fn expect_width(&self, width: usize) -> Result<(), Diagnostic> {
        if self.width != width {
            return Err(self.error(&format!("its elements have {} numbers and need {width}", self.width)));
        }
        Ok(())
    }

    fn expect_integers(&self, component: ComponentType) -> Result<(), Diagnostic> {
        if component == ComponentType::F32 {
            return Err(self.error("indices must be unsigned integers"));
        }
        Ok(())
    }

    fn element_bytes(&self) -> usize {
        self.component.size() * self.width
    }

    fn float_conversion(&self, normalised: bool) -> Conversion {
        // A signed type has one more negative value than positive ones, which glTF clamps to -1.
        let (scale, min) = match self.component {
            ComponentType::F32 => return Conversion::KeepBits,
            ComponentType::I8 if normalised => (127.0, -1.0),
            ComponentType::U8 if normalised => (255.0, 0.0),
            ComponentType::I16 if normalised => (32_767.0, -1.0),
            ComponentType::U16 if normalised => (65_535.0, 0.0),
            _ => (1.0, f32::MIN),
        };
        Conversion::IntegerToFloat { scale, min }
    }

    /// Converts each stored number to four bytes, and returns them grouped as `T`s.
    fn unpack<T: Pod>(&self, range: Range<usize>, conversion: Conversion) -> Result<Vec<T>, Diagnostic> {
        if range.end > self.count {
            return Err(self.error(&format!("it has {} elements and element {} is used", self.count, range.end - 1)));
        }
        let stored = self.stored_elements()?;

        let unpacked_bytes = range.len() * self.width * 4;
        self.gltf.reserve(&self.place, unpacked_bytes)?;
        let mut elements = vec![T::zeroed(); unpacked_bytes / size_of::<T>()];
        self.unpack_into(bytemuck::cast_slice_mut(&mut elements), stored, range, conversion)?;
        Ok(elements)
    }

    /// The bytes of all elements. `None` if there is no buffer view, in which case the elements are zeros.
    fn stored_elements(&self) -> Result<Option<Strided<'_>>, Diagnostic> {
        let Some(view) = self.json.buffer_view else {
            return Ok(None);
        };
        if self.count == 0 {
            return Ok(None);
        }

        let (view_bytes, stride) = self.gltf.view(&self.place, view)?;
        let stride = stride.unwrap_or(self.element_bytes());
        if stride < self.element_bytes() {
            return Err(self.error(&format!("its elements are longer than their stride of {stride}")));
        }

        // The last element needs no padding after it.
        let length = (stride as u64).saturating_mul(self.count as u64 - 1).saturating_add(self.element_bytes() as u64);
        let offset = self.json.byte_offset.map_or(0, |offset| offset.0);
        let Some(bytes) = slice(view_bytes, offset, length) else {
            return Err(self.error(&format!("its {} elements run past the end of bufferViews[{view}]", self.count)));
        };
        Ok(Some(Strided { bytes, stride }))
    }

    fn unpack_into(
        &self,
        out: &mut [u32],
        stored: Option<Strided>,
        range: Range<usize>,
        conversion: Conversion,
    ) -> Result<(), Diagnostic> {
        if let Some(Strided { bytes, stride }) = stored {
            if stride == self.element_bytes() {
                self.convert(out, &bytes[range.start * stride..], conversion);
            } else {
                for (element, index) in out.chunks_exact_mut(self.width).zip(range.clone()) {
                    self.convert(element, &bytes[index * stride..], conversion);
                }
            }
        }

        for (index, value) in self.sparse_overrides()? {
            if range.contains(&index) {
                let start = (index - range.start) * self.width;
                self.convert(&mut out[start..start + self.width], value, conversion);
            }
        }
        Ok(())
    }

    /// Fills `out` from the consecutive numbers at the start of `stored`.
    fn convert(&self, out: &mut [u32], stored: &[u8], conversion: Conversion) {
        let size = self.component.size();
        match conversion {
            // Most vertex data is already in the form that we want.
            Conversion::KeepBits if size == 4 && cfg!(target_endian = "little") => {
                let out: &mut [u8] = bytemuck::cast_slice_mut(out);
                out.copy_from_slice(&stored[..out.len()]);
            }
            Conversion::KeepBits => {
                for (number, bytes) in out.iter_mut().zip(stored.chunks_exact(size)) {
                    *number = read_unsigned(bytes);
                }
            }
            Conversion::IntegerToFloat { scale, min } => {
                for (number, bytes) in out.iter_mut().zip(stored.chunks_exact(size)) {
                    let integer = match self.component {
                        ComponentType::I8 => f32::from(read_unsigned(bytes) as i8),
                        ComponentType::I16 => f32::from(read_unsigned(bytes) as i16),
                        _ => read_unsigned(bytes) as f32,
                    };
                    *number = (integer / scale).max(min).to_bits();
                }
            }
        }
    }

    /// A sparse accessor's element numbers, with the bytes that replace those elements.
    fn sparse_overrides(&self) -> Result<Vec<(usize, &[u8])>, Diagnostic> {
        let Some(sparse) = &self.json.sparse else {
            return Ok(Vec::new());
        };
        let index_type = self.gltf.check_enum(&self.place, "sparse componentType", sparse.indices.component_type)?.0;
        self.expect_integers(index_type)?;

        let read_list = |view: Index<json::buffer::View>, offset: u64, item_bytes: usize| {
            let (view_bytes, _) = self.gltf.view(&self.place, view)?;
            match slice(view_bytes, offset, sparse.count.0.saturating_mul(item_bytes as u64)) {
                Some(bytes) => Ok(bytes.chunks_exact(item_bytes)),
                None => Err(self.error(&format!("its sparse data runs past bufferViews[{view}]"))),
            }
        };
        let indices = read_list(sparse.indices.buffer_view, sparse.indices.byte_offset.0, index_type.size())?;
        let values = read_list(sparse.values.buffer_view, sparse.values.byte_offset.0, self.element_bytes())?;

        // The whole list is read for each use of the accessor, however little of it that needs.
        self.gltf.reserve(&self.place, indices.len() * size_of::<(usize, &[u8])>())?;
        let mut overrides = Vec::with_capacity(indices.len());
        for (index, value) in indices.zip(values) {
            let index = read_unsigned(index) as usize;
            if index >= self.count {
                return Err(self.error(&format!("it replaces element {index} of {}", self.count)));
            }
            overrides.push((index, value));
        }
        Ok(overrides)
    }
}

/// A little-endian integer of up to four bytes.
fn read_unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
