//! MTL libraries, turned into metallic-roughness materials.

use std::collections::BTreeMap;

use glam::{Vec2, Vec3, Vec4Swizzles};
use tickstone_data::Diagnostic;

use crate::decode::ModelFile;
use crate::decode::words::{self, Words};
use crate::{AlphaMode, Material, Model, Texture, Wrap, impostor, path};

/// One library's materials. Their textures index `images`.
#[derive(Default)]
struct Library {
    materials: BTreeMap<String, Material>,
    images: Vec<Result<String, Diagnostic>>,
}

/// A model with no geometry, and a material for each of `names`.
pub(super) fn load(file: &ModelFile, statements: &[&str], names: &[&str]) -> Model {
    let mut model = Model::default();
    let mut libraries = Vec::new();
    for name in statements.iter().filter(|_| file.wants_materials).flat_map(|statement| library_names(statement)) {
        // Caching it is what removes a download that turns out not to be a library.
        let parse =
            |path: &str| file.assets.cached(path, |assets| Library::parse(&ModelFile { assets, path, ..*file }));
        match file.resolve(&name).and_then(|path| parse(&path)) {
            Ok(library) => libraries.push(library),
            Err(error) => model.warnings.push(file.left_out("a material library", error)),
        }
    }
    let is_complete = file.wants_materials && model.warnings.is_empty() && !libraries.is_empty();

    let mut images: Vec<Result<String, Diagnostic>> = Vec::new();
    for &name in names {
        let Some((library, material)) = libraries.iter().find_map(|it| Some((it, it.materials.get(name)?))) else {
            if is_complete && !name.is_empty() {
                let warning = file.warning(format!("no library has the material \"{name}\""));
                model.warnings.push(warning.help("export the model again together with its .mtl file"));
            }
            model.materials.push(Material { name: name.to_owned(), ..Material::matte() });
            continue;
        };
        let mut material = material.clone();
        for texture in material.textures_mut().into_iter().flatten() {
            let image = &library.images[texture.image];
            texture.image =
                images.iter().position(|other| other.as_ref().ok() == image.as_ref().ok()).unwrap_or_else(|| {
                    images.push(image.clone());
                    images.len() - 1
                });
        }
        model.materials.push(material);
    }
    file.load_images(&mut model, &images, |image| file.assets.image(image.as_ref().map_err(Clone::clone)?));
    model
}

/// A statement may name several libraries, whose names may hold spaces, bare or after a backslash.
fn library_names(statement: &str) -> Vec<String> {
    let (statement, mut names) = (statement.replace("\\ ", " "), vec![String::new()]);
    for word in statement.split_inclusive([' ', '\t']) {
        names.last_mut().expect("it starts with one").push_str(word);
        if path::extension(word.trim().trim_matches('"')) == "mtl" {
            names.push(String::new());
        }
    }
    names.iter().map(|name| name.trim().trim_matches('"').to_owned()).filter(|name| !name.is_empty()).collect()
}

impl Library {
    fn parse(file: &ModelFile) -> Result<Self, Diagnostic> {
        let bytes = file.assets.read(file.path)?;
        if let Some(error) = impostor(&bytes).filter(|_| !bytes.is_empty()) {
            return Err(error.in_file(file.assets.display(file.path)));
        }
        let text = words::text(&bytes);
        let mut words = Words::new(file, &text);
        let mut library = Self::default();
        let mut keyword = words.anywhere();
        while let Some(word) = keyword {
            let name = words.rest();
            if word.eq_ignore_ascii_case("newmtl") {
                let mut material = Material { name: name.to_owned(), ..Material::matte() };
                keyword = library.fill(&mut material, &mut words, file)?;
                library.materials.insert(name.to_owned(), material);
            } else {
                keyword = words.anywhere();
            }
        }
        Ok(library)
    }

    /// Reads statements up to the next `newmtl`, and returns that word.
    fn fill<'a>(
        &mut self,
        material: &mut Material,
        words: &mut Words<'a>,
        file: &ModelFile,
    ) -> Result<Option<&'a str>, Diagnostic> {
        let (mut diffuse, mut emissive, mut roughness, mut dissolve, mut transparency) = (None, None, None, None, None);
        let mut has_cutout = false;
        let next = loop {
            let word = words.anywhere();
            match word.map(str::to_ascii_lowercase).as_deref() {
                None | Some("newmtl") => break word,
                Some("kd") => diffuse = color(words)?,
                Some("ke") => emissive = color(words)?,
                // The inverse of how Blender writes its roughness.
                Some("ns") => material.roughness = 1.0 - (words.number()? / 1000.0).clamp(0.0, 1.0).sqrt(),
                Some("pr") => roughness = Some(words.number()?.clamp(0.0, 1.0)),
                Some("pm") => material.metallic = words.number()?.clamp(0.0, 1.0),
                Some("d") => dissolve = words.number().ok(),
                Some("tr") => transparency = words.number().ok(),
                Some("illum") => material.unlit = words.on_line() == Some("0"),
                Some("map_kd") => material.color_texture = self.texture(words, file).map(|(texture, _)| texture),
                Some("map_ke") => material.emissive_texture = self.texture(words, file).map(|(texture, _)| texture),
                Some("map_d") => has_cutout = true,
                // Blender writes its normal maps as `map_Bump`.
                Some("norm" | "map_bump") => {
                    let (texture, scale) = self.texture(words, file).unzip();
                    (material.normal_texture, material.normal_scale) = (texture, scale.unwrap_or(1.0));
                }
                Some(_) => {}
            }
            words.skip_line();
        };
        // Exporters leave a factor black, or out, when a texture takes its place.
        let factor = |color: Option<Vec3>, texture: Option<Texture>, otherwise| match texture {
            Some(_) => color.filter(|&color| color != Vec3::ZERO).unwrap_or(Vec3::ONE),
            None => color.unwrap_or(otherwise),
        };
        // `Tr 1` is written for opaque surfaces as often as it is meant.
        let opacity =
            dissolve.or(transparency.filter(|&it| it < 1.0).map(|it| 1.0 - it)).unwrap_or(1.0).clamp(0.0, 1.0);
        material.color = factor(diffuse, material.color_texture, material.color.xyz()).extend(opacity);
        material.emissive = factor(emissive, material.emissive_texture, Vec3::ZERO);
        material.roughness = roughness.unwrap_or(material.roughness);
        if opacity < 1.0 {
            material.alpha = AlphaMode::Blend;
        } else if has_cutout {
            material.alpha = AlphaMode::Mask(0.5);
        }
        Ok(next)
    }

    /// Reads options such as `-s 2 2 1`, then a file name. The number is the bump multiplier.
    fn texture(&mut self, words: &mut Words, file: &ModelFile) -> Option<(Texture, f32)> {
        let mut texture = Texture { image: self.images.len(), ..Texture::default() };
        let (mut scale, mut offset, mut multiplier) = (Vec2::ONE, Vec2::ZERO, 1.0);
        while let Some(option) = take_if(words, |word| Some(word).filter(|word| word.starts_with('-'))) {
            let mut number = || take_if(words, |word| word.parse::<f32>().ok().filter(|number| number.is_finite()));
            match (option, [number(), number(), number()]) {
                ("-s", [u, v, _]) => scale = Vec2::new(u.unwrap_or(1.0), v.unwrap_or(1.0)),
                ("-o", [u, v, _]) => offset = Vec2::new(u.unwrap_or(0.0), v.unwrap_or(0.0)),
                ("-bm", [Some(number), ..]) => multiplier = number,
                (_, [Some(_), ..]) => {}
                (_, [None, ..]) => {
                    if (option, words.on_line()) == ("-clamp", Some("on")) {
                        texture.sampler.wrap = [Wrap::Clamp; 2];
                    }
                }
            }
        }
        // The mesh's V has been turned over, so the offset is measured from the other edge.
        texture.transform.scale = scale;
        texture.transform.offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);
        let name = Some(words.rest().trim_matches('"')).filter(|name| !name.is_empty())?;
        self.images.push(file.resolve(name));
        Some((texture, multiplier))
    }
}

/// One number is a grey. Spectral curves and XYZ are passed over.
fn color(words: &mut Words) -> Result<Option<Vec3>, Diagnostic> {
    if take_if(words, |word| matches!(word, "spectral" | "xyz").then_some(())).is_some() {
        return Ok(None);
    }
    let red = words.number()?;
    let color = Vec3::new(red, words.optional_number()?.unwrap_or(red), words.optional_number()?.unwrap_or(red));
    Ok(Some(color.max(Vec3::ZERO)))
}

/// Takes the next word on the line only if `accept` makes something of it.
fn take_if<'a, T>(words: &mut Words<'a>, accept: impl FnOnce(&'a str) -> Option<T>) -> Option<T> {
    let mut ahead = words.clone();
    let value = accept(ahead.on_line()?)?;
    *words = ahead;
    Some(value)
}
