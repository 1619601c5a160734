//! The components that tie entities to geometry, for both drawing and collider fitting.

use std::sync::Arc;

use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_data::Diagnostic;
use tickstone_sim::Registry;

use crate::{Assets, Mesh, Model, Shape, VertexMesh, Vertices, gate};

/// Where a [`MeshRef`]'s model comes from.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum ModelSource {
    /// A path from the game's root folder, or a URL.
    File(#[serde(deserialize_with = "tickstone_data::file_path")] Arc<str>),
    /// A built-in shape.
    Shape(Shape),
    /// Triangles that the game made, with [`MeshRef::from_vertices`].
    Vertices(VertexMesh),
}

impl ModelSource {
    /// The model, loaded now if it is not in the cache.
    #[doc(hidden)]
    pub fn load(&self, assets: &Assets) -> Result<Arc<Model>, Diagnostic> {
        match self {
            Self::File(path) => assets.model(path),
            Self::Shape(shape) => Ok(shape.model().clone()),
            Self::Vertices(mesh) => Ok(mesh.model(assets)),
        }
    }
}

/// The mesh that an entity shows.
#[doc(alias = "mesh renderer")]
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[non_exhaustive]
pub struct MeshRef {
    /// The model that holds it.
    pub source: ModelSource,
    /// Which of the model's meshes, counted from 0 in the file's order.
    #[serde(default)]
    pub mesh: u32,
    /// The node that the entity was made from, which has the mesh's skin and GPU instances.
    #[serde(default)]
    #[doc(hidden)]
    pub node: Option<u32>,
}

impl MeshRef {
    /// A built-in shape.
    pub fn shape(shape: Shape) -> Self {
        Self { source: ModelSource::Shape(shape), mesh: 0, node: None }
    }

    /// One mesh of a model file.
    pub fn file(path: impl Into<Arc<str>>, mesh: u32) -> Self {
        Self { source: ModelSource::File(path.into()), mesh, node: None }
    }

    /// A mesh of the game's own making. It is part of the state: saves hold it, and snapshots share it.
    pub fn from_vertices(vertices: Vertices) -> Result<Self, Diagnostic> {
        Ok(Self { source: ModelSource::Vertices(VertexMesh::new(vertices)?), mesh: 0, node: None })
    }

    /// The same mesh, with the skin and GPU instances of one node of its model.
    #[doc(hidden)]
    pub fn with_node(self, node: u32) -> Self {
        Self { node: Some(node), ..self }
    }

    /// The model and the mesh, loaded now if they are not in the cache.
    #[doc(hidden)]
    pub fn load(&self, assets: &Assets) -> Result<(Arc<Model>, Arc<Mesh>), Diagnostic> {
        let model = self.source.load(assets)?;
        let Some(mesh) = model.meshes.get(self.mesh as usize).cloned() else {
            let error = Diagnostic::error(format!("no mesh {}: the model has {}", self.mesh, model.meshes.len()))
                .help("meshes are numbered from 0; if the file has changed, load the level again");
            return Err(match &self.source {
                ModelSource::File(path) => error.in_file(assets.display(path)),
                ModelSource::Shape(_) | ModelSource::Vertices(_) => error,
            });
        };
        Ok((model, mesh))
    }
}

/// The entities whose [`MeshRef`]s belong to this one: itself and its descendants, down to the next authored entity.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct OwnedMeshes(pub Arc<[Entity]>);

/// Registers [`MeshRef`], [`OwnedMeshes`] and the [gate]. The game adds its own [`Assets`] as a service.
pub fn register(registry: &mut Registry) {
    registry.component::<MeshRef>("MeshRef");
    registry.internal_component::<OwnedMeshes>("OwnedMeshes");
    gate::register(registry);
}
