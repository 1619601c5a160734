//! The built-in features.

mod atmosphere;
mod background;
mod environment;
mod fog;
mod lights;
mod lines;
mod meshes;
mod particles;
mod post;
mod probes;
mod scene;
mod shadows;
mod ui;
mod voxels;

use crate::{Features, Result};

/// The order matters: items of earlier features are drawn first, and so are their passes within a stage.
pub(crate) fn add_built_in(features: &mut Features) -> Result {
    features.add(environment::Environment::default())?;
    features.add(atmosphere::Atmosphere::default())?;
    features.add(probes::Probes::default())?;
    features.add(shadows::Shadows::default())?;
    features.add(lights::Lights::default())?;
    features.add(fog::Fog)?;
    features.add(scene::Scene)?;
    features.add(voxels::RegionSky::default())?;
    features.add(voxels::VoxelChunks::default())?;
    let (world_ui, screen_ui, sharp_text) = ui::features();
    features.add(world_ui)?;
    features.add(meshes::Meshes::default())?;
    features.add(particles::Particles::default())?;
    features.add(screen_ui)?;
    post::add(features)?;
    features.add(lines::Lines::default())?;
    features.add(sharp_text)
}
