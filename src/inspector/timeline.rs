//! Pausing, stepping and dragging through the session's history.

use egui::{Align, Button, DragValue, Key, Layout, Slider, Ui};

use super::Subject;

/// Holds the window's clock. This is not the game's own pause, which is state, and in which ticks go on.
#[derive(Default)]
pub(super) struct Timeline {
    is_paused: bool,
    /// Ticks to run although it is paused.
    steps: u32,
}

impl Timeline {
    pub fn is_paused(&self) -> bool {
        self.is_paused
    }

    pub fn pause(&mut self) {
        self.is_paused = true;
    }

    /// Takes the ticks that have been asked for one by one.
    pub fn take_steps(&mut self) -> u32 {
        std::mem::take(&mut self.steps)
    }

    pub fn play(&mut self) {
        *self = Self::default();
    }

    pub fn step_if_paused(&mut self) {
        self.steps = self.steps.max(self.is_paused.into());
    }

    pub fn show(&mut self, ui: &mut Ui, subject: &mut Subject) {
        let session = &mut *subject.session;
        let (now, history) = (session.sim().time.tick, session.history());
        let (first, last, mut wanted) = (*history.start(), *history.end(), now);
        let is_free = session.locked.is_none();
        let press = |ui: &mut Ui, symbol: &str, hint: &str, key: Key| {
            let clicks = ui.add(Button::new(symbol).min_size([30.0, 20.0].into())).on_hover_text(hint).clicked();
            u64::from(clicks) + if is_free { ui.input(|input| input.num_presses(key)) as u64 } else { 0 }
        };

        ui.add_space(4.0);
        ui.add_enabled_ui(is_free, |ui| {
            ui.horizontal(|ui| {
                let symbol = if self.is_paused { "▶" } else { "⏸" };
                self.is_paused ^= press(ui, symbol, "Pause or play (F5)", Key::F5) % 2 == 1;
                let back = press(ui, "-1", "Step back (F6)", Key::F6);
                let forwards = press(ui, "+1", "Step forwards (F7)", Key::F7);
                self.is_paused |= back + forwards > 0;
                self.steps += forwards as u32;
                ui.label("Tick");
                ui.add(DragValue::new(&mut wanted).range(first..=last).update_while_editing(false));
                wanted = wanted.saturating_sub(back).max(first);
                ui.label(format!("of {last}    {:.2} s", session.sim().time.seconds()));
                if let Some(reason) = session.locked {
                    ui.label(format!("   The game cannot be paused or rewound {reason}."));
                } else if subject.takes_commands && now < last {
                    ui.weak("   It plays on as before, until an input or an edit replaces the future.");
                }
                if self.is_paused {
                    let hash = format!("{:016x}", session.sim().hash());
                    ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(hash));
                }
            });
            ui.spacing_mut().slider_width = ui.available_width();
            let slider = Slider::new(&mut wanted, first..=last.max(first + 1)).show_value(false).smart_aim(false);
            self.is_paused |= ui.add(slider.trailing_fill(true)).is_pointer_button_down_on();
        });
        ui.add_space(2.0);

        if wanted != now && is_free {
            self.is_paused = true;
            session.seek(wanted).unwrap_or_else(|problem| session.sim().report(problem));
        }
    }
}
