//! Finding the JSON in a file, and deciding whether we can honour it.

use gltf::json;
use serde::Deserialize;
use tickstone_data::Diagnostic;

use crate::decode::{ModelFile, PARSING_OVERHEAD, words};

/// The extensions that a file may require.
const SUPPORTED: [&str; 8] = [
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
    let is_binary = bytes.starts_with(b"glTF");
    let (json, chunk) = if is_binary { split_glb(file, bytes)? } else { (bytes, &[][..]) };
    let not_gltf = |why: &str| file.error(format!("the file is not glTF: {why}")).help(EXPORT_AS_2);
    // Some writers pad the JSON chunk with zeros rather than spaces.
    let json =
        if is_binary { &json[..json.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1)] } else { json };
    file.check_memory(json.len().saturating_mul(PARSING_OVERHEAD))?;
    let text = words::text(json);
    if !text.trim_start().starts_with('{') {
        return Err(not_gltf("it starts with neither the GLB header nor a JSON object"));
    }
    file.check_memory(text.matches('{').count().saturating_mul(OBJECT_BYTES))?;
    let malformed = |error: serde_json::Error| {
        let message = error.to_string();
        let (reason, has_place) =
            (message.split(" at line ").next().unwrap_or(&message), !is_binary && error.line() > 0);
        let report = file.error(format!("the glTF is malformed: {}", if has_place { reason } else { &message }));
        let report = report.help("export or download the model again");
        if has_place { report.at(error.line(), error.column()).quoting(&text) } else { report }
    };

    let preamble: Preamble = serde_json::from_str(&text).map_err(malformed)?;
    check_version(file, &preamble.asset.ok_or_else(|| not_gltf("it has no \"asset\" object"))?)?;
    check_extensions(file, &preamble.extensions_required)?;
    let root = serde_json::from_str(&text).or_else(|error| {
        let mut tree: serde_json::Value = serde_json::from_str(&text)?;
        if fit_to_schema(&mut tree) { serde_json::from_str(&tree.to_string()) } else { Err(error) }
    });
    Ok((root.map_err(malformed)?, chunk))
}

fn split_glb<'a>(file: &ModelFile, bytes: &'a [u8]) -> Result<(&'a [u8], &'a [u8]), Diagnostic> {
    let word = |at: usize| Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize);
    let cut_short = |needed: usize| {
        let error = file.error(format!("the GLB file is cut short: it has {} bytes and needs {needed}", bytes.len()));
        error.help("export or download the model again")
    };
    let (version, length) = word(4).zip(word(8)).ok_or_else(|| cut_short(GLB_HEADER_BYTES))?;
    if version != 2 {
        return Err(file.error(format!("GLB version {version} is not supported")).help(EXPORT_AS_2));
    }
    let (mut json, mut binary) = (None, None);
    let mut at = GLB_HEADER_BYTES;
    while at + CHUNK_HEADER_BYTES <= length {
        let start = at + CHUNK_HEADER_BYTES;
        let end = start.saturating_add(word(at).unwrap_or(0));
        let content = bytes.get(start..end).ok_or_else(|| cut_short(length.max(end)))?;
        match &bytes[at + 4..start] {
            b"JSON" => json = json.or(Some(content)),
            b"BIN\0" => binary = binary.or(Some(content)),
            // Extensions may add chunks of their own.
            _ => {}
        }
        at = end;
    }
    let json = json.ok_or_else(|| file.error("the GLB file has no JSON chunk").help("export the model again"))?;
    Ok((json, binary.unwrap_or_default()))
}

/// A later 2.x is readable unless the file says that it needs one.
fn check_version(file: &ModelFile, asset: &Versions) -> Result<(), Diagnostic> {
    let version = asset.version.as_str().map_or_else(|| asset.version.to_string(), str::to_owned);
    let message = match &asset.min_version {
        _ if version.split('.').next() != Some("2") => format!("glTF version {version} is not supported"),
        Some(least) if least != "2.0" => {
            format!("the file needs glTF version {least} (minVersion), and 2.0 is supported")
        }
        _ => return Ok(()),
    };
    Err(file.error(message).help(EXPORT_AS_2))
}

fn check_extensions(file: &ModelFile, required: &[String]) -> Result<(), Diagnostic> {
    let missing: Vec<&str> = required.iter().map(String::as_str).filter(|name| !SUPPORTED.contains(name)).collect();
    let Some(&first) = missing.first() else { return Ok(()) };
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

/// Removes what the specification allows and the `gltf` crate's schema does not. Returns whether anything changed.
fn fit_to_schema(root: &mut serde_json::Value) -> bool {
    fn list<'a>(
        parent: &'a mut serde_json::Value,
        name: &str,
    ) -> impl Iterator<Item = &'a mut serde_json::Value> + use<'a> {
        parent.get_mut(name).and_then(|list| list.as_array_mut()).into_iter().flatten()
    }
    let mut changed = false;
    // Exporters also leave out lists that are empty.
    for (owners, field) in
        [("scenes", "nodes"), ("meshes", "primitives"), ("animations", "channels"), ("animations", "samplers")]
    {
        for owner in list(root, owners).filter_map(|owner| owner.as_object_mut()).filter(|it| !it.contains_key(field)) {
            owner.insert(field.to_owned(), serde_json::Value::Array(Vec::new()));
            changed = true;
        }
    }
    // A channel with no node belongs to an extension, and is to be ignored.
    for channels in list(root, "animations").filter_map(|animation| animation.get_mut("channels")?.as_array_mut()) {
        changed |= channels.extract_if(.., |channel| channel.pointer("/target/node").is_none()).count() > 0;
    }
    changed
}
