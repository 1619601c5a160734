//! Decoding a whole glTF file, one part after another.

use std::sync::Arc;

use gltf_json as json;
use tickstone_data::Diagnostic;

use super::container;
use super::document::Gltf;
use super::uri::{decode_data_uri, resolve_uri};
use crate::decode::model_file::ModelFile;
use crate::{Bytes, Model, detect_placeholder_file};

/// The most triangles that the default scene may show, counting every instance.
const MAX_TRIANGLES: u64 = 500_000_000;

pub(in crate::decode) fn decode(file: &ModelFile, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let (root, binary_chunk) = container::open(file, bytes)?;
    let mut loaded_buffers = Vec::new();
    let mut stored_bytes = binary_chunk.len();
    for buffer in &root.buffers {
        let content = read_buffer(file, buffer)?;
        stored_bytes += content.as_ref().map_or(0, |content| content.len());
        loaded_buffers.push(content);
    }
    // A buffer with no URI is the binary chunk. If the file has no such chunk, any view of it is out of range.
    let buffers = loaded_buffers.iter().map(|content| content.as_deref().unwrap_or(binary_chunk)).collect();
    let gltf = Gltf::new(file, &root, buffers, stored_bytes);

    let mut model = Model {
        extensions_used: sorted(&root.extensions_used),
        extensions_required: sorted(&root.extensions_required),
        ..Model::default()
    };
    // The order matters: meshes use the materials; nodes the meshes, skins, lights and cameras; clips the nodes.
    if file.wants_materials {
        gltf.read_materials(&mut model)?;
    }
    for index in 0..root.meshes.len() {
        model.meshes.push(Arc::new(gltf.read_mesh(index, &model.materials)?));
    }
    model.skins = gltf.read_skins()?;
    model.lights = gltf.read_lights()?;
    model.cameras = gltf.read_cameras()?;
    gltf.read_nodes(&mut model)?;
    gltf.read_scenes(&mut model)?;
    gltf.read_clips(&mut model)?;

    if model.triangle_count() > MAX_TRIANGLES {
        let error = file.error(format!("the model shows over {} million triangles", MAX_TRIANGLES / 1_000_000));
        return Err(error.help("simplify its meshes, or use fewer instances"));
    }
    Ok(model)
}

/// Looks for the buffers and images that are files of their own, and decodes nothing.
pub(in crate::decode) fn find_parts(file: &ModelFile, bytes: &[u8]) -> Result<(), Diagnostic> {
    let (root, _) = container::open(file, bytes)?;
    let buffers = root.buffers.iter().map(|buffer| &buffer.uri);
    let images = root.images.iter().map(|image| &image.uri);
    for uri in buffers.chain(images).flatten() {
        let is_embedded = uri.starts_with("data:") && uri.contains(',');
        if !is_embedded {
            file.assets.exists(&resolve_uri(file, uri)?);
        }
    }
    Ok(())
}

fn sorted(names: &[String]) -> Vec<String> {
    let mut names = names.to_vec();
    names.sort();
    names.dedup();
    names
}

/// `None` if the buffer has no URI.
fn read_buffer(file: &ModelFile, buffer: &json::Buffer) -> Result<Option<Bytes>, Diagnostic> {
    let Some(uri) = &buffer.uri else {
        return Ok(None);
    };
    if let Some(embedded) = decode_data_uri(file, uri) {
        return Ok(Some(embedded?.into()));
    }

    let path = resolve_uri(file, uri)?;
    let with_note = |error: Diagnostic| error.note(format!("it is a buffer of {}", file.assets.display(file.path)));
    let bytes = file.assets.read(&path).map_err(with_note)?;
    check_buffer(&bytes, buffer.byte_length.0).map_err(|error| with_note(error.in_file(file.assets.display(&path))))?;
    Ok(Some(bytes))
}

fn check_buffer(bytes: &[u8], stated_length: u64) -> Result<(), Diagnostic> {
    // Vertex data has no signature, so a sign-in page of the right length would pass for a mesh.
    if !bytes.is_empty()
        && let Some(error) = detect_placeholder_file(bytes)
    {
        return Err(error);
    }
    if (bytes.len() as u64) < stated_length {
        let message = format!("the buffer is cut short: it has {} of its {stated_length} bytes", bytes.len());
        return Err(Diagnostic::error(message).help("export or download the model again, with all of its files"));
    }
    Ok(())
}
