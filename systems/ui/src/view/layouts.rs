//! Keeps each GUI's layout until its controls or its size change.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;
use hecs::Entity;
use tickstone_appearance::is_visible;
use tickstone_sim::Sim;

use super::media::GameMedia;
use super::{Presenter, Target};
use crate::gui::{Attention, Placed, lay_out, living_guis, paint};
use crate::{Canvas, ControlId, Gui, GuiMode, Rect};

pub(super) struct Layout {
    pub entity: Entity,
    pub gui: Gui,
    /// In the GUI's own units.
    pub size: Vec2,
    pub placed: Vec<Placed>,
    /// The part of `placed` that no modal panel shuts out.
    pub reachable: Range<usize>,
    painted: RefCell<Option<Painted>>,
}

/// The hovered, pressed and focused targets that a GUI was last painted for, and that picture.
type Painted = ([Option<Target>; 3], Rc<Canvas>);

impl Layout {
    pub fn is_on_screen(&self) -> bool {
        self.gui.mode == GuiMode::Fullscreen
    }

    pub fn id_of(&self, placed: &Placed) -> ControlId {
        ControlId { entity: self.entity, gui: self.gui.row, name: placed.control.name.as_str().into() }
    }

    pub fn find(&self, name: &str) -> Option<&Placed> {
        self.placed.iter().find(|placed| placed.control.name == name)
    }

    /// The controls that respond, back to front.
    pub fn usable(&self) -> impl DoubleEndedIterator<Item = &Placed> {
        self.placed[self.reachable.clone()]
            .iter()
            .filter(|placed| placed.control.is_interactive() && placed.style.enabled)
    }

    pub fn to_pixels(&self, rect: Rect, picture: Vec2) -> Rect {
        Rect { min: rect.min * picture / self.size, max: rect.max * picture / self.size }
    }

    /// The frontmost visible modal panel.
    fn modal(&self) -> Option<usize> {
        self.placed.iter().rposition(|placed| placed.control.modal)
    }
}

impl Presenter {
    pub(super) fn refresh_layouts(&mut self, sim: &Sim) {
        let mut old = std::mem::take(&mut self.layouts);
        if self.media.refresh(&sim.service()) {
            old.clear();
            self.labels.clear();
        }
        for (entity, gui) in living_guis(sim, None).into_iter().filter(|&(entity, _)| is_visible(&sim.world, entity)) {
            let size = gui.size(self.view.size);
            let same = old.iter().position(|layout| {
                layout.entity == entity && Arc::ptr_eq(&layout.gui.root, &gui.root) && layout.size == size
            });
            let (placed, painted) = match same.map(|index| old.swap_remove(index)) {
                Some(old) => (old.placed, old.painted),
                None => (lay_out(&gui.root, size, &mut GameMedia(&mut self.media, sim)), RefCell::default()),
            };
            self.layouts.push(Layout { entity, gui, size, reachable: 0..placed.len(), placed, painted });
        }
        self.layouts.sort_by_key(|layout| (layout.is_on_screen(), layout.gui.foreground));

        // A modal panel on a mesh confines only its own GUI; one on the screen shuts out all others.
        let menu = self.menu_layout();
        for (index, layout) in self.layouts.iter_mut().enumerate() {
            if menu.is_some_and(|menu| menu != index) {
                layout.reachable = 0..0;
            } else if let Some(modal) = layout.modal() {
                layout.reachable = modal..layout.placed[modal].end;
            }
        }
    }

    /// The index of the frontmost layout that has a modal panel on the screen.
    pub(super) fn menu_layout(&self) -> Option<usize> {
        self.layouts.iter().rposition(|layout| layout.is_on_screen() && layout.modal().is_some())
    }

    /// The control, if it is in a place where it responds.
    pub(super) fn usable(&self, id: &ControlId) -> Option<(&Layout, &Placed)> {
        let layout = self.layouts.iter().find(|layout| layout.entity == id.entity && layout.gui.row == id.gui)?;
        Some((layout, layout.usable().find(|placed| placed.control.name == *id.name)?))
    }

    pub(super) fn paint_screens(&self, foreground: bool) -> Vec<Rc<Canvas>> {
        let layouts = self.layouts.iter().filter(|layout| layout.is_on_screen() && layout.gui.foreground == foreground);
        layouts.map(|layout| self.paint(layout)).collect()
    }

    pub(super) fn paint(&self, layout: &Layout) -> Rc<Canvas> {
        let targets = [&self.hovered, &self.pressed, &self.focused].map(Clone::clone);
        if let Some((_, canvas)) = layout.painted.borrow().as_ref().filter(|(painted_for, _)| *painted_for == targets) {
            return canvas.clone();
        }
        let mut canvas = Canvas::new(layout.size);
        for placed in &layout.placed {
            let attention = || self.attention(&Target::Control(layout.id_of(placed)));
            paint(
                &mut canvas,
                placed,
                if placed.control.is_interactive() { attention() } else { Attention::default() },
            );
        }
        layout.painted.borrow_mut().insert((targets, Rc::new(canvas))).1.clone()
    }
}
