//! Meshes that a game makes from vertices. They are state, so a collider can fit one.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex, OnceLock};

use glam::{Vec2, Vec3, Vec4};
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use tickstone_data::Diagnostic;
use tickstone_sim::Shared;

use crate::sync::lock;
use crate::{Assets, Material, Mesh, Model, Primitive, Texture};

/// Of vertices, and of indices. A mesh of this size fills half of the largest save.
const MAX_ITEMS: usize = 3 << 20;

/// Triangles, for [`MeshRef::from_vertices`](crate::MeshRef::from_vertices).
///
/// Each optional list is either empty or as long as `positions`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
#[doc(alias("procedural mesh", "MeshData"))]
pub struct Vertices {
    /// In the entity's own space.
    pub positions: Vec<Vec3>,
    /// Three for each triangle, anticlockwise seen from the front.
    pub indices: Vec<u32>,
    /// With none, each triangle is flat.
    pub normals: Vec<Vec3>,
    /// Texture coordinates, from the image's top left.
    pub uvs: Vec<Vec2>,
    /// Linear; they multiply the texture.
    pub colors: Vec<Vec4>,
    /// An image's path from the game's root, or a name given to [`Assets::set_image`]; empty for none.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub texture: Arc<str>,
}

impl Vertices {
    /// Flat-shaded white triangles. Set the other fields afterwards.
    pub fn new(positions: Vec<Vec3>, indices: Vec<u32>) -> Self {
        Self { positions, indices, ..Self::default() }
    }

    fn check(&self) -> Result<(), Diagnostic> {
        let count = self.positions.len();
        if count.max(self.indices.len()) > MAX_ITEMS {
            let problem = Diagnostic::error(format!("a mesh cannot have more than {MAX_ITEMS} vertices or indices"));
            return Err(problem.help("split it among several entities"));
        }
        if !self.indices.len().is_multiple_of(3) {
            let problem = Diagnostic::error(format!("{} indices do not make whole triangles", self.indices.len()));
            return Err(problem.help("give three for each"));
        }
        if let Some(index) = self.indices.iter().find(|&&index| index as usize >= count) {
            let problem = Diagnostic::error(format!("there is no vertex {index}: the mesh has {count}"));
            return Err(problem.help("vertices are numbered from 0"));
        }
        for (name, length) in [("normals", self.normals.len()), ("uvs", self.uvs.len()), ("colors", self.colors.len())]
        {
            if length != 0 && length != count {
                let problem = Diagnostic::error(format!("the mesh has {count} positions and {length} {name}"));
                return Err(problem.help("give one for each position, or none"));
            }
        }
        if let Some(index) = self.positions.iter().position(|position| !position.is_finite()) {
            let problem = Diagnostic::error(format!("vertex {index} is at {}", self.positions[index]));
            return Err(problem.help("look for a division by zero"));
        }
        Ok(())
    }

    fn to_mesh(&self) -> Mesh {
        let primitive = Primitive {
            positions: self.positions.clone(),
            indices: self.indices.clone(),
            normals: self.normals.clone(),
            uvs: [self.uvs.clone(), Vec::new()],
            colors: self.colors.clone(),
            material: Some(0),
            ..Primitive::default()
        };
        Mesh::new("vertices", vec![primitive.finish()])
    }
}

/// [`Vertices`] that have been checked. Clones share them, and compare by their hash.
#[derive(Clone)]
pub struct VertexMesh(Arc<Made>);

struct Made {
    vertices: Shared<Vertices>,
    mesh: OnceLock<Arc<Mesh>>,
    /// The mesh with its texture as that last was.
    model: Mutex<Option<Arc<Model>>>,
}

impl VertexMesh {
    pub(crate) fn new(vertices: Vertices) -> Result<Self, Diagnostic> {
        vertices.check()?;
        Ok(Self(Arc::new(Made { vertices: vertices.into(), mesh: OnceLock::new(), model: Mutex::default() })))
    }

    /// What it was made from.
    pub fn vertices(&self) -> &Vertices {
        &self.0.vertices
    }

    /// Whether this is the last clone, so that a cache which holds it can let it go.
    #[doc(hidden)]
    pub fn is_last_clone(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    /// A texture that does not load is left out, and only the renderer warns: one machine may have an image that
    /// another lacks, and both must get the same collider.
    pub(crate) fn model(&self, assets: &Assets) -> Arc<Model> {
        let texture = &self.vertices().texture;
        let image = if texture.is_empty() { None } else { assets.image(texture).ok() };

        let mut cached = lock(&self.0.model);
        if let Some(model) = &*cached
            && model.images.first().map(Arc::as_ptr) == image.as_ref().map(Arc::as_ptr)
        {
            return model.clone();
        }
        let color_texture = image.is_some().then(Texture::default);
        let model = Model {
            meshes: vec![self.0.mesh.get_or_init(|| Arc::new(self.vertices().to_mesh())).clone()],
            materials: vec![Material { color: Vec4::ONE, color_texture, ..Material::matte() }],
            images: image.into_iter().collect(),
            ..Model::from_mesh(Mesh::default())
        };
        cached.insert(Arc::new(model)).clone()
    }

    fn digest(&self) -> u64 {
        self.0.vertices.digest()
    }
}

impl fmt::Debug for VertexMesh {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "VertexMesh({} triangles)", self.vertices().indices.len() / 3)
    }
}

impl PartialEq for VertexMesh {
    fn eq(&self, other: &Self) -> bool {
        self.digest() == other.digest()
    }
}

impl Eq for VertexMesh {}

impl PartialOrd for VertexMesh {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for VertexMesh {
    fn cmp(&self, other: &Self) -> Ordering {
        self.digest().cmp(&other.digest())
    }
}

impl Hash for VertexMesh {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.digest().hash(hasher);
    }
}

impl Serialize for VertexMesh {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.0.vertices.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for VertexMesh {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        Self::new(Vertices::deserialize(deserializer)?).map_err(|problem| de::Error::custom(problem.message()))
    }
}
