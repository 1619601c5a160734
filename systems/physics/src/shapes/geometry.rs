use std::sync::Arc;

use glam::Mat4;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_assets::{Assets, Bounds, MeshRef, Node, OwnedMeshes};
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use super::{TriangleCache, Triangles};
use crate::limits::{self, MAX_TRIANGLES};

/// The meshes that an entity owns, in its own space and before its own scale.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Geometry {
    pub bounds: Bounds,
    /// Only where a collider needs them. A save holds each set once, apart from the bodies that share it.
    #[serde(skip)]
    pub triangles: Option<Arc<Triangles>>,
}

impl Geometry {
    /// `None` if the entity owns no triangles.
    pub fn of(sim: &Sim, entity: Entity, with_triangles: bool) -> Result<Option<Self>, Diagnostic> {
        let owned = sim.get::<OwnedMeshes>(entity).map(|owned| owned.0).unwrap_or_default();
        // A mesh that was added at run time is not on the list.
        let parts = [entity].into_iter().chain(owned.iter().copied().filter(|&part| part != entity));
        let (mut bounds, mut triangles, mut count) = (None, Triangles::default(), 0);
        for (part, mesh_ref) in parts.filter_map(|part| Some((part, sim.get::<MeshRef>(part)?))) {
            let (model, mesh) = mesh_ref.load(&sim.service::<Assets>())?;
            let line = [part].into_iter().chain(sim.ancestors(part)).take_while(|&link| link != entity);
            let to_owner = line.fold(Mat4::IDENTITY, |inner, link| sim.transform(link).matrix() * inner);
            let node = mesh_ref.node.and_then(|node| model.nodes.get(node as usize));
            let copies = node.map_or(&[Mat4::IDENTITY][..], Node::copies);

            for matrix in copies.iter().map(|&copy| to_owner * copy) {
                bounds = mesh.bounds.map(|own| own.transformed(matrix)).into_iter().chain(bounds).reduce(Bounds::union);
                for primitive in mesh.primitives.iter().filter(|_| with_triangles) {
                    count += primitive.triangles().len();
                    if count > MAX_TRIANGLES {
                        let problem = format!("a collider can be made from at most {MAX_TRIANGLES} triangles");
                        return Err(Diagnostic::error(problem).help("give it a simpler mesh of its own, or split it"));
                    }
                    let vertices = primitive.positions.iter().map(|&vertex| matrix.transform_point3(vertex));
                    triangles.extend(vertices, primitive.triangles());
                }
            }
        }

        let Some(bounds) = bounds else { return Ok(None) };
        if limits::point("", bounds.min).and(limits::point("", bounds.max)).is_err() || !triangles.is_sound() {
            let problem = format!("the entity's meshes reach from {} to {}", bounds.min, bounds.max);
            return Err(Diagnostic::error(problem).help("check the transforms of the nodes under it"));
        }
        let triangles = with_triangles.then(|| sim.service::<TriangleCache>().share(triangles));
        Ok(Some(Self { bounds, triangles }))
    }
}
