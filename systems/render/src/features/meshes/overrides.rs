//! The manifest's material overrides, compiled.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use tickstone_appearance::MaterialOverride;
use tickstone_assets::{AlphaMode, Image, Sampler};
use tickstone_data::Diagnostic;

use super::material_file::{MaterialFile, apply_patch};
use super::sampler::gl_sampler;
use super::shaders::{FRAGMENT, VERTEX};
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
    /// Its name is left empty, as the same override may serve several materials.
    patch: MaterialOverride,
    text: Arc<str>,
    /// `None` if it failed, and has been reported.
    result: Option<(MaterialFile, Shader)>,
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
            let Some(text) = frame.gpu.ok_or_warn(frame.assets.text(path)) else { continue };
            let patch = MaterialOverride { name: String::new(), ..wanted.clone() };

            // It may be left from the last refresh, or have been compiled for another material in this one.
            let is_same = |compiled: &Compiled| compiled.patch == patch && compiled.text == text;
            if let Some(index) = stale.iter().position(is_same) {
                self.compiled.push(stale.remove(index));
            }
            let index = match self.compiled.iter().position(is_same) {
                Some(index) => index,
                None => {
                    let result = compile(frame, path, &text, &patch);
                    self.compiled.push(Compiled { patch, text, result });
                    self.compiled.len() - 1
                }
            };

            if let Some((file, shader)) = &self.compiled[index].result {
                let ready = Override { shader: shader.clone(), textures: textures(frame, file), alpha: file.alpha };
                self.by_name.insert(wanted.name.clone(), ready);
            }
        }

        // Free the programs that nothing uses now, or each edit of a file would leave some behind.
        for compiled in stale {
            if let Some((_, shader)) = compiled.result
                && !self.by_name.values().any(|ready| ready.shader.key() == shader.key())
            {
                frame.gpu.forget(&shader);
            }
        }
    }
}

fn compile(frame: &Frame, path: &str, text: &str, patch: &MaterialOverride) -> Option<(MaterialFile, Shader)> {
    let warn = |diagnostic: Diagnostic| frame.gpu.warn(diagnostic.in_file(frame.assets.display(path)).quoting(text));
    let fail = |diagnostic: Diagnostic| warn(diagnostic.note("its meshes keep their glTF material"));
    let mut file = match MaterialFile::parse(path, text) {
        Ok(file) => file,
        Err(error) => {
            fail(error);
            return None;
        }
    };
    for warning in apply_patch(&mut file, patch) {
        warn(warning);
    }

    let fragment = format!("{FRAGMENT}#line {}\n{}\n", LINE_OFFSET + 1, file.glsl());
    let shader = Shader::new(path.to_owned(), VERTEX, fragment).define("MATERIAL_FILE", 1);
    // One variant is compiled now, so that a mistake is found once, and not by every draw.
    if let Err(error) = frame.gpu.program(&shader, &Defines::default()) {
        frame.gpu.forget(&shader);
        fail(file.explain(first_error(&error.to_string(), text.lines().count())));
        return None;
    }
    Some((file, shader))
}

/// The first error in a driver's log, at its line of the material file, which has `line_count` lines.
fn first_error(log: &str, line_count: usize) -> Diagnostic {
    for entry in log.lines() {
        if let Some((line, message)) = parse_log_entry(entry) {
            return Diagnostic::warning(message).at(line.min(line_count), 1);
        }
    }
    Diagnostic::warning(log.trim())
}

/// The line and the message of a log entry, if it is an error in the material file.
fn parse_log_entry(entry: &str) -> Option<(usize, &str)> {
    // Each vendor lays an entry out differently, so the line is recognised by its offset and not by its place.
    let mut numbers = entry.split(|c: char| !c.is_ascii_digit()).filter_map(|number| number.parse::<usize>().ok());
    let number = numbers.find(|number| (LINE_OFFSET + 1..2 * LINE_OFFSET).contains(number))?;
    let (_, after) = entry.split_once(&number.to_string())?;

    // Skip the column and the punctuation, but not the quote that opens a name.
    let text = after.trim_start_matches(|c: char| !c.is_alphabetic() && c != '`' && c != '\'');
    if text.starts_with("warning") {
        return None;
    }
    Some((number - LINE_OFFSET, text.trim_start_matches("error").trim_start_matches([':', ' '])))
}

fn textures(frame: &Frame, file: &MaterialFile) -> UniformSet {
    static WHITE: LazyLock<Arc<Image>> = LazyLock::new(|| Arc::new(Image::solid([255; 4])));
    let mut uniforms = UniformSet::new();
    for (name, space, path) in file.textures() {
        let image = match path {
            Some(path) => frame.gpu.ok_or_warn(frame.assets.image(path)),
            None => None,
        };
        let sampler = gl_sampler(frame, Sampler::default());
        match frame.gpu.image(image.as_ref().unwrap_or(&WHITE), space) {
            Ok(texture) => uniforms.set(name.to_owned(), Uniform::Texture(texture, sampler)),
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
