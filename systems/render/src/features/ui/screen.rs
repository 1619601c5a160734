//! Full-screen GUIs, the caption, and the loading screen with its fade.

use std::rc::Rc;

use glium::{Depth, DepthTest};
use tickstone_ui::Canvas;

use super::painter::{Painter, Placement};
use crate::{COLOR, DEPTH, Feature, Frame, Graph, Pass, Result, Stage};

const BACKGROUND: &str = "gui-background";

pub(in crate::features) struct ScreenUi {
    painter: Rc<Painter>,
    background: Vec<Rc<Canvas>>,
    foreground: Vec<Rc<Canvas>>,
}

impl ScreenUi {
    pub(super) fn new(painter: Rc<Painter>) -> Self {
        Self { painter, background: Vec::new(), foreground: Vec::new() }
    }
}

impl Feature for ScreenUi {
    fn name(&self) -> &str {
        "gui"
    }

    fn update(&mut self, frame: &mut Frame) -> Result {
        let canvases = super::ui_for(frame).map(|ui| (ui.background(frame.sim), ui.foreground(frame.sim)));
        (self.background, self.foreground) = canvases.unwrap_or_default();
        self.painter.sweep();
        Ok(())
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        if !self.background.is_empty() {
            graph.add(BACKGROUND, Stage::Sky).draws_on(COLOR).draws_on(DEPTH);
        }
        if !self.foreground.is_empty() {
            graph.add("gui", Stage::Overlay);
        }
    }

    fn execute(&mut self, pass: &mut Pass) -> Result {
        let (canvases, place, test) = match pass.name() {
            // Mirrors and minimaps do not see what is on the screen.
            BACKGROUND if *pass.eye() != pass.frame.camera => return Ok(()),
            BACKGROUND => (&self.background, Placement::Backdrop, DepthTest::IfLessOrEqual),
            _ => (&self.foreground, Placement::Cover, DepthTest::Overwrite),
        };
        canvases
            .iter()
            .try_for_each(|canvas| self.painter.draw(pass, canvas, place, Depth { test, ..Depth::default() }))
    }
}
