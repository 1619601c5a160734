//! A decoded model: the same plain data whether it came from glTF, OBJ or STL.

mod bounds;
mod clip;
mod fixtures;
mod material;
mod mesh;
mod shapes;

use std::sync::Arc;

use glam::Mat4;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Transform;

pub use bounds::Bounds;
pub use clip::{Channel, Clip, Interpolation, Property};
pub use fixtures::{Camera, Light, LightKind, Projection};
pub use material::{AlphaMode, Filter, Material, Sampler, Texture, UvTransform, Wrap};
pub use mesh::{Mesh, MorphTarget, Primitive};
pub use shapes::Shape;

use crate::Image;

/// A decoded glTF, OBJ or STL file: a tree of nodes with the meshes, materials and clips that they use.
// In a model from a decoder every index is in range, every number is finite and the nodes form a forest.
// Except for the images, lists keep the file's own order and length, used by the default scene or not.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Model {
    /// Every node of every scene.
    #[doc(hidden)]
    pub nodes: Vec<Node>,
    /// The top nodes of the default scene.
    #[doc(hidden)]
    pub roots: Vec<usize>,
    /// Every scene, the default one included.
    #[doc(hidden)]
    pub scenes: Vec<Scene>,
    /// Index into `scenes`, unless the file has none.
    #[doc(hidden)]
    pub default_scene: usize,
    /// Geometry, shared so that a collider or a GPU copy can hold one mesh alone.
    #[doc(hidden)]
    pub meshes: Vec<Arc<Mesh>>,
    /// Surfaces.
    #[doc(hidden)]
    pub materials: Vec<Material>,
    /// The pictures that materials use. Models that name the same file share one.
    #[doc(hidden)]
    pub images: Vec<Arc<Image>>,
    /// Skeletons.
    #[doc(hidden)]
    pub skins: Vec<Skin>,
    /// Animations.
    #[doc(hidden)]
    pub clips: Vec<Clip>,
    /// Lamps.
    #[doc(hidden)]
    pub lights: Vec<Light>,
    /// Cameras.
    #[doc(hidden)]
    pub cameras: Vec<Camera>,
    /// The glTF extensions that the file uses, sorted.
    #[doc(hidden)]
    pub extensions_used: Vec<String>,
    /// Those of them that it cannot do without.
    #[doc(hidden)]
    pub extensions_required: Vec<String>,
    /// Faults that did not stop the load, such as a missing texture.
    pub warnings: Vec<Diagnostic>,
}

/// One place in a model's tree.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Node {
    /// Empty if the file gives none. Not unique.
    pub name: String,
    /// Local to the parent. A mirrored node has a negative scale.
    pub transform: Transform,
    /// Index into [`Model::nodes`].
    pub parent: Option<usize>,
    /// Indices into [`Model::nodes`].
    pub children: Vec<usize>,
    /// Index into [`Model::meshes`].
    pub mesh: Option<usize>,
    /// Index into [`Model::skins`].
    pub skin: Option<usize>,
    /// Index into [`Model::lights`].
    pub light: Option<usize>,
    /// Index into [`Model::cameras`].
    pub camera: Option<usize>,
    /// Starting morph weights, one for each target of the mesh: the node's own, else the mesh's.
    pub weights: Vec<f32>,
    /// If not empty, the mesh is drawn once for each of these, local to the node, and not at the node itself.
    pub instances: Vec<Mat4>,
    /// Custom properties; null if there are none.
    pub extras: Value,
}

impl Node {
    /// Where its mesh is drawn, local to it: its GPU instances, or else the node itself.
    pub fn copies(&self) -> &[Mat4] {
        if self.instances.is_empty() { &[Mat4::IDENTITY] } else { &self.instances }
    }
}

/// A choice of nodes to show together.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Scene {
    /// Empty if the file gives none.
    pub name: String,
    /// Indices into [`Model::nodes`].
    pub roots: Vec<usize>,
    /// Custom properties; null if there are none.
    pub extras: Value,
}

/// The joints that bend a mesh. A joint's matrix is its node's world matrix times its inverse bind matrix.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Skin {
    /// Empty if the file gives none.
    pub name: String,
    /// Indices into [`Model::nodes`]. [`Primitive::joints`] index this list.
    pub joints: Vec<usize>,
    /// One for each joint.
    pub inverse_binds: Vec<Mat4>,
}

impl Model {
    /// A model with one node, which shows `mesh`.
    pub(crate) fn from_mesh(mesh: Mesh) -> Self {
        Self::from_meshes(vec![mesh])
    }

    /// A model with a top node for each mesh, named after it.
    pub(crate) fn from_meshes(meshes: Vec<Mesh>) -> Self {
        let node =
            |(index, mesh): (usize, &Mesh)| Node { name: mesh.name.clone(), mesh: Some(index), ..Node::default() };
        let roots: Vec<usize> = (0..meshes.len()).collect();
        Self {
            nodes: meshes.iter().enumerate().map(node).collect(),
            scenes: vec![Scene { roots: roots.clone(), ..Scene::default() }],
            roots,
            meshes: meshes.into_iter().map(Arc::new).collect(),
            ..Self::default()
        }
    }

    /// The default scene's node indices with their matrices in model space, depth first, parents before children.
    #[doc(hidden)]
    pub fn walk(&self) -> impl Iterator<Item = (usize, Mat4)> + '_ {
        let mut stack: Vec<_> = self.roots.iter().rev().map(|&root| (root, Mat4::IDENTITY)).collect();
        std::iter::from_fn(move || {
            let (index, above) = stack.pop()?;
            let node = &self.nodes[index];
            let Transform { position, rotation, scale } = node.transform;
            let matrix = above * Mat4::from_scale_rotation_translation(scale, rotation, position);
            stack.extend(node.children.iter().rev().map(|&child| (child, matrix)));
            Some((index, matrix))
        })
    }

    /// Every copy of a mesh in the default scene, GPU instances included, with its matrix in model space.
    #[doc(hidden)]
    pub fn placed_meshes(&self) -> impl Iterator<Item = (&Mesh, Mat4)> {
        self.walk().flat_map(|(index, matrix)| {
            let node = &self.nodes[index];
            let mesh = node.mesh.map(|mesh| &*self.meshes[mesh]);
            node.copies().iter().filter_map(move |copy| Some((mesh?, matrix * *copy)))
        })
    }

    /// How many triangles the default scene shows.
    pub fn triangle_count(&self) -> u64 {
        let of_meshes: Vec<u64> = self.meshes.iter().map(|mesh| mesh.triangle_count() as u64).collect();
        let shown = self.walk().map(|(index, _)| &self.nodes[index]);
        shown.filter_map(|node| Some(of_meshes[node.mesh?] * node.copies().len() as u64)).fold(0, u64::saturating_add)
    }

    /// The tight box around the default scene's triangles, before skinning and morphing. Visits every vertex.
    pub fn bounds(&self) -> Option<Bounds> {
        let placed = self.placed_meshes().flat_map(|(mesh, matrix)| {
            mesh.primitives.iter().filter_map(move |primitive| {
                Bounds::around(primitive.positions.iter().map(|&position| matrix.transform_point3(position)))
            })
        });
        placed.reduce(Bounds::union)
    }

    /// Like [`bounds`](Self::bounds), with skins and morph weights as they are before any clip plays.
    #[doc(hidden)]
    pub fn posed_bounds(&self) -> Option<Bounds> {
        let mut matrices = vec![Mat4::IDENTITY; self.nodes.len()];
        self.walk().for_each(|(index, matrix)| matrices[index] = matrix);
        let posed = self.walk().flat_map(|(index, matrix)| {
            let node = &self.nodes[index];
            let skin =
                node.skin.iter().flat_map(|&skin| self.skins[skin].joints.iter().zip(&self.skins[skin].inverse_binds));
            let joints: Vec<Mat4> = skin.map(|(&joint, unbind)| matrices[joint] * *unbind).collect();
            node.copies()
                .iter()
                .filter_map(move |copy| self.meshes[node.mesh?].posed_bounds(&node.weights, &joints, matrix * *copy))
        });
        posed.reduce(Bounds::union)
    }

    /// The material of one of this model's primitives.
    #[doc(hidden)]
    pub fn material_of(&self, primitive: &Primitive) -> &Material {
        primitive.material.map_or(Material::fallback(), |index| &self.materials[index])
    }
}
