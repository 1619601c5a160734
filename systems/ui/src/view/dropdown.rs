//! Opens and closes drop-down lists. Only the choice reaches the simulation.

use tickstone_sim::Sim;

use super::input::Reaction;
use super::presenter::Presenter;
use super::target::{ControlKey, Slot, Target};
use crate::activation::Activation;
use crate::gui::OpenDropdown;

impl Presenter {
    /// The index in `layouts` of the GUI that has a list open.
    pub(super) fn open_dropdown(&self) -> Option<usize> {
        self.layouts.iter().position(|layout| layout.arrangement.dropdown.is_some())
    }

    /// Opens a list, with the focus on the option that it stands at.
    pub(super) fn show_options(&mut self, sim: &Sim, slot: Slot) {
        let list = self[slot].control.clone();
        let layout = &mut self.layouts[slot.layout];
        layout.arrangement.open_dropdown(list.name.as_str().into());
        layout.is_stale = true;

        let chosen = if list.chosen().is_some() { list.value as usize } else { 0 };
        let option = layout.key(&OpenDropdown::option_name(chosen));
        self.arrange(sim);
        if self.open_dropdown().is_some() {
            self.focus_control(sim, option);
        }
    }

    /// Closes the open list, and returns which it was.
    pub(super) fn hide_options(&mut self, sim: &Sim) -> Option<ControlKey> {
        let index = self.open_dropdown()?;
        let layout = &mut self.layouts[index];
        let dropdown = layout.arrangement.dropdown.take()?;
        layout.is_stale = true;
        let list = layout.key(&dropdown.name);
        self.arrange(sim);
        Some(list)
    }

    pub(super) fn choose_option(&mut self, sim: &Sim, option: &ControlKey) -> Reaction {
        let (Some(index), Some(list)) = (OpenDropdown::option_index(&option.id.name), self.hide_options(sim)) else {
            return Reaction::CONSUMED;
        };
        // A press of the pointer has taken the focus away, and then it stays away.
        if self.focused.is_some() {
            self.focused = Some(Target::Control(list.clone()));
        }
        Reaction::activate(list.side, Activation::Choose(list.id, index))
    }

    /// Lets nothing but the open options respond. If their list no longer does, it closes that and returns true.
    pub(super) fn confine_to_open_dropdown(&mut self) -> bool {
        let Some(open) = self.open_dropdown() else { return false };
        let layout = &self.layouts[open];
        let list = layout.arrangement.dropdown.as_ref().and_then(|dropdown| self.slot_of(&layout.key(&dropdown.name)));
        if list.is_none() {
            self.layouts[open].arrangement.dropdown = None;
            self.layouts[open].is_stale = true;
            return true;
        }
        for (index, layout) in self.layouts.iter_mut().enumerate() {
            layout.reachable =
                if index == open { layout.arrangement.options_start..layout.placed().len() } else { 0..0 };
        }
        false
    }
}
