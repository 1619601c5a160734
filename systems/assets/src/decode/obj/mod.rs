//! Wavefront OBJ. Each object or group becomes a node, with a primitive for each material that it uses.

mod mtl;
mod polygon;

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4};
use tickstone_data::Diagnostic;

use super::words::{self, Words, shorten};
use super::{MAX_VERTICES, ModelFile};
use crate::srgb_to_linear;
use crate::{Mesh, Model, Primitive, path};

pub(crate) fn looks_like_obj(text: &str) -> bool {
    let mut statements =
        text.lines().filter_map(|line| line.split_whitespace().next()).filter(|it| !it.starts_with('#'));
    statements.next().is_some_and(|first| matches!(first, "v" | "vt" | "vn" | "o" | "g" | "s" | "mtllib" | "usemtl"))
}

/// Where a corner's normal comes from.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Normal {
    /// Index into the file's normals.
    Given(u32),
    /// The mean of the faces of this smoothing group that meet at the position.
    Smooth(u32),
    /// That of the face with this number.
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
    part: Part<'a>,
    /// The name from the last `usemtl`.
    material: &'a str,
    /// The names that faces use, numbered in the order met.
    materials: BTreeMap<&'a str, usize>,
    libraries: Vec<&'a str>,
    smoothing: u32,
    corner_count: usize,
}

pub(super) fn decode(file: &ModelFile, bytes: &[u8]) -> Result<Model, Diagnostic> {
    let text = words::text(bytes);
    let mut words = Words::new(file, &text);
    let mut obj = Obj::default();
    while let Some(keyword) = words.anywhere() {
        obj.statement(keyword, &mut words)?;
        words.skip_line();
    }
    if obj.positions.is_empty() {
        return Err(file.error("the file is not an OBJ model: it has no vertices").help("export the model again"));
    }
    obj.start_part("");

    let mut names = vec![""; obj.materials.len()];
    obj.materials.iter().for_each(|(name, &index)| names[index] = name);
    let surfaces = mtl::load(file, &obj.libraries, &names);
    let mesh = |part: &Part| {
        let primitives = part.corners.iter().map(|(&material, corners)| {
            let mut primitive = Primitive { material: Some(material), ..obj.primitive(corners) };
            if surfaces.materials[material].normal_texture.is_some() {
                primitive.make_tangents(0);
            }
            primitive
        });
        Mesh::new(if part.name.is_empty() { path::stem(file.path) } else { part.name }, primitives.collect())
    };
    let geometry = Model::from_meshes(obj.parts.iter().map(mesh).collect());
    Ok(Model { materials: surfaces.materials, images: surfaces.images, warnings: surfaces.warnings, ..geometry })
}

impl<'a> Obj<'a> {
    fn statement(&mut self, keyword: &str, words: &mut Words<'a>) -> Result<(), Diagnostic> {
        match keyword {
            "v" | "V" => {
                self.positions.push(words.vector()?);
                // One more number is a weight for curves; three are a colour.
                let [red, green, blue] = [(); 3].map(|()| words.optional_number());
                if let (Some(red), Some(green), Some(blue)) = (red?, green?, blue?) {
                    let color = Vec3::new(red, green, blue);
                    let color = if color.max_element() > 1.0 { color / 255.0 } else { color };
                    self.colors.resize(self.positions.len() - 1, Vec4::ONE);
                    self.colors.push(color.map(srgb_to_linear).extend(1.0));
                }
            }
            // OBJ's V points up the image.
            "vt" | "Vt" | "VT" => {
                self.uvs.push(Vec2::new(words.number()?, 1.0 - words.optional_number()?.unwrap_or(0.0)))
            }
            // Exporters write "nan" for a face with no area; `Primitive::finish` mends a zero normal.
            "vn" | "Vn" | "VN" => self.normals.push(words.vector().unwrap_or(Vec3::ZERO)),
            "f" | "F" => self.face(words)?,
            "o" | "O" | "g" | "G" => self.start_part(words.rest()),
            "s" | "S" => {
                let group = words.on_line().unwrap_or("off");
                self.smoothing = group.parse().unwrap_or(u32::from(group.eq_ignore_ascii_case("on")));
            }
            _ if keyword.eq_ignore_ascii_case("usemtl") => self.material = words.rest(),
            _ if keyword.eq_ignore_ascii_case("mtllib") => self.libraries.push(words.rest()),
            // Points, lines, curves and display settings have no triangles.
            _ => {}
        }
        Ok(())
    }

    fn start_part(&mut self, name: &'a str) {
        let finished = std::mem::replace(&mut self.part, Part { name, ..Part::default() });
        if !finished.corners.is_empty() {
            self.parts.push(finished);
        }
    }

    fn face(&mut self, words: &mut Words) -> Result<(), Diagnostic> {
        let unnamed = if self.smoothing == 0 {
            Normal::Flat(self.face_normals.len() as u32)
        } else {
            Normal::Smooth(self.smoothing)
        };
        let mut corners = Vec::with_capacity(4);
        while let Some(word) = words.on_line() {
            let mut fields = word.split('/');
            let mut index = |what, count| resolve(fields.next(), what, count).map_err(|message| words.error(message));
            let position = index("vertex", self.positions.len())?;
            let uv = index("texture coordinate", self.uvs.len())?;
            let normal = index("normal", self.normals.len())?.map_or(unnamed, Normal::Given);
            corners.push(Corner {
                position: position.ok_or_else(|| words.error("a corner has no vertex"))?,
                uv,
                normal,
            });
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
        for corner in corners.iter().filter(|corner| matches!(corner.normal, Normal::Smooth(_))) {
            *self.smooth_normals.entry((corner.position, self.smoothing)).or_default() += normal;
        }
        let next = self.materials.len();
        let material = *self.materials.entry(self.material).or_insert(next);
        let out = self.part.corners.entry(material).or_default();
        polygon::triangulate(&outline, normal, |triangle| out.extend(triangle.map(|index| corners[index])));
        Ok(())
    }

    fn primitive(&self, corners: &[Corner]) -> Primitive {
        let has_uvs = corners.iter().any(|corner| corner.uv.is_some());
        let mut out = Primitive::default();
        let mut vertices = BTreeMap::new();
        for &corner in corners {
            let index = *vertices.entry(corner).or_insert_with(|| {
                out.positions.push(self.positions[corner.position as usize]);
                out.normals.push(match corner.normal {
                    Normal::Given(index) => self.normals[index as usize],
                    Normal::Smooth(group) => self.smooth_normals[&(corner.position, group)],
                    Normal::Flat(face) => self.face_normals[face as usize],
                });
                if has_uvs {
                    out.uvs[0].push(corner.uv.map_or(Vec2::ZERO, |index| self.uvs[index as usize]));
                }
                if !self.colors.is_empty() {
                    out.colors.push(self.colors.get(corner.position as usize).copied().unwrap_or(Vec4::ONE));
                }
                out.positions.len() as u32 - 1
            });
            out.indices.push(index);
        }
        out.finish()
    }
}

/// Indices count from 1, or backwards from the latest entry.
fn resolve(field: Option<&str>, what: &str, count: usize) -> Result<Option<u32>, String> {
    let Some(field) = field.filter(|field| !field.is_empty()) else { return Ok(None) };
    let number: i64 =
        field.parse().map_err(|_| format!("expected the number of a {what}, found \"{}\"", shorten(field)))?;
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
