//! Pausing, stepping and dragging through the session's history.

use std::ops::RangeInclusive;

use egui::{Align, Button, DragValue, Event, Key, Layout, PointerButton, Sense, Ui, pos2, vec2};

use super::target::InspectorTarget;

const KNOB_RADIUS: f32 = 7.0;

/// Can stop the window's clock. The game's own pause is another thing: it is state, and ticks go on during it.
#[derive(Default)]
pub(super) struct Timeline {
    is_paused: bool,
    /// Ticks to run although it is paused.
    steps: u32,
    is_dragging: bool,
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
        if self.is_paused && self.steps == 0 {
            self.steps = 1;
        }
    }

    pub fn show(&mut self, ui: &mut Ui, target: &mut InspectorTarget) {
        let now = target.session.sim().time.tick;
        let is_unlocked = target.session.lock_reason.is_none();
        let mut wanted_tick = now;
        let mut toggles_pause = false;

        ui.add_space(4.0);
        ui.add_enabled_ui(is_unlocked, |ui| {
            ui.horizontal(|ui| {
                let symbol = if self.is_paused { "▶" } else { "⏸" };
                toggles_pause = count_presses(ui, symbol, "Pause or play (F5)", Key::F5) % 2 == 1;
                wanted_tick = self.show_stepping(ui, now, target.session.history());
                self.show_status(ui, target);
            });
            if let Some(tick) = self.show_bar(ui, now, target.session.history()) {
                wanted_tick = tick;
                self.is_paused = true;
            }
        });
        ui.add_space(2.0);

        if wanted_tick != now && is_unlocked {
            self.is_paused = true;
            if let Err(problem) = target.session.seek(wanted_tick) {
                target.session.sim().report(problem);
            }
        }
        // This comes last, so that a drag and then the key, within one slow frame, leave the game playing.
        if toggles_pause {
            self.is_paused = !self.is_paused;
        }
    }

    /// The buttons for single steps, and the tick's number. Returns the tick to seek to.
    fn show_stepping(&mut self, ui: &mut Ui, now: u64, history: RangeInclusive<u64>) -> u64 {
        let steps_back = count_presses(ui, "-1", "Step back (F6)", Key::F6);
        let steps_forwards = count_presses(ui, "+1", "Step forwards (F7)", Key::F7);
        if steps_back + steps_forwards > 0 {
            self.is_paused = true;
        }
        // A step forwards may go beyond the history, so it runs a tick instead of seeking.
        self.steps += steps_forwards as u32;

        let mut tick = now;
        ui.label("Tick");
        ui.add(DragValue::new(&mut tick).range(history.clone()).update_while_editing(false));
        tick.saturating_sub(steps_back).max(*history.start())
    }

    fn show_status(&self, ui: &mut Ui, target: &InspectorTarget) {
        let sim = target.session.sim();
        let last_tick = *target.session.history().end();
        ui.label(format!("of {last_tick}    {:.2} s", sim.time.seconds()));

        if let Some(reason) = target.session.lock_reason {
            ui.label(format!("   The game cannot be paused or rewound {reason}."));
        } else if target.takes_commands && sim.time.tick < last_tick {
            ui.weak("   It plays on as before, until an input or an edit replaces the future.");
        }

        if self.is_paused {
            let hash = format!("{:016x}", sim.hash());
            ui.with_layout(Layout::right_to_left(Align::Center), |ui| ui.monospace(hash));
        }
    }

    /// Returns the tick that the pointer has dragged the knob to. It reads the raw events, because egui's own slider
    /// misses a drag that ends within one slow frame.
    fn show_bar(&mut self, ui: &mut Ui, now: u64, history: RangeInclusive<u64>) -> Option<u64> {
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::drag());
        let track = area.shrink2(vec2(KNOB_RADIUS, KNOB_RADIUS));
        let first_tick = *history.start();
        let length = (history.end() - first_tick) as f64;
        let tick_at = |x: f32| {
            let fraction = f64::from((x - track.left()) / track.width()).clamp(0.0, 1.0);
            first_tick + (fraction * length).round() as u64
        };

        let mut dragged_to = None;
        let events = if ui.is_enabled() { ui.input(|input| input.events.clone()) } else { Vec::new() };
        for event in events {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
                    self.is_dragging = pressed && area.contains(pos);
                    if self.is_dragging {
                        dragged_to = Some(tick_at(pos.x));
                    }
                }
                Event::PointerMoved(pos) if self.is_dragging => dragged_to = Some(tick_at(pos.x)),
                _ => {}
            }
        }

        let fraction = dragged_to.unwrap_or(now).saturating_sub(first_tick) as f64 / length.max(1.0);
        let knob = pos2(track.left() + track.width() * fraction as f32, track.center().y);
        let painter = ui.painter();
        painter.rect_filled(track, 3.0, ui.visuals().widgets.inactive.bg_fill);
        painter.rect_filled(track.with_max_x(knob.x), 3.0, ui.visuals().selection.bg_fill);
        painter.circle_filled(knob, KNOB_RADIUS, ui.style().interact(&response).fg_stroke.color);
        dragged_to
    }
}

/// Shows a button, and counts how often it was clicked or its key pressed. A slow frame may hold several presses.
fn count_presses(ui: &mut Ui, symbol: &str, hint: &str, key: Key) -> u64 {
    let is_clicked = ui.add(Button::new(symbol).min_size(vec2(30.0, 20.0))).on_hover_text(hint).clicked();
    let key_presses = if ui.is_enabled() { ui.input(|input| input.num_presses(key)) } else { 0 };
    u64::from(is_clicked) + key_presses as u64
}
