//! The [`Model`] type: its tree of nodes, and measuring what that tree shows.

use std::sync::Arc;

use glam::Mat4;
use tickstone_data::{Diagnostic, Value};
use tickstone_sim::Transform;

use super::bounds::{Bounds, grow};
use super::{Camera, Clip, Light, Material, Mesh, Primitive};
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
    /// The root nodes of the default scene.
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
    /// Materials.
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
    /// Lights.
    #[doc(hidden)]
    pub lights: Vec<Light>,
    /// Cameras.
    #[doc(hidden)]
    pub cameras: Vec<Camera>,
    /// The glTF extensions that the file uses, sorted.
    #[doc(hidden)]
    pub extensions_used: Vec<String>,
    /// The extensions that the file cannot be read without, sorted.
    #[doc(hidden)]
    pub extensions_required: Vec<String>,
    /// Faults that did not stop the load, such as a missing texture.
    pub warnings: Vec<Diagnostic>,
}

/// One node of a model's tree.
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

/// The joints that deform a mesh. A joint's matrix is its node's world matrix times its inverse bind matrix.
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

impl Skin {
    fn joint_matrices(&self, node_matrices: &[Mat4]) -> Vec<Mat4> {
        let joints = self.joints.iter().zip(&self.inverse_binds);
        joints.map(|(&node, &inverse_bind)| node_matrices[node] * inverse_bind).collect()
    }
}

impl Model {
    /// A model with one node, which shows `mesh`.
    pub(crate) fn from_mesh(mesh: Mesh) -> Self {
        Self::from_meshes(vec![mesh])
    }

    /// A model with a root node for each mesh, named after it.
    pub(crate) fn from_meshes(meshes: Vec<Mesh>) -> Self {
        let mut nodes = Vec::new();
        for (index, mesh) in meshes.iter().enumerate() {
            nodes.push(Node { name: mesh.name.clone(), mesh: Some(index), ..Node::default() });
        }

        let roots: Vec<usize> = (0..meshes.len()).collect();
        Self {
            nodes,
            scenes: vec![Scene { roots: roots.clone(), ..Scene::default() }],
            roots,
            meshes: meshes.into_iter().map(Arc::new).collect(),
            ..Self::default()
        }
    }

    /// The default scene's node indices with their matrices in model space, depth first, parents before children.
    #[doc(hidden)]
    pub fn walk(&self) -> impl Iterator<Item = (usize, Mat4)> + '_ {
        // Siblings are pushed in reverse, so that they are popped in the file's order.
        let mut stack: Vec<_> = self.roots.iter().rev().map(|&root| (root, Mat4::IDENTITY)).collect();
        std::iter::from_fn(move || {
            let (index, parent_matrix) = stack.pop()?;
            let node = &self.nodes[index];
            let Transform { position, rotation, scale } = node.transform;
            let matrix = parent_matrix * Mat4::from_scale_rotation_translation(scale, rotation, position);
            stack.extend(node.children.iter().rev().map(|&child| (child, matrix)));
            Some((index, matrix))
        })
    }

    /// Every copy of a mesh in the default scene, GPU instances included, with its matrix in model space.
    #[doc(hidden)]
    pub fn placed_meshes(&self) -> impl Iterator<Item = (&Mesh, Mat4)> {
        self.walk().flat_map(|(index, matrix)| self.meshes_of_node(index, matrix))
    }

    fn meshes_of_node(&self, index: usize, matrix: Mat4) -> impl Iterator<Item = (&Mesh, Mat4)> {
        let node = &self.nodes[index];
        node.copies().iter().filter_map(move |instance| {
            let mesh = &*self.meshes[node.mesh?];
            Some((mesh, matrix * *instance))
        })
    }

    /// How many triangles the default scene shows.
    pub fn triangle_count(&self) -> u64 {
        // Each mesh is counted once, since any number of nodes may show it.
        let mesh_triangles: Vec<u64> = self.meshes.iter().map(|mesh| mesh.triangle_count() as u64).collect();
        let mut total: u64 = 0;
        for (index, _) in self.walk() {
            let node = &self.nodes[index];
            if let Some(mesh) = node.mesh {
                total = total.saturating_add(mesh_triangles[mesh] * node.copies().len() as u64);
            }
        }
        total
    }

    /// The tight box around the default scene's triangles, before skinning and morphing. Visits every vertex.
    pub fn bounds(&self) -> Option<Bounds> {
        let mut bounds = None;
        for (mesh, matrix) in self.placed_meshes() {
            for primitive in &mesh.primitives {
                let positions = primitive.positions.iter().map(|&position| matrix.transform_point3(position));
                if let Some(part) = Bounds::around(positions) {
                    grow(&mut bounds, part);
                }
            }
        }
        bounds
    }

    /// Like [`bounds`](Self::bounds), with skins and morph weights as they are before any clip plays.
    #[doc(hidden)]
    pub fn posed_bounds(&self) -> Option<Bounds> {
        // A skin's joints may come later in the tree than its mesh, so every matrix is found first.
        let mut node_matrices = vec![Mat4::IDENTITY; self.nodes.len()];
        for (index, matrix) in self.walk() {
            node_matrices[index] = matrix;
        }

        let mut bounds = None;
        for (index, matrix) in self.walk() {
            let node = &self.nodes[index];
            let Some(mesh) = node.mesh else { continue };
            let joints = match node.skin {
                Some(skin) => self.skins[skin].joint_matrices(&node_matrices),
                None => Vec::new(),
            };
            for instance in node.copies() {
                if let Some(part) = self.meshes[mesh].posed_bounds(&node.weights, &joints, matrix * *instance) {
                    grow(&mut bounds, part);
                }
            }
        }
        bounds
    }

    /// The material of one of this model's primitives.
    #[doc(hidden)]
    pub fn material_of(&self, primitive: &Primitive) -> &Material {
        primitive.material.map_or(Material::fallback(), |index| &self.materials[index])
    }
}
