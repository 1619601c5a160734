//! Applying a journalled change to an action.

use glam::Vec2;
use tickstone_data::Diagnostic;

use super::state::ActionState;
use super::{ActionEvent, ActionKind, ActionPhase, InputChange, MAX_ACTION_VALUE, MAX_PLAYERS};
use crate::Sim;

impl Sim {
    pub(crate) fn apply_input(&mut self, change: &InputChange) {
        let &InputChange { player, value, .. } = change;
        let Some((index, map, action)) = self.input.find(None, &change.action) else {
            self.input.note_unknown(&change.action);
            return;
        };
        let before = self.input.state(player, index);
        // The change may come from a file or another machine, so nothing in it is trusted.
        if player >= MAX_PLAYERS || !value.is_finite() {
            return;
        }
        if value == before.value || !self.input.is_map_enabled(&map.name) {
            return;
        }

        self.warn_if_network_clamps(&action.name, value);

        let pressed = action.is_pressed_at(value);
        let started = pressed && !before.pressed;
        let canceled = before.pressed && !pressed;
        let (has_edges, performed) = match action.kind {
            ActionKind::Button => (true, started),
            ActionKind::Value => (true, pressed),
            ActionKind::PassThrough => (false, true),
        };
        let event = ActionEvent {
            player,
            map: map.name.clone(),
            action: action.name.clone(),
            phase: ActionPhase::Started,
            value,
        };

        // The edges add up, so that a press and a release within one tick both show.
        let after = ActionState {
            value,
            pressed,
            just_pressed: before.just_pressed || started,
            just_released: before.just_released || canceled,
            performed: before.performed || performed,
        };
        self.input.set_state(player, index, after);

        if has_edges && started {
            self.emit(ActionEvent { phase: ActionPhase::Started, ..event.clone() });
        }
        if performed {
            self.emit(ActionEvent { phase: ActionPhase::Performed, ..event.clone() });
        }
        if has_edges && canceled {
            self.emit(ActionEvent { phase: ActionPhase::Canceled, ..event });
        }
    }

    /// A game on one machine keeps such a value, but warns too, so that it holds no surprise for network play.
    #[doc(hidden)]
    pub fn warn_if_network_clamps(&self, action: &str, value: Vec2) {
        // The player's side has a copy of each action, and one warning is enough.
        if value.abs().max_element() > MAX_ACTION_VALUE && !self.registry.is_local() {
            let problem =
                format!("the action \"{action}\" has a value beyond ±{MAX_ACTION_VALUE}, which network play clamps");
            let help = "scale it down, or send it in a player command, which keeps exact values";
            self.report_once(Diagnostic::warning(problem).help(help));
        }
    }

    pub(crate) fn report_unknown_actions(&mut self) {
        for name in self.input.unknown.take() {
            self.report_once(self.input.unknown_action(&name));
        }
    }
}
