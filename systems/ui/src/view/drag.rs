//! Drag and drop. Only the drop reaches the simulation.

use glam::Vec2;
use tickstone_sim::Sim;

use super::gesture::Carried;
use super::gui_layout::GuiLayout;
use super::input::Reaction;
use super::presenter::Presenter;
use super::target::Slot;
use crate::activation::Activation;
use crate::canvas::Canvas;
use crate::gui::{Control, DESIGN_SIZE, PlacedControl, paint_control, size_in_design_units};
use crate::rect::Rect;
use crate::theme::InteractionState;

const CARRIED_OPACITY: f32 = 0.85;

impl Presenter {
    /// Starts to carry a control, by a point in its GUI's units.
    pub(super) fn pick_up(&mut self, slot: Slot, held_point: Vec2) {
        let layout = &self.layouts[slot.layout];
        let lifted = &self[slot];
        let mut picture = Vec::new();
        for placed in &layout.placed()[slot.index..lifted.subtree_end] {
            // What clipped it from outside stays behind.
            let clip = if placed.clip == lifted.clip { Rect::EVERYWHERE } else { placed.clip.moved(-held_point) };
            picture.push(PlacedControl { clip, ..placed.moved(-held_point) });
        }
        let screen_size =
            if layout.is_fullscreen() { layout.size } else { size_in_design_units(self.view.size, DESIGN_SIZE) };
        self.carried =
            Some(Carried { key: self.key_at(slot), kind: lifted.control.drag.clone(), picture, screen_size });
    }

    /// Whether a control accepts what is carried. A local control is nothing to the game, so sides do not mix.
    pub(super) fn can_drop_on(&self, layout: &GuiLayout, placed: &PlacedControl) -> bool {
        let Some(carried) = &self.carried else { return false };
        let is_itself = layout.has(&carried.key) && *carried.key.id.name == placed.control.name;
        let accepts = placed.style.enabled && placed.control.accepts.contains(&carried.kind);
        accepts && layout.source.side == carried.key.side && !is_itself
    }

    pub(super) fn pick_drop_target(&self, sim: &Sim) -> Option<Slot> {
        let kind = &self.carried.as_ref()?.kind;
        let slot = self.pick_control(sim, &|placed| placed.control.accepts.contains(kind))?;
        self.can_drop_on(&self.layouts[slot.layout], &self[slot]).then_some(slot)
    }

    /// Lets go of what is carried. Unless `onto` accepts it, nothing happens.
    pub(super) fn drop_carried(&mut self, onto: Option<Slot>) -> Reaction {
        let onto = onto.filter(|&slot| self.can_drop_on(&self.layouts[slot.layout], &self[slot]));
        let (Some(carried), Some(onto)) = (self.carried.take(), onto) else { return Reaction::CONSUMED };
        Reaction::activate(carried.key.side, Activation::Drop(carried.key.id, self.key_at(onto).id))
    }

    /// Ends a drag whose control has gone, or has been shut out.
    pub(super) fn let_go_if_gone(&mut self) {
        if self.carried.as_ref().is_some_and(|carried| !self.is_reachable(&carried.key, Control::is_draggable)) {
            self.carried = None;
        }
    }

    /// Paints what is carried at the pointer, or at the focus if the keys picked it up.
    pub(super) fn paint_carried(&self, sim: &Sim) -> Option<Canvas> {
        let carried = self.carried.as_ref()?;
        let pixel = match self.gesture {
            Some(_) => self.pointer?,
            None => self.pixels_of(sim, self.focused_slot()?)?.center(),
        };
        let place = pixel / self.view.size * carried.screen_size;

        let mut canvas = Canvas::new(carried.screen_size);
        for placed in &carried.picture {
            let moved = placed.moved(place);
            canvas
                .clipped(placed.clip.moved(place), |canvas| paint_control(canvas, &moved, InteractionState::default()));
        }
        canvas.fade_from(0, CARRIED_OPACITY);
        Some(canvas)
    }
}
