//! The manifest's material overrides, compiled.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use tickstone_assets::{AlphaMode, Image, Sampler};
use tickstone_appearance::MaterialOverride;
use tickstone_data::Diagnostic;

use super::material::sampler;
use super::material_file::MaterialFile;
use super::{FRAGMENT, VERTEX};
use crate::gpu::Defines;
use crate::{Frame, Shader, Uniform, UniformSet};

/// Added to a material file's line numbers, which tells them from all other numbers in any driver's log.
const LINE_OFFSET: usize = 100_000;

/// What a material file puts in place of the plain mesh shader.
#[derive(Clone)]
pub(super) struct Override {
    pub shader: Shader,
    pub textures: UniformSet,
    pub alpha: Option<AlphaMode>,
}

/// One distinct file and set of values.
struct Compiled {
    /// With no name, as the same override may serve several materials.
    patch: MaterialOverride,
    text: Arc<str>,
    /// `None` if it failed, and has been reported.
    outcome: Option<(MaterialFile, Shader)>,
}

#[derive(Default)]
pub(super) struct Overrides {
    compiled: Vec<Compiled>,
    by_name: HashMap<String, Override>,
}

impl Overrides {
    pub fn named(&self, material: &str) -> Option<&Override> {
        self.by_name.get(material)
    }

    /// Reads the scene's overrides again, compiling only those whose file or values have changed.
    pub fn refresh(&mut self, frame: &Frame) {
        let mut stale = std::mem::take(&mut self.compiled);
        self.by_name.clear();
        for wanted in &frame.scene.materials {
            let Some(path) = &wanted.file else { continue };
            let Ok(text) = frame.assets.text(path).map_err(|error| frame.gpu.warn(error)) else { continue };
            let patch = MaterialOverride { name: String::new(), ..wanted.clone() };
            let same = |compiled: &Compiled| compiled.patch == patch && compiled.text == text;
            self.compiled.extend(stale.extract_if(.., |compiled| same(compiled)));
            let index = self.compiled.iter().position(same).unwrap_or_else(|| {
                self.compiled.push(Compiled { outcome: compile(frame, path, &text, &patch), patch, text });
                self.compiled.len() - 1
            });
            if let Some((file, shader)) = &self.compiled[index].outcome {
                let ready = Override { shader: shader.clone(), textures: textures(frame, file), alpha: file.alpha };
                self.by_name.insert(wanted.name.clone(), ready);
            }
        }
        let in_use = |shader: &Shader| self.by_name.values().any(|ready| ready.shader.key() == shader.key());
        let unused = stale.into_iter().filter_map(|compiled| compiled.outcome).filter(|(_, shader)| !in_use(shader));
        unused.for_each(|(_, shader)| frame.gpu.forget(&shader));
    }
}

fn compile(frame: &Frame, path: &str, text: &str, patch: &MaterialOverride) -> Option<(MaterialFile, Shader)> {
    let warn = |diagnostic: Diagnostic| frame.gpu.warn(diagnostic.in_file(frame.assets.display(path)).quoting(text));
    let fail = |diagnostic: Diagnostic| warn(diagnostic.note("its meshes keep their glTF material"));
    let mut file = MaterialFile::parse(path, text).map_err(fail).ok()?;
    file.patch(patch).into_iter().for_each(warn);
    let fragment = format!("{FRAGMENT}#line {}\n{}\n", LINE_OFFSET + 1, file.glsl());
    let shader = Shader::new(path.to_owned(), VERTEX, fragment).define("MATERIAL_FILE", 1);
    if let Err(error) = frame.gpu.program(&shader, &Defines::default()) {
        frame.gpu.forget(&shader);
        fail(file.explain(first_error(&error.to_string(), text.lines().count())));
        return None;
    }
    Some((file, shader))
}

/// The first complaint in a driver's log, at its line of the material file.
fn first_error(log: &str, lines: usize) -> Diagnostic {
    let in_file = |entry: &'_ str| {
        let mut numbers = entry.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse::<usize>().ok());
        let number = numbers.find(|number| (LINE_OFFSET + 1..2 * LINE_OFFSET).contains(number))?;
        let (_, after) = entry.split_once(&number.to_string())?;
        let complaint = after.trim_start_matches(|c: char| !c.is_alphabetic() && c != '`' && c != '\'');
        let message = complaint.trim_start_matches("error").trim_start_matches([':', ' ']);
        (!complaint.starts_with("warning"))
            .then(|| Diagnostic::warning(message).at((number - LINE_OFFSET).min(lines), 1))
    };
    log.lines().find_map(in_file).unwrap_or_else(|| Diagnostic::warning(log.trim()))
}

fn textures(frame: &Frame, file: &MaterialFile) -> UniformSet {
    static WHITE: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::solid([255; 4])));
    let mut uniforms = UniformSet::new();
    for (name, space, path) in file.textures() {
        let image = path.and_then(|path| frame.assets.image(path).map_err(|error| frame.gpu.warn(error)).ok());
        match frame.gpu.image(image.as_ref().unwrap_or(&WHITE), space) {
            Ok(texture) => uniforms.set(name.to_owned(), Uniform::Texture(texture, sampler(frame, Sampler::default()))),
            Err(error) => frame.gpu.report_failure("texture", name, Err(error)),
        }
    }
    uniforms
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_line_is_found_in_each_vendors_log() {
        for log in [
            "0:100002(3): warning: unused\n0:100007(12): error: `tnt' undeclared",
            "0(100007) : error C1008: `tnt' undeclared",
            "ERROR: 0:100007: `tnt' undeclared",
        ] {
            let error = first_error(log, 20);
            assert_eq!(error.position(), Some((7, 1)));
            assert!(error.message().ends_with("`tnt' undeclared"), "{error}");
        }
    }
}
