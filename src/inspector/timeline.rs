//! Pausing, stepping and dragging through the session's history.

use std::ops::RangeInclusive;

use egui::{Align, Button, DragValue, Event, Key, Layout, PointerButton, Sense, Ui, pos2, vec2};

use super::Subject;

/// Holds the window's clock. This is not the game's own pause, which is state, and in which ticks go on.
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
        self.steps = self.steps.max(self.is_paused.into());
    }

    pub fn show(&mut self, ui: &mut Ui, subject: &mut Subject) {
        let session = &mut *subject.session;
        let (now, history) = (session.sim().time.tick, session.history());
        let (first, last, mut wanted) = (*history.start(), *history.end(), now);
        let (is_free, mut toggles) = (session.locked.is_none(), false);
        let press = |ui: &mut Ui, symbol: &str, hint: &str, key: Key| {
            let clicks = ui.add(Button::new(symbol).min_size([30.0, 20.0].into())).on_hover_text(hint).clicked();
            u64::from(clicks) + if is_free { ui.input(|input| input.num_presses(key)) as u64 } else { 0 }
        };

        ui.add_space(4.0);
        ui.add_enabled_ui(is_free, |ui| {
            ui.horizontal(|ui| {
                let symbol = if self.is_paused { "▶" } else { "⏸" };
                toggles = press(ui, symbol, "Pause or play (F5)", Key::F5) % 2 == 1;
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
            if let Some(tick) = self.bar(ui, now, history) {
                (wanted, self.is_paused) = (tick, true);
            }
        });
        ui.add_space(2.0);

        if wanted != now && is_free {
            self.is_paused = true;
            session.seek(wanted).unwrap_or_else(|problem| session.sim().report(problem));
        }
        // Last, so that a drag and then the key, within one slow frame, play on.
        self.is_paused ^= toggles;
    }

    /// Gives the tick that the pointer has taken it to. egui's own slider misses a drag that ends within a slow frame.
    fn bar(&mut self, ui: &mut Ui, now: u64, history: RangeInclusive<u64>) -> Option<u64> {
        const KNOB: f32 = 7.0;
        let (area, response) = ui.allocate_exact_size(vec2(ui.available_width(), 20.0), Sense::drag());
        let track = area.shrink2(vec2(KNOB, KNOB));
        let (first, ticks) = (*history.start(), (history.end() - history.start()) as f64);
        let tick_at =
            |x: f32| first + (f64::from((x - track.left()) / track.width()).clamp(0.0, 1.0) * ticks).round() as u64;

        let mut reached = None;
        for event in ui.input(|input| input.events.clone()).into_iter().filter(|_| ui.is_enabled()) {
            match event {
                Event::PointerButton { pos, button: PointerButton::Primary, pressed, .. } => {
                    self.is_dragging = pressed && area.contains(pos);
                    reached = self.is_dragging.then(|| tick_at(pos.x)).or(reached);
                }
                Event::PointerMoved(pos) if self.is_dragging => reached = Some(tick_at(pos.x)),
                _ => {}
            }
        }

        let fraction = reached.unwrap_or(now).saturating_sub(first) as f64 / ticks.max(1.0);
        let knob = pos2(track.left() + track.width() * fraction as f32, track.center().y);
        let (painter, visuals) = (ui.painter(), ui.visuals());
        painter.rect_filled(track, 3.0, visuals.widgets.inactive.bg_fill);
        painter.rect_filled(track.with_max_x(knob.x), 3.0, visuals.selection.bg_fill);
        painter.circle_filled(knob, KNOB, ui.style().interact(&response).fg_stroke.color);
        reached
    }
}
