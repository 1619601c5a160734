//! A glTF file's materials, with their textures and samplers.

use glam::{Vec2, Vec3, Vec4};
use gltf_json::extensions::texture::TextureTransform;
use gltf_json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf_json::validation::Checked;
use gltf_json::{self as json, Index};
use tickstone_data::Diagnostic;

use super::document::{Gltf, name_or_empty, parse_extras, valid};
use super::specular::SpecularGlossiness;
use crate::{AlphaMode, Filter, Material, Model, Sampler, Texture, UvTransform, Wrap};

/// Reads materials, and collects the images that they use, so that no others are decoded.
struct MaterialReader<'a> {
    gltf: &'a Gltf<'a>,
    /// The material that is being read.
    place: String,
    /// The file's indices of the model's images.
    images: Vec<Index<json::Image>>,
    warnings: Vec<Diagnostic>,
}

impl Gltf<'_> {
    pub fn read_materials(&self, model: &mut Model) -> Result<(), Diagnostic> {
        let mut reader = MaterialReader { gltf: self, place: String::new(), images: Vec::new(), warnings: Vec::new() };
        let mut to_convert = Vec::new();
        for (index, json) in self.root.materials.iter().enumerate() {
            reader.place = format!("materials[{index}]");
            let (material, specular) = reader.read_material(json)?;
            model.materials.push(material);
            if let Some(specular) = specular {
                to_convert.push((index, specular));
            }
        }
        model.warnings.append(&mut reader.warnings);
        let embedded_bytes = self.read_images(&reader.images, model)?;

        // Converting specular-glossiness may bake new images, so their total is checked before any is made.
        let mut baked_bytes = 0;
        for (index, specular) in &to_convert {
            baked_bytes += specular.baked_size(&model.materials[*index], &model.images);
        }
        self.check_room_for_images(embedded_bytes, baked_bytes)?;
        for (index, specular) in to_convert {
            specular.convert(&mut model.materials[index], &mut model.images);
        }
        Ok(())
    }
}

impl MaterialReader<'_> {
    /// With specular-glossiness, the colour is the diffuse one and the metallic-roughness texture is the
    /// specular-glossiness one, until [`SpecularGlossiness::convert`] has run.
    fn read_material(&mut self, json: &json::Material) -> Result<(Material, Option<SpecularGlossiness>), Diagnostic> {
        let extensions = json.extensions.as_ref();
        let unlit = extensions.is_some_and(|extensions| extensions.unlit.is_some());
        let specular = match extensions {
            Some(extensions) if !unlit => extensions.pbr_specular_glossiness.as_ref(),
            _ => None,
        };
        let emissive_extension = extensions.and_then(|extensions| extensions.emissive_strength.as_ref());
        let strength = emissive_extension.map_or(1.0, |extension| extension.emissive_strength.0);

        let pbr = &json.pbr_metallic_roughness;
        let (color, color_texture, surface_texture) = match specular {
            Some(specular) => {
                (specular.diffuse_factor.0, &specular.diffuse_texture, &specular.specular_glossiness_texture)
            }
            None => (pbr.base_color_factor.0, &pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let cutoff = json.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        let mut material = Material {
            name: name_or_empty(&json.name),
            color: Vec4::from(color),
            color_texture: self.read_optional_texture(color_texture)?,
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            metallic_roughness_texture: self.read_optional_texture(surface_texture)?,
            emissive: Vec3::from(json.emissive_factor.0) * strength,
            emissive_texture: self.read_optional_texture(&json.emissive_texture)?,
            alpha: match valid(json.alpha_mode) {
                Some(json::material::AlphaMode::Mask) => AlphaMode::Mask(cutoff),
                Some(json::material::AlphaMode::Blend) => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            double_sided: json.double_sided,
            unlit,
            extras: parse_extras(&json.extras),
            ..Material::default()
        };

        if let Some(normal) = &json.normal_texture {
            let transform = normal.extensions.as_ref().and_then(|extensions| parse_transform(&extensions.others));
            material.normal_texture = self.read_texture(normal.index, normal.tex_coord, transform.as_ref())?;
            material.normal_scale = normal.scale;
        }
        if let Some(occlusion) = &json.occlusion_texture {
            let transform = occlusion.extensions.as_ref().and_then(|extensions| parse_transform(&extensions.others));
            material.occlusion_texture = self.read_texture(occlusion.index, occlusion.tex_coord, transform.as_ref())?;
            material.occlusion_strength = occlusion.strength.0.clamp(0.0, 1.0);
        }

        self.gltf.check_finite(&self.place, &color)?;
        self.gltf.check_finite(&self.place, &material.emissive.to_array())?;
        self.gltf.check_finite(&self.place, &[material.normal_scale, cutoff])?;
        let specular =
            specular.map(|json| SpecularGlossiness::new(json.specular_factor.0.into(), json.glossiness_factor.0));
        Ok((material, specular))
    }

    fn read_optional_texture(&mut self, info: &Option<Info>) -> Result<Option<Texture>, Diagnostic> {
        let Some(info) = info else { return Ok(None) };
        let transform = info.extensions.as_ref().and_then(|extensions| extensions.texture_transform.as_ref());
        self.read_texture(info.index, info.tex_coord, transform)
    }

    /// `None`, with a warning, if the texture cannot be used.
    fn read_texture(
        &mut self,
        index: Index<json::Texture>,
        uv_set: u32,
        transform: Option<&TextureTransform>,
    ) -> Result<Option<Texture>, Diagnostic> {
        let gltf = self.gltf;
        let place = format!("textures[{index}]");
        let json = gltf.lookup(&self.place, "textures", &gltf.root.textures, index)?;

        let source = webp_source(json).unwrap_or(json.source);
        // This is how `gltf-json` says that there is no source.
        if source.value() == u32::MAX as usize {
            let help = "export it with PNG, JPEG or WebP textures";
            self.warnings.push(gltf.warning(&place, "it is left out, because it has no image in a known format", help));
            return Ok(None);
        }
        let uv_set = transform.and_then(|transform| transform.tex_coord).unwrap_or(uv_set) as usize;
        if uv_set > 1 {
            let message = format!("{place} is left out, because it uses TEXCOORD_{uv_set}");
            self.warnings.push(gltf.warning(&self.place, &message, "use one of the first two UV maps"));
            return Ok(None);
        }

        gltf.lookup(&place, "images", &gltf.root.images, source)?;
        let sampler = match json.sampler {
            Some(index) => read_sampler(gltf.lookup(&place, "samplers", &gltf.root.samplers, index)?),
            None => Sampler::default(),
        };
        let transform = match transform {
            Some(json) => UvTransform {
                offset: Vec2::from(json.offset.0),
                rotation: json.rotation.0,
                scale: Vec2::from(json.scale.0),
            },
            None => UvTransform::default(),
        };
        gltf.check_finite(&self.place, &transform.matrix().to_cols_array())?;
        Ok(Some(Texture { image: self.find_or_add_image(source), sampler, uv_set, transform }))
    }

    /// The model's index for one of the file's images.
    fn find_or_add_image(&mut self, source: Index<json::Image>) -> usize {
        if let Some(index) = self.images.iter().position(|&other| other == source) {
            return index;
        }
        self.images.push(source);
        self.images.len() - 1
    }
}

/// `gltf-json` leaves the transform of a normal or occlusion texture among its unknown extensions.
fn parse_transform(unknown_extensions: &serde_json::Map<String, serde_json::Value>) -> Option<TextureTransform> {
    let transform = unknown_extensions.get("KHR_texture_transform")?;
    serde_json::from_str(&transform.to_string()).ok()
}

fn webp_source(texture: &json::Texture) -> Option<Index<json::Image>> {
    let extension = texture.extensions.as_ref()?.others.get("EXT_texture_webp")?;
    let index = u32::try_from(extension["source"].as_u64()?).ok()?;
    Some(Index::new(index))
}

fn read_wrap(mode: Checked<WrappingMode>) -> Wrap {
    match valid(mode) {
        Some(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Some(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        Some(WrappingMode::Repeat) | None => Wrap::Repeat,
    }
}

fn read_sampler(json: &json::texture::Sampler) -> Sampler {
    use Filter::{Nearest, Smooth};
    let wrap = [read_wrap(json.wrap_s), read_wrap(json.wrap_t)];
    let magnify = if json.mag_filter.and_then(valid) == Some(MagFilter::Nearest) { Nearest } else { Smooth };
    let (minify, mipmap) = match json.min_filter.and_then(valid) {
        Some(MinFilter::Nearest) => (Nearest, None),
        Some(MinFilter::Linear) => (Smooth, None),
        Some(MinFilter::NearestMipmapNearest) => (Nearest, Some(Nearest)),
        Some(MinFilter::LinearMipmapNearest) => (Smooth, Some(Nearest)),
        Some(MinFilter::NearestMipmapLinear) => (Nearest, Some(Smooth)),
        Some(MinFilter::LinearMipmapLinear) | None => (Smooth, Some(Smooth)),
    };
    Sampler { wrap, magnify, minify, mipmap }
}
