use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::{self, Index};
use tickstone_sim::Diagnostic;

use super::specular::SpecularGlossiness;
use super::{Gltf, data_uri, extras, name, resolve_uri, valid};
use crate::{AlphaMode, Filter, Image, Material, Model, Sampler, Texture, UvTransform, Wrap};

/// Where an image's bytes are.
enum Source<'a> {
    Uri(&'a str),
    View(&'a [u8]),
}

/// Collects the images that materials use, so that no others are decoded.
struct Textures<'a> {
    gltf: &'a Gltf<'a>,
    place: String,
    /// The file's indices of the model's images.
    images: Vec<Index<json::Image>>,
    warnings: Vec<Diagnostic>,
}

impl Gltf<'_> {
    pub(super) fn materials(&self, model: &mut Model) -> Result<(), Diagnostic> {
        if !self.file.wants_materials {
            return Ok(());
        }
        let mut textures = Textures { gltf: self, place: String::new(), images: Vec::new(), warnings: Vec::new() };
        let mut specular = Vec::new();
        for (index, json) in self.root.materials.iter().enumerate() {
            textures.place = format!("materials[{index}]");
            let (material, factors) = textures.material(json)?;
            model.materials.push(material);
            specular.push(factors);
        }
        model.warnings.append(&mut textures.warnings);

        let sources = textures.images.iter().map(|&index| Ok((index, self.image_source(index)?)));
        let sources: Vec<_> = sources.collect::<Result<_, Diagnostic>>()?;
        let file = self.file;
        file.load_images(model, &sources, |(index, source)| {
            let image = match *source {
                Source::View(bytes) => Image::from_bytes(bytes),
                Source::Uri(uri) => match data_uri(file, uri) {
                    Some(bytes) => Image::from_bytes(&bytes?),
                    None => return file.assets.image(&resolve_uri(file, uri)?),
                },
            };
            let place =
                |error: Diagnostic| error.in_file(file.assets.display(file.path)).context(format!("images[{index}]"));
            image.map(Arc::new).map_err(place)
        });
        for (material, factors) in model.materials.iter_mut().zip(specular) {
            if let Some(factors) = factors {
                factors.convert(material, &mut model.images);
            }
        }
        Ok(())
    }

    fn image_source(&self, index: Index<json::Image>) -> Result<Source<'_>, Diagnostic> {
        let (json, place) = (&self.root.images[index.value()], format!("images[{index}]"));
        match (json.buffer_view, &json.uri) {
            (Some(view), _) => Ok(Source::View(self.view(&place, view)?.0)),
            (None, Some(uri)) => Ok(Source::Uri(uri)),
            (None, None) => Ok(Source::View(&[])),
        }
    }
}

impl Textures<'_> {
    /// With specular-glossiness, the colour is the diffuse one and the metallic-roughness texture is the
    /// specular-glossiness one, until [`SpecularGlossiness::convert`] has run.
    fn material(&mut self, json: &json::Material) -> Result<(Material, Option<SpecularGlossiness>), Diagnostic> {
        let extensions = json.extensions.as_ref();
        let unlit = extensions.is_some_and(|it| it.unlit.is_some());
        let specular = extensions.and_then(|it| it.pbr_specular_glossiness.as_ref()).filter(|_| !unlit);
        let strength = extensions.and_then(|it| it.emissive_strength.as_ref()).map_or(1.0, |it| it.emissive_strength.0);
        let pbr = &json.pbr_metallic_roughness;
        let (color, color_texture, surface_texture) = match specular {
            Some(it) => (it.diffuse_factor.0, &it.diffuse_texture, &it.specular_glossiness_texture),
            None => (pbr.base_color_factor.0, &pbr.base_color_texture, &pbr.metallic_roughness_texture),
        };
        let cutoff = json.alpha_cutoff.map_or(0.5, |cutoff| cutoff.0);
        let mut material = Material {
            name: name(&json.name),
            color: Vec4::from(color),
            color_texture: self.info(color_texture)?,
            metallic: pbr.metallic_factor.0.clamp(0.0, 1.0),
            roughness: pbr.roughness_factor.0.clamp(0.0, 1.0),
            metallic_roughness_texture: self.info(surface_texture)?,
            emissive: Vec3::from(json.emissive_factor.0) * strength,
            emissive_texture: self.info(&json.emissive_texture)?,
            alpha: match valid(json.alpha_mode) {
                Some(json::material::AlphaMode::Mask) => AlphaMode::Mask(cutoff),
                Some(json::material::AlphaMode::Blend) => AlphaMode::Blend,
                _ => AlphaMode::Opaque,
            },
            double_sided: json.double_sided,
            unlit,
            extras: extras(&json.extras),
            ..Material::default()
        };
        // The schema knows of transforms on the other textures only.
        let transform = |others: Option<&serde_json::Map<_, _>>| {
            serde_json::from_str::<TextureTransform>(&others?.get("KHR_texture_transform")?.to_string()).ok()
        };
        if let Some(normal) = &json.normal_texture {
            let transform = transform(normal.extensions.as_ref().map(|it| &it.others));
            material.normal_texture = self.texture(normal.index, normal.tex_coord, transform.as_ref())?;
            material.normal_scale = normal.scale;
        }
        if let Some(occlusion) = &json.occlusion_texture {
            let transform = transform(occlusion.extensions.as_ref().map(|it| &it.others));
            material.occlusion_texture = self.texture(occlusion.index, occlusion.tex_coord, transform.as_ref())?;
            material.occlusion_strength = occlusion.strength.0.clamp(0.0, 1.0);
        }
        let numbers = color.into_iter().chain(material.emissive.to_array()).chain([material.normal_scale, cutoff]);
        self.gltf.finite(&self.place, numbers)?;
        Ok((material, specular.map(|it| SpecularGlossiness::new(it.specular_factor.0.into(), it.glossiness_factor.0))))
    }

    fn info(&mut self, info: &Option<Info>) -> Result<Option<Texture>, Diagnostic> {
        let Some(info) = info else { return Ok(None) };
        self.texture(info.index, info.tex_coord, info.extensions.as_ref().and_then(|it| it.texture_transform.as_ref()))
    }

    fn texture(
        &mut self,
        index: Index<json::Texture>,
        uv_set: u32,
        transform: Option<&TextureTransform>,
    ) -> Result<Option<Texture>, Diagnostic> {
        let (gltf, place) = (self.gltf, format!("textures[{index}]"));
        let json = gltf.lookup(&self.place, "textures", &gltf.root.textures, index)?;
        let webp = json.extensions.as_ref().and_then(|it| it.others.get("EXT_texture_webp")?["source"].as_u64());
        let source = webp.and_then(|index| index.try_into().ok()).map_or(json.source, Index::new);
        let uv_set = transform.and_then(|it| it.tex_coord).unwrap_or(uv_set) as usize;
        // The schema's way of saying that there is no source.
        if source.value() == u32::MAX as usize {
            let help = "export it with PNG, JPEG or WebP textures";
            self.warnings.push(gltf.warning(&place, "it is left out, because it has no image in a known format", help));
            return Ok(None);
        }
        if uv_set > 1 {
            let message = format!("{place} is left out, because it uses TEXCOORD_{uv_set}");
            self.warnings.push(gltf.warning(&self.place, message, "use one of the first two UV maps"));
            return Ok(None);
        }
        gltf.lookup(&place, "images", &gltf.root.images, source)?;
        let sampler = gltf.optional(&place, "samplers", &gltf.root.samplers, json.sampler)?;
        let transform = transform.map_or_else(UvTransform::default, |it| UvTransform {
            offset: Vec2::from(it.offset.0),
            rotation: it.rotation.0,
            scale: Vec2::from(it.scale.0),
        });
        gltf.finite(&self.place, transform.matrix().to_cols_array())?;
        let image = self.images.iter().position(|&other| other == source).unwrap_or_else(|| {
            self.images.push(source);
            self.images.len() - 1
        });
        let sampler = sampler.map_or_else(Sampler::default, |index| read_sampler(&gltf.root.samplers[index]));
        Ok(Some(Texture { image, sampler, uv_set, transform }))
    }
}

fn read_sampler(json: &json::texture::Sampler) -> Sampler {
    use Filter::{Nearest, Smooth};
    let wrap = [json.wrap_s, json.wrap_t].map(|wrap| match valid(wrap) {
        Some(WrappingMode::ClampToEdge) => Wrap::Clamp,
        Some(WrappingMode::MirroredRepeat) => Wrap::Mirror,
        Some(WrappingMode::Repeat) | None => Wrap::Repeat,
    });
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
