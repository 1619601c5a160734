//! The time that each system, script and render pass takes.
#![allow(clippy::disallowed_methods, reason = "the clock only says when to show new figures")]

use std::time::{Duration, Instant};

use egui::{Grid, ProgressBar, Ui};

use super::target::InspectorTarget;
use crate::runtime::profile::{Cost, Profile};

/// Figures are means over this long, so that they can be read.
pub(super) const PERIOD: Duration = Duration::from_millis(500);

/// Names, and the mean milliseconds of each.
type Table = Vec<(String, f64)>;

#[derive(Default)]
pub(super) struct Timing {
    /// When this period began, while measuring.
    began: Option<Instant>,
    frames: u32,
    /// The milliseconds of each render pass in this period so far.
    pass_totals: Table,
    frames_per_second: f64,
    systems: Table,
    scripts: Table,
    local_systems: Table,
    local_scripts: Table,
    passes: Table,
}

impl Timing {
    /// Called once a frame. Measuring slows the game, so it is done only while `is_wanted`.
    pub fn measure(&mut self, target: &mut InspectorTarget, is_wanted: bool) {
        match (self.began, is_wanted) {
            (None, false) => {}
            (None, true) => self.begin_period(target),
            (Some(began), true) => self.add_frame(target, began),
            (Some(_), false) => self.stop(target),
        }
    }

    /// Counts a frame, and at the end of the period works out the means.
    fn add_frame(&mut self, target: &mut InspectorTarget, began: Instant) {
        self.frames += 1;
        for (name, time) in &target.renderer.statistics().passes {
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

        // A system runs once a tick, so its calls count the ticks. While paused there are none, and the last figures
        // stay.
        if let Some(profile) = target.session.profile.take()
            && let Some(ticks) = profile.systems.iter().map(|cost| cost.calls).max()
        {
            let mean = |cost: Cost| (cost.name, milliseconds(cost.time) / ticks as f64);
            self.systems = profile.systems.into_iter().map(mean).collect();
            self.scripts = profile.hooks.into_iter().map(mean).collect();
            self.scripts.sort_by(|a, b| a.0.cmp(&b.0));
        }
        if let Some(profile) = target.session.local_profile.take() {
            let mean = |cost: Cost| (cost.name, milliseconds(cost.time) / frames);
            self.local_systems = profile.systems.into_iter().map(mean).collect();
            self.local_scripts = profile.hooks.into_iter().map(mean).collect();
            self.local_scripts.sort_by(|a, b| a.0.cmp(&b.0));
        }
        self.begin_period(target);
    }

    fn begin_period(&mut self, target: &mut InspectorTarget) {
        self.began = Some(Instant::now());
        self.frames = 0;
        self.pass_totals.clear();
        target.renderer.time_passes = true;
        target.session.profile = Some(Profile::default());
        target.session.local_profile = Some(Profile::default());
    }

    fn stop(&mut self, target: &mut InspectorTarget) {
        self.began = None;
        target.renderer.time_passes = false;
        target.session.profile = None;
        target.session.local_profile = None;
    }

    pub fn show(&self, ui: &mut Ui) {
        ui.label(format!("{:.0} frames a second, while measured", self.frames_per_second));
        show_table(ui, "Systems", "tick", &self.systems);
        show_table(ui, "Scripts", "tick", &self.scripts);
        // Most games of release 1 have neither.
        for (title, table) in [("Local systems", &self.local_systems), ("Local scripts", &self.local_scripts)] {
            if !table.is_empty() {
                show_table(ui, title, "frame", table);
            }
        }
        show_table(ui, "Render passes", "frame", &self.passes);
    }
}

fn show_table(ui: &mut Ui, title: &str, unit: &str, table: &Table) {
    // `sum` would give -0 for an empty table.
    let mut total = 0.0;
    for (_, time) in table {
        total += time;
    }
    ui.add_space(6.0);
    ui.strong(format!("{title}: {total:.3} ms a {unit}"));

    Grid::new(title).striped(true).min_row_height(14.0).show(ui, |ui| {
        for (name, time) in table {
            let share = (time / f64::max(total, f64::EPSILON)) as f32;
            ui.monospace(format!("{time:>7.3}"));
            ui.add(ProgressBar::new(share).desired_width(70.0).desired_height(8.0).corner_radius(0));
            ui.label(name);
            ui.end_row();
        }
    });
}

fn milliseconds(time: Duration) -> f64 {
    time.as_secs_f64() * 1000.0
}
