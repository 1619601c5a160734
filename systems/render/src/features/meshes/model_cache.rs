//! The models that entities name, ready to draw.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use tickstone_appearance::MaterialOverride;
use tickstone_assets::{Material, MeshRef, Model, ModelSource};

use super::material::GpuMaterial;
use super::overrides::Overrides;
use crate::gpu::Geometry;
use crate::{Frame, Shader};

/// One primitive of a mesh.
pub(super) struct Part {
    pub geometry: Rc<Geometry>,
    pub material: Rc<GpuMaterial>,
    /// The material's shader, for this geometry's attributes.
    pub shader: Shader,
}

/// The primitives of one mesh.
type Parts = Rc<[Rc<Part>]>;

/// What has been prepared of one model. It does not keep the model from being unloaded.
#[derive(Default)]
struct ModelCacheEntry {
    model: Weak<Model>,
    /// By the mesh's index. One that could not be loaded has no parts.
    meshes: HashMap<u32, Parts>,
    /// By the material's index, or `None` for the default material.
    materials: HashMap<Option<usize>, Rc<GpuMaterial>>,
}

/// Everything but the material overrides that the cache's entries depend on.
#[derive(Default, PartialEq)]
struct CacheKey {
    scene_generation: u64,
    asset_generation: u64,
    simple_shading: bool,
}

pub(super) struct ModelCache {
    shader: Shader,
    entries: HashMap<ModelSource, ModelCacheEntry>,
    overrides: Overrides,
    key: CacheKey,
    /// The scene's list from which `overrides` was made.
    scene_materials: Vec<MaterialOverride>,
    last_material_id: u16,
}

impl ModelCache {
    pub fn new(shader: Shader) -> Self {
        Self {
            shader,
            entries: HashMap::new(),
            overrides: Overrides::default(),
            key: CacheKey::default(),
            scene_materials: Vec::new(),
            last_material_id: 0,
        }
    }

    /// Forgets everything if any file may have changed. That is cheap, as the GPU keeps its copies of the rest.
    pub fn refresh(&mut self, frame: &Frame) {
        let key = CacheKey {
            scene_generation: frame.scene_generation,
            asset_generation: frame.assets.generation(),
            simple_shading: frame.settings.simple_shading,
        };
        if key != self.key || self.scene_materials != frame.scene.materials {
            self.key = key;
            self.scene_materials.clone_from(&frame.scene.materials);
            self.entries.clear();
            self.overrides.refresh(frame);
        }
        // A game may make a new mesh in every tick, and a key would keep each one alive.
        self.entries.retain(|source, _| !matches!(source, ModelSource::Vertices(mesh) if mesh.is_last_clone()));
    }

    /// The mesh's model and parts, or `None` after a warning.
    pub fn get(&mut self, frame: &Frame, mesh: &MeshRef) -> Option<(Arc<Model>, Parts)> {
        if let Some(entry) = self.entries.get(&mesh.source)
            && let Some(parts) = entry.meshes.get(&mesh.mesh)
        {
            if parts.is_empty() {
                return None;
            }
            return Some((entry.model.upgrade()?, parts.clone()));
        }
        self.load(frame, mesh)
    }

    fn load(&mut self, frame: &Frame, mesh: &MeshRef) -> Option<(Arc<Model>, Parts)> {
        // An empty list goes in first, so that a mesh which fails is not tried again in every frame.
        let entry = self.entries.entry(mesh.source.clone()).or_default();
        entry.meshes.insert(mesh.mesh, Rc::default());

        if let ModelSource::Vertices(made) = &mesh.source
            && !made.vertices().texture.is_empty()
        {
            // The mesh loads without its texture, and leaves the warning to this.
            frame.gpu.ok_or_warn(frame.assets.image(&made.vertices().texture));
        }
        let (model, data) = frame.gpu.ok_or_warn(mesh.load(frame.assets))?;
        let geometries = match frame.gpu.geometry(&data) {
            Ok(geometries) => geometries,
            Err(error) => {
                frame.gpu.report_failure("mesh", &data.name, Err(error));
                return None;
            }
        };

        let mut parts = Vec::new();
        for (primitive, geometry) in data.primitives.iter().zip(geometries.iter()) {
            let material = entry.materials.entry(primitive.material).or_insert_with(|| {
                let material = material_of(&model, primitive.material);
                let custom = self.overrides.named(&material.name);
                // Ids only order the drawing, so it does no harm if they repeat.
                self.last_material_id = self.last_material_id.wrapping_add(1);
                Rc::new(GpuMaterial::new(frame, self.last_material_id, &self.shader, &model, material, custom))
            });
            let shader = geometry.specialise(material.shader.clone());
            parts.push(Rc::new(Part { geometry: geometry.clone(), material: material.clone(), shader }));
        }

        let parts: Parts = parts.into();
        entry.model = Arc::downgrade(&model);
        entry.meshes.insert(mesh.mesh, parts.clone());
        Some((model, parts))
    }
}

pub(super) fn material_of(model: &Model, index: Option<usize>) -> &Material {
    index.and_then(|index| model.materials.get(index)).unwrap_or(Material::fallback())
}
