//! Finds a scene's drawing problems without showing it.

use tickstone_appearance::SceneSettings;
use tickstone_data::Diagnostic;
use tickstone_sim::Sim;

use crate::{Headless, Preset, Renderer, Result};

/// The features that read files of their own.
const FEATURES_WITH_FILES: [&str; 3] = ["environment", "meshes", "color-grading"];

/// The warnings that the scene's material files, environment and colour table would raise when drawn.
///
/// Materials are compiled by this machine's driver. Where there is none, nothing is found.
pub fn check_scene(sim: &Sim) -> Vec<Diagnostic> {
    let SceneSettings { materials, environment, post_processing, .. } = sim.resource();
    let has_files = !materials.is_empty()
        || environment.as_ref().is_some_and(|environment| environment.file.is_some())
        || post_processing.as_ref().is_some_and(|post| post.color_grading.enabled);
    if !has_files {
        return Vec::new();
    }
    draw_one_pixel(sim).unwrap_or_default()
}

/// Draws the smallest possible picture, which makes the features load their files, and returns their warnings.
fn draw_one_pixel(sim: &Sim) -> Result<Vec<Diagnostic>> {
    let mut renderer = Renderer::new(&Headless::new()?, Preset::Low)?;
    let names: Vec<_> = renderer.features.list().map(|(name, _)| name.to_owned()).collect();
    for name in &names {
        renderer.features.set_enabled(name, FEATURES_WITH_FILES.contains(&name.as_str()))?;
    }
    renderer.draw_image(sim, 1.0, 1, 1)?;
    Ok(renderer.take_diagnostics())
}
