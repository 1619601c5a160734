//! Parsing an OBJ file. Each object or group becomes a node, with a primitive for each material that it uses.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{Vec2, Vec3, Vec4};
use tickstone_data::Diagnostic;

use super::{mtl, polygon};
use crate::decode::model_file::{MAX_VERTICES, ModelFile};
use crate::decode::words::{self, Words, shorten};
use crate::{Material, Mesh, Model, Primitive, path, srgb_to_linear};

/// Where a corner's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Normal {
    /// Index into the file's normals.
    Given(u32),
    /// The mean of the faces of this smoothing group that meet at the position.
    Smooth(u32),
    /// The normal of the face with this number.
    Flat(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Corner {
    position: u32,
    uv: Option<u32>,
    normal: Normal,
}

/// An object or group: its triangles' corners, by material.
#[derive(Default)]
struct Part<'a> {
    name: &'a str,
    corners: BTreeMap<usize, Vec<Corner>>,
}

/// What has been read of a file so far.
#[derive(Default)]
struct Obj<'a> {
    positions: Vec<Vec3>,
    /// As long as `positions` up to the last one that has a colour.
    colors: Vec<Vec4>,
    uvs: Vec<Vec2>,
    normals: Vec<Vec3>,
    face_normals: Vec<Vec3>,
    /// By position and smoothing group.
    smooth_normals: BTreeMap<(u32, u32), Vec3>,
    parts: Vec<Part<'a>>,
    current_part: Part<'a>,
    /// The name from the last `usemtl`.
    material: &'a str,
    /// The names that faces use, numbered in the order met.
    materials: BTreeMap<&'a str, usize>,
    libraries: Vec<&'a str>,
    /// 0 if smoothing is off.
    smoothing_group: u32,
    corner_count: usize,
}

pub(in crate::decode) fn decode(file: &ModelFile, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let text = words::to_text(bytes);
    let mut words = Words::new(file, &text);
    let mut obj = Obj::default();
    while let Some(keyword) = words.next_word() {
        obj.statement(keyword, &mut words)?;
        words.skip_line();
    }
    if obj.positions.is_empty() {
        return Err(file.error("the file is not an OBJ model: it has no vertices").help("export the model again"));
    }
    // Starting another part finishes the last one.
    obj.start_part("");

    let mut material_names = vec![""; obj.materials.len()];
    for (&name, &index) in &obj.materials {
        material_names[index] = name;
    }
    let Model { materials, images, warnings, .. } = mtl::load(file, &obj.libraries, &material_names);

    let mut meshes = Vec::new();
    for part in &obj.parts {
        let name = if part.name.is_empty() { path::stem(file.path) } else { part.name };
        meshes.push(Mesh::new(name, obj.primitives(part, &materials)));
    }
    Ok(Model { materials, images, warnings, ..Model::from_meshes(meshes) })
}

impl<'a> Obj<'a> {
    fn statement(&mut self, keyword: &str, words: &mut Words<'a>) -> Result<(), Diagnostic> {
        match keyword {
            "v" | "V" => self.vertex(words)?,
            "vt" | "Vt" | "VT" => {
                let u = words.number()?;
                let v = words.optional_number()?.unwrap_or(0.0);
                // OBJ's V points up the image, and ours points down.
                self.uvs.push(Vec2::new(u, 1.0 - v));
            }
            // Exporters write "nan" for a face with no area; `Primitive::finish` repairs a zero normal.
            "vn" | "Vn" | "VN" => self.normals.push(words.vector().unwrap_or(Vec3::ZERO)),
            "f" | "F" => self.face(words)?,
            "o" | "O" | "g" | "G" => self.start_part(words.rest_of_line()),
            "s" | "S" => {
                let group = words.next_on_line().unwrap_or("off");
                self.smoothing_group = group.parse().unwrap_or(u32::from(group.eq_ignore_ascii_case("on")));
            }
            _ if keyword.eq_ignore_ascii_case("usemtl") => self.material = words.rest_of_line(),
            _ if keyword.eq_ignore_ascii_case("mtllib") => self.libraries.push(words.rest_of_line()),
            // Points, lines, curves and display settings have no triangles.
            _ => {}
        }
        Ok(())
    }

    fn vertex(&mut self, words: &mut Words) -> Result<(), Diagnostic> {
        self.positions.push(words.vector()?);

        // One more number is a weight for curves; three are a colour.
        let red = words.optional_number()?;
        let green = words.optional_number()?;
        let blue = words.optional_number()?;
        if let (Some(red), Some(green), Some(blue)) = (red, green, blue) {
            let mut color = Vec3::new(red, green, blue);
            // Some exporters write colours from 0 to 255.
            if color.max_element() > 1.0 {
                color /= 255.0;
            }
            self.colors.resize(self.positions.len() - 1, Vec4::ONE);
            self.colors.push(color.map(srgb_to_linear).extend(1.0));
        }
        Ok(())
    }

    fn start_part(&mut self, name: &'a str) {
        let finished = std::mem::replace(&mut self.current_part, Part { name, ..Part::default() });
        if !finished.corners.is_empty() {
            self.parts.push(finished);
        }
    }

    fn face(&mut self, words: &mut Words) -> Result<(), Diagnostic> {
        let default_normal = if self.smoothing_group == 0 {
            Normal::Flat(self.face_normals.len() as u32)
        } else {
            Normal::Smooth(self.smoothing_group)
        };
        let mut corners = Vec::with_capacity(4);
        while let Some(word) = words.next_on_line() {
            let corner = self.parse_corner(word, default_normal).map_err(|message| words.error(message))?;
            corners.push(corner);
        }
        if corners.len() < 3 {
            // A point or a line.
            return Ok(());
        }

        self.corner_count += 3 * (corners.len() - 2);
        if self.corner_count > MAX_VERTICES {
            return Err(words.error(format!("the model has more than {} triangles", MAX_VERTICES / 3)));
        }

        let outline: Vec<Vec3> = corners.iter().map(|corner| self.positions[corner.position as usize]).collect();
        let normal = polygon::area_normal(&outline);
        self.face_normals.push(normal);
        // The normal's length is in proportion to the face's area, so larger faces weigh more in the sum.
        for corner in &corners {
            if let Normal::Smooth(group) = corner.normal {
                *self.smooth_normals.entry((corner.position, group)).or_default() += normal;
            }
        }

        let next_material = self.materials.len();
        let material = *self.materials.entry(self.material).or_insert(next_material);
        let triangle_corners = self.current_part.corners.entry(material).or_default();
        polygon::triangulate(&outline, normal, |[a, b, c]| {
            triangle_corners.extend([corners[a], corners[b], corners[c]]);
        });
        Ok(())
    }

    /// Parses `position/uv/normal`, of which the last two may be left out.
    fn parse_corner(&self, word: &str, default_normal: Normal) -> Result<Corner, String> {
        let mut fields = word.split('/');
        let position = parse_index(fields.next(), "vertex", self.positions.len())?;
        let uv = parse_index(fields.next(), "texture coordinate", self.uvs.len())?;
        let normal = parse_index(fields.next(), "normal", self.normals.len())?;

        let Some(position) = position else {
            return Err("a corner has no vertex".to_owned());
        };
        Ok(Corner { position, uv, normal: normal.map_or(default_normal, Normal::Given) })
    }

    fn primitives(&self, part: &Part, materials: &[Material]) -> Vec<Primitive> {
        let mut primitives = Vec::new();
        for (&material, corners) in &part.corners {
            let mut primitive = self.primitive(corners);
            primitive.material = Some(material);
            if materials[material].normal_texture.is_some() {
                primitive.make_tangents(0);
            }
            primitives.push(primitive);
        }
        primitives
    }

    /// OBJ indexes positions, coordinates and normals separately, and a GPU cannot. So each distinct corner becomes a
    /// vertex.
    fn primitive(&self, corners: &[Corner]) -> Primitive {
        let has_uvs = corners.iter().any(|corner| corner.uv.is_some());
        let mut primitive = Primitive::default();
        let mut vertex_of_corner = BTreeMap::new();
        for &corner in corners {
            let vertex = match vertex_of_corner.entry(corner) {
                Entry::Occupied(known) => *known.get(),
                Entry::Vacant(new) => *new.insert(self.push_vertex(&mut primitive, corner, has_uvs)),
            };
            primitive.indices.push(vertex);
        }
        primitive.finish()
    }

    /// Returns the new vertex's index.
    fn push_vertex(&self, primitive: &mut Primitive, corner: Corner, has_uvs: bool) -> u32 {
        primitive.positions.push(self.positions[corner.position as usize]);
        primitive.normals.push(match corner.normal {
            Normal::Given(index) => self.normals[index as usize],
            Normal::Smooth(group) => self.smooth_normals[&(corner.position, group)],
            Normal::Flat(face) => self.face_normals[face as usize],
        });
        if has_uvs {
            primitive.uvs[0].push(corner.uv.map_or(Vec2::ZERO, |index| self.uvs[index as usize]));
        }
        if !self.colors.is_empty() {
            primitive.colors.push(self.colors.get(corner.position as usize).copied().unwrap_or(Vec4::ONE));
        }
        primitive.positions.len() as u32 - 1
    }
}

/// Parses an index into a list of `count` entries. Indices count from 1, or backwards from the latest entry.
fn parse_index(field: Option<&str>, what: &str, count: usize) -> Result<Option<u32>, String> {
    let field = field.unwrap_or_default();
    if field.is_empty() {
        return Ok(None);
    }
    let Ok(number) = field.parse::<i64>() else {
        return Err(format!("expected the number of a {what}, found \"{}\"", shorten(field)));
    };

    let index = if number < 0 { number + count as i64 } else { number - 1 };
    if (0..count as i64).contains(&index) {
        Ok(Some(index as u32))
    } else if what != "vertex" && (count == 0 || number == 0) {
        // Exporters write `1/1/1` or `1/0/0` although they have no such list.
        Ok(None)
    } else {
        Err(format!("the face uses {what} {number}, but there are {count} so far, numbered from 1"))
    }
}
