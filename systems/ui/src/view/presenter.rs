//! The state behind the [`Ui`](crate::Ui) service: the layouts, and what the player is pointing at.
//!
//! The files `pick`, `focus`, `input` and `paint` add methods to it.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::Vec2;
use hecs::Entity;
use tickstone_sim::Sim;

use super::gui_layout::GuiLayout;
use super::media::MediaCache;
use super::side::{GuiSource, LocalUi};
use super::target::{ControlKey, Target};
use super::viewport::View;
use crate::canvas::Canvas;
use crate::gui::{PlacedControl, lay_out};
use crate::label::Label;
use crate::text::Font;
use crate::theme::InteractionState;

#[derive(Default)]
pub(super) struct Presenter {
    pub view: View,
    pub media: MediaCache,
    pub local: LocalUi,
    /// Every visible GUI: those on meshes, and then the full-screen ones from back to front.
    pub layouts: Vec<GuiLayout>,
    /// By entity, and index among its labels.
    pub labels: BTreeMap<(Entity, usize), PaintedLabel>,
    /// In pixels. It is `None` while the pointer is outside the window.
    pub pointer: Option<Vec2>,
    pub hovered: Option<Target>,
    pub pressed: Option<Target>,
    pub focused: Option<Target>,
    /// The first control of the open menu. When it changes, another menu has opened.
    pub first_menu_control: Option<ControlKey>,
    /// For each axis of the left stick, the side that it is held to: -1, 0 or 1.
    pub stick_sides: [f32; 2],
}

/// A label as it was when last painted, and that picture.
pub(super) struct PaintedLabel {
    pub label: Label,
    pub canvas: Rc<Canvas>,
    /// Held so that the media cache sees that the font is in use, and keeps it.
    pub _font: Rc<Font>,
}

impl Presenter {
    /// Lays out the GUIs that are new or have changed, and drops those that have gone.
    pub fn refresh_layouts(&mut self, sim: &Sim) {
        let mut old_layouts = std::mem::take(&mut self.layouts);
        let files_changed = self.media.refresh(&sim.service());
        if files_changed {
            old_layouts.clear();
            self.labels.clear();
        }

        for GuiSource { side, entity, owner, gui } in self.local.with_shared_guis(sim) {
            // Every edit of a control makes a new root, so the same pointer means the same controls.
            let size = gui.size(self.view.size);
            let unchanged = old_layouts.iter().position(|old| {
                old.side == side && old.entity == entity && Arc::ptr_eq(&old.gui.root, &gui.root) && old.size == size
            });
            let (placed, painted) = match unchanged {
                Some(index) => {
                    let old = old_layouts.swap_remove(index);
                    (old.placed, old.painted)
                }
                None => (lay_out(&gui.root, size, &mut self.media.for_game(sim)), RefCell::default()),
            };
            self.layouts.push(GuiLayout {
                side,
                entity,
                owner,
                gui,
                size,
                reachable: 0..placed.len(),
                placed,
                painted,
            });
        }

        self.confine_to_modal_panels();
    }

    /// The index in `layouts` of the open menu: the frontmost full-screen GUI that shows a modal panel.
    pub fn open_menu(&self) -> Option<usize> {
        self.layouts.iter().rposition(|layout| layout.is_fullscreen() && layout.modal_panel().is_some())
    }

    /// The control and its GUI, if it is in a place where it responds.
    pub fn find_usable(&self, key: &ControlKey) -> Option<(&GuiLayout, &PlacedControl)> {
        let ControlKey { side, id } = key;
        let layout = self
            .layouts
            .iter()
            .find(|layout| (layout.side, layout.entity, layout.gui.row) == (*side, id.entity, id.gui))?;
        let placed = layout.usable_controls().find(|placed| placed.control.name == *id.name)?;
        Some((layout, placed))
    }

    pub fn interaction_state(&self, target: &Target) -> InteractionState {
        InteractionState {
            hovered: self.hovered.as_ref() == Some(target),
            pressed: self.pressed.as_ref() == Some(target),
            focused: self.focused.as_ref() == Some(target),
        }
    }

    /// A modal panel on a mesh confines only its own GUI; one on the screen shuts out all others too.
    fn confine_to_modal_panels(&mut self) {
        let menu = self.open_menu();
        for (index, layout) in self.layouts.iter_mut().enumerate() {
            if menu.is_some_and(|menu| menu != index) {
                layout.reachable = 0..0;
            } else if let Some(modal) = layout.modal_panel() {
                layout.reachable = modal..layout.placed[modal].subtree_end;
            }
        }
    }
}
