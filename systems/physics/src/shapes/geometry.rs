//! Gathering an entity's meshes, for the colliders that are fitted to them.

use std::{iter, sync::Arc};

use glam::Mat4;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, Bounds, MeshRef, Node, OwnedMeshes};
use tickstone_data::Diagnostic;
use tickstone_sim::{Sim, Work};

use super::{TriangleCache, Triangles};
use crate::limits::{self, MAX_TRIANGLES};

/// The meshes that an entity owns, in its own space and before its own scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Geometry {
    pub bounds: Bounds,
    /// Present only if a collider needs them. A save holds each set once, apart from the bodies that share it.
    #[serde(skip)]
    pub triangles: Option<Arc<Triangles>>,
}

impl Geometry {
    /// Returns `None` if the entity owns no triangles.
    pub fn of(sim: &Sim, entity: Entity, with_triangles: bool) -> Result<Option<Self>, Diagnostic> {
        let owned = sim.get::<OwnedMeshes>(entity).map(|owned| owned.0).unwrap_or_default();
        // The entity itself always counts, because a mesh that was added at run time is not on the list.
        let parts = iter::once(entity).chain(owned.iter().copied().filter(|&part| part != entity));

        let mut bounds: Option<Bounds> = None;
        let mut triangles = Triangles::default();
        let mut triangle_count = 0;
        for part in parts {
            let Some(mesh_ref) = sim.get::<MeshRef>(part) else { continue };
            let (model, mesh) = mesh_ref.load(&sim.service::<Assets>())?;
            let to_owner = matrix_to_ancestor(sim, part, entity);
            let node = mesh_ref.node.and_then(|node| model.nodes.get(node as usize));
            let instances = node.map_or(&[Mat4::IDENTITY][..], Node::copies);

            sim.charge(Work::Copy, 4 + instances.len());
            for &instance in instances {
                let matrix = to_owner * instance;
                if let Some(mesh_bounds) = mesh.bounds {
                    let placed = mesh_bounds.transformed(matrix);
                    bounds = Some(bounds.map_or(placed, |earlier| placed.union(earlier)));
                }
                if !with_triangles {
                    continue;
                }
                for primitive in mesh.primitives.iter() {
                    triangle_count += primitive.triangles().len();
                    if triangle_count > MAX_TRIANGLES {
                        let problem = format!("a collider can be made from at most {MAX_TRIANGLES} triangles");
                        return Err(Diagnostic::error(problem).help("give it a simpler mesh of its own, or split it"));
                    }
                    sim.charge(Work::Lookup, primitive.triangles().len());
                    let vertices = primitive.positions.iter().map(|&vertex| matrix.transform_point3(vertex));
                    triangles.extend(vertices, primitive.triangles());
                }
            }
        }

        let Some(bounds) = bounds else { return Ok(None) };
        let is_in_range = limits::point("", bounds.min).is_ok() && limits::point("", bounds.max).is_ok();
        if !is_in_range || !triangles.is_valid() {
            let problem = format!("the entity's meshes reach from {} to {}", bounds.min, bounds.max);
            return Err(Diagnostic::error(problem).help("check the transforms of the nodes under it"));
        }
        let triangles = with_triangles.then(|| sim.service::<TriangleCache>().share(triangles));
        Ok(Some(Self { bounds, triangles }))
    }
}

/// The matrix from the space of `entity` to that of `ancestor`, which may be the entity itself.
fn matrix_to_ancestor(sim: &Sim, entity: Entity, ancestor: Entity) -> Mat4 {
    let mut matrix = Mat4::IDENTITY;
    for link in iter::once(entity).chain(sim.ancestors(entity)) {
        if link == ancestor {
            break;
        }
        matrix = sim.transform(link).matrix() * matrix;
    }
    matrix
}
