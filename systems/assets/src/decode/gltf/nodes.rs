//! A glTF file's tree of nodes, and its scenes.

use std::collections::BTreeSet;

use glam::{Mat4, Vec3, Vec4};
use gltf_json::Index;
use tickstone_data::Diagnostic;

use super::accessors::Accessor;
use super::document::{Gltf, name_or_empty, parse_extras};
use super::transform::{node_transform, unit_quat};
use crate::{Mesh, Model, Node, Scene};

/// How deeply nodes may nest.
const MAX_DEPTH: usize = 1024;

/// What a node must supply to show a mesh. It is worked out once, since any number of nodes may show one mesh.
#[derive(Clone, Copy)]
struct MeshRequirements {
    morph_count: usize,
    /// `None` if the mesh is not skinned.
    highest_joint: Option<usize>,
}

impl MeshRequirements {
    fn of(mesh: &Mesh) -> Self {
        let joints = mesh.primitives.iter().flat_map(|primitive| primitive.joints.as_flattened());
        Self { morph_count: mesh.morph_count(), highest_joint: joints.max().map(|&joint| joint.into()) }
    }
}

impl Gltf<'_> {
    pub fn read_nodes(&self, model: &mut Model) -> Result<(), Diagnostic> {
        let requirements: Vec<_> = model.meshes.iter().map(|mesh| MeshRequirements::of(mesh)).collect();
        for index in 0..self.root.nodes.len() {
            let node = self.read_node(index, &requirements, model)?;
            model.nodes.push(node);
        }

        self.set_parents(&mut model.nodes)?;
        for index in 0..model.nodes.len() {
            self.check_depth(&model.nodes, index)?;
        }
        Ok(())
    }

    fn read_node(
        &self,
        index: usize,
        requirements: &[MeshRequirements],
        model: &mut Model,
    ) -> Result<Node, Diagnostic> {
        let json = &self.root.nodes[index];
        let place = format!("nodes[{index}]");
        let transform = node_transform(json);
        self.check_finite(&place, &transform.position.to_array())?;
        self.check_finite(&place, &transform.scale.to_array())?;

        let extensions = json.extensions.as_ref();
        let light = extensions.and_then(|extensions| extensions.khr_lights_punctual.as_ref());
        let mut node = Node {
            name: name_or_empty(&json.name),
            transform,
            parent: None,
            children: self.check_nodes(&place, json.children.as_deref().unwrap_or_default())?,
            mesh: self.check_optional(&place, "meshes", &model.meshes, json.mesh)?,
            skin: self.check_optional(&place, "skins", &model.skins, json.skin)?,
            light: self.check_optional(&place, "lights", &model.lights, light.map(|extension| extension.light))?,
            camera: self.check_optional(&place, "cameras", &model.cameras, json.camera)?,
            weights: Vec::new(),
            instances: Vec::new(),
            extras: parse_extras(&json.extras),
        };
        let Some(mesh) = node.mesh else {
            return Ok(Node { skin: None, ..node });
        };
        let MeshRequirements { morph_count, highest_joint } = requirements[mesh];

        // The node's weights outrank the mesh's. Either list is cut, or padded with zeros, to one weight for each
        // target.
        self.reserve(&place, morph_count * size_of::<f32>())?;
        let given_weights = json.weights.as_deref().or(self.root.meshes[mesh].weights.as_deref()).unwrap_or_default();
        node.weights = given_weights.iter().copied().take(morph_count).collect();
        node.weights.resize(morph_count, 0.0);
        self.check_finite(&place, &node.weights)?;

        if let Some(instancing) = extensions.and_then(|extensions| extensions.others.get("EXT_mesh_gpu_instancing")) {
            node.instances = self.read_instances(&place, &instancing["attributes"])?;
        }

        // The node keeps its skin only if the mesh has joints, and the skin has all of them.
        if let Some(skin) = node.skin {
            match highest_joint {
                Some(joint) if joint < model.skins[skin].joints.len() => {}
                Some(_) => {
                    let message =
                        format!("its mesh uses a joint that skins[{skin}] does not have, so it will not bend");
                    let help = "export the mesh together with its whole armature";
                    model.warnings.push(self.warning(&place, &message, help));
                    node.skin = None;
                }
                None => node.skin = None,
            }
        }
        Ok(node)
    }

    /// Reads the attributes of `EXT_mesh_gpu_instancing`.
    fn read_instances(&self, place: &str, attributes: &serde_json::Value) -> Result<Vec<Mat4>, Diagnostic> {
        // Any attribute gives the count, since there may be only an application's own, such as `_ID`.
        let mut count = 0;
        if let Some(attributes) = attributes.as_object()
            && let Some(first) = attributes.values().next()
            && let Some(accessor) = self.instance_attribute(place, first)?
        {
            count = accessor.count;
        }
        self.reserve(place, count * size_of::<Mat4>())?;

        let positions = match self.instance_attribute(place, &attributes["TRANSLATION"])? {
            Some(accessor) => accessor.read(0..count)?,
            None => vec![Vec3::ZERO; count],
        };
        let rotations = match self.instance_attribute(place, &attributes["ROTATION"])? {
            Some(accessor) => accessor.read_normalised(0..count)?,
            None => vec![Vec4::W; count],
        };
        let scales = match self.instance_attribute(place, &attributes["SCALE"])? {
            Some(accessor) => accessor.read(0..count)?,
            None => vec![Vec3::ONE; count],
        };

        let mut matrices = Vec::with_capacity(count);
        for ((position, rotation), scale) in positions.into_iter().zip(rotations).zip(scales) {
            matrices.push(Mat4::from_scale_rotation_translation(scale, unit_quat(rotation), position));
        }
        self.check_finite(place, bytemuck::cast_slice(&matrices))?;
        Ok(matrices)
    }

    fn instance_attribute(&self, place: &str, index: &serde_json::Value) -> Result<Option<Accessor<'_>>, Diagnostic> {
        let index = index.as_u64().map(|index| Index::new(index.try_into().unwrap_or(u32::MAX)));
        self.optional_accessor(place, index)
    }

    fn set_parents(&self, nodes: &mut [Node]) -> Result<(), Diagnostic> {
        for parent in 0..nodes.len() {
            for child in nodes[parent].children.clone() {
                if let Some(other) = nodes[child].parent {
                    let message = format!("it is a child of both nodes[{other}] and nodes[{parent}]");
                    return Err(self.error(&format!("nodes[{child}]"), &message));
                }
                nodes[child].parent = Some(parent);
            }
        }
        Ok(())
    }

    /// Fails unless the node's parents lead to a root soon enough. This also finds cycles, which never reach one.
    fn check_depth(&self, nodes: &[Node], index: usize) -> Result<(), Diagnostic> {
        let ancestors = std::iter::successors(nodes[index].parent, |&node| nodes[node].parent).take(MAX_DEPTH);
        if ancestors.clone().count() < MAX_DEPTH {
            return Ok(());
        }

        // In a cycle, the farthest ancestor has been passed before.
        let ancestors: Vec<usize> = ancestors.collect();
        let is_cycle = ancestors[1..MAX_DEPTH - 1].contains(&ancestors[MAX_DEPTH - 1]);
        let message =
            if is_cycle { "its parents form a cycle".to_owned() } else { format!("it is nested {MAX_DEPTH} deep") };
        Err(self.error(&format!("nodes[{index}]"), &message))
    }

    pub fn read_scenes(&self, model: &mut Model) -> Result<(), Diagnostic> {
        for (index, json) in self.root.scenes.iter().enumerate() {
            let place = format!("scenes[{index}]");
            let mut roots = Vec::new();
            let mut seen = BTreeSet::new();
            for node in self.check_nodes(&place, &json.nodes)? {
                if model.nodes[node].parent.is_none() && seen.insert(node) {
                    roots.push(node);
                }
            }

            if roots.len() < json.nodes.len() {
                let message = "it lists a node twice, or one that has a parent; those entries are ignored";
                model.warnings.push(self.warning(&place, message, "export the model again"));
            }
            model.scenes.push(Scene { name: name_or_empty(&json.name), roots, extras: parse_extras(&json.extras) });
        }

        model.default_scene = self.check_optional("scene", "scenes", &model.scenes, self.root.scene)?.unwrap_or(0);
        model.roots = match model.scenes.get(model.default_scene) {
            Some(scene) => scene.roots.clone(),
            // A file with no scene is a library of nodes, and whoever opens it wants to see them.
            None => (0..model.nodes.len()).filter(|&index| model.nodes[index].parent.is_none()).collect(),
        };
        Ok(())
    }
}
