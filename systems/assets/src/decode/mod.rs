//! From files to [`Model`]s.

mod gltf;
mod obj;
mod stl;
mod words;

use std::sync::Arc;

use tickstone_data::{Diagnostic, Severity};

pub(crate) use obj::looks_like_obj;
pub(crate) use stl::looks_like_stl;

use crate::sync::{decode_threads, map_in_parallel};
use crate::{Asset, AssetKind, Assets, Format, Image, LoadOptions, Material, Model, Texture, check_memory, path};

/// The most vertices, or indices, that one primitive may have.
const MAX_VERTICES: usize = 1 << 26;
/// The memory that reading OBJ, STL or JSON takes, as a multiple of its length.
const PARSING_OVERHEAD: usize = 4;

impl Asset for Model {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, labelled) = assets.read_as(path, AssetKind::Model, options)?;
        let file = ModelFile { assets, path, wants_materials: options.texture.is_none() };
        if labelled != Format::Gltf {
            file.check_memory(bytes.len().saturating_mul(PARSING_OVERHEAD))?;
        }
        let model = match labelled {
            Format::Obj => obj::decode(&file, &bytes),
            Format::Stl => stl::decode(&file, &bytes),
            _ => gltf::decode(&file, &bytes),
        };
        let mut model = match &options.texture {
            Some(texture) => with_texture(model?, assets.image(texture)?),
            None => model?,
        };
        if labelled != Format::Gltf {
            // Only glTF says which side is the front, and the programs that write the others show both.
            model.materials.iter_mut().for_each(|material| material.double_sided = true);
        }
        if !model.meshes.is_empty() && model.meshes.iter().all(|mesh| mesh.primitives.is_empty()) {
            let warning = file.warning("the model has no triangles, and points and lines are not drawn");
            model.warnings.push(warning.help("give it faces, as Blender's Wireframe and Skin modifiers do"));
        }
        Ok(model)
    }
}

/// The file being decoded, and the way to those that it names.
struct ModelFile<'a> {
    assets: &'a Assets,
    path: &'a str,
    /// False when a texture is given instead, so that the file's own are neither fetched nor missed.
    wants_materials: bool,
}

impl ModelFile<'_> {
    fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message.into()).in_file(self.assets.display(self.path))
    }

    fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message.into()).in_file(self.assets.display(self.path))
    }

    fn check_memory(&self, bytes: usize) -> Result<(), Diagnostic> {
        check_memory(bytes).map_err(|error| error.in_file(self.assets.display(self.path)))
    }

    /// The path of a file that this one names.
    fn resolve(&self, reference: &str) -> Result<String, Diagnostic> {
        let is_file_url = reference.get(..5).is_some_and(|scheme| scheme.eq_ignore_ascii_case("file:"));
        let is_on_a_drive = path::is_absolute(reference) && !reference.starts_with('/');
        if path::is_url(self.path) {
            if is_file_url || is_on_a_drive {
                let error = self.error(format!("a downloaded file cannot name the local file \"{reference}\""));
                return Err(error.help("export it with relative paths, or as one .glb file"));
            }
            return Ok(self.assets.resolve(self.path, reference));
        }
        let local = if is_file_url { reference[5..].trim_start_matches("//") } else { reference };
        let named = self.assets.resolve(self.path, local);
        // Exporters write paths from the artist's own disk, while the file itself travels beside the model.
        let beside = path::join(self.path, path::file_name(local));
        let has_moved = !path::is_url(&named) && !self.assets.exists(&named) && self.assets.exists(&beside);
        Ok(if has_moved { beside } else { named })
    }

    /// Loads a model's images together. Where one fails, the materials do without it and the model gets a warning.
    fn load_images<T: Sync>(
        &self,
        model: &mut Model,
        sources: &[T],
        load: impl Fn(&T) -> Result<Arc<Image>, Diagnostic> + Sync,
    ) {
        let threads = if path::is_url(self.path) { crate::net::MAX_DOWNLOADS } else { decode_threads() };
        for (index, image) in map_in_parallel(sources, threads, load).into_iter().enumerate() {
            let image = image.unwrap_or_else(|error| {
                model.warnings.push(self.left_out("a texture", error));
                for slot in model.materials.iter_mut().flat_map(Material::textures_mut) {
                    slot.take_if(|texture| texture.image == index);
                }
                Arc::new(Image::solid([255; 4]))
            });
            model.images.push(image);
        }
    }

    /// The warning for a part that the model can do without.
    fn left_out(&self, what: &str, error: Diagnostic) -> Diagnostic {
        let note = format!("it is {what} of {}, which is loaded without it", self.assets.display(self.path));
        error.note(note).with_severity(Severity::Warning)
    }
}

fn with_texture(mut model: Model, image: Arc<Image>) -> Model {
    let color_texture = Some(Texture::default());
    model.materials = vec![Material { color: glam::Vec4::ONE, color_texture, ..Material::matte() }];
    model.images = vec![image];
    for mesh in &mut model.meshes {
        Arc::make_mut(mesh).primitives.iter_mut().for_each(|primitive| primitive.material = Some(0));
    }
    model
}
