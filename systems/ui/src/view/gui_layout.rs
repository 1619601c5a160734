//! One GUI, laid out. It is kept until the GUI's controls or its size change.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use glam::Vec2;
use hecs::Entity;

use super::side::Side;
use super::target::{ControlKey, Target};
use crate::canvas::Canvas;
use crate::gui::{ControlId, Gui, GuiMode, PlacedControl};
use crate::rect::Rect;

/// Where a GUI is drawn.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum GuiLayer {
    /// Over the whole picture, behind the scene.
    Background,
    /// On a mesh in the scene.
    World,
    /// Over the whole picture, in front of the scene.
    Foreground,
}

pub(super) struct GuiLayout {
    pub side: Side,
    pub entity: Entity,
    /// The game's entity that it belongs to.
    pub owner: Option<Entity>,
    pub gui: Gui,
    /// In the GUI's own units.
    pub size: Vec2,
    pub placed: Vec<PlacedControl>,
    /// The part of `placed` that no modal panel shuts out.
    pub reachable: Range<usize>,
    pub painted: RefCell<Option<PaintedGui>>,
}

/// A GUI's last picture, and the state of the pointer and the focus that it shows.
pub(super) struct PaintedGui {
    pub canvas: Rc<Canvas>,
    pub hovered: Option<Target>,
    pub pressed: Option<Target>,
    pub focused: Option<Target>,
}

impl GuiLayout {
    pub fn is_fullscreen(&self) -> bool {
        self.gui.mode == GuiMode::Fullscreen
    }

    pub fn layer(&self) -> GuiLayer {
        match self.gui.mode {
            GuiMode::Mesh => GuiLayer::World,
            GuiMode::Fullscreen if self.gui.foreground => GuiLayer::Foreground,
            GuiMode::Fullscreen => GuiLayer::Background,
        }
    }

    pub fn id_of(&self, placed: &PlacedControl) -> ControlKey {
        let id = ControlId { entity: self.entity, gui: self.gui.row, name: placed.control.name.as_str().into() };
        ControlKey { side: self.side, id }
    }

    pub fn find(&self, name: &str) -> Option<&PlacedControl> {
        self.placed.iter().find(|placed| placed.control.name == name)
    }

    /// The controls that respond, back to front.
    pub fn usable_controls(&self) -> impl DoubleEndedIterator<Item = &PlacedControl> {
        let reachable = &self.placed[self.reachable.clone()];
        reachable.iter().filter(|placed| placed.control.is_interactive() && placed.style.enabled)
    }

    /// The frontmost control that responds at `point`, which is in the GUI's own units.
    pub fn target_at(&self, point: Vec2) -> Option<Target> {
        let placed = self.usable_controls().rfind(|placed| placed.rect.contains(point))?;
        Some(Target::Control(self.id_of(placed)))
    }

    /// Converts from the GUI's own units, for a picture of this many pixels.
    pub fn to_pixels(&self, rect: Rect, picture: Vec2) -> Rect {
        Rect { min: rect.min * picture / self.size, max: rect.max * picture / self.size }
    }

    /// The index in `placed` of the frontmost visible modal panel.
    pub fn modal_panel(&self) -> Option<usize> {
        self.placed.iter().rposition(|placed| placed.control.modal)
    }
}
