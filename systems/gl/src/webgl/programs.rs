//! Compiles shaders, and links and uses programs.

use std::rc::Rc;

use web_sys::{WebGl2RenderingContext as Gl, WebGlUniformLocation};

use super::glsl_es::{buffer_samplers, to_glsl_es, with_explicit_conversions};
use super::objects::{Program, Shader};
use super::reflection::{is_sampler, reflect};
use super::state::State;

impl State {
    /// Gives 0 for a geometry shader, and glium then says that there is no such kind.
    pub fn create_shader(&mut self, stage: u32) -> u32 {
        if stage != Gl::VERTEX_SHADER && stage != Gl::FRAGMENT_SHADER {
            return 0;
        }
        self.shaders.add(self.gl.create_shader(stage).map(|object| Shader { object, buffer_samplers: Vec::new() }))
    }

    pub fn delete_shader(&mut self, name: u32) {
        self.gl.delete_shader(self.shaders.remove(name).as_ref().map(|shader| &shader.object));
    }

    pub fn set_source(&mut self, name: u32, source: &str) {
        let Some(shader) = self.shaders.get_mut(name) else { return };
        shader.buffer_samplers = buffer_samplers(source);
        self.gl.shader_source(&shader.object, &to_glsl_es(source));
    }

    pub fn compile_shader(&self, name: u32) {
        let Some(Shader { object, .. }) = self.shaders.get(name) else { return };
        self.gl.compile_shader(object);
        // Finding conversions is a guess in places, so a shader that is good as it stands is spared it.
        if !self.gl.get_shader_parameter(object, Gl::COMPILE_STATUS).is_truthy()
            && let Some(source) = self.gl.get_shader_source(object)
        {
            self.gl.shader_source(object, &with_explicit_conversions(&source));
            self.gl.compile_shader(object);
        }
    }

    pub fn shader_log(&self, name: u32) -> String {
        self.shaders.get(name).and_then(|shader| self.gl.get_shader_info_log(&shader.object)).unwrap_or_default()
    }

    pub fn create_program(&mut self) -> u32 {
        self.programs.add(self.gl.create_program().map(|object| Program {
            object,
            buffer_samplers: Vec::new(),
            uniforms: Vec::new(),
            attributes: Vec::new(),
            locations: Rc::new([]),
        }))
    }

    pub fn delete_program(&mut self, name: u32) {
        self.gl.delete_program(self.programs.remove(name).as_ref().map(|program| &program.object));
    }

    pub fn attach_shader(&mut self, program: u32, shader: u32) {
        let (Some(program), Some(shader)) = (self.programs.get_mut(program), self.shaders.get(shader)) else { return };
        program.buffer_samplers.extend_from_slice(&shader.buffer_samplers);
        self.gl.attach_shader(&program.object, &shader.object);
    }

    pub fn link_program(&mut self, name: u32) {
        let Some(program) = self.programs.get_mut(name) else { return };
        self.gl.link_program(&program.object);
        if self.gl.get_program_parameter(&program.object, Gl::LINK_STATUS).is_truthy() {
            reflect(&self.gl, program);
            self.empty_samplers(name);
        }
    }

    /// Points each sampler at an empty unit, with no two types on the same one.
    ///
    /// They all start at unit 0, and one that is never set would stay there. Desktop drivers put up with that, but
    /// WebGL refuses to draw if the unit has samplers of two types, a texture of the wrong type, or the target.
    fn empty_samplers(&mut self, name: u32) {
        let previous = self.program;
        self.use_program(name);
        let mut kinds = Vec::new();
        let units = self.capabilities.empty_units();
        let uniforms = self.programs.get(name).map_or(&[][..], |program| &program.uniforms);
        for sampler in uniforms.iter().filter(|uniform| is_sampler(uniform.kind)) {
            if !kinds.contains(&sampler.kind) {
                kinds.push(sampler.kind);
            }
            let index = kinds.iter().take_while(|&&kind| kind != sampler.kind).count();
            let unit = (units.start + index as u32).min(units.end - 1);
            for element in 0..sampler.count {
                self.gl.uniform1i(self.location(sampler.location + element), unit as i32);
            }
        }
        self.use_program(previous);
    }

    pub fn program_log(&self, name: u32) -> String {
        self.programs.get(name).and_then(|program| self.gl.get_program_info_log(&program.object)).unwrap_or_default()
    }

    pub fn use_program(&mut self, name: u32) {
        self.program = name;
        let program = self.programs.get(name);
        self.gl.use_program(program.map(|program| &program.object));
        self.locations = program.map(|program| program.locations.clone()).unwrap_or_default();
    }

    /// WebGL's location for one of OpenGL's, in the program that is in use.
    pub fn location(&self, location: i32) -> Option<&WebGlUniformLocation> {
        self.locations.get(usize::try_from(location).ok()?)?.as_ref()
    }

    pub fn bind_uniform_block(&self, name: u32, block: u32, binding: u32) {
        if let Some(program) = self.programs.get(name) {
            self.gl.uniform_block_binding(&program.object, block, binding);
        }
    }
}
