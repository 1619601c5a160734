//! The tree, and what hangs in it besides meshes.

use glam::{Mat3, Mat4, Quat, Vec3, Vec4};
use gltf::json::extensions::scene::khr_lights_punctual as punctual;
use gltf::json::{self, Index};
use tickstone_data::Diagnostic;
use tickstone_sim::Transform;

use super::{Gltf, extras, name};
use crate::{Camera, Light, LightKind, Mesh, Model, Node, Projection, Scene, Skin};

/// How deeply nodes may nest.
const MAX_DEPTH: usize = 1024;

/// What a mesh asks of its nodes. It is worked out once, since any number of nodes may show one mesh.
#[derive(Clone, Copy)]
struct MeshNeeds {
    morphs: usize,
    last_joint: Option<usize>,
}

impl MeshNeeds {
    fn of(mesh: &Mesh) -> Self {
        let joints = mesh.primitives.iter().flat_map(|primitive| primitive.joints.as_flattened());
        Self { morphs: mesh.morph_count(), last_joint: joints.max().map(|&last| last.into()) }
    }
}

impl Gltf<'_> {
    pub(super) fn skins(&self, model: &mut Model) -> Result<(), Diagnostic> {
        for (index, json) in self.root.skins.iter().enumerate() {
            let place = format!("skins[{index}]");
            let joints = self.node_list(&place, &json.joints)?;
            let inverse_binds: Vec<Mat4> = match json.inverse_bind_matrices {
                Some(matrices) => self.accessor(&place, matrices)?.range(0..joints.len())?,
                None => vec![Mat4::IDENTITY; joints.len()],
            };
            self.finite(&place, inverse_binds.iter().flat_map(Mat4::to_cols_array))?;
            model.skins.push(Skin { name: name(&json.name), joints, inverse_binds });
        }
        Ok(())
    }

    /// Needs the meshes and the skins.
    pub(super) fn nodes(&self, model: &mut Model) -> Result<(), Diagnostic> {
        let lights = self.root.extensions.iter().flat_map(|it| &it.khr_lights_punctual).flat_map(|it| &it.lights);
        model.lights = lights.enumerate().map(|(index, json)| self.light(index, json)).collect::<Result<_, _>>()?;
        model.cameras = (0..self.root.cameras.len()).map(|index| self.camera(index)).collect::<Result<_, _>>()?;
        let needs: Vec<MeshNeeds> = model.meshes.iter().map(|mesh| MeshNeeds::of(mesh)).collect();
        for index in 0..self.root.nodes.len() {
            let node = self.node(index, &needs, model)?;
            model.nodes.push(node);
        }
        self.link(&mut model.nodes)?;
        self.scenes(model)
    }

    fn node(&self, index: usize, needs: &[MeshNeeds], model: &mut Model) -> Result<Node, Diagnostic> {
        let (json, place) = (&self.root.nodes[index], format!("nodes[{index}]"));
        let extensions = json.extensions.as_ref();
        let light = extensions.and_then(|it| it.khr_lights_punctual.as_ref()).map(|it| it.light);
        let mut node = Node {
            name: name(&json.name),
            transform: self.transform(&place, json)?,
            parent: None,
            children: self.node_list(&place, json.children.as_deref().unwrap_or_default())?,
            mesh: self.optional(&place, "meshes", &model.meshes, json.mesh)?,
            skin: self.optional(&place, "skins", &model.skins, json.skin)?,
            light: self.optional(&place, "lights", &model.lights, light)?,
            camera: self.optional(&place, "cameras", &model.cameras, json.camera)?,
            weights: Vec::new(),
            instances: Vec::new(),
            extras: extras(&json.extras),
        };
        let Some(mesh) = node.mesh else { return Ok(Node { skin: None, ..node }) };

        let MeshNeeds { morphs, last_joint: last } = needs[mesh];
        self.reserve(&place, morphs * size_of::<f32>())?;
        let given = json.weights.as_ref().or(self.root.meshes[mesh].weights.as_ref()).into_iter().flatten();
        node.weights = given.copied().chain(std::iter::repeat(0.0)).take(morphs).collect();
        self.finite(&place, node.weights.iter().copied())?;
        if let Some(instancing) = extensions.and_then(|it| it.others.get("EXT_mesh_gpu_instancing")) {
            node.instances = self.instances(&place, &instancing["attributes"])?;
        }
        if let Some(skin) = node.skin {
            if last.is_some_and(|last| last >= model.skins[skin].joints.len()) {
                let message = format!("its mesh uses a joint that skins[{skin}] does not have, so it will not bend");
                model.warnings.push(self.warning(&place, message, "export the mesh together with its whole armature"));
            }
            node.skin = node.skin.filter(|_| last.is_some_and(|last| last < model.skins[skin].joints.len()));
        }
        Ok(node)
    }

    fn transform(&self, place: &str, json: &json::Node) -> Result<Transform, Diagnostic> {
        let transform =
            match json.matrix.map(|numbers| Mat4::from_cols_array(&numbers)).filter(|&it| it != Mat4::IDENTITY) {
                Some(matrix) => decompose(matrix),
                None => Transform {
                    position: json.translation.map_or(Vec3::ZERO, Vec3::from),
                    rotation: json.rotation.map_or(Quat::IDENTITY, |rotation| unit(Vec4::from(rotation.0))),
                    scale: json.scale.map_or(Vec3::ONE, Vec3::from),
                },
            };
        self.finite(place, [transform.position, transform.scale].iter().flat_map(Vec3::to_array))?;
        Ok(transform)
    }

    fn instances(&self, place: &str, attributes: &serde_json::Value) -> Result<Vec<Mat4>, Diagnostic> {
        let accessor = |name: &str| {
            let index = attributes[name].as_u64().map(|index| Index::new(index.try_into().unwrap_or(u32::MAX)));
            index.map(|index| self.accessor(place, index)).transpose()
        };
        // An application's own attributes, such as `_ID`, give the count when they stand alone.
        let first = attributes.as_object().and_then(|names| names.keys().next());
        let count = first.map_or(Ok(None), |name| accessor(name))?.map_or(0, |accessor| accessor.count);
        self.reserve(place, count * size_of::<Mat4>())?;
        let positions =
            accessor("TRANSLATION")?.map_or_else(|| Ok(vec![Vec3::ZERO; count]), |it| it.range(0..count))?;
        let rotations = accessor("ROTATION")?.map_or_else(|| Ok(vec![Vec4::W; count]), |it| it.fractions(0..count))?;
        let scales = accessor("SCALE")?.map_or_else(|| Ok(vec![Vec3::ONE; count]), |it| it.range(0..count))?;
        let matrix = |i: usize| Mat4::from_scale_rotation_translation(scales[i], unit(rotations[i]), positions[i]);
        let matrices: Vec<Mat4> = (0..count).map(matrix).collect();
        self.finite(place, matrices.iter().flat_map(Mat4::to_cols_array))?;
        Ok(matrices)
    }

    /// Sets the parents, and makes sure that the nodes form a forest.
    fn link(&self, nodes: &mut [Node]) -> Result<(), Diagnostic> {
        let place = |index: usize| format!("nodes[{index}]");
        for parent in 0..nodes.len() {
            for child in nodes[parent].children.clone() {
                if let Some(other) = nodes[child].parent.replace(parent) {
                    return Err(
                        self.error(&place(child), format!("it is a child of both nodes[{other}] and nodes[{parent}]"))
                    );
                }
            }
        }
        for index in 0..nodes.len() {
            let ancestors = || std::iter::successors(nodes[index].parent, |&above| nodes[above].parent).take(MAX_DEPTH);
            if ancestors().count() == MAX_DEPTH {
                let is_cycle = ancestors().skip(1).filter(|&above| Some(above) == ancestors().last()).count() > 1;
                let fault = if is_cycle {
                    "its parents form a cycle".to_owned()
                } else {
                    format!("it is nested {MAX_DEPTH} deep")
                };
                return Err(self.error(&place(index), fault));
            }
        }
        Ok(())
    }

    fn scenes(&self, model: &mut Model) -> Result<(), Diagnostic> {
        for (index, json) in self.root.scenes.iter().enumerate() {
            let place = format!("scenes[{index}]");
            let listed = self.node_list(&place, &json.nodes)?;
            let mut seen = std::collections::BTreeSet::new();
            let is_root = |node: &usize| model.nodes[*node].parent.is_none() && seen.insert(*node);
            let roots: Vec<usize> = listed.iter().copied().filter(is_root).collect();
            if roots.len() < listed.len() {
                let message = "it lists a node twice, or one that has a parent; those entries are ignored";
                model.warnings.push(self.warning(&place, message, "export the model again"));
            }
            model.scenes.push(Scene { name: name(&json.name), roots, extras: extras(&json.extras) });
        }
        model.default_scene = self.optional("scene", "scenes", &model.scenes, self.root.scene)?.unwrap_or(0);
        model.roots = match model.scenes.get(model.default_scene) {
            Some(scene) => scene.roots.clone(),
            // A file with no scene is a library of nodes, and whoever opens it wants to see them.
            None => (0..model.nodes.len()).filter(|&index| model.nodes[index].parent.is_none()).collect(),
        };
        Ok(())
    }

    fn node_list(&self, place: &str, list: &[Index<json::Node>]) -> Result<Vec<usize>, Diagnostic> {
        list.iter().map(|&index| self.lookup(place, "nodes", &self.root.nodes, index).map(|_| index.value())).collect()
    }

    fn light(&self, index: usize, json: &punctual::Light) -> Result<Light, Diagnostic> {
        let place = format!("KHR_lights_punctual.lights[{index}]");
        let cone = json.spot.as_ref().map(|spot| (spot.inner_cone_angle, spot.outer_cone_angle));
        let (inner_angle, outer_angle) = cone.unwrap_or((0.0, std::f32::consts::FRAC_PI_4));
        self.finite(&place, json.color.into_iter().chain([json.intensity, inner_angle, outer_angle]))?;
        let kind = match self.known(&place, "type", json.type_)? {
            punctual::Type::Directional => LightKind::Directional,
            punctual::Type::Point => LightKind::Point,
            punctual::Type::Spot => LightKind::Spot { inner_angle: inner_angle.min(outer_angle), outer_angle },
        };
        // Exporters write 0 for no limit.
        let range = json.range.filter(|&range| range > 0.0 && range.is_finite());
        Ok(Light { name: name(&json.name), kind, color: json.color.into(), intensity: json.intensity, range })
    }

    fn camera(&self, index: usize) -> Result<Camera, Diagnostic> {
        let (json, place) = (&self.root.cameras[index], format!("cameras[{index}]"));
        let (projection, near, far) =
            match (self.known(&place, "type", json.type_)?, &json.perspective, &json.orthographic) {
                (json::camera::Type::Perspective, Some(lens), _) => {
                    self.finite(&place, [lens.yfov, lens.znear])?;
                    (Projection::Perspective { fov: lens.yfov }, lens.znear, lens.zfar)
                }
                (json::camera::Type::Orthographic, _, Some(lens)) => {
                    self.finite(&place, [lens.xmag, lens.ymag, lens.znear])?;
                    (
                        Projection::Orthographic { half_width: lens.xmag, half_height: lens.ymag },
                        lens.znear,
                        Some(lens.zfar),
                    )
                }
                _ => return Err(self.error(&place, "it has no settings for its type")),
            };
        Ok(Camera { name: name(&json.name), projection, near, far: far.filter(|far| far.is_finite()) })
    }
}

fn unit(rotation: Vec4) -> Quat {
    // Rescaling one that is already of unit length would only disturb its last bits.
    let is_unit = (rotation.length_squared() - 1.0).abs() < 1e-6;
    Quat::from_vec4(if is_unit { rotation } else { rotation.normalize_or(Vec4::W) })
}

/// Unlike glam's, this copes with a scale of zero, which is how some files flatten or hide a node.
fn decompose(matrix: Mat4) -> Transform {
    let mut axes = [matrix.x_axis, matrix.y_axis, matrix.z_axis].map(Vec4::truncate);
    let mut scale = Vec3::from(axes.map(Vec3::length));
    axes = axes.map(Vec3::normalize_or_zero);
    if axes[0].cross(axes[1]).dot(axes[2]) < 0.0 {
        (axes[0], scale.x) = (-axes[0], -scale.x);
    }
    let longest = scale.abs().max_position();
    let [first, second, third] = [0, 1, 2].map(|step| (longest + step) % 3);
    axes[first] = axes[first].normalize_or(Vec3::AXES[first]);
    let hint = if axes[second] == Vec3::ZERO { axes[third].cross(axes[first]) } else { axes[second] };
    axes[second] = hint.reject_from_normalized(axes[first]).normalize_or(axes[first].any_orthonormal_vector());
    axes[third] = axes[first].cross(axes[second]);
    let rotation = Quat::from_mat3(&Mat3::from_cols(axes[0], axes[1], axes[2]));
    Transform { position: matrix.w_axis.truncate(), rotation: unit(rotation.into()), scale }
}
