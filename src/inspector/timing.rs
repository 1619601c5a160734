//! The time that each system, script and render pass takes.
#![allow(clippy::disallowed_methods, reason = "the clock only says when to show new figures")]

use std::time::{Duration, Instant};

use egui::{Grid, ProgressBar, Ui};

use super::Subject;
use crate::profile::{Cost, Profile};

/// Figures are means over this long, so that they can be read.
pub(super) const PERIOD: Duration = Duration::from_millis(500);

/// Names, and the mean milliseconds of each.
type Table = Vec<(String, f64)>;

#[derive(Default)]
pub(super) struct Timing {
    /// When this period began, while measuring.
    began: Option<Instant>,
    frames: u32,
    pass_totals: Table,
    frames_per_second: f64,
    systems: Table,
    scripts: Table,
    passes: Table,
}

impl Timing {
    /// Called once a frame. Measuring slows the game, so it is done only while `is_wanted`.
    pub fn measure(&mut self, subject: &mut Subject, is_wanted: bool) {
        let began = match self.began {
            Some(began) if is_wanted => began,
            None if !is_wanted => return,
            _ => return self.begin(subject, is_wanted),
        };
        self.frames += 1;
        for (name, time) in &subject.renderer.statistics().passes {
            match self.pass_totals.iter_mut().find(|(known, _)| known == name) {
                Some((_, total)) => *total += milliseconds(*time),
                None => self.pass_totals.push((name.to_string(), milliseconds(*time))),
            }
        }
        if began.elapsed() < PERIOD {
            return;
        }
        let frames = f64::from(self.frames);
        self.frames_per_second = frames / began.elapsed().as_secs_f64();
        self.passes = self.pass_totals.drain(..).map(|(name, total)| (name, total / frames)).collect();
        // While the timeline is paused, the last figures stay.
        if let Some(profile) = subject.session.profile.take()
            && let Some(ticks) = profile.systems.iter().map(|cost| cost.calls).max()
        {
            let mean = |cost: Cost| (cost.name, milliseconds(cost.time) / ticks as f64);
            self.systems = profile.systems.into_iter().map(mean).collect();
            self.scripts = profile.hooks.into_iter().map(mean).collect();
            self.scripts.sort_by(|a, b| a.0.cmp(&b.0));
        }
        self.begin(subject, true);
    }

    fn begin(&mut self, subject: &mut Subject, is_wanted: bool) {
        (self.began, self.frames) = (is_wanted.then(Instant::now), 0);
        self.pass_totals.clear();
        subject.renderer.time_passes = is_wanted;
        subject.session.profile = is_wanted.then(Profile::default);
    }

    pub fn show(&self, ui: &mut Ui) {
        ui.label(format!("{:.0} frames a second, while measured", self.frames_per_second));
        for (title, unit, table) in [
            ("Systems", "tick", &self.systems),
            ("Scripts", "tick", &self.scripts),
            ("Render passes", "frame", &self.passes),
        ] {
            let total = table.iter().fold(0.0, |total, (_, time)| total + time);
            ui.add_space(6.0);
            ui.strong(format!("{title}: {total:.3} ms a {unit}"));
            Grid::new(title).striped(true).min_row_height(14.0).show(ui, |ui| {
                for (name, time) in table {
                    ui.monospace(format!("{time:>7.3}"));
                    ui.add(
                        ProgressBar::new((time / total.max(f64::EPSILON)) as f32)
                            .desired_width(70.0)
                            .desired_height(8.0)
                            .corner_radius(0),
                    );
                    ui.label(name);
                    ui.end_row();
                }
            });
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
