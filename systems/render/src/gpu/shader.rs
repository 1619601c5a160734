//! GLSL sources, their shared includes, and the cache of compiled programs.

use std::collections::HashMap;
use std::fmt::{self, Write};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use glium::Program;
use glium::backend::Context;
use glium::program::ProgramCreationInput;

use crate::{Error, Name, Result};

/// What `#include <name>` can name.
const INCLUDES: [(&str, &str); 7] = [
    ("color", include_str!("../shaders/color.glsl")),
    ("environment", include_str!("../shaders/environment.glsl")),
    ("fog", include_str!("../shaders/fog.glsl")),
    ("lighting", include_str!("../shaders/lighting.glsl")),
    ("panorama", include_str!("../shaders/panorama.glsl")),
    ("shadows", include_str!("../shaders/shadows.glsl")),
    ("view", include_str!("../shaders/view.glsl")),
];

fn hash_of(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}

/// Preprocessor definitions. They stand in for branches, which cost a software renderer both arms.
#[derive(Clone, Debug, Default)]
pub(crate) struct Defines {
    values: Vec<(&'static str, i32)>,
    /// Equal for equal sets, whatever their order.
    key: u64,
}

impl Defines {
    pub fn get(&self, name: &str) -> Option<i32> {
        self.values.iter().find(|(existing, _)| *existing == name).map(|&(_, value)| value)
    }

    pub fn set(&mut self, name: &'static str, value: i32) {
        match self.values.binary_search_by_key(&name, |&(name, _)| name) {
            Ok(index) => {
                self.key ^= hash_of(self.values[index]);
                self.values[index].1 = value;
            }
            Err(index) => self.values.insert(index, (name, value)),
        }
        self.key ^= hash_of((name, value));
    }
}

struct Source {
    name: Name,
    vertex: Name,
    fragment: Name,
    key: u64,
}

/// GLSL 3.30 for a vertex and a fragment stage, with no `#version` line. It is cheap to clone.
///
/// It is compiled on first use, once for each combination of lighting that it meets. `#include <view>`,
/// `<lighting>`, `<fog>` and `<color>` bring in the engine's own code, and `SHADOW_PASS` is defined in shadow maps.
#[derive(Clone)]
pub struct Shader {
    source: Rc<Source>,
    defines: Defines,
}

impl fmt::Debug for Shader {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Shader")
            .field("name", &self.source.name)
            .field("defines", &self.defines.values)
            .finish_non_exhaustive()
    }
}

impl Shader {
    /// A shader whose `name` appears in its errors.
    pub fn new(name: impl Into<Name>, vertex: impl Into<Name>, fragment: impl Into<Name>) -> Self {
        let (vertex, fragment) = (vertex.into(), fragment.into());
        let key = hash_of((&vertex, &fragment));
        Self { source: Rc::new(Source { name: name.into(), vertex, fragment, key }), defines: Defines::default() }
    }

    /// A shader for [`Pass::fullscreen`](crate::Pass::fullscreen). It gets `in vec2 v_uv`, from 0 to 1, upwards.
    pub fn fullscreen(name: impl Into<Name>, fragment: impl Into<Name>) -> Self {
        Self::new(name, include_str!("../shaders/fullscreen.vert"), fragment)
    }

    /// The variant with `#define name value`.
    pub fn define(mut self, name: &'static str, value: i32) -> Self {
        self.defines.set(name, value);
        self
    }

    /// The variant in which `name` is defined only if `condition` holds.
    pub fn define_if(self, name: &'static str, condition: bool) -> Self {
        if condition { self.define(name, 1) } else { self }
    }

    /// Equal for shaders that compile to the same program.
    pub(crate) fn key(&self) -> u64 {
        self.source.key ^ self.defines.key
    }
}

/// Appends `source` with its includes, each once. Lines of the outermost source keep their numbers.
fn expand(source: &str, included: &mut Vec<&'static str>, text: &mut String) -> Result {
    for (index, line) in source.lines().enumerate() {
        let Some(name) = line.trim().strip_prefix("#include") else {
            text.push_str(line);
            text.push('\n');
            continue;
        };
        let name = name.trim_matches([' ', '\t', '<', '>', '"']);
        let Some(&(name, chunk)) = INCLUDES.iter().find(|(known, _)| *known == name) else {
            let known = INCLUDES.map(|(name, _)| name).join(", ");
            return Err(Error::new(format!("line {}: there is no include <{name}>; there are {known}", index + 1)));
        };
        if !included.contains(&name) {
            included.push(name);
            expand(chunk, included, text)?;
        }
        writeln!(text, "#line {}", index + 2)?;
    }
    Ok(())
}

/// The whole text of one stage. Definitions that it never mentions are left out, so that they make no new variant.
fn assemble(source: &str, defines: &Defines) -> Result<String> {
    let mut body = String::new();
    expand(source, &mut Vec::new(), &mut body)?;
    let mut text = "#version 330 core\n".to_owned();
    for (name, value) in defines.values.iter().filter(|(name, _)| body.contains(name)) {
        writeln!(text, "#define {name} {value}")?;
    }
    Ok(text + "#line 1\n" + &body)
}

/// Every program compiled so far. Failures are remembered too, so that nothing is tried twice.
#[derive(Default)]
pub(crate) struct Programs {
    by_variant: HashMap<(u64, u64, u64), Result<Rc<Program>>>,
    by_text: HashMap<u64, Result<Rc<Program>>>,
    pub compiled: u32,
}

impl Programs {
    pub fn get(&mut self, context: &Rc<Context>, shader: &Shader, ambient: &Defines) -> Result<Rc<Program>> {
        let key = (shader.source.key, shader.defines.key, ambient.key);
        if let Some(program) = self.by_variant.get(&key) {
            return program.clone();
        }
        let program = self.compile(context, shader, ambient);
        let program = program.map_err(|error| Error::new(format!("shader \"{}\": {error}", shader.source.name)));
        self.by_variant.insert(key, program.clone());
        program
    }

    /// Frees the variants of a shader that will not be used again.
    pub fn forget(&mut self, shader: &Shader) {
        self.by_variant.retain(|&(source, ..), _| source != shader.source.key);
        self.by_text.retain(|_, program| program.as_ref().is_ok_and(|program| Rc::strong_count(program) > 1));
    }

    fn compile(&mut self, context: &Rc<Context>, shader: &Shader, ambient: &Defines) -> Result<Rc<Program>> {
        let mut defines = ambient.clone();
        shader.defines.values.iter().for_each(|&(name, value)| defines.set(name, value));
        let vertex = assemble(&shader.source.vertex, &defines)?;
        let fragment = assemble(&shader.source.fragment, &defines)?;
        let program = self.by_text.entry(hash_of((&vertex, &fragment))).or_insert_with(|| {
            self.compiled += 1;
            let input = ProgramCreationInput::SourceCode {
                vertex_shader: &vertex,
                fragment_shader: &fragment,
                tessellation_control_shader: None,
                tessellation_evaluation_shader: None,
                geometry_shader: None,
                transform_feedback_varyings: None,
                // Shaders encode sRGB themselves, so a window and a texture get the same bytes.
                outputs_srgb: true,
                uses_point_size: false,
            };
            Ok(Rc::new(Program::new(context, input)?))
        });
        program.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_include_appears_once_and_line_numbers_survive_it() {
        let text = assemble("#include <view>\n#include <fog>\nthird", &Defines::default()).unwrap();
        assert_eq!(text.matches("uniform mat4 u_view;").count(), 1);
        assert!(text.ends_with("#line 3\nthird\n"));
    }

    #[test]
    fn an_unknown_include_lists_the_known_ones() {
        let error = assemble("\n#include <lights>", &Defines::default()).unwrap_err().to_string();
        assert!(error.starts_with("line 2: there is no include <lights>") && error.contains("lighting"), "{error}");
    }

    #[test]
    fn the_order_of_definitions_makes_no_new_variant() {
        let shader = Shader::fullscreen("test", "");
        let one = shader.clone().define("A", 1).define("B", 2);
        assert_eq!(one.key(), shader.clone().define("B", 7).define("A", 1).define("B", 2).key());
        assert_ne!(one.key(), shader.define("A", 2).define("B", 1).key());
    }
}
