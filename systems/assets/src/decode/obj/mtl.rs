//! MTL libraries, turned into metallic-roughness materials.

use std::collections::BTreeMap;
use std::sync::Arc;

use glam::{Vec2, Vec3, Vec4Swizzles};
use tickstone_data::Diagnostic;

use crate::decode::model_file::ModelFile;
use crate::decode::words::{self, Words};
use crate::{AlphaMode, Material, Model, Texture, Wrap, detect_placeholder_file, path};

/// The path of an image, or why its name leads nowhere.
type ImagePath = Result<String, Diagnostic>;

/// One library's materials. Their textures index `images`.
#[derive(Default)]
struct Library {
    materials: BTreeMap<String, Material>,
    images: Vec<ImagePath>,
}

/// A model with no geometry, and a material for each of `names`. `statements` are the arguments of each `mtllib`.
pub(super) fn load(file: &ModelFile, statements: &[&str], names: &[&str]) -> Model {
    let mut model = Model::default();
    let libraries =
        if file.wants_materials { load_libraries(file, statements, &mut model.warnings) } else { Vec::new() };
    // If a library is missing, that one warning explains every material that is not found.
    let has_all_libraries = model.warnings.is_empty() && !libraries.is_empty();

    let mut images = Vec::new();
    for &name in names {
        let Some(library) = libraries.iter().find(|library| library.materials.contains_key(name)) else {
            if has_all_libraries && !name.is_empty() {
                let warning = file.warning(format!("no library has the material \"{name}\""));
                model.warnings.push(warning.help("export the model again together with its .mtl file"));
            }
            model.materials.push(Material { name: name.to_owned(), ..Material::matte() });
            continue;
        };

        // Its textures index the library's images, and must index the model's.
        let mut material = library.materials[name].clone();
        for texture in material.textures_mut().into_iter().flatten() {
            texture.image = find_or_add_image(&mut images, &library.images[texture.image]);
        }
        model.materials.push(material);
    }

    file.load_images(&mut model, images.len(), &|index| match &images[index] {
        Ok(path) => file.assets.image(path),
        Err(error) => Err(error.clone()),
    });
    model
}

fn load_libraries(file: &ModelFile, statements: &[&str], warnings: &mut Vec<Diagnostic>) -> Vec<Arc<Library>> {
    let mut libraries = Vec::new();
    for statement in statements {
        for name in library_names(statement) {
            match load_library(file, &name) {
                Ok(library) => libraries.push(library),
                Err(error) => warnings.push(file.missing_part_warning("a material library", error)),
            }
        }
    }
    libraries
}

fn load_library(file: &ModelFile, name: &str) -> Result<Arc<Library>, Diagnostic> {
    let path = file.resolve(name)?;
    // Going through the cache is what removes a download that turns out not to be a library.
    file.assets.cached(&path, |assets| Library::parse(&ModelFile { assets, path: &path, wants_materials: true }))
}

fn find_or_add_image(images: &mut Vec<ImagePath>, image: &ImagePath) -> usize {
    if let Some(index) = images.iter().position(|other| other.as_ref().ok() == image.as_ref().ok()) {
        return index;
    }
    images.push(image.clone());
    images.len() - 1
}

/// A statement may name several libraries, whose names may hold spaces, bare or after a backslash. So a name runs up to
/// the next word that ends in `.mtl`.
fn library_names(statement: &str) -> Vec<String> {
    let mut names = Vec::new();
    let mut name = String::new();
    for word in statement.replace("\\ ", " ").split_inclusive([' ', '\t']) {
        name.push_str(word);
        if path::extension(unquote(word)) == "mtl" {
            names.push(unquote(&name).to_owned());
            name.clear();
        }
    }
    if !unquote(&name).is_empty() {
        names.push(unquote(&name).to_owned());
    }
    names
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches('"')
}

/// The statements of one material whose meaning depends on others, which may come later.
#[derive(Default)]
struct DeferredStatements {
    diffuse: Option<Vec3>,
    emissive: Option<Vec3>,
    /// From `Pr`, which outranks `Ns`.
    roughness: Option<f32>,
    dissolve: Option<f32>,
    transparency: Option<f32>,
    has_cutout: bool,
}

impl DeferredStatements {
    fn apply_to(&self, material: &mut Material) {
        let opacity = match (self.dissolve, self.transparency) {
            (Some(dissolve), _) => dissolve.clamp(0.0, 1.0),
            // `Tr 1` is written for opaque surfaces as often as for invisible ones, so it is ignored.
            (None, Some(transparency)) if transparency < 1.0 => (1.0 - transparency).clamp(0.0, 1.0),
            _ => 1.0,
        };
        material.color = color_factor(self.diffuse, material.color_texture, material.color.xyz()).extend(opacity);
        material.emissive = color_factor(self.emissive, material.emissive_texture, Vec3::ZERO);
        material.roughness = self.roughness.unwrap_or(material.roughness);

        if opacity < 1.0 {
            material.alpha = AlphaMode::Blend;
        } else if self.has_cutout {
            material.alpha = AlphaMode::Mask(0.5);
        }
    }
}

fn color_factor(color: Option<Vec3>, texture: Option<Texture>, default: Vec3) -> Vec3 {
    // Exporters leave a colour black, or leave it out, when a texture takes its place.
    if texture.is_some() && color.is_none_or(|color| color == Vec3::ZERO) {
        return Vec3::ONE;
    }
    color.unwrap_or(default)
}

impl Library {
    fn parse(file: &ModelFile) -> Result<Self, Diagnostic> {
        let bytes = file.assets.read(file.path)?;
        // An empty library is valid.
        if !bytes.is_empty()
            && let Some(error) = detect_placeholder_file(&bytes)
        {
            return Err(error.in_file(file.assets.display(file.path)));
        }

        let text = words::to_text(&bytes);
        let mut words = Words::new(file, &text);
        let mut library = Self::default();
        let mut keyword = words.next_word();
        while let Some(word) = keyword {
            let name = words.rest_of_line();
            if word.eq_ignore_ascii_case("newmtl") {
                let mut material = Material { name: name.to_owned(), ..Material::matte() };
                keyword = library.read_material(&mut material, &mut words, file)?;
                library.materials.insert(name.to_owned(), material);
            } else {
                keyword = words.next_word();
            }
        }
        Ok(library)
    }

    /// Reads statements up to the next `newmtl`, and returns that word.
    fn read_material<'a>(
        &mut self,
        material: &mut Material,
        words: &mut Words<'a>,
        file: &ModelFile,
    ) -> Result<Option<&'a str>, Diagnostic> {
        let mut deferred = DeferredStatements::default();
        let next_keyword = loop {
            let Some(keyword) = words.next_word() else {
                break None;
            };
            match keyword.to_ascii_lowercase().as_str() {
                "newmtl" => break Some(keyword),
                "kd" => deferred.diffuse = read_color(words)?,
                "ke" => deferred.emissive = read_color(words)?,
                // The inverse of how Blender writes its roughness.
                "ns" => material.roughness = 1.0 - (words.number()? / 1000.0).clamp(0.0, 1.0).sqrt(),
                "pr" => deferred.roughness = Some(words.number()?.clamp(0.0, 1.0)),
                "pm" => material.metallic = words.number()?.clamp(0.0, 1.0),
                "d" => deferred.dissolve = words.number().ok(),
                "tr" => deferred.transparency = words.number().ok(),
                "illum" => material.unlit = words.next_on_line() == Some("0"),
                "map_kd" => material.color_texture = self.read_texture(words, file).map(|(texture, _)| texture),
                "map_ke" => material.emissive_texture = self.read_texture(words, file).map(|(texture, _)| texture),
                "map_d" => deferred.has_cutout = true,
                // Blender writes its normal maps as `map_Bump`.
                "norm" | "map_bump" => {
                    let (texture, scale) = self.read_texture(words, file).unzip();
                    material.normal_texture = texture;
                    material.normal_scale = scale.unwrap_or(1.0);
                }
                _ => {}
            }
            words.skip_line();
        };

        deferred.apply_to(material);
        Ok(next_keyword)
    }

    /// Reads options such as `-s 2 2 1`, then a file name. Returns the texture and its bump multiplier.
    fn read_texture(&mut self, words: &mut Words, file: &ModelFile) -> Option<(Texture, f32)> {
        let mut texture = Texture { image: self.images.len(), ..Texture::default() };
        let mut scale = Vec2::ONE;
        let mut offset = Vec2::ZERO;
        let mut bump_multiplier = 1.0;

        while let Some(option) = take_word_if(words, |word| word.starts_with('-')) {
            // An option takes up to three numbers, or else one word. The third number is for 3D textures.
            let first = take_number(words);
            let second = take_number(words);
            take_number(words);
            match (option, first) {
                ("-s", _) => scale = Vec2::new(first.unwrap_or(1.0), second.unwrap_or(1.0)),
                ("-o", _) => offset = Vec2::new(first.unwrap_or(0.0), second.unwrap_or(0.0)),
                ("-bm", Some(multiplier)) => bump_multiplier = multiplier,
                (_, Some(_)) => {}
                (_, None) => {
                    let value = words.next_on_line();
                    if option == "-clamp" && value == Some("on") {
                        texture.sampler.wrap = [Wrap::Clamp; 2];
                    }
                }
            }
        }

        // The mesh's V has been flipped, so the offset is measured from the other edge.
        texture.transform.scale = scale;
        texture.transform.offset = Vec2::new(offset.x, 1.0 - scale.y - offset.y);

        let name = words.rest_of_line().trim_matches('"');
        if name.is_empty() {
            return None;
        }
        self.images.push(file.resolve(name));
        Some((texture, bump_multiplier))
    }
}

/// One number is a grey. Spectral curves and XYZ colours are ignored.
fn read_color(words: &mut Words) -> Result<Option<Vec3>, Diagnostic> {
    if take_word_if(words, |word| matches!(word, "spectral" | "xyz")).is_some() {
        return Ok(None);
    }
    let red = words.number()?;
    let green = words.optional_number()?.unwrap_or(red);
    let blue = words.optional_number()?.unwrap_or(red);
    Ok(Some(Vec3::new(red, green, blue).max(Vec3::ZERO)))
}

/// Takes the next word on the line only if it is a finite number.
fn take_number(words: &mut Words) -> Option<f32> {
    let word = take_word_if(words, |word| word.parse::<f32>().is_ok_and(f32::is_finite))?;
    word.parse().ok()
}

/// Takes the next word on the line only if it passes `test`.
fn take_word_if<'a>(words: &mut Words<'a>, test: fn(&str) -> bool) -> Option<&'a str> {
    let mut ahead = words.clone();
    let word = ahead.next_on_line()?;
    if !test(word) {
        return None;
    }
    *words = ahead;
    Some(word)
}
