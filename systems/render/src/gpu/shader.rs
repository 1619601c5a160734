//! Shaders, and the cache of the programs that are compiled from them.

use std::collections::HashMap;
use std::fmt;
use std::rc::Rc;

use glium::Program;
use glium::backend::Context;
use glium::program::ProgramCreationInput;

use super::preprocessor::{Defines, assemble, hash_of};
use crate::{Error, Name, Result};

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
        Self::from_sources(name.into(), vertex.into(), fragment.into())
    }

    fn from_sources(name: Name, vertex: Name, fragment: Name) -> Self {
        let key = hash_of((&vertex, &fragment));
        Self { source: Rc::new(Source { name, vertex, fragment, key }), defines: Defines::default() }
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

/// Every program compiled so far. Failures are remembered too, so that nothing is tried twice.
#[derive(Default)]
pub(crate) struct Programs {
    /// By the keys of the source, the shader's definitions and the pass's. It spares a draw assembling any text.
    by_variant: HashMap<(u64, u64, u64), Result<Rc<Program>>>,
    /// By the hash of the assembled text, which variants share if they differ only in definitions that go unused.
    by_text: HashMap<u64, Result<Rc<Program>>>,
    pub compiled: u32,
}

impl Programs {
    pub fn get(&mut self, context: &Rc<Context>, shader: &Shader, pass_defines: &Defines) -> Result<Rc<Program>> {
        let key = (shader.source.key, shader.defines.key, pass_defines.key);
        if let Some(program) = self.by_variant.get(&key) {
            return program.clone();
        }
        let program = self.compile(context, shader, pass_defines);
        let program = program.map_err(|error| Error::new(format!("shader \"{}\": {error}", shader.source.name)));
        self.by_variant.insert(key, program.clone());
        program
    }

    /// Frees the variants of a shader that will not be used again.
    pub fn forget(&mut self, shader: &Shader) {
        self.by_variant.retain(|&(source, ..), _| source != shader.source.key);
        // A program that no variant refers to any more is held by this map alone.
        self.by_text.retain(|_, program| program.as_ref().is_ok_and(|program| Rc::strong_count(program) > 1));
    }

    fn compile(&mut self, context: &Rc<Context>, shader: &Shader, pass_defines: &Defines) -> Result<Rc<Program>> {
        let mut defines = pass_defines.clone();
        for &(name, value) in &shader.defines.values {
            defines.set(name, value);
        }
        let vertex = assemble(&shader.source.vertex, &defines)?;
        let fragment = assemble(&shader.source.fragment, &defines)?;

        let key = hash_of((&vertex, &fragment));
        if let Some(program) = self.by_text.get(&key) {
            return program.clone();
        }
        self.compiled += 1;
        let program = link(context, &vertex, &fragment);
        self.by_text.insert(key, program.clone());
        program
    }
}

fn link(context: &Rc<Context>, vertex_shader: &str, fragment_shader: &str) -> Result<Rc<Program>> {
    let input = ProgramCreationInput::SourceCode {
        vertex_shader,
        fragment_shader,
        tessellation_control_shader: None,
        tessellation_evaluation_shader: None,
        geometry_shader: None,
        transform_feedback_varyings: None,
        // Shaders encode sRGB themselves, so a window and a texture get the same bytes.
        outputs_srgb: true,
        uses_point_size: false,
    };
    Ok(Rc::new(Program::new(context, input)?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_order_of_definitions_makes_no_new_variant() {
        let shader = Shader::fullscreen("test", "");
        let one = shader.clone().define("A", 1).define("B", 2);
        assert_eq!(one.key(), shader.clone().define("B", 7).define("A", 1).define("B", 2).key());
        assert_ne!(one.key(), shader.define("A", 2).define("B", 1).key());
    }
}
