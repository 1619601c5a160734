//! The tab that lists script errors and other problems.

use egui::{Label, RichText, Ui};

use crate::app::problem_log::ProblemLog;

pub(super) fn show(ui: &mut Ui, log: &mut ProblemLog) {
    if log.entries.is_empty() {
        ui.weak("No script error or warning has been reported.");
    } else if ui.button("Clear").clicked() {
        log.entries.clear();
    }

    for (problem, count) in log.entries.iter().rev() {
        let text = problem.to_string();
        let (headline, details) = text.split_once('\n').unwrap_or((&text, ""));
        let color = if problem.is_error() { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color };
        let title = if *count > 1 { format!("{headline} ({count} times)") } else { headline.to_owned() };
        ui.add(Label::new(RichText::new(title).color(color)).wrap());

        for line in details.lines() {
            // Wrapping quoted source would move the marker from under what it points at.
            let is_quoted = line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|');
            let label = Label::new(RichText::new(line).monospace());
            ui.add(if is_quoted { label.extend() } else { label.wrap() });
        }
        ui.separator();
    }
}
