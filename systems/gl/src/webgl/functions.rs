//! Every OpenGL function that glium can call on version 3.3.
//!
//! Each signature must be exactly the specification's: WebAssembly checks it at the call, and traps if it differs.

use std::ffi::{c_char, c_void};

use web_sys::WebGl2RenderingContext as Gl;

use super::objects::Texture;
use super::pixels::Layout;
use super::pointers::{
    cleared, generate, read_pixels, slice, text, write_all, write_pixels, write_text, write_variable,
};
use super::reflection::{integer, location_of};
use super::state::{State, current};
use super::textures::Region;

/// The function of that name, or null for one that glium will not call.
pub(super) fn address(name: &str) -> *const c_void {
    let tables = [context, buffers, textures, framebuffers, programs, uniforms, drawing, unsupported];
    tables.iter().find_map(|table| table(name)).unwrap_or(std::ptr::null())
}

/// Defines a function that finds any of these by name. In their bodies, the name between bars is the current state.
macro_rules! table {
    ($table:ident |$state:ident| $($name:ident($($argument:ident: $type:ty),*) $(-> $result:ty)? => $body:expr;)*) => {
        fn $table(name: &str) -> Option<*const c_void> {
            $(if name == stringify!($name) {
                #[allow(unused_unsafe, unused_variables, reason = "not every body needs a pointer or the state")]
                unsafe extern "system" fn function($($argument: $type),*) $(-> $result)? {
                    let current = current();
                    let $state: &mut State = &mut current.borrow_mut();
                    // SAFETY: glium passes pointers that are valid for as much as the specification says.
                    unsafe { $body }
                }
                return Some(function as *const c_void);
            })*
            None
        }
    };
}

/// A table of functions that only say that they were called.
macro_rules! unsupported {
    ($($name:ident($($type:ty),*);)*) => {
        fn unsupported(name: &str) -> Option<*const c_void> {
            $(if name == stringify!($name) {
                extern "system" fn function($(_: $type),*) {
                    current().borrow().unsupported(stringify!($name));
                }
                return Some(function as *const c_void);
            })*
            None
        }
    };
}

table! { context |s|
    glGetString(name: u32) -> *const c_char => s.capabilities.string(name).as_ptr();
    glGetStringi(_name: u32, index: u32) -> *const c_char => s.capabilities.extension(index).as_ptr();
    glGetIntegerv(name: u32, values: *mut i32) => {
        let (answer, count) = s.capabilities.integers(name);
        write_all(&answer[..count], values);
    };
    glGetFloatv(name: u32, value: *mut f32) => value.write(s.capabilities.float(name));
    glGetBooleanv(name: u32, value: *mut u8) => value.write((s.capabilities.integers(name).0[0] != 0).into());
    glGetError() -> u32 => s.gl.get_error();
    glEnable(flag: u32) => s.switch(flag, true);
    glDisable(flag: u32) => s.switch(flag, false);
    glFlush() => s.gl.flush();
    glFinish() => s.gl.finish();

    // A page cannot wait for a fence, and need not: whatever it reads back waits for the calls before it.
    glFenceSync(_condition: u32, _flags: u32) -> *const c_void => std::ptr::from_mut(s).cast();
    glClientWaitSync(_fence: *const c_void, _flags: u32, _timeout: u64) -> u32 => {
        s.gl.finish();
        Gl::CONDITION_SATISFIED
    };

    glGenQueries(count: i32, names: *mut u32) => generate(count, names, || s.queries.add(s.gl.create_query()));
    glDeleteQueries(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.gl.delete_query(s.queries.remove(name).as_ref());
    };
    glBeginQuery(target: u32, name: u32) => s.begin_query(target, name);
    glEndQuery(target: u32) => s.gl.end_query(target);
    glGetQueryObjectiv(name: u32, what: u32, value: *mut i32) => value.write(s.query_parameter(name, what) as i32);
    glGetQueryObjectuiv(name: u32, what: u32, value: *mut u32) => value.write(s.query_parameter(name, what) as u32);
    glGetQueryObjectui64v(name: u32, what: u32, value: *mut u64) => value.write(s.query_parameter(name, what));

    // These have nothing to do. Rows are never padded, a mapping is written when it ends, and reads are not clamped.
    glDeleteSync(_fence: *const c_void) => ();
    glPixelStorei(_name: u32, _value: i32) => ();
    glFlushMappedBufferRange(_target: u32, _offset: isize, _length: isize) => ();
    glClampColor(_target: u32, _clamp: u32) => ();
    glHint(_target: u32, _mode: u32) => ();
}

table! { buffers |s|
    glGenBuffers(count: i32, names: *mut u32) => generate(count, names, || s.create_buffer());
    glDeleteBuffers(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.delete_buffer(name);
    };
    glBindBuffer(target: u32, name: u32) => s.bind_buffer(target, name);
    glBindBufferRange(target: u32, index: u32, name: u32, offset: isize, size: isize) =>
        s.bind_buffer_range(target, index, name, offset as i32, size as i32);
    glBufferData(target: u32, size: isize, data: *const u8, usage: u32) => {
        let contents = if data.is_null() { None } else { Some(slice(data, size as usize)) };
        s.allocate_buffer(target, size as usize, contents, usage);
    };
    glBufferSubData(target: u32, offset: isize, size: isize, data: *const u8) =>
        s.write_buffer(target, offset as usize, slice(data, size as usize));
    glGetBufferSubData(target: u32, offset: isize, size: isize, data: *mut u8) =>
        s.read_buffer(target, offset as usize, cleared(data, size as usize));
    // glium asks only for the size.
    glGetBufferParameteriv(target: u32, _what: u32, value: *mut i32) => value.write(s.buffer_size(target) as i32);
    glCopyBufferSubData(from: u32, to: u32, from_offset: isize, to_offset: isize, size: isize) =>
        s.copy_buffer((from, from_offset as usize), (to, to_offset as usize), size as usize);
    glMapBufferRange(target: u32, offset: isize, length: isize, access: u32) -> *mut u8 =>
        s.map_buffer(target, offset as usize, length as usize, access);
    glUnmapBuffer(target: u32) -> u8 => s.unmap_buffer(target).into();

    glGenVertexArrays(count: i32, names: *mut u32) => generate(count, names, || s.create_vertex_array());
    glDeleteVertexArrays(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.delete_vertex_array(name);
    };
    glBindVertexArray(name: u32) => s.bind_vertex_array(name);
    glEnableVertexAttribArray(index: u32) => s.gl.enable_vertex_attrib_array(index);
    glVertexAttribPointer(index: u32, size: i32, kind: u32, normalized: u8, stride: i32, offset: *const u8) =>
        s.set_attribute(index, size, kind, Some(normalized != 0), stride, offset as i32);
    glVertexAttribIPointer(index: u32, size: i32, kind: u32, stride: i32, offset: *const u8) =>
        s.set_attribute(index, size, kind, None, stride, offset as i32);
    glVertexAttribDivisor(index: u32, divisor: u32) => s.set_divisor(index, divisor);
}

table! { textures |s|
    glGenTextures(count: i32, names: *mut u32) => generate(count, names, || s.textures.add(Some(Texture::default())));
    glDeleteTextures(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.delete_texture(name);
    };
    glActiveTexture(unit: u32) => s.activate_unit(unit);
    glBindTexture(target: u32, name: u32) => s.bind_texture(target, name);
    glTexParameteri(target: u32, name: u32, value: i32) => s.set_texture_parameter(target, name, value);
    glTexStorage2D(target: u32, levels: i32, format: u32, width: i32, height: i32) =>
        s.allocate_texture(target, levels, format, [width, height, 1]);
    glTexStorage3D(target: u32, levels: i32, format: u32, width: i32, height: i32, depth: i32) =>
        s.allocate_texture(target, levels, format, [width, height, depth]);
    glTexStorage2DMultisample(_target: u32, samples: i32, format: u32, width: i32, height: i32, _fixed: u8) =>
        s.allocate_multisampled_texture(samples, format, width, height);
    glTexImage2D(
        target: u32, level: i32, format: i32, width: i32, height: i32, _border: i32, channels: u32, kind: u32,
        pixels: *const u8
    ) => {
        let region = Region { target, level, corner: [0; 3], size: [width, height, 1] };
        s.allocate_every_level(target, format as u32, region.size);
        write_pixels(s, &region, Layout { channels, kind }, pixels);
    };
    glTexImage3D(
        target: u32, level: i32, format: i32, width: i32, height: i32, depth: i32, _border: i32, channels: u32,
        kind: u32, pixels: *const u8
    ) => {
        let region = Region { target, level, corner: [0; 3], size: [width, height, depth] };
        s.allocate_every_level(target, format as u32, region.size);
        write_pixels(s, &region, Layout { channels, kind }, pixels);
    };
    glTexSubImage2D(
        target: u32, level: i32, x: i32, y: i32, width: i32, height: i32, channels: u32, kind: u32, pixels: *const u8
    ) => {
        let region = Region { target, level, corner: [x, y, 0], size: [width, height, 1] };
        write_pixels(s, &region, Layout { channels, kind }, pixels);
    };
    glTexSubImage3D(
        target: u32, level: i32, x: i32, y: i32, z: i32, width: i32, height: i32, depth: i32, channels: u32, kind: u32,
        pixels: *const u8
    ) => {
        let region = Region { target, level, corner: [x, y, z], size: [width, height, depth] };
        write_pixels(s, &region, Layout { channels, kind }, pixels);
    };
    glTexBuffer(_target: u32, format: u32, buffer: u32) => s.attach_buffer(format, buffer);
    glGenerateMipmap(target: u32) => s.generate_mipmaps(target);
    glGetTexLevelParameteriv(_target: u32, _level: i32, what: u32, value: *mut i32) =>
        value.write(s.texture_parameter(s.active_texture(), what));
    // It is of a later version, but glium calls it on any.
    glGetTextureLevelParameteriv(name: u32, _level: i32, what: u32, value: *mut i32) =>
        value.write(s.texture_parameter(name, what));

    glGenSamplers(count: i32, names: *mut u32) => generate(count, names, || s.samplers.add(s.gl.create_sampler()));
    glDeleteSamplers(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.gl.delete_sampler(s.samplers.remove(name).as_ref());
    };
    glBindSampler(unit: u32, name: u32) => s.gl.bind_sampler(unit, s.samplers.get(name));
    glSamplerParameteri(name: u32, what: u32, value: i32) => if let Some(sampler) = s.samplers.get(name) {
        s.gl.sampler_parameteri(sampler, what, value);
    };
    glSamplerParameterf(name: u32, what: u32, value: f32) => if let Some(sampler) = s.samplers.get(name) {
        s.gl.sampler_parameterf(sampler, what, value);
    };
}

table! { framebuffers |s|
    glGenFramebuffers(count: i32, names: *mut u32) =>
        generate(count, names, || s.framebuffers.add(s.gl.create_framebuffer()));
    glDeleteFramebuffers(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.delete_framebuffer(name);
    };
    glBindFramebuffer(target: u32, name: u32) => s.bind_framebuffer(target, name);
    glFramebufferTexture(target: u32, attachment: u32, name: u32, level: i32) =>
        s.attach_texture(target, attachment, Gl::TEXTURE_2D, name, level);
    glFramebufferTexture2D(target: u32, attachment: u32, face: u32, name: u32, level: i32) =>
        s.attach_texture(target, attachment, face, name, level);
    glFramebufferTexture3D(target: u32, attachment: u32, _kind: u32, name: u32, level: i32, layer: i32) =>
        s.attach_layer(target, attachment, name, level, layer);
    glFramebufferTextureLayer(target: u32, attachment: u32, name: u32, level: i32, layer: i32) =>
        s.attach_layer(target, attachment, name, level, layer);
    glFramebufferRenderbuffer(target: u32, attachment: u32, kind: u32, name: u32) =>
        s.gl.framebuffer_renderbuffer(target, attachment, kind, s.renderbuffers.get(name));
    // glium asks only whether the canvas has sRGB, depth and stencil, and it has none.
    glGetFramebufferAttachmentParameteriv(_target: u32, _attachment: u32, _what: u32, value: *mut i32) =>
        value.write(Gl::NONE as i32);
    glDrawBuffers(count: i32, buffers: *const u32) => s.set_draw_buffers(slice(buffers, count as usize));
    glReadBuffer(buffer: u32) => s.set_read_buffer(buffer);
    glReadPixels(x: i32, y: i32, width: i32, height: i32, channels: u32, kind: u32, pixels: *mut u8) =>
        read_pixels(s, [x, y, width, height], Layout { channels, kind }, pixels);
    glBlitFramebuffer(
        x0: i32, y0: i32, x1: i32, y1: i32, to_x0: i32, to_y0: i32, to_x1: i32, to_y1: i32, mask: u32, filter: u32
    ) => s.gl.blit_framebuffer(x0, y0, x1, y1, to_x0, to_y0, to_x1, to_y1, mask, filter);

    glGenRenderbuffers(count: i32, names: *mut u32) =>
        generate(count, names, || s.renderbuffers.add(s.gl.create_renderbuffer()));
    glDeleteRenderbuffers(count: i32, names: *const u32) => for &name in slice(names, count as usize) {
        s.gl.delete_renderbuffer(s.renderbuffers.remove(name).as_ref());
    };
    glBindRenderbuffer(target: u32, name: u32) => s.gl.bind_renderbuffer(target, s.renderbuffers.get(name));
    glRenderbufferStorage(_target: u32, format: u32, width: i32, height: i32) =>
        s.allocate_renderbuffer(0, format, width, height);
    glRenderbufferStorageMultisample(_target: u32, samples: i32, format: u32, width: i32, height: i32) =>
        s.allocate_renderbuffer(samples, format, width, height);
    glGetRenderbufferParameteriv(target: u32, what: u32, value: *mut i32) =>
        value.write(integer(&s.gl.get_renderbuffer_parameter(target, what)));

    glClear(mask: u32) => s.gl.clear(mask);
    glClearColor(red: f32, green: f32, blue: f32, alpha: f32) => s.gl.clear_color(red, green, blue, alpha);
    glClearDepth(depth: f64) => s.gl.clear_depth(depth as f32);
    glClearStencil(stencil: i32) => s.gl.clear_stencil(stencil);
    // glium clears only colour with these.
    glClearBufferfv(buffer: u32, index: i32, color: *const f32) =>
        s.gl.clear_bufferfv_with_f32_array(buffer, index, slice(color, 4));
    glClearBufferiv(buffer: u32, index: i32, color: *const i32) =>
        s.gl.clear_bufferiv_with_i32_array(buffer, index, slice(color, 4));
    glClearBufferuiv(buffer: u32, index: i32, color: *const u32) =>
        s.gl.clear_bufferuiv_with_u32_array(buffer, index, slice(color, 4));
}

table! { programs |s|
    glCreateShader(stage: u32) -> u32 => s.create_shader(stage);
    glDeleteShader(name: u32) => s.delete_shader(name);
    // glium passes one string, which ends with a NUL.
    glShaderSource(name: u32, _count: i32, strings: *const *const c_char, _lengths: *const i32) =>
        s.set_source(name, &text(strings.read()));
    glCompileShader(name: u32) => s.compile_shader(name);
    glGetShaderiv(name: u32, what: u32, value: *mut i32) => value.write(s.shader_parameter(name, what));
    glGetShaderInfoLog(name: u32, capacity: i32, length: *mut i32, log: *mut c_char) =>
        write_text(&s.shader_log(name), capacity, length, log);

    glCreateProgram() -> u32 => s.create_program();
    glDeleteProgram(name: u32) => s.delete_program(name);
    glAttachShader(program: u32, shader: u32) => s.attach_shader(program, shader);
    glLinkProgram(name: u32) => s.link_program(name);
    glUseProgram(name: u32) => s.use_program(name);
    glGetProgramiv(name: u32, what: u32, value: *mut i32) => value.write(s.program_parameter(name, what));
    glGetProgramInfoLog(name: u32, capacity: i32, length: *mut i32, log: *mut c_char) =>
        write_text(&s.program_log(name), capacity, length, log);

    glGetActiveAttrib(
        program: u32, index: u32, capacity: i32, length: *mut i32, count: *mut i32, kind: *mut u32, name: *mut c_char
    ) => write_variable(&s.attributes(program)[index as usize], capacity, length, count, kind, name);
    glGetActiveUniform(
        program: u32, index: u32, capacity: i32, length: *mut i32, count: *mut i32, kind: *mut u32, name: *mut c_char
    ) => write_variable(&s.uniforms(program)[index as usize], capacity, length, count, kind, name);
    glGetAttribLocation(program: u32, name: *const c_char) -> i32 => location_of(s.attributes(program), &text(name));
    glGetUniformLocation(program: u32, name: *const c_char) -> i32 => location_of(s.uniforms(program), &text(name));
    glGetFragDataLocation(program: u32, name: *const c_char) -> i32 => s.output_location(program, &text(name));
    glGetActiveUniformName(program: u32, index: u32, capacity: i32, length: *mut i32, name: *mut c_char) =>
        write_text(s.uniform_name(program, index), capacity, length, name);
    glGetActiveUniformsiv(program: u32, count: i32, indices: *const u32, what: u32, values: *mut i32) =>
        write_all(&s.uniform_parameters(program, slice(indices, count as usize), what), values);
    glGetActiveUniformBlockName(program: u32, block: u32, capacity: i32, length: *mut i32, name: *mut c_char) =>
        write_text(&s.block_name(program, block), capacity, length, name);
    glGetActiveUniformBlockiv(program: u32, block: u32, what: u32, values: *mut i32) =>
        write_all(&s.block_parameter(program, block, what), values);
    glUniformBlockBinding(program: u32, block: u32, binding: u32) => s.bind_uniform_block(program, block, binding);
}

// glium sets one element of an array at a time, so every count is 1.
table! { uniforms |s|
    glUniform1f(at: i32, value: f32) => s.gl.uniform1f(s.location(at), value);
    glUniform1i(at: i32, value: i32) => s.gl.uniform1i(s.location(at), value);
    glUniform1ui(at: i32, value: u32) => s.gl.uniform1ui(s.location(at), value);
    glUniform2fv(at: i32, _count: i32, v: *const f32) => s.gl.uniform2fv_with_f32_array(s.location(at), slice(v, 2));
    glUniform3fv(at: i32, _count: i32, v: *const f32) => s.gl.uniform3fv_with_f32_array(s.location(at), slice(v, 3));
    glUniform4fv(at: i32, _count: i32, v: *const f32) => s.gl.uniform4fv_with_f32_array(s.location(at), slice(v, 4));
    glUniform2iv(at: i32, _count: i32, v: *const i32) => s.gl.uniform2iv_with_i32_array(s.location(at), slice(v, 2));
    glUniform3iv(at: i32, _count: i32, v: *const i32) => s.gl.uniform3iv_with_i32_array(s.location(at), slice(v, 3));
    glUniform4iv(at: i32, _count: i32, v: *const i32) => s.gl.uniform4iv_with_i32_array(s.location(at), slice(v, 4));
    glUniform2uiv(at: i32, _count: i32, v: *const u32) => s.gl.uniform2uiv_with_u32_array(s.location(at), slice(v, 2));
    glUniform3uiv(at: i32, _count: i32, v: *const u32) => s.gl.uniform3uiv_with_u32_array(s.location(at), slice(v, 3));
    glUniform4uiv(at: i32, _count: i32, v: *const u32) => s.gl.uniform4uiv_with_u32_array(s.location(at), slice(v, 4));
    glUniformMatrix2fv(at: i32, _count: i32, transpose: u8, v: *const f32) =>
        s.gl.uniform_matrix2fv_with_f32_array(s.location(at), transpose != 0, slice(v, 4));
    glUniformMatrix3fv(at: i32, _count: i32, transpose: u8, v: *const f32) =>
        s.gl.uniform_matrix3fv_with_f32_array(s.location(at), transpose != 0, slice(v, 9));
    glUniformMatrix4fv(at: i32, _count: i32, transpose: u8, v: *const f32) =>
        s.gl.uniform_matrix4fv_with_f32_array(s.location(at), transpose != 0, slice(v, 16));
}

table! { drawing |s|
    glViewport(x: i32, y: i32, width: i32, height: i32) => s.gl.viewport(x, y, width, height);
    glScissor(x: i32, y: i32, width: i32, height: i32) => s.gl.scissor(x, y, width, height);
    glColorMask(red: u8, green: u8, blue: u8, alpha: u8) =>
        s.gl.color_mask(red != 0, green != 0, blue != 0, alpha != 0);
    glCullFace(face: u32) => s.gl.cull_face(face);
    glLineWidth(width: f32) => s.gl.line_width(width);
    glPolygonOffset(factor: f32, units: f32) => s.gl.polygon_offset(factor, units);
    glDepthFunc(test: u32) => s.gl.depth_func(test);
    glDepthMask(writes: u8) => s.gl.depth_mask(writes != 0);
    glDepthRange(near: f64, far: f64) => s.gl.depth_range(near as f32, far as f32);
    glBlendColor(red: f32, green: f32, blue: f32, alpha: f32) => s.gl.blend_color(red, green, blue, alpha);
    glBlendEquationSeparate(color: u32, alpha: u32) => s.gl.blend_equation_separate(color, alpha);
    glBlendFuncSeparate(source: u32, target: u32, source_alpha: u32, target_alpha: u32) =>
        s.gl.blend_func_separate(source, target, source_alpha, target_alpha);
    glStencilFunc(test: u32, reference: i32, mask: u32) => s.gl.stencil_func(test, reference, mask);
    glStencilFuncSeparate(face: u32, test: u32, reference: i32, mask: u32) =>
        s.gl.stencil_func_separate(face, test, reference, mask);
    glStencilMask(mask: u32) => s.gl.stencil_mask(mask);
    glStencilMaskSeparate(face: u32, mask: u32) => s.gl.stencil_mask_separate(face, mask);
    glStencilOp(fail: u32, depth_fail: u32, pass: u32) => s.gl.stencil_op(fail, depth_fail, pass);
    glStencilOpSeparate(face: u32, fail: u32, depth_fail: u32, pass: u32) =>
        s.gl.stencil_op_separate(face, fail, depth_fail, pass);

    glDrawArrays(mode: u32, first: i32, count: i32) => s.draw(|s| s.gl.draw_arrays(mode, first, count));
    glDrawArraysInstanced(mode: u32, first: i32, count: i32, instances: i32) =>
        s.draw(|s| s.gl.draw_arrays_instanced(mode, first, count, instances));
    glDrawElements(mode: u32, count: i32, kind: u32, offset: *const u8) =>
        s.draw(|s| s.gl.draw_elements_with_i32(mode, count, kind, offset as i32));
    glDrawElementsInstanced(mode: u32, count: i32, kind: u32, offset: *const u8, instances: i32) =>
        s.draw(|s| s.gl.draw_elements_instanced_with_i32(mode, count, kind, offset as i32, instances));
    glDrawElementsBaseVertex(mode: u32, count: i32, kind: u32, offset: *const u8, base: i32) =>
        s.draw(|s| s.draw_from_vertex(mode, count, kind, offset as i32, 1, base));
    glDrawElementsInstancedBaseVertex(mode: u32, count: i32, kind: u32, offset: *const u8, instances: i32, base: i32) =>
        s.draw(|s| s.draw_from_vertex(mode, count, kind, offset as i32, instances, base));
}

unsupported! {
    glBeginConditionalRender(u32, u32);
    glEndConditionalRender();
    glQueryCounter(u32, u32);
    glPointSize(f32);
    glPolygonMode(u32, u32);
    glProvokingVertex(u32);
    glTransformFeedbackVaryings(u32, i32, *const *const c_char, u32);
    glBeginTransformFeedback(u32);
    glEndTransformFeedback();
    glVertexAttribLPointer(u32, i32, u32, i32, *const u8);
    glTexStorage1D(u32, i32, u32, i32);
    glTexImage1D(u32, i32, i32, i32, i32, u32, u32, *const u8);
    glTexSubImage1D(u32, i32, i32, i32, u32, u32, *const u8);
    glTexStorage3DMultisample(u32, i32, u32, i32, i32, i32, u8);
    glCompressedTexImage1D(u32, i32, u32, i32, i32, i32, *const u8);
    glCompressedTexImage2D(u32, i32, u32, i32, i32, i32, i32, *const u8);
    glCompressedTexImage3D(u32, i32, u32, i32, i32, i32, i32, i32, *const u8);
    glCompressedTexSubImage1D(u32, i32, i32, i32, u32, i32, *const u8);
    glCompressedTexSubImage2D(u32, i32, i32, i32, i32, i32, u32, i32, *const u8);
    glCompressedTexSubImage3D(u32, i32, i32, i32, i32, i32, i32, i32, u32, i32, *const u8);
}
