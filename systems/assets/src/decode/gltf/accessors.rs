//! Typed views of buffers: interleaved, sparse, quantised or all three.

use std::ops::Range;

use bytemuck::Pod;
use gltf::json::accessor::{ComponentType, Type};
use gltf::json::{self, Index};
use tickstone_data::Diagnostic;

use super::Gltf;
use crate::decode::MAX_VERTICES;

/// An accessor whose own fields have been checked.
pub(super) struct Accessor<'a> {
    gltf: &'a Gltf<'a>,
    json: &'a json::Accessor,
    place: String,
    component: ComponentType,
    /// Elements.
    pub count: usize,
    /// Numbers in an element.
    pub width: usize,
}

impl<'a> Gltf<'a> {
    pub(super) fn accessor(&'a self, user: &str, index: Index<json::Accessor>) -> Result<Accessor<'a>, Diagnostic> {
        let json = self.lookup(user, "accessors", &self.root.accessors, index)?;
        let place = format!("accessors[{index}] (used by {user})");
        let component = self.known(&place, "componentType", json.component_type)?.0;
        let shape: Type = self.known(&place, "type", json.type_)?;
        let count = usize::try_from(json.count.0).ok().filter(|&count| count <= MAX_VERTICES);
        let count =
            count.ok_or_else(|| self.error(&place, format!("its count is over the limit of {MAX_VERTICES}")))?;
        Ok(Accessor { gltf: self, json, place, component, count, width: shape.multiplicity() })
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub(super) fn view(
        &self,
        user: &str,
        index: Index<json::buffer::View>,
    ) -> Result<(&'a [u8], Option<usize>), Diagnostic> {
        let view = self.lookup(user, "bufferViews", &self.root.buffer_views, index)?;
        let place = format!("bufferViews[{index}]");
        let buffer: &'a [u8] = self.lookup(&place, "buffers", &self.buffers, view.buffer)?;
        let bytes = slice(buffer, view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0);
        let overrun =
            || self.error(&place, format!("it runs past the {} bytes of buffers[{}]", buffer.len(), view.buffer));
        Ok((bytes.ok_or_else(overrun)?, view.byte_stride.map(|stride| stride.0).filter(|&stride| stride != 0)))
    }
}

impl Accessor<'_> {
    /// Every element, as a `T` made of as many `f32`s as an element has.
    pub fn all<T: Pod>(&self) -> Result<Vec<T>, Diagnostic> {
        self.range(0..self.count)
    }

    /// Some elements. Integers are scaled to 0..1 or -1..1 if the accessor is normalised, and are otherwise kept.
    pub fn range<T: Pod>(&self, range: Range<usize>) -> Result<Vec<T>, Diagnostic> {
        self.expect_width(size_of::<T>() / 4)?;
        self.floats(range, self.json.normalized)
    }

    /// Like [`range`](Self::range), for data whose integers can only be fractions: colours, weights, rotations.
    pub fn fractions<T: Pod>(&self, range: Range<usize>) -> Result<Vec<T>, Diagnostic> {
        self.expect_width(size_of::<T>() / 4)?;
        self.floats(range, true)
    }

    /// Every number in a row, whatever the width.
    pub fn numbers(&self, are_fractions: bool) -> Result<Vec<f32>, Diagnostic> {
        self.floats(0..self.count, are_fractions || self.json.normalized)
    }

    pub fn indices(&self) -> Result<Vec<u32>, Diagnostic> {
        self.expect_width(1)?;
        let read = self.index_reader(self.component)?;
        self.gather(0..self.count, self.component == ComponentType::U32, read)
    }

    pub fn expect_width(&self, width: usize) -> Result<(), Diagnostic> {
        let wrong =
            || self.gltf.error(&self.place, format!("its elements have {} numbers and need {width}", self.width));
        if self.width == width { Ok(()) } else { Err(wrong()) }
    }

    fn floats<T: Pod>(&self, range: Range<usize>, normalised: bool) -> Result<Vec<T>, Diagnostic> {
        let (scale, least) = match self.component {
            ComponentType::I8 if normalised => (127.0, -1.0),
            ComponentType::U8 if normalised => (255.0, 0.0),
            ComponentType::I16 if normalised => (32_767.0, -1.0),
            ComponentType::U16 if normalised => (65_535.0, 0.0),
            _ => (1.0, f32::MIN),
        };
        let convert = |bytes: &[u8]| {
            let integer = match self.component {
                ComponentType::F32 => return f32::from_bits(unsigned(bytes)),
                ComponentType::I8 => f32::from(unsigned(bytes) as i8),
                ComponentType::I16 => f32::from(unsigned(bytes) as i16),
                _ => unsigned(bytes) as f32,
            };
            (integer / scale).max(least)
        };
        self.gather(range, self.component == ComponentType::F32, convert)
    }

    /// Converts each stored number to a four-byte `N`, and returns them grouped as `T`s.
    fn gather<T: Pod, N: Pod>(
        &self,
        range: Range<usize>,
        is_verbatim: bool,
        convert: impl Fn(&[u8]) -> N,
    ) -> Result<Vec<T>, Diagnostic> {
        let fail = |message: String| self.gltf.error(&self.place, message);
        if range.end > self.count {
            return Err(fail(format!("it has {} elements and element {} is used", self.count, range.end - 1)));
        }
        let (size, width) = (self.component.size(), self.width);
        let element = size * width;
        let stored = self.json.buffer_view.filter(|_| self.count > 0).map(|view| {
            let (bytes, stride) = self.gltf.view(&self.place, view)?;
            let stride = stride.unwrap_or(element);
            let length = (stride as u64).saturating_mul(self.count as u64 - 1).saturating_add(element as u64);
            match slice(bytes, self.json.byte_offset.map_or(0, |offset| offset.0), length) {
                _ if stride < element => Err(fail(format!("its elements are longer than their stride of {stride}"))),
                Some(bytes) => Ok((bytes, stride)),
                None => Err(fail(format!("its {} elements run past the end of bufferViews[{view}]", self.count))),
            }
        });
        let stored = stored.transpose()?;

        self.gltf.reserve(&self.place, range.len() * width * 4)?;
        // With no buffer view, the elements are zeros.
        let mut out = vec![T::zeroed(); range.len() * width * 4 / size_of::<T>()];
        let numbers: &mut [N] = bytemuck::cast_slice_mut(&mut out);
        let copy = |to: &mut [N], from: &[u8]| {
            if is_verbatim && cfg!(target_endian = "little") {
                let to: &mut [u8] = bytemuck::cast_slice_mut(to);
                to.copy_from_slice(&from[..to.len()]);
            } else {
                to.iter_mut().zip(from.chunks_exact(size)).for_each(|(to, from)| *to = convert(from));
            }
        };
        match stored {
            Some((bytes, stride)) if stride == element => copy(numbers, &bytes[range.start * stride..]),
            Some((bytes, stride)) => {
                numbers.chunks_exact_mut(width).zip(range.clone()).for_each(|(to, at)| copy(to, &bytes[at * stride..]));
            }
            None => {}
        }
        for (index, value) in self.overrides()?.into_iter().filter(|(index, _)| range.contains(index)) {
            copy(&mut numbers[(index - range.start) * width..][..width], value);
        }
        Ok(out)
    }

    /// A sparse accessor's element numbers, with the bytes that replace those elements.
    fn overrides(&self) -> Result<Vec<(usize, &[u8])>, Diagnostic> {
        let Some(sparse) = &self.json.sparse else { return Ok(Vec::new()) };
        let index_type = self.gltf.known(&self.place, "sparse componentType", sparse.indices.component_type)?.0;
        let read = self.index_reader(index_type)?;
        let list = |view, offset: u64, size: usize| {
            let bytes = slice(self.gltf.view(&self.place, view)?.0, offset, sparse.count.0.saturating_mul(size as u64));
            let overrun = || self.gltf.error(&self.place, format!("its sparse data runs past bufferViews[{view}]"));
            bytes.map(|bytes| bytes.chunks_exact(size)).ok_or_else(overrun)
        };
        let indices = list(sparse.indices.buffer_view, sparse.indices.byte_offset.0, index_type.size())?;
        let values = list(sparse.values.buffer_view, sparse.values.byte_offset.0, self.component.size() * self.width)?;
        // The whole list is read for each use of the accessor, however little of it that needs.
        self.gltf.reserve(&self.place, indices.len() * size_of::<(usize, &[u8])>())?;
        let pair = |(index, value)| match read(index) as usize {
            index if index < self.count => Ok((index, value)),
            index => Err(self.gltf.error(&self.place, format!("it replaces element {index} of {}", self.count))),
        };
        indices.zip(values).map(pair).collect()
    }

    fn index_reader(&self, component: ComponentType) -> Result<fn(&[u8]) -> u32, Diagnostic> {
        match component {
            ComponentType::F32 => Err(self.gltf.error(&self.place, "indices must be unsigned integers")),
            _ => Ok(unsigned),
        }
    }
}

/// A little-endian integer of up to four bytes.
fn unsigned(bytes: &[u8]) -> u32 {
    match *bytes {
        [a, b, c, d] => u32::from_le_bytes([a, b, c, d]),
        [a, b] => u16::from_le_bytes([a, b]).into(),
        _ => bytes[0].into(),
    }
}

fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
