//! Vertex arrays, and draws with a base vertex, which WebGL lacks.

use web_sys::WebGl2RenderingContext as Gl;

use super::objects::{Attribute, VertexArray};
use super::state::State;

impl State {
    pub fn create_vertex_array(&mut self) -> u32 {
        let object = self.gl.create_vertex_array();
        self.vertex_arrays.add(object.map(|object| VertexArray { object, attributes: Vec::new() }))
    }

    pub fn delete_vertex_array(&mut self, name: u32) {
        self.gl.delete_vertex_array(self.vertex_arrays.remove(name).as_ref().map(|array| &array.object));
    }

    pub fn bind_vertex_array(&mut self, name: u32) {
        self.vertex_array = name;
        self.gl.bind_vertex_array(self.vertex_arrays.get(name).map(|array| &array.object));
    }

    /// `normalized` is `None` if the shader reads integers.
    pub fn set_attribute(
        &mut self,
        index: u32,
        components: i32,
        kind: u32,
        normalized: Option<bool>,
        stride: i32,
        offset: i32,
    ) {
        let buffer = self.buffer_at(Gl::ARRAY_BUFFER);
        let attribute = Attribute { index, components, kind, normalized, stride, offset, buffer };
        self.point_at(attribute, 0);
        if let Some(array) = self.vertex_arrays.get_mut(self.vertex_array) {
            array.attributes.push(attribute);
        }
    }

    /// glium sets an attribute's divisor once, after its pointer.
    pub fn set_divisor(&mut self, index: u32, divisor: u32) {
        self.gl.vertex_attrib_divisor(index, divisor);
        if divisor > 0
            && let Some(array) = self.vertex_arrays.get_mut(self.vertex_array)
        {
            array.attributes.retain(|attribute| attribute.index != index);
        }
    }

    /// Draws as if `base` were added to each index, by moving the attributes along for this one call.
    pub fn draw_from_vertex(&self, mode: u32, count: i32, kind: u32, offset: i32, instances: i32, base: i32) {
        self.start_attributes_at(base);
        self.gl.draw_elements_instanced_with_i32(mode, count, kind, offset, instances);
        self.start_attributes_at(0);
        self.restore_buffer(Gl::ARRAY_BUFFER);
    }

    fn start_attributes_at(&self, vertex: i32) {
        let Some(array) = self.vertex_arrays.get(self.vertex_array) else { return };
        for &attribute in &array.attributes {
            self.gl.bind_buffer(Gl::ARRAY_BUFFER, self.buffers.get(attribute.buffer).map(|buffer| &buffer.object));
            self.point_at(attribute, vertex);
        }
    }

    fn point_at(&self, attribute: Attribute, vertex: i32) {
        let Attribute { index, components, kind, stride, .. } = attribute;
        let offset = attribute.offset + vertex * stride;
        match attribute.normalized {
            Some(normalized) => {
                self.gl.vertex_attrib_pointer_with_i32(index, components, kind, normalized, stride, offset);
            }
            None => self.gl.vertex_attrib_i_pointer_with_i32(index, components, kind, stride, offset),
        }
    }
}
