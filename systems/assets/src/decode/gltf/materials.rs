use std::borrow::Cow;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4};
use gltf::json::extensions::texture::TextureTransform;
use gltf::json::texture::{Info, MagFilter, MinFilter, WrappingMode};
use gltf::json::{self, Index};
use tickstone_data::Diagnostic;

use super::specular::SpecularGlossiness;
use super::{Gltf, data_uri, extras, name, resolve_uri, valid};
use crate::{AlphaMode, Filter, Image, Material, Model, Sampler, Texture, UvTransform, Wrap};

/// The most that the images inside a file, with those that are baked from them, may take once decoded.
const MAX_IMAGES_BYTES: u64 = 4 << 30;

/// Where an image's bytes are.
enum Source<'a> {
    File(&'a str),
    Embedded(Result<Cow<'a, [u8]>, Diagnostic>),
}

impl Source<'_> {
    fn embedded_size(&self) -> u64 {
        if let Self::Embedded(Ok(bytes)) = self { Image::decoded_size(bytes) as u64 } else { 0 }
    }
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
        let embedded = sources.iter().map(|(_, source)| source.embedded_size()).sum();
        self.make_room_for_images(0, embedded)?;
        let file = self.file;
        file.load_images(model, &sources, |(index, source)| {
            let image = match source {
                Source::Embedded(bytes) => Image::from_bytes(bytes.as_ref().map_err(Clone::clone)?),
                Source::File(uri) => return file.assets.image(&resolve_uri(file, uri)?),
            };
            let place =
                |error: Diagnostic| error.in_file(file.assets.display(file.path)).context(format!("images[{index}]"));
            image.map(Arc::new).map_err(place)
        });

        let to_convert = model.materials.iter_mut().zip(specular).filter_map(|(it, factors)| Some((it, factors?)));
        let to_convert: Vec<_> = to_convert.collect();
        let baked: u64 = to_convert.iter().map(|(it, factors)| factors.baked_size(it, &model.images)).sum();
        self.make_room_for_images(embedded, baked)?;
        to_convert.into_iter().for_each(|(material, factors)| factors.convert(material, &mut model.images));
        Ok(())
    }

    fn make_room_for_images(&self, held_bytes: u64, new_bytes: u64) -> Result<(), Diagnostic> {
        if held_bytes + new_bytes <= MAX_IMAGES_BYTES {
            return self.file.check_memory(new_bytes.try_into().unwrap_or(usize::MAX));
        }
        let error = self.file.error(format!("the model's images unpack to over {} GiB", MAX_IMAGES_BYTES >> 30));
        Err(error.help("scale its textures down, or split it into several files"))
    }

    fn image_source(&self, index: Index<json::Image>) -> Result<Source<'_>, Diagnostic> {
        let (json, place) = (&self.root.images[index.value()], format!("images[{index}]"));
        Ok(match (json.buffer_view, &json.uri) {
            (Some(view), _) => Source::Embedded(Ok(self.view(&place, view)?.0.into())),
            (None, Some(uri)) => {
                data_uri(self.file, uri).map_or(Source::File(uri), |bytes| Source::Embedded(bytes.map(Cow::Owned)))
            }
            (None, None) => Source::Embedded(Ok(Cow::default())),
        })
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
