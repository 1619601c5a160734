//! STL, as text or binary. The stored normals are often wrong, so the winding decides.

use glam::Vec3;
use tickstone_data::Diagnostic;

use super::model_file::{MAX_VERTICES, ModelFile};
use super::words::{self, Words, shorten};
use crate::format::{STL_HEADER_BYTES, STL_TRIANGLE_BYTES, binary_stl_length};
use crate::{Material, Mesh, Model, Primitive, path};

/// A text file shows within this many bytes that it is text.
const SNIFF_BYTES: usize = 1024;

/// One named part of a file.
struct Solid {
    name: String,
    /// Three for each triangle.
    corners: Vec<Vec3>,
}

pub(super) fn decode(file: &ModelFile, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let solids = if is_binary(bytes) {
        vec![Solid { name: String::new(), corners: parse_binary(file, bytes)? }]
    } else {
        parse_text(file, &words::to_text(bytes))?
    };

    let mut meshes = Vec::new();
    for Solid { name, corners } in solids {
        let indices = (0..corners.len() as u32).collect();
        let primitive = Primitive { material: Some(0), ..Primitive::new(corners, indices) };
        let name = if name.is_empty() { path::stem(file.path).to_owned() } else { name };
        meshes.push(Mesh::new(name, vec![primitive]));
    }
    Ok(Model { materials: vec![Material::matte()], ..Model::from_meshes(meshes) })
}

/// Binary files may start with "solid" too, so this goes by the length and by zero bytes.
fn is_binary(bytes: &[u8]) -> bool {
    let is_utf16 = matches!(bytes, [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..]);
    let has_zeros = !is_utf16 && bytes.iter().take(SNIFF_BYTES).any(|&byte| byte == 0);
    binary_stl_length(bytes) == Some(bytes.len() as u64) || has_zeros
}

fn parse_binary(file: &ModelFile, bytes: &[u8]) -> Result<Vec<Vec3>, Diagnostic> {
    let error = |message: String| file.error(message).help("export or download the model again");
    let length = binary_stl_length(bytes).unwrap_or(STL_HEADER_BYTES as u64);
    if length > bytes.len() as u64 {
        return Err(error(format!(
            "the STL file is cut short: it has {} bytes and its header needs {length}",
            bytes.len()
        )));
    }

    let mut body = &bytes[STL_HEADER_BYTES..length as usize];
    if body.is_empty() {
        // Some writers never go back to fill in the count.
        body = &bytes[STL_HEADER_BYTES..];
    }
    let (triangles, remainder) = body.as_chunks::<STL_TRIANGLE_BYTES>();
    if !remainder.is_empty() {
        return Err(error("the file is not STL: its header counts no triangles, yet it goes on".to_owned()));
    }
    if triangles.len() * 3 > MAX_VERTICES {
        return Err(error(format!("the model has more than {} triangles", MAX_VERTICES / 3)));
    }

    let mut corners = Vec::with_capacity(triangles.len() * 3);
    for (index, triangle) in triangles.iter().enumerate() {
        // The first 12 bytes are the normal.
        for offset in [12, 24, 36] {
            let corner = read_vector(&triangle[offset..offset + 12]);
            if !corner.is_finite() {
                return Err(error(format!("triangle {index} has a corner that is not a finite number")));
            }
            corners.push(corner);
        }
    }
    Ok(corners)
}

fn read_vector(bytes: &[u8]) -> Vec3 {
    let (numbers, _) = bytes.as_chunks::<4>();
    Vec3::new(f32::from_le_bytes(numbers[0]), f32::from_le_bytes(numbers[1]), f32::from_le_bytes(numbers[2]))
}

fn parse_text(file: &ModelFile, text: &str) -> Result<Vec<Solid>, Diagnostic> {
    let mut words = Words::new(file, text);
    let mut solids: Vec<Solid> = Vec::new();
    let mut facet = Vec::new();
    let mut is_in_solid = false;

    while let Some(word) = words.next_word() {
        let keyword = word.to_ascii_lowercase();
        if keyword == "solid" {
            solids.push(Solid { name: words.rest_of_line().to_owned(), corners: Vec::new() });
            is_in_solid = true;
            continue;
        }
        let Some(solid) = solids.last_mut() else {
            return Err(words.error(format!("an STL file starts with \"solid\", not \"{}\"", shorten(word))));
        };

        match keyword.as_str() {
            "vertex" => facet.push(words.vector()?),
            "endloop" => {
                if facet.len() < 3 {
                    return Err(words.error(format!("a facet needs 3 vertices; this has {}", facet.len())));
                }
                if solid.corners.len() >= MAX_VERTICES {
                    return Err(words.error("the solid has too many triangles"));
                }
                // A facet with more than three vertices becomes a fan.
                for edge in facet[1..].windows(2) {
                    solid.corners.extend([facet[0], edge[0], edge[1]]);
                }
                facet.clear();
            }
            "normal" => {
                // Its numbers are skipped unparsed, since exporters write such things as "nan" there.
                for _ in 0..3 {
                    words.next_on_line();
                }
            }
            "facet" | "outer" | "loop" | "endfacet" if facet.is_empty() => {}
            "color" if facet.is_empty() => words.skip_line(),
            "endsolid" | "end" if facet.is_empty() => {
                is_in_solid = false;
                words.skip_line();
            }
            _ => return Err(words.error(format!("unexpected \"{}\"", shorten(word)))),
        }
    }

    if is_in_solid || !facet.is_empty() || solids.is_empty() {
        return Err(words.error("the STL file is cut short: \"endsolid\" is missing"));
    }
    Ok(solids)
}
