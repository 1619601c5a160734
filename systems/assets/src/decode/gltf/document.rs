//! A parsed glTF file, with the checks that every part of the decoder uses.
//!
//! Throughout the decoder, `place` is a location in the JSON for messages, such as `meshes[2].primitives[0]`.

use std::cell::Cell;

use gltf_json::validation::Checked;
use gltf_json::{self as json, Index};
use tickstone_data::{Diagnostic, Value};

use crate::decode::model_file::ModelFile;
use crate::memory::SMALL_BYTES;

/// Small files can describe very large meshes. Vertices and keys may unpack to this allowance plus a multiple of the
/// buffers' size, up to a limit.
const UNPACKED_ALLOWANCE: usize = 256 << 20;
const MAX_UNPACKING_RATIO: usize = 64;
const MAX_UNPACKED_BYTES: usize = 3 << 30;

/// A parsed file with its buffers.
pub(super) struct Gltf<'a> {
    pub file: &'a ModelFile<'a>,
    pub root: &'a json::Root,
    pub buffers: Vec<&'a [u8]>,
    unpacked_bytes: Cell<usize>,
    unpacked_limit: usize,
}

impl<'a> Gltf<'a> {
    /// `stored_bytes` is the size of all buffers, counting the binary chunk once.
    pub fn new(file: &'a ModelFile<'a>, root: &'a json::Root, buffers: Vec<&'a [u8]>, stored_bytes: usize) -> Self {
        let allowed = stored_bytes.saturating_mul(MAX_UNPACKING_RATIO).saturating_add(UNPACKED_ALLOWANCE);
        Self { file, root, buffers, unpacked_bytes: Cell::new(0), unpacked_limit: allowed.min(MAX_UNPACKED_BYTES) }
    }

    pub fn error(&self, place: &str, message: &str) -> Diagnostic {
        self.file.error(format!("{place}: {message}")).help("export the model again; a glTF validator can say more")
    }

    pub fn warning(&self, place: &str, message: &str, help: &str) -> Diagnostic {
        self.file.warning(format!("{place}: {message}")).help(help)
    }

    /// The entry that `place` refers to in the file's list `name`.
    pub fn lookup<'l, T, I>(
        &self,
        place: &str,
        name: &str,
        list: &'l [T],
        index: Index<I>,
    ) -> Result<&'l T, Diagnostic> {
        let index = self.check_index(place, name, list.len(), index.value())?;
        Ok(&list[index])
    }

    /// Checks a reference that may be absent, and returns it as a number.
    pub fn check_optional<T, I>(
        &self,
        place: &str,
        name: &str,
        list: &[T],
        index: Option<Index<I>>,
    ) -> Result<Option<usize>, Diagnostic> {
        let Some(index) = index else { return Ok(None) };
        self.check_index(place, name, list.len(), index.value()).map(Some)
    }

    /// Checks references to nodes, and returns them as numbers.
    pub fn check_nodes(&self, place: &str, nodes: &[Index<json::Node>]) -> Result<Vec<usize>, Diagnostic> {
        nodes.iter().map(|node| self.check_index(place, "nodes", self.root.nodes.len(), node.value())).collect()
    }

    fn check_index(&self, place: &str, name: &str, count: usize, index: usize) -> Result<usize, Diagnostic> {
        if index >= count {
            return Err(self.error(place, &format!("it refers to {name}[{index}], but there are only {count}")));
        }
        Ok(index)
    }

    /// Checks one of the specification's enumerations.
    pub fn check_enum<T>(&self, place: &str, field: &str, value: Checked<T>) -> Result<T, Diagnostic> {
        valid(value).ok_or_else(|| self.error(place, &format!("its {field} is not one that glTF defines")))
    }

    pub fn check_finite(&self, place: &str, numbers: &[f32]) -> Result<(), Diagnostic> {
        if !numbers.iter().all(|number| number.is_finite()) {
            return Err(self.error(place, "a number is not finite"));
        }
        Ok(())
    }

    /// Counts bytes that are about to be unpacked, and fails if they are over the limit or would not fit in memory.
    pub fn reserve(&self, place: &str, bytes: usize) -> Result<(), Diagnostic> {
        let before = self.unpacked_bytes.get();
        let after = before.saturating_add(bytes);
        self.unpacked_bytes.set(after);
        if after > self.unpacked_limit {
            let error =
                self.file.error(format!("{place}: the model unpacks to over {} MiB", self.unpacked_limit >> 20));
            return Err(error.help("simplify it, or split it into several files"));
        }

        // Many small pieces add up too, so memory is checked each time that the total passes a multiple of
        // `SMALL_BYTES`.
        if after / SMALL_BYTES > before / SMALL_BYTES {
            self.file.check_memory(bytes.max(SMALL_BYTES).saturating_mul(2))?;
        }
        Ok(())
    }
}

pub(super) fn valid<T>(value: Checked<T>) -> Option<T> {
    match value {
        Checked::Valid(value) => Some(value),
        Checked::Invalid => None,
    }
}

pub(super) fn name_or_empty(name: &Option<String>) -> String {
    name.clone().unwrap_or_default()
}

/// An object's custom properties; null if it has none.
pub(super) fn parse_extras(extras: &json::Extras) -> Value {
    let Some(raw) = extras else {
        return Value::default();
    };
    serde_json::from_str(raw.get()).unwrap_or_default()
}
