//! Debug lines: those that the simulation drew, and those that were added to this frame.

use glam::vec2;
use glium::index::{NoIndices, PrimitiveType};
use glium::{DrawParameters, VertexBuffer};

use crate::debug_line::LineEnd;
use crate::{COLOR, DEPTH, Feature, Frame, Graph, PREMULTIPLIED, Pass, Result, Shader, Stage, UniformSet};

pub(super) struct Lines {
    shader: Shader,
    ends: Option<VertexBuffer<LineEnd>>,
}

impl Default for Lines {
    fn default() -> Self {
        let shader = Shader::new("lines", include_str!("../shaders/lines.vert"), include_str!("../shaders/lines.frag"));
        Self { shader, ends: None }
    }
}

impl Feature for Lines {
    fn name(&self) -> &str {
        "debug-lines"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        for (_, sim) in frame.sims() {
            sim.debug_lines(|from, to, color| frame.line(from, to, color));
        }
        if frame.lines.is_empty() {
            self.ends = None;
        } else {
            self.ends = Some(VertexBuffer::new(frame.gpu, &frame.lines)?);
        }
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if self.ends.is_some() {
            graph.add("debug-lines", Stage::Display).reads(DEPTH).draws_on(COLOR);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let Some(ends) = &self.ends else { return Ok(()) };
        let corner = vec2(pass.viewport.left as f32, pass.viewport.bottom as f32);
        let uniforms = UniformSet::new().with("u_corner", corner);
        let parameters = DrawParameters { blend: PREMULTIPLIED, ..DrawParameters::default() };
        pass.draw(&self.shader, ends, NoIndices(PrimitiveType::LinesList), &uniforms, &parameters)
    }
}
