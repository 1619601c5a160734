//! Loading a model: choosing its decoder, and what applies to every format.

use std::sync::Arc;

use glam::Vec4;
use tickstone_data::Diagnostic;

use super::model_file::{ModelFile, PARSING_OVERHEAD};
use super::{gltf, obj, stl};
use crate::{Asset, AssetKind, Assets, Format, Image, LoadOptions, Material, Model, Texture};

impl Asset for Model {
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic> {
        let (bytes, format) = assets.read_as(path, AssetKind::Model, options)?;
        let file = ModelFile { assets, path, wants_materials: options.texture.is_none() };
        // The glTF decoder does its own check, since most of a GLB file is not text.
        if format != Format::Gltf {
            file.check_memory(bytes.len().saturating_mul(PARSING_OVERHEAD))?;
        }

        let mut model = match format {
            Format::Obj => obj::decode(&file, &bytes)?,
            Format::Stl => stl::decode(&file, &bytes)?,
            _ => gltf::decode(&file, &bytes)?,
        };
        if let Some(texture) = &options.texture {
            replace_materials(&mut model, assets.image(texture)?);
        }
        if format != Format::Gltf {
            // Only glTF says which side is the front, and the programs that write the others show both.
            for material in &mut model.materials {
                material.double_sided = true;
            }
        }

        if !model.meshes.is_empty() && model.meshes.iter().all(|mesh| mesh.primitives.is_empty()) {
            let warning = file.warning("the model has no triangles, and points and lines are not drawn");
            model.warnings.push(warning.help("give it faces, as Blender's Wireframe and Skin modifiers do"));
        }
        Ok(model)
    }
}

/// Asks `assets` for every file that a model names, with as little decoding as its format allows.
pub(crate) fn find_model_parts(assets: &Assets, path: &str) -> Result<(), Diagnostic> {
    let (bytes, format) = assets.read_as(path, AssetKind::Model, &LoadOptions::default())?;
    match format {
        Format::Obj => assets.model(path).map(drop),
        Format::Stl => Ok(()),
        _ => gltf::find_parts(&ModelFile { assets, path, wants_materials: true }, &bytes),
    }
}

/// Gives the whole model one material, which shows `image`.
fn replace_materials(model: &mut Model, image: Arc<Image>) {
    model.materials = vec![Material { color: Vec4::ONE, color_texture: Some(Texture::default()), ..Material::matte() }];
    model.images = vec![image];
    for mesh in &mut model.meshes {
        for primitive in &mut Arc::make_mut(mesh).primitives {
            primitive.material = Some(0);
        }
    }
}
