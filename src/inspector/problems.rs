//! The script errors and other problems reported so far.

use egui::{Label, RichText, Ui};
use tickstone_data::Diagnostic;

const MOST_KEPT: usize = 200;

/// Oldest first, each with the number of times that it came.
#[derive(Default)]
pub(crate) struct Problems(Vec<(Diagnostic, u64)>);

impl Problems {
    pub fn add(&mut self, problem: &Diagnostic) {
        if let Some((_, count)) = self.0.iter_mut().find(|(known, _)| known == problem) {
            *count += 1;
            return;
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_KEPT - 1));
        self.0.push((problem.clone(), 1));
    }

    pub(super) fn len(&self) -> usize {
        self.0.len()
    }

    pub(super) fn show(&mut self, ui: &mut Ui) {
        if self.0.is_empty() {
            ui.weak("No script error or warning has been reported.");
        } else if ui.button("Clear").clicked() {
            self.0.clear();
        }
        for (problem, count) in self.0.iter().rev() {
            let text = problem.to_string();
            let (first, rest) = text.split_once('\n').unwrap_or((&text, ""));
            let color = if problem.is_error() { ui.visuals().error_fg_color } else { ui.visuals().warn_fg_color };
            let title = if *count > 1 { format!("{first} ({count} times)") } else { first.to_owned() };
            ui.add(Label::new(RichText::new(title).color(color)).wrap());
            for line in rest.lines() {
                // Wrapping quoted source would move the marker from under what it points at.
                let is_quoted = line.trim_start_matches(|c: char| c == ' ' || c.is_ascii_digit()).starts_with('|');
                let label = Label::new(RichText::new(line).monospace());
                ui.add(if is_quoted { label.extend() } else { label.wrap() });
            }
            ui.separator();
        }
    }
}
