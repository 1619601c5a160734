//! STL, as text or binary. The stored normals are often wrong, so the winding decides.

use glam::Vec3;
use tickstone_data::Diagnostic;

use super::words::{self, Words, shorten};
use super::{MAX_VERTICES, ModelFile};
use crate::{Material, Mesh, Model, Primitive, path};

const HEADER_BYTES: usize = 84;
const TRIANGLE_BYTES: usize = 50;
/// A text file shows within this many bytes that it is text.
const SNIFF_BYTES: usize = 1024;

pub(crate) fn looks_like_stl(bytes: &[u8]) -> bool {
    let says_solid = bytes.trim_ascii_start().get(..5).is_some_and(|word| word.eq_ignore_ascii_case(b"solid"));
    says_solid
        || binary_length(bytes).is_some_and(|length| length == bytes.len() as u64 && length > HEADER_BYTES as u64)
}

pub(super) fn decode(file: &ModelFile, bytes: &[u8]) -> Result<Model, Diagnostic> {
    // Binary files may start with "solid" too, so the length and the zero bytes tell instead.
    let is_utf16 = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let has_zeros = !is_utf16 && bytes.iter().take(SNIFF_BYTES).any(|&byte| byte == 0);
    let is_binary = binary_length(bytes) == Some(bytes.len() as u64) || has_zeros;
    let solids = if is_binary { vec![(String::new(), binary(file, bytes)?)] } else { text(file, &words::text(bytes))? };

    let mesh = |(name, corners): (String, Vec<Vec3>)| {
        let indices = (0..corners.len() as u32).collect();
        let name = if name.is_empty() { path::stem(file.path).to_owned() } else { name };
        Mesh::new(name, vec![Primitive { material: Some(0), ..Primitive::new(corners, indices) }])
    };
    Ok(Model { materials: vec![Material::matte()], ..Model::from_meshes(solids.into_iter().map(mesh).collect()) })
}

/// The length that a binary file with this header would have.
fn binary_length(bytes: &[u8]) -> Option<u64> {
    let count = u32::from_le_bytes(*bytes.get(HEADER_BYTES - 4..)?.first_chunk()?);
    Some(HEADER_BYTES as u64 + u64::from(count) * TRIANGLE_BYTES as u64)
}

fn binary(file: &ModelFile, bytes: &[u8]) -> Result<Vec<Vec3>, Diagnostic> {
    let fail = |message: String| Err(file.error(message).help("export or download the model again"));
    let length = binary_length(bytes).unwrap_or(HEADER_BYTES as u64);
    let Some(body) = usize::try_from(length).ok().and_then(|length| bytes.get(HEADER_BYTES..length)) else {
        return fail(format!("the STL file is cut short: it has {} bytes and its header needs {length}", bytes.len()));
    };
    // Some writers never go back to fill in the count.
    let body = if body.is_empty() { &bytes[HEADER_BYTES..] } else { body };
    let (triangles, []) = body.as_chunks::<TRIANGLE_BYTES>() else {
        return fail("the file is not STL: its header counts no triangles, yet it goes on".to_owned());
    };
    if triangles.len() * 3 > MAX_VERTICES {
        return fail(format!("the model has more than {} triangles", MAX_VERTICES / 3));
    }
    let corner =
        |bytes: &[u8; 12]| Vec3::from(std::array::from_fn(|axis| f32::from_le_bytes(bytes.as_chunks().0[axis])));
    let corners: Vec<Vec3> = triangles.iter().flat_map(|triangle| triangle[12..48].as_chunks().0).map(corner).collect();
    match corners.iter().position(|corner| !corner.is_finite()) {
        Some(index) => fail(format!("triangle {} has a corner that is not a finite number", index / 3)),
        None => Ok(corners),
    }
}

fn text(file: &ModelFile, text: &str) -> Result<Vec<(String, Vec<Vec3>)>, Diagnostic> {
    let mut words = Words::new(file, text);
    let mut solids: Vec<(String, Vec<Vec3>)> = Vec::new();
    let mut facet = Vec::new();
    let mut is_open = false;
    while let Some(word) = words.anywhere() {
        match (word.to_ascii_lowercase().as_str(), solids.last_mut()) {
            ("solid", _) => {
                solids.push((words.rest().to_owned(), Vec::new()));
                is_open = true;
            }
            (_, None) => {
                return Err(words.error(format!("an STL file starts with \"solid\", not \"{}\"", shorten(word))));
            }
            ("vertex", _) => facet.push(words.vector()?),
            ("endloop", Some((_, corners))) if facet.len() >= 3 && corners.len() < MAX_VERTICES => {
                corners.extend(facet[1..].windows(2).flat_map(|edge| [facet[0], edge[0], edge[1]]));
                facet.clear();
            }
            ("endloop", _) if facet.len() >= 3 => return Err(words.error("the solid has too many triangles")),
            ("endloop", _) => return Err(words.error(format!("a facet needs 3 vertices; this has {}", facet.len()))),
            ("normal", _) => (0..3).for_each(|_| _ = words.on_line()),
            ("facet" | "outer" | "loop" | "endfacet", _) if facet.is_empty() => {}
            ("endsolid" | "end" | "color", _) if facet.is_empty() => {
                is_open &= word.eq_ignore_ascii_case("color");
                words.skip_line();
            }
            _ => return Err(words.error(format!("unexpected \"{}\"", shorten(word)))),
        }
    }
    if is_open || !facet.is_empty() || solids.is_empty() {
        return Err(words.error("the STL file is cut short: \"endsolid\" is missing"));
    }
    Ok(solids)
}
