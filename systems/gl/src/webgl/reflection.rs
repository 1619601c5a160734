//! Answers OpenGL's questions about shaders and programs.

use js_sys::{Array, Uint32Array};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::WebGl2RenderingContext as Gl;

use super::objects::{Program, Variable};
use super::state::State;

const ACTIVE_ATTRIBUTE_MAX_LENGTH: u32 = 0x8B8A;
const ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH: u32 = 0x8A35;
const INFO_LOG_LENGTH: u32 = 0x8B84;
const UNIFORM_NAME_LENGTH: u32 = 0x8A39;
const SAMPLER_BUFFER: u32 = 0x8DC2;
const INT_SAMPLER_BUFFER: u32 = 0x8DD0;
const UNSIGNED_INT_SAMPLER_BUFFER: u32 = 0x8DD8;

/// The longest name that WebGL allows, with a NUL.
const MAX_NAME_LENGTH: i32 = 1025;

/// Lists the uniforms and attributes of a program that has been linked.
pub(super) fn reflect(gl: &Gl, program: &mut Program) {
    let object = &program.object;
    let mut locations = Vec::new();
    for index in 0..integer(&gl.get_program_parameter(object, Gl::ACTIVE_UNIFORMS)) {
        let Some(uniform) = gl.get_active_uniform(object, index as u32) else { break };
        let (name, count, location) = (uniform.name(), uniform.size(), locations.len() as i32);
        let plain_name = name.strip_suffix("[0]").unwrap_or(&name);
        locations.push(gl.get_uniform_location(object, &name));
        for element in 1..count {
            locations.push(gl.get_uniform_location(object, &format!("{plain_name}[{element}]")));
        }

        // glium gives a buffer texture only to a sampler of its own type.
        let is_buffer = program.buffer_samplers.iter().any(|sampler| sampler == plain_name);
        let kind = match uniform.type_() {
            Gl::SAMPLER_2D if is_buffer => SAMPLER_BUFFER,
            Gl::INT_SAMPLER_2D if is_buffer => INT_SAMPLER_BUFFER,
            Gl::UNSIGNED_INT_SAMPLER_2D if is_buffer => UNSIGNED_INT_SAMPLER_BUFFER,
            other => other,
        };
        program.uniforms.push(Variable { name, kind, count, location });
    }
    program.locations = locations.into();

    for index in 0..integer(&gl.get_program_parameter(object, Gl::ACTIVE_ATTRIBUTES)) {
        let Some(attribute) = gl.get_active_attrib(object, index as u32) else { break };
        let name = attribute.name();
        let location = if name.starts_with("gl_") { -1 } else { gl.get_attrib_location(object, &name) };
        program.attributes.push(Variable { name, kind: attribute.type_(), count: attribute.size(), location });
    }
}

pub(super) fn is_sampler(kind: u32) -> bool {
    // The unsigned vectors are numbered in the midst of the samplers.
    matches!(
        kind,
        Gl::SAMPLER_2D..=Gl::SAMPLER_2D_SHADOW
            | Gl::SAMPLER_2D_ARRAY..=Gl::SAMPLER_CUBE_SHADOW
            | Gl::INT_SAMPLER_2D..=UNSIGNED_INT_SAMPLER_BUFFER
    )
}

/// A number or a boolean as OpenGL gives it. Anything else is 0.
pub(super) fn integer(value: &JsValue) -> i32 {
    value.as_f64().map_or(i32::from(value.is_truthy()), |number| number as i32)
}

/// The location of the variable of that name, or -1.
pub(super) fn location_of(variables: &[Variable], name: &str) -> i32 {
    variables.iter().find(|variable| variable.name == name).map_or(-1, |variable| variable.location)
}

impl State {
    pub fn shader_parameter(&self, name: u32, parameter: u32) -> i32 {
        if parameter == INFO_LOG_LENGTH {
            return self.shader_log(name).len() as i32 + 1;
        }
        self.shaders.get(name).map_or(0, |shader| integer(&self.gl.get_shader_parameter(&shader.object, parameter)))
    }

    pub fn program_parameter(&self, name: u32, parameter: u32) -> i32 {
        let Some(program) = self.programs.get(name) else { return 0 };
        match parameter {
            INFO_LOG_LENGTH => self.program_log(name).len() as i32 + 1,
            ACTIVE_ATTRIBUTE_MAX_LENGTH | ACTIVE_UNIFORM_BLOCK_MAX_NAME_LENGTH => MAX_NAME_LENGTH,
            Gl::ACTIVE_UNIFORMS => program.uniforms.len() as i32,
            Gl::ACTIVE_ATTRIBUTES => program.attributes.len() as i32,
            _ => integer(&self.gl.get_program_parameter(&program.object, parameter)),
        }
    }

    pub fn uniforms(&self, name: u32) -> &[Variable] {
        self.programs.get(name).map_or(&[], |program| &program.uniforms)
    }

    pub fn attributes(&self, name: u32) -> &[Variable] {
        self.programs.get(name).map_or(&[], |program| &program.attributes)
    }

    pub fn uniform_name(&self, name: u32, index: u32) -> &str {
        self.uniforms(name).get(index as usize).map_or("", |uniform| &uniform.name)
    }

    /// One answer for each of `indices`.
    pub fn uniform_parameters(&self, name: u32, indices: &[u32], parameter: u32) -> Vec<i32> {
        if parameter == UNIFORM_NAME_LENGTH {
            return indices.iter().map(|&index| self.uniform_name(name, index).len() as i32 + 1).collect();
        }
        let Some(program) = self.programs.get(name) else { return Vec::new() };
        let answers = self.gl.get_active_uniforms(&program.object, &Uint32Array::from(indices), parameter);
        answers.dyn_ref::<Array>().map_or(Vec::new(), |answers| answers.iter().map(|answer| integer(&answer)).collect())
    }

    pub fn block_name(&self, name: u32, block: u32) -> String {
        let program = self.programs.get(name);
        program.and_then(|program| self.gl.get_active_uniform_block_name(&program.object, block)).unwrap_or_default()
    }

    /// One number, or one for each of the block's uniforms.
    pub fn block_parameter(&self, name: u32, block: u32, parameter: u32) -> Vec<i32> {
        let Some(program) = self.programs.get(name) else { return Vec::new() };
        let answer = self.gl.get_active_uniform_block_parameter(&program.object, block, parameter).unwrap_or_default();
        match answer.dyn_ref::<Uint32Array>() {
            Some(indices) => indices.to_vec().into_iter().map(u32::cast_signed).collect(),
            None => vec![integer(&answer)],
        }
    }

    pub fn output_location(&self, name: u32, output: &str) -> i32 {
        self.programs.get(name).map_or(-1, |program| self.gl.get_frag_data_location(&program.object, output))
    }
}
