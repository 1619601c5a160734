//! glTF 2.0. The `gltf` crate gives the schema; the checks and the accessors are ours, because its own validation refuses
//! files that viewers show, and its readers assume that nothing is quantised and everything is in range.

mod accessors;
mod animations;
mod container;
mod materials;
mod meshes;
mod nodes;
mod specular;

use std::cell::Cell;
use std::sync::Arc;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use gltf::json::validation::Checked;
use gltf::json::{self, Index};
use tickstone_data::{Diagnostic, Value};

use super::ModelFile;
use crate::memory::SMALL_BYTES;
use crate::{Bytes, Model, impostor, path};

/// Small files can describe very large meshes. Vertices and keys may unpack to an allowance and a multiple of the
/// buffers' size, up to a limit.
const UNPACKED_ALLOWANCE: usize = 256 << 20;
const MAX_UNPACKING_RATIO: usize = 64;
const MAX_UNPACKED_BYTES: usize = 3 << 30;
/// In the default scene, counting every instance.
const MAX_TRIANGLES: u64 = 500_000_000;

/// A parsed file with its buffers.
struct Gltf<'a> {
    file: &'a ModelFile<'a>,
    root: &'a json::Root,
    buffers: Vec<&'a [u8]>,
    unpacked: Cell<usize>,
    most_unpacked: usize,
}

pub(super) fn decode(file: &ModelFile, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let (root, chunk) = container::open(file, bytes)?;
    let loaded =
        root.buffers.iter().map(|buffer| buffer.uri.as_ref().map(|uri| read_buffer(file, uri, buffer)).transpose());
    let loaded: Vec<Option<Bytes>> = loaded.collect::<Result<_, _>>()?;
    // A buffer with no address is the binary chunk; if there is none, any view of it is out of range.
    let buffers = loaded.iter().map(|bytes| bytes.as_deref().unwrap_or(chunk)).collect();
    let stored = loaded.iter().flatten().map(|bytes| bytes.len()).sum::<usize>() + chunk.len();
    let most_unpacked =
        stored.saturating_mul(MAX_UNPACKING_RATIO).saturating_add(UNPACKED_ALLOWANCE).min(MAX_UNPACKED_BYTES);
    let gltf = Gltf { file, root: &root, buffers, unpacked: Cell::new(0), most_unpacked };

    let sorted = |names: &[String]| Vec::from_iter(std::collections::BTreeSet::from_iter(names.iter().cloned()));
    let (extensions_used, extensions_required) = (sorted(&root.extensions_used), sorted(&root.extensions_required));
    let mut model = Model { extensions_used, extensions_required, ..Model::default() };
    gltf.materials(&mut model)?;
    for index in 0..root.meshes.len() {
        let mesh = gltf.mesh(index, &mut model)?;
        model.meshes.push(Arc::new(mesh));
    }
    gltf.skins(&mut model)?;
    gltf.nodes(&mut model)?;
    gltf.clips(&mut model)?;
    if model.triangle_count() > MAX_TRIANGLES {
        let error = file.error(format!("the model shows over {} million triangles", MAX_TRIANGLES / 1_000_000));
        return Err(error.help("simplify its meshes, or use fewer instances"));
    }
    Ok(model)
}

impl<'a> Gltf<'a> {
    /// An error at a place in the JSON, such as `meshes[2].primitives[0]`.
    fn error(&self, place: &str, message: impl std::fmt::Display) -> Diagnostic {
        self.file.error(format!("{place}: {message}")).help("export the model again; a glTF validator can say more")
    }

    fn warning(&self, place: &str, message: impl std::fmt::Display, help: &str) -> Diagnostic {
        self.file.warning(format!("{place}: {message}")).help(help)
    }

    /// The entry that `place` refers to in the file's list `name`.
    fn lookup<'l, T, I>(&self, place: &str, name: &str, list: &'l [T], index: Index<I>) -> Result<&'l T, Diagnostic> {
        let missing = || self.error(place, format!("it refers to {name}[{index}], but there are only {}", list.len()));
        list.get(index.value()).ok_or_else(missing)
    }

    /// Checks an optional reference.
    fn optional<T, I>(
        &self,
        place: &str,
        name: &str,
        list: &[T],
        index: Option<Index<I>>,
    ) -> Result<Option<usize>, Diagnostic> {
        index.map(|index| self.lookup(place, name, list, index).map(|_| index.value())).transpose()
    }

    /// Checks one of the specification's enumerations.
    fn known<T: Copy>(&self, place: &str, field: &str, value: Checked<T>) -> Result<T, Diagnostic> {
        valid(value).ok_or_else(|| self.error(place, format!("its {field} is not one that glTF defines")))
    }

    fn finite(&self, place: &str, numbers: impl IntoIterator<Item = f32>) -> Result<(), Diagnostic> {
        if numbers.into_iter().all(f32::is_finite) { Ok(()) } else { Err(self.error(place, "a number is not finite")) }
    }

    /// Counts bytes that are about to be unpacked.
    fn reserve(&self, place: &str, bytes: usize) -> Result<(), Diagnostic> {
        let before = self.unpacked.replace(self.unpacked.get().saturating_add(bytes));
        if self.unpacked.get() > self.most_unpacked {
            let error = self.file.error(format!("{place}: the model unpacks to over {} MiB", self.most_unpacked >> 20));
            return Err(error.help("simplify it, or split it into several files"));
        }
        // Many small pieces add up too.
        let has_grown = self.unpacked.get() / SMALL_BYTES > before / SMALL_BYTES;
        if has_grown { self.file.check_memory(bytes.max(SMALL_BYTES).saturating_mul(2)) } else { Ok(()) }
    }
}

fn valid<T>(value: Checked<T>) -> Option<T> {
    if let Checked::Valid(value) = value { Some(value) } else { None }
}

fn name(name: &Option<String>) -> String {
    name.clone().unwrap_or_default()
}

fn extras(extras: &json::Extras) -> Value {
    extras.as_ref().and_then(|raw| serde_json::from_str(raw.get()).ok()).unwrap_or_default()
}

fn read_buffer(file: &ModelFile, uri: &str, buffer: &json::Buffer) -> Result<Bytes, Diagnostic> {
    if let Some(bytes) = data_uri(file, uri) {
        return bytes.map(Bytes::from);
    }
    let path = resolve_uri(file, uri)?;
    let explain = |error: Diagnostic| error.note(format!("it is a buffer of {}", file.assets.display(file.path)));
    let bytes = file.assets.read(&path).map_err(explain)?;
    // Vertex data has no signature, so a sign-in page of the right length would pass for a mesh.
    let is_short = (bytes.len() as u64) < buffer.byte_length.0;
    let cut_short = || {
        let message = format!("the buffer is cut short: it has {} of its {} bytes", bytes.len(), buffer.byte_length.0);
        is_short.then(|| Diagnostic::error(message).help("export or download the model again, with all of its files"))
    };
    match impostor(&bytes).filter(|_| !bytes.is_empty()).or_else(cut_short) {
        Some(error) => Err(explain(error.in_file(file.assets.display(&path)))),
        None => Ok(bytes),
    }
}

/// Escapes are undone as the specification says, unless only a file with the escapes in its name exists.
fn resolve_uri(file: &ModelFile, uri: &str) -> Result<String, Diagnostic> {
    if path::is_url(file.path) || path::is_url(uri) || !uri.contains('%') {
        return file.resolve(uri);
    }
    let (unescaped, literal) = (file.resolve(&path::unescape(uri))?, file.resolve(uri)?);
    Ok(if !path::is_url(&unescaped) && !file.assets.exists(&unescaped) && file.assets.exists(&literal) {
        literal
    } else {
        unescaped
    })
}

/// The content of a `data:` address; `None` for any other.
fn data_uri(file: &ModelFile, uri: &str) -> Option<Result<Vec<u8>, Diagnostic>> {
    const BASE64: GeneralPurpose = GeneralPurpose::new(
        &base64::alphabet::STANDARD,
        GeneralPurposeConfig::new()
            .with_decode_allow_trailing_bits(true)
            .with_decode_padding_mode(DecodePaddingMode::Indifferent),
    );
    let (header, content) = uri.strip_prefix("data:")?.split_once(',')?;
    let content: std::borrow::Cow<[u8]> = percent_encoding::percent_decode_str(content).into();
    if !header.ends_with(";base64") {
        return Some(Ok(content.into_owned()));
    }
    let damaged =
        |error| file.error(format!("embedded data is not valid base64: {error}")).help("export the model again");
    Some(BASE64.decode(content).map_err(damaged))
}
