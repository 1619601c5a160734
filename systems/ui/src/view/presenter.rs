//! The state behind the [`Ui`](crate::Ui) service: the layouts, and what the player is doing with them.
//!
//! Most files of this folder add methods to it, each for one job.

use std::collections::{BTreeMap, VecDeque};
use std::ops::Index;
use std::rc::Rc;

use glam::Vec2;
use hecs::Entity;
use tickstone_sim::Sim;

use super::edited_field::EditedField;
use super::following::{DrawnPositions, Locator};
use super::gesture::{Attention, Carried, Gesture};
use super::gui_layout::GuiLayout;
use super::media::MediaCache;
use super::side::{LocalUi, seconds_of};
use super::target::{ControlKey, Slot, Target};
use super::viewport::View;
use crate::canvas::Canvas;
use crate::field::{Clipboard, Modifiers};
use crate::gui::PlacedControl;
use crate::label::Label;
use crate::text::Font;

/// After a longer gap between frames, whatever is held goes on as if only this many seconds had passed.
const MAX_FRAME_SECONDS: f64 = 0.1;

#[derive(Default)]
pub(super) struct Presenter {
    pub view: View,
    /// The other parts of a split screen, later ones on top.
    pub further_views: Vec<View>,
    pub drawn: DrawnPositions,
    pub media: MediaCache,
    pub local: LocalUi,
    /// Every visible GUI: those on meshes, and then the full-screen ones from back to front.
    pub layouts: Vec<GuiLayout>,
    pub labels: PaintedLabels,
    /// Those of the player's own `Sim`.
    pub local_labels: PaintedLabels,
    /// By the player's own ticks, or else the game's. So it also runs with no window.
    pub seconds: f64,

    /// In pixels. It is `None` while the pointer is outside the window.
    pub pointer: Option<Vec2>,
    pub hovered: Option<Target>,
    pub pressed: Option<Target>,
    pub gesture: Option<Gesture>,
    pub carried: Option<Carried>,
    pub attention: Attention,

    pub focused: Option<Target>,
    /// The first control of the open menu. When it changes, another menu has opened.
    pub first_menu_control: Option<ControlKey>,
    /// For each axis of the left stick, the side that it is held to: -1, 0 or 1.
    pub stick_sides: [f32; 2],
    pub right_stick: Vec2,

    /// Set while a text field has the focus.
    pub edited: Option<EditedField>,
    pub modifiers: Modifiers,
    pub clipboard: Box<dyn Clipboard>,
}

/// By entity, and index among its labels.
pub(super) type PaintedLabels = BTreeMap<(Entity, usize), PaintedLabel>;

/// A label as it was when last painted, and that picture.
pub(super) struct PaintedLabel {
    pub label: Label,
    pub canvas: Rc<Canvas>,
    /// Held so that the media cache sees that the font is in use, and keeps it.
    pub _font: Rc<Font>,
}

impl Index<Slot> for Presenter {
    type Output = PlacedControl;

    fn index(&self, slot: Slot) -> &PlacedControl {
        &self.layouts[slot.layout].placed()[slot.index]
    }
}

impl Presenter {
    /// Catches up with the game and the clock.
    pub fn refresh(&mut self, sim: &Sim) {
        self.refresh_layouts(sim);
        self.update_focus(sim);
        self.fulfil_requests(sim);
        self.let_go_if_gone();

        let now = self.local.seconds.unwrap_or_else(|| seconds_of(sim));
        let elapsed = (now - std::mem::replace(&mut self.seconds, now)).min(MAX_FRAME_SECONDS) as f32;
        if elapsed > 0.0 {
            self.scroll_with_stick(sim, elapsed);
            self.scroll_while_carrying(sim, elapsed);
        }
        self.update_edited_field();
    }

    /// Arranges the GUIs that are marked as stale. Every [`Slot`] of those is void afterwards.
    pub fn arrange(&mut self, sim: &Sim) {
        let locator = Locator { game: sim, view: &self.view, drawn: &self.drawn };
        for layout in &mut self.layouts {
            if layout.is_stale {
                layout.arrange(&mut self.media.for_game(sim), locator);
            }
        }
        self.confine_to_modal_panels();
        if self.confine_to_open_dropdown() {
            self.arrange(sim);
        }
    }

    /// The index in `layouts` of the open menu: the frontmost full-screen GUI that shows a modal panel.
    pub fn open_menu(&self) -> Option<usize> {
        self.layouts.iter().rposition(|layout| layout.is_fullscreen() && layout.modal_panel.is_some())
    }

    /// Whether a menu or a drop-down list is open, and so takes the keys and the clicks.
    pub fn is_in_menu(&self) -> bool {
        self.open_menu().is_some() || self.open_dropdown().is_some()
    }

    /// Where a control is, if it is laid out, is enabled, and no modal panel shuts it out.
    pub fn slot_of(&self, key: &ControlKey) -> Option<Slot> {
        for (layout, gui) in self.layouts.iter().enumerate().filter(|(_, gui)| gui.has(key)) {
            if let Some((index, _)) = gui.reachable_controls().find(|(_, placed)| placed.control.name == *key.id.name) {
                return Some(Slot { layout, index });
            }
        }
        None
    }

    pub fn key_at(&self, slot: Slot) -> ControlKey {
        self.layouts[slot.layout].key(&self[slot].control.name)
    }

    pub fn focused_slot(&self) -> Option<Slot> {
        self.slot_of(self.focused.as_ref()?.as_control()?)
    }

    /// Takes in the GUIs that are new or have changed, and drops those that have gone.
    fn refresh_layouts(&mut self, sim: &Sim) {
        if self.media.refresh(&sim.service()) {
            self.labels.clear();
            self.local_labels.clear();
            for layout in &mut self.layouts {
                layout.arrangement.forget_layouts();
                layout.is_stale = true;
            }
        }

        // Both lists are in the same order, so the search for a GUI mostly ends at the first that is left.
        let mut old_layouts = VecDeque::from(std::mem::take(&mut self.layouts));
        let locator = Locator { game: sim, view: &self.view, drawn: &self.drawn };
        for source in self.local.with_shared_guis(sim) {
            let old = old_layouts.iter().position(|old| old.source.is_same_gui(&source));
            let old = old.and_then(|index| old_layouts.remove(index));
            let mut layout = old.unwrap_or_else(|| GuiLayout::new(source.clone()));
            layout.update(source, locator);
            self.layouts.push(layout);
        }
        self.arrange(sim);
    }

    /// A modal panel on a mesh confines only its own GUI; one on the screen shuts out all others too.
    fn confine_to_modal_panels(&mut self) {
        let menu = self.open_menu();
        for (index, layout) in self.layouts.iter_mut().enumerate() {
            layout.reachable = match layout.modal_panel {
                _ if menu.is_some_and(|menu| menu != index) => 0..0,
                Some(modal) => modal..layout.placed()[modal].subtree_end,
                None => 0..layout.arrangement.options_start,
            };
        }
    }
}
