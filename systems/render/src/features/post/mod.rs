//! Effects on the picture of a view. One that is off declares no pass.

mod bloom;
mod blur;
mod curves;
mod depth_of_field;
mod filters;
mod glow;
mod grading;
mod look_up_table;
mod occlusion;
mod settings;
mod tone_map;
mod vignette;

use crate::{Features, Result};

pub(super) fn add(features: &mut Features) -> Result {
    features.add(occlusion::Occlusion::default())?;
    features.add(depth_of_field::DepthOfField::default())?;
    features.add(glow::Glow::default())?;
    features.add(bloom::Bloom::default())?;
    features.add(vignette::Vignette)?;
    features.add(grading::Grading::default())?;
    features.add(curves::Curves)?;
    features.add(tone_map::ToneMap::default())?;
    for filter in filters::all() {
        features.add(filter)?;
    }
    Ok(())
}
