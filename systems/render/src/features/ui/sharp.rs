//! Keeps labels and buttons' faces sharp while the world is drawn with fewer pixels than the view has.
//!
//! They are left out of the scene, and drawn on the picture once it has been enlarged.

use std::rc::Rc;

use glam::vec2;
use glium::Depth;
use glium::uniforms::EmptyUniforms;

use super::deferred::DeferredSheets;
use super::painter::{Painter, Placement};
use crate::{COLOR, DEPTH, Feature, Frame, Graph, Pass, Result, Shader, Stage, Target};

pub(crate) struct SharpText {
    painter: Rc<Painter>,
    deferred: Rc<DeferredSheets>,
    enlarge: Shader,
}

impl SharpText {
    pub(super) fn new(painter: Rc<Painter>, deferred: Rc<DeferredSheets>) -> Self {
        Self { painter, deferred, enlarge: Shader::fullscreen("enlarge", include_str!("../../shaders/copy.frag")) }
    }
}

impl Feature for SharpText {
    fn name(&self) -> &str {
        "sharp-text"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        // The flag is cleared, so that it does not linger if the feature that sets it is switched off.
        let has_sheets = self.deferred.has_sheets.replace(false);
        // Sheets are drawn in sRGB, so the picture must have been tone mapped.
        if has_sheets && frame.scene_scale() < 1.0 && graph.names().any(|name| name == "tone-map") {
            graph.add("sharp-text", Stage::Enlarge).reads(COLOR).reads(DEPTH).creates(COLOR, Target::ENLARGED);
            self.deferred.has_pass.set(true);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let sheets = self.deferred.sheets.take();
        pass.fullscreen(&self.enlarge, &EmptyUniforms)?;
        pass.set("u_corner", vec2(pass.viewport.left as f32, pass.viewport.bottom as f32));
        pass.define("ON_PICTURE", 1);
        for sheet in &sheets {
            pass.set("u_ignore_depth", sheet.ignore_depth);
            self.painter.draw(pass, &sheet.canvas, Placement::World(sheet.to_world), Depth::default())?;
        }
        Ok(())
    }
}
