//! Finding the JSON in a file, and checking that its version and extensions are supported.

use gltf_json as json;
use serde::Deserialize;
use tickstone_data::Diagnostic;

use crate::decode::model_file::{ModelFile, PARSING_OVERHEAD};
use crate::decode::words;

/// The extensions that a file may require.
const SUPPORTED_EXTENSIONS: [&str; 8] = [
    "EXT_mesh_gpu_instancing",
    "EXT_texture_webp",
    "KHR_lights_punctual",
    "KHR_materials_emissive_strength",
    "KHR_materials_pbrSpecularGlossiness",
    "KHR_materials_unlit",
    "KHR_mesh_quantization",
    "KHR_texture_transform",
];

const GLB_HEADER_BYTES: usize = 12;
const CHUNK_HEADER_BYTES: usize = 8;
/// About what a node or a material takes once it is parsed, even if it is written as `{}`.
const OBJECT_BYTES: usize = 1024;
const EXPORT_AS_2: &str = "open it in a modelling program and export it as glTF 2.0";

/// What is read first, so that a file from another version is refused for that and not for its layout.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Preamble {
    asset: Option<Versions>,
    #[serde(default)]
    extensions_required: Vec<String>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Versions {
    #[serde(default)]
    version: serde_json::Value,
    min_version: Option<String>,
}

/// The document and its binary chunk, which is empty if there is none.
pub(super) fn open<'a>(file: &ModelFile, bytes: &'a [u8]) -> Result<(json::Root, &'a [u8]), Diagnostic> {
    let is_glb = bytes.starts_with(b"glTF");
    let (json, binary_chunk) = if is_glb { split_glb(file, bytes)? } else { (bytes, &[][..]) };
    let not_gltf = |reason: &str| file.error(format!("the file is not glTF: {reason}")).help(EXPORT_AS_2);

    file.check_memory(json.len().saturating_mul(PARSING_OVERHEAD))?;
    let text = words::to_text(json);
    if !text.trim_start().starts_with('{') {
        return Err(not_gltf("it starts with neither the GLB header nor a JSON object"));
    }
    file.check_memory(text.matches('{').count().saturating_mul(OBJECT_BYTES))?;

    let preamble: Preamble = serde_json::from_str(&text).map_err(|error| json_error(file, &error, &text, is_glb))?;
    let Some(versions) = &preamble.asset else {
        return Err(not_gltf("it has no \"asset\" object"));
    };
    check_version(file, versions)?;
    check_extensions(file, &preamble.extensions_required)?;

    let root = parse_root(&text).map_err(|error| json_error(file, &error, &text, is_glb))?;
    Ok((root, binary_chunk))
}

/// Always parse through `Root::from_str`, which is compiled in `gltf-json`. Giving `Root` to a function of `serde_json`
/// would compile the whole schema's deserialiser again in this crate.
fn parse_root(text: &str) -> Result<json::Root, serde_json::Error> {
    let error = match json::Root::from_str(text) {
        Ok(root) => return Ok(root),
        Err(error) => error,
    };

    // The slow way, for valid files that the schema refuses.
    let mut tree: serde_json::Value = serde_json::from_str(text)?;
    if fit_to_schema(&mut tree) { json::Root::from_str(&tree.to_string()) } else { Err(error) }
}

fn json_error(file: &ModelFile, error: &serde_json::Error, text: &str, is_glb: bool) -> Diagnostic {
    let help = "export or download the model again";
    let message = error.to_string();
    // A line and column are of no use in a binary file.
    if is_glb || error.line() == 0 {
        return file.error(format!("the glTF is malformed: {message}")).help(help);
    }

    let reason = message.split(" at line ").next().unwrap_or(&message);
    file.error(format!("the glTF is malformed: {reason}")).help(help).at(error.line(), error.column()).quoting(text)
}

/// The JSON chunk and the binary chunk of a GLB file.
fn split_glb<'a>(file: &ModelFile, bytes: &'a [u8]) -> Result<(&'a [u8], &'a [u8]), Diagnostic> {
    let cut_short = |needed: usize| {
        let error = file.error(format!("the GLB file is cut short: it has {} bytes and needs {needed}", bytes.len()));
        error.help("export or download the model again")
    };
    let (Some(version), Some(length)) = (read_u32(bytes, 4), read_u32(bytes, 8)) else {
        return Err(cut_short(GLB_HEADER_BYTES));
    };
    if version != 2 {
        return Err(file.error(format!("GLB version {version} is not supported")).help(EXPORT_AS_2));
    }

    // Each chunk is its length, its type, and its content.
    let mut json = None;
    let mut binary = None;
    let mut offset = GLB_HEADER_BYTES;
    while offset + CHUNK_HEADER_BYTES <= length {
        let start = offset + CHUNK_HEADER_BYTES;
        let end = start.saturating_add(read_u32(bytes, offset).unwrap_or(0));
        let content = bytes.get(start..end).ok_or_else(|| cut_short(length.max(end)))?;
        match &bytes[offset + 4..start] {
            b"JSON" if json.is_none() => json = Some(content),
            b"BIN\0" if binary.is_none() => binary = Some(content),
            // Extensions may add chunks of their own.
            _ => {}
        }
        offset = end;
    }

    let mut json = json.ok_or_else(|| file.error("the GLB file has no JSON chunk").help("export the model again"))?;
    // Some writers pad the JSON chunk with zeros rather than spaces.
    while let Some(trimmed) = json.strip_suffix(&[0]) {
        json = trimmed;
    }
    Ok((json, binary.unwrap_or_default()))
}

fn read_u32(bytes: &[u8], offset: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(offset..)?.first_chunk()?) as usize)
}

/// A later 2.x is readable unless the file says that it needs one.
fn check_version(file: &ModelFile, asset: &Versions) -> Result<(), Diagnostic> {
    // Some exporters write the version as a number.
    let version = match asset.version.as_str() {
        Some(version) => version.to_owned(),
        None => asset.version.to_string(),
    };
    if version.split('.').next() != Some("2") {
        return Err(file.error(format!("glTF version {version} is not supported")).help(EXPORT_AS_2));
    }
    if let Some(minimum) = &asset.min_version
        && minimum != "2.0"
    {
        let message = format!("the file needs glTF version {minimum} (minVersion), and 2.0 is supported");
        return Err(file.error(message).help(EXPORT_AS_2));
    }
    Ok(())
}

fn check_extensions(file: &ModelFile, required: &[String]) -> Result<(), Diagnostic> {
    let missing: Vec<&str> =
        required.iter().map(String::as_str).filter(|name| !SUPPORTED_EXTENSIONS.contains(name)).collect();
    let Some(&first) = missing.first() else {
        return Ok(());
    };
    let help = match first {
        "KHR_draco_mesh_compression" => "export it without Draco: in Blender's glTF exporter, turn Compression off",
        "EXT_meshopt_compression" | "KHR_meshopt_compression" => {
            "export it without meshopt compression: with gltfpack, leave out -c and -cc"
        }
        "KHR_texture_basisu" | "EXT_texture_avif" | "MSFT_texture_dds" => "export it with PNG, JPEG or WebP textures",
        _ => "export it without that extension, or so that the extension is optional",
    };
    let noun = if missing.len() == 1 { "an extension that is" } else { "extensions that are" };
    Err(file.error(format!("the model requires {noun} not supported: {}", missing.join(", "))).help(help))
}

/// Rewrites what the specification allows and `gltf-json` does not. Returns whether anything changed.
fn fit_to_schema(root: &mut serde_json::Value) -> bool {
    let mut changed = false;

    // Exporters leave out lists that are empty.
    for (owners, field) in
        [("scenes", "nodes"), ("meshes", "primitives"), ("animations", "channels"), ("animations", "samplers")]
    {
        let Some(owners) = list_mut(root, owners) else {
            continue;
        };
        for owner in owners {
            if let Some(owner) = owner.as_object_mut()
                && !owner.contains_key(field)
            {
                owner.insert(field.to_owned(), serde_json::Value::Array(Vec::new()));
                changed = true;
            }
        }
    }

    // A channel with no node belongs to an extension, and is to be ignored.
    if let Some(animations) = list_mut(root, "animations") {
        for animation in animations {
            let Some(channels) = list_mut(animation, "channels") else {
                continue;
            };
            let count = channels.len();
            channels.retain(|channel| channel.pointer("/target/node").is_some());
            changed |= channels.len() < count;
        }
    }
    changed
}

fn list_mut<'a>(parent: &'a mut serde_json::Value, name: &str) -> Option<&'a mut Vec<serde_json::Value>> {
    parent.get_mut(name)?.as_array_mut()
}
