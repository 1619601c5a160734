//! The built-in shapes, and their meshes.

use std::f32::consts::{PI, TAU};
use std::ops::RangeInclusive;
use std::sync::{Arc, OnceLock};

use glam::{Vec2, Vec3, vec2, vec3};
use serde::{Deserialize, Serialize};

use super::{Material, Mesh, Model, Primitive};

/// Steps around the Y axis. A multiple of four, so that vertices touch the bounds.
const SIDES: u32 = 32;
/// Steps from a pole to the equator.
const RINGS: u32 = 8;

/// A built-in mesh, one unit across and centred on its origin.
#[doc(alias = "primitive")]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
#[non_exhaustive]
pub enum Shape {
    /// A cube.
    #[default]
    Box,
    /// A ball.
    Sphere,
    /// Upright and two units tall, caps included.
    Capsule,
    /// Upright and one unit tall.
    Cylinder,
    /// A horizontal square that faces up.
    Plane,
}

impl Shape {
    /// Every shape.
    #[doc(hidden)]
    pub const ALL: [Self; 5] = [Self::Box, Self::Sphere, Self::Capsule, Self::Cylinder, Self::Plane];

    /// The shape as a model with one node, one mesh and [`Material::matte`]. Always the same allocation.
    #[doc(hidden)]
    pub fn model(self) -> &'static Arc<Model> {
        static MODELS: [OnceLock<Arc<Model>>; Shape::ALL.len()] = [const { OnceLock::new() }; _];
        MODELS[self as usize].get_or_init(|| {
            let mut primitive = Primitive { material: Some(0), ..self.geometry() }.finish();
            primitive.make_tangents(0);
            let mesh = Mesh::new(format!("{self:?}"), vec![primitive]);
            Arc::new(Model { materials: vec![Material::matte()], ..Model::from_mesh(mesh) })
        })
    }

    fn geometry(self) -> Primitive {
        let mut out = Primitive::default();
        match self {
            Self::Plane => square(&mut out, Vec3::Y, 0.0),
            Self::Box => {
                for axis in Vec3::AXES {
                    square(&mut out, axis, 0.5);
                    square(&mut out, -axis, 0.5);
                }
            }
            Self::Sphere => lathe(&mut out, &arc(0..=2 * RINGS, 0.0)),
            Self::Capsule => {
                // Both halves have the equator's ring, and the band between those two is the cylinder.
                let mut outline = arc(0..=RINGS, 0.5);
                outline.extend(arc(RINGS..=2 * RINGS, -0.5));
                lathe(&mut out, &outline);
            }
            Self::Cylinder => {
                // The top, the side and the bottom are separate, so that their edges are sharp.
                lathe(&mut out, &[(vec2(0.0, 0.5), Vec2::Y), (vec2(0.5, 0.5), Vec2::Y)]);
                lathe(&mut out, &[(vec2(0.5, 0.5), Vec2::X), (vec2(0.5, -0.5), Vec2::X)]);
                lathe(&mut out, &[(vec2(0.5, -0.5), Vec2::NEG_Y), (vec2(0.0, -0.5), Vec2::NEG_Y)]);
            }
        }
        out
    }
}

/// A point of an outline and its normal, both as (distance from the axis, height).
type OutlinePoint = (Vec2, Vec2);

/// Part of a sphere's outline. Ring 0 is the north pole.
fn arc(rings: RangeInclusive<u32>, center_height: f32) -> Vec<OutlinePoint> {
    let mut outline = Vec::new();
    for ring in rings {
        let turn = Vec2::from_angle(PI * ring as f32 / (2 * RINGS) as f32);
        // The sine of π is not exactly 0 in floating point, and `lathe` needs the poles exactly on the axis.
        let at_pole = ring.is_multiple_of(2 * RINGS);
        let normal = vec2(if at_pole { 0.0 } else { turn.y }, turn.x);
        outline.push((normal * 0.5 + vec2(0.0, center_height), normal));
    }
    outline
}

/// Adds a unit square that faces along `normal`, at `distance` from the origin.
fn square(out: &mut Primitive, normal: Vec3, distance: f32) {
    let up = if normal.y == 0.0 { Vec3::Y } else { Vec3::NEG_Z * normal.y };
    let right = up.cross(normal);
    let first = out.positions.len() as u32;
    for uv in [vec2(0.0, 0.0), vec2(0.0, 1.0), vec2(1.0, 1.0), vec2(1.0, 0.0)] {
        out.positions.push(normal * distance + right * (uv.x - 0.5) + up * (0.5 - uv.y));
        out.normals.push(normal);
        out.uvs[0].push(uv);
    }
    out.indices.extend([0, 1, 2, 0, 2, 3].map(|corner| first + corner));
}

/// Turns an outline, given from the top down, about the Y axis.
fn lathe(out: &mut Primitive, outline: &[OutlinePoint]) {
    for (row, &(point, normal)) in outline.iter().enumerate() {
        // The first side is repeated at the end, with U = 1, for the texture's seam.
        for side in 0..=SIDES {
            let turn = Vec2::from_angle(TAU * (side % SIDES) as f32 / SIDES as f32);
            let turned = |flat: Vec2| vec3(flat.x * turn.y, flat.y, flat.x * turn.x);
            let here = out.positions.len() as u32;
            out.positions.push(turned(point));
            out.normals.push(turned(normal));
            out.uvs[0].push(vec2(side as f32 / SIDES as f32, row as f32 / (outline.len() - 1) as f32));
            if row == 0 || side == SIDES {
                continue;
            }
            // A row on the axis is one point, so its half of each quad has no area.
            let above = here - (SIDES + 1);
            if point.x > 0.0 {
                out.indices.extend([above, here, here + 1]);
            }
            if outline[row - 1].0.x > 0.0 {
                out.indices.extend([above, here + 1, above + 1]);
            }
        }
    }
}
