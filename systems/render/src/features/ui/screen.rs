//! Full-screen GUIs, the caption, and the loading screen with its fade.

use std::rc::Rc;

use glium::{Depth, DepthTest};
use tickstone_ui::Canvas;

use super::painter::{Painter, Placement};
use super::service::ui_for;
use crate::{COLOR, DEPTH, Feature, Frame, Graph, Pass, Result, Stage};

const BACKGROUND: &str = "gui-background";

pub(crate) struct ScreenUi {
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
        if let Some(ui) = ui_for(frame) {
            ui.set_drawn_positions(frame.sim, &|entity| frame.pose(entity).w_axis.truncate());
            self.background = ui.background(frame.sim);
            self.foreground = ui.foreground(frame.sim);
        } else {
            self.background.clear();
            self.foreground.clear();
        }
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
        let is_background = pass.name() == BACKGROUND;
        // Other views, such as mirrors and minimaps, do not see what is on the screen.
        if is_background && *pass.eye() != pass.frame.camera {
            return Ok(());
        }
        let (canvases, place, test) = if is_background {
            (&self.background, Placement::Backdrop, DepthTest::IfLessOrEqual)
        } else {
            (&self.foreground, Placement::Cover, DepthTest::Overwrite)
        };
        for canvas in canvases {
            self.painter.draw(pass, canvas, place, Depth { test, ..Depth::default() })?;
        }
        Ok(())
    }
}
