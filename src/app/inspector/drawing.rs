//! The renderer's switches and counts. None of them touches the game.

use egui::{Grid, Ui};
use tickstone_data::Value;
use tickstone_render::{Lighting, ParallelEyes, Renderer};

pub(super) fn show(ui: &mut Ui, renderer: &mut Renderer) {
    let settings = &mut renderer.settings;
    ui.strong("Show");
    ui.checkbox(&mut settings.cluster_heat_map, "Cluster heat map");
    ui.checkbox(&mut settings.wireframes, "Collider wireframes");
    let mut is_stereo = renderer.views.is_stereo();
    if ui.checkbox(&mut is_stereo, "Stereo").changed() {
        if is_stereo {
            renderer.views.enter_stereo(ParallelEyes::default());
        } else {
            renderer.views.exit_stereo();
        }
    }

    heading(ui, "Quality");
    let mut all_lights = settings.lighting == Lighting::All;
    if ui.checkbox(&mut all_lights, "Every light for every pixel").changed() {
        settings.lighting = if all_lights { Lighting::All } else { Lighting::Auto };
    }
    ui.checkbox(&mut settings.culling, "Culling");
    ui.checkbox(&mut settings.simple_shading, "Simple shading");
    ui.checkbox(&mut settings.costly_effects, "Costly effects");

    heading(ui, "Features");
    show_features(ui, renderer);

    heading(ui, "The last frame");
    show_statistics(ui, renderer);
}

/// A checkbox for each feature, in two columns.
fn show_features(ui: &mut Ui, renderer: &mut Renderer) {
    let features: Vec<_> = renderer.features.list().map(|(name, is_on)| (name.to_owned(), is_on)).collect();
    Grid::new("features").show(ui, |ui| {
        for (index, (name, mut is_on)) in features.into_iter().enumerate() {
            if ui.checkbox(&mut is_on, &name).changed() {
                renderer.features.set_enabled(&name, is_on).expect("the name comes from the list");
            }
            if index % 2 == 1 {
                ui.end_row();
            }
        }
    });
}

fn show_statistics(ui: &mut Ui, renderer: &Renderer) {
    let statistics = Value::of(renderer.statistics()).unwrap_or_default();
    Grid::new("counts").striped(true).min_row_height(14.0).show(ui, |ui| {
        let Some(fields) = statistics.as_map() else { return };
        for (name, value) in fields {
            let text = match value {
                Value::Map(_) => continue,
                Value::Text(text) => text.to_string(),
                other => other.to_string(),
            };
            ui.label(name.replace('_', " "));
            ui.label(text);
            ui.end_row();
        }
    });
    if let Some(summary) = renderer.shadow_summary() {
        ui.collapsing("Shadow casters", |ui| ui.label(summary.to_string()));
    }
}

fn heading(ui: &mut Ui, title: &str) {
    ui.add_space(6.0);
    ui.strong(title);
}
