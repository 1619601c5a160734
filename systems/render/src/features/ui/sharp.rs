//! Keeps labels and buttons' faces sharp while the world is drawn with fewer pixels than the view has.
//!
//! They are held back from the scene, and drawn on the picture once it has been enlarged.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use glam::{Mat4, Vec3, vec2};
use glium::Depth;
use glium::uniforms::EmptyUniforms;
use tickstone_assets::Bounds;
use tickstone_ui::{Canvas, Sheet};

use super::painter::{Painter, Placement};
use crate::{COLOR, DEPTH, Feature, Frame, Graph, Pass, Phase, Result, Shader, Stage, Target};

struct Held {
    canvas: Rc<Canvas>,
    to_world: Mat4,
    ignore_depth: bool,
}

/// The sheets that wait for the picture of the eye being drawn.
#[derive(Default)]
pub(super) struct Waiting {
    /// Whether this frame has any sheets, and whether it has a pass that will draw those which are held.
    has_sheets: Cell<bool>,
    has_pass: Cell<bool>,
    /// Far ones first.
    held: RefCell<Vec<Held>>,
}

impl Waiting {
    pub fn start_frame(&self, has_sheets: bool) {
        self.has_sheets.set(has_sheets);
        self.has_pass.set(false);
        self.held.take();
    }

    /// Takes a sheet that `pass` is about to draw, unless it must be drawn in its turn. Returns whether it did.
    pub fn hold(&self, pass: &Pass, sheet: &Sheet, to_world: Mat4) -> bool {
        let middle = to_world.transform_point3(sheet.canvas.bounds().center().extend(0.0));
        let can_wait =
            self.has_pass.get() && pass.name() == "transparent" && !pass.capturing && !is_veiled(pass, middle);
        if can_wait {
            let (canvas, ignore_depth) = (sheet.canvas.clone(), sheet.ignore_depth);
            self.held.borrow_mut().push(Held { canvas, to_world, ignore_depth });
        }
        can_wait
    }
}

/// Whether something that the scene's depth knows nothing of may lie between the eye and `point`.
fn is_veiled(pass: &Pass, point: Vec3) -> bool {
    let (eye, visible) = (pass.eye(), &pass.view.visible);
    let ahead = (point - eye.position()).dot(eye.forward());
    let from = if eye.is_orthographic() { point - eye.forward() * ahead } else { eye.position() };
    let is_crossed = |Bounds { min, max }| {
        let (a, b) = ((min - from) / (point - from), (max - from) / (point - from));
        a.min(b).max_element().max(0.0) <= a.max(b).min_element().min(1.0)
    };
    let solid = pass.view.list(0, Phase::Opaque).len();
    visible[solid..].iter().map(|listed| &pass.frame.items[listed.item]).any(|item| {
        let is_sheet = item.transparent && pass.features.entries[item.feature].name == super::WORLD_UI;
        (item.drawing.group > 0 || !is_sheet) && is_crossed(item.bounds)
    })
}

pub(in crate::features) struct SharpText {
    painter: Rc<Painter>,
    waiting: Rc<Waiting>,
    enlarge: Shader,
}

impl SharpText {
    pub(super) fn new(painter: Rc<Painter>, waiting: Rc<Waiting>) -> Self {
        Self { painter, waiting, enlarge: Shader::fullscreen("enlarge", include_str!("../../shaders/copy.frag")) }
    }
}

impl Feature for SharpText {
    fn name(&self) -> &str {
        "sharp-text"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        if self.waiting.has_sheets.take() && frame.scene_scale() < 1.0 && graph.names().any(|name| name == "tone-map") {
            graph.add("sharp-text", Stage::Enlarge).reads(COLOR).reads(DEPTH).creates(COLOR, Target::ENLARGED);
            self.waiting.has_pass.set(true);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let sheets = self.waiting.held.take();
        pass.fullscreen(&self.enlarge, &EmptyUniforms)?;
        pass.set("u_corner", vec2(pass.viewport.left as f32, pass.viewport.bottom as f32));
        pass.define("ON_PICTURE", 1);
        sheets.iter().try_for_each(|sheet| {
            pass.set("u_ignore_depth", sheet.ignore_depth);
            self.painter.draw(pass, &sheet.canvas, Placement::World(sheet.to_world), Depth::default())
        })
    }
}
