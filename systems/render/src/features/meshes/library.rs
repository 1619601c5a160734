//! The models that entities name, ready to draw.

use std::collections::HashMap;
use std::rc::Rc;
use std::sync::{Arc, Weak};

use tickstone_assets::{Material, MeshRef, Model, ModelSource};
use tickstone_appearance::MaterialOverride;

use super::material::Look;
use super::overrides::Overrides;
use crate::gpu::Geometry;
use crate::{Frame, Shader};

/// One primitive of a mesh.
pub(super) struct Part {
    pub geometry: Rc<Geometry>,
    pub look: Rc<Look>,
    /// The look's shader, for this geometry's attributes.
    pub shader: Shader,
}

/// The primitives of one mesh.
type Parts = Rc<[Rc<Part>]>;

/// What has been prepared of one model. It does not keep the model from being unloaded.
#[derive(Default)]
struct Shelf {
    model: Weak<Model>,
    /// By mesh. One that could not be loaded has no parts.
    meshes: HashMap<u32, Parts>,
    looks: HashMap<Option<usize>, Rc<Look>>,
}

pub(super) struct Library {
    shader: Shader,
    shelves: HashMap<ModelSource, Shelf>,
    overrides: Overrides,
    /// The generations of the scene and the assets, and the quality of shading, that the shelves were filled for.
    prepared_for: (u64, u64, bool),
    materials: Vec<MaterialOverride>,
    looks_made: u16,
}

impl Library {
    pub fn new(shader: Shader) -> Self {
        let (shelves, overrides, materials) = Default::default();
        Self { shader, shelves, overrides, materials, prepared_for: Default::default(), looks_made: 0 }
    }

    /// Forgets everything if any file may have changed. That is cheap, as the GPU keeps its copies of the rest.
    pub fn refresh(&mut self, frame: &Frame) {
        let now = (frame.scene_generation, frame.assets.generation(), frame.settings.simple_shading);
        if now != self.prepared_for || self.materials != frame.scene.materials {
            self.prepared_for = now;
            self.materials.clone_from(&frame.scene.materials);
            self.shelves.clear();
            self.overrides.refresh(frame);
        }
    }

    /// The mesh's model and parts, or `None` after a warning.
    pub fn get(&mut self, frame: &Frame, mesh: &MeshRef) -> Option<(Arc<Model>, Parts)> {
        if let Some(shelf) = self.shelves.get(&mesh.source)
            && let Some(parts) = shelf.meshes.get(&mesh.mesh)
        {
            return Some((shelf.model.upgrade()?, parts.clone())).filter(|_| !parts.is_empty());
        }
        let shelf = self.shelves.entry(mesh.source.clone()).or_default();
        shelf.meshes.insert(mesh.mesh, Rc::default());
        let (model, data) = mesh.load(frame.assets).map_err(|error| frame.gpu.warn(error)).ok()?;
        let geometry = frame.gpu.geometry(&data);
        let geometry = geometry.map_err(|error| frame.gpu.report_failure("mesh", &data.name, Err(error))).ok()?;

        let parts = data.primitives.iter().zip(&*geometry).map(|(primitive, geometry)| {
            let look = shelf.looks.entry(primitive.material).or_insert_with(|| {
                let material = material_of(&model, primitive.material);
                self.looks_made = self.looks_made.wrapping_add(1);
                let custom = self.overrides.named(&material.name);
                Rc::new(Look::new(frame, self.looks_made, &self.shader, &model, material, custom))
            });
            Rc::new(Part {
                geometry: geometry.clone(),
                look: look.clone(),
                shader: geometry.specialise(look.shader.clone()),
            })
        });
        let parts: Rc<[_]> = parts.collect();
        shelf.model = Arc::downgrade(&model);
        shelf.meshes.insert(mesh.mesh, parts.clone());
        Some((model, parts))
    }
}

pub(super) fn material_of(model: &Model, index: Option<usize>) -> &Material {
    index.and_then(|index| model.materials.get(index)).unwrap_or(Material::fallback())
}
