//! Effects on the picture of a view. One that is off declares no pass.

mod curves;
mod depth_of_field;
mod filters;
mod grading;
mod halo;
mod look_up_table;
mod occlusion;
mod tone_map;

use tickstone_appearance::PostProcessing;

use look_up_table::LookUpTable;
use crate::{Features, Frame, Result};

pub(super) fn add(features: &mut Features) -> Result {
    features.add(occlusion::Occlusion::default())?;
    features.add(depth_of_field::DepthOfField::default())?;
    features.add(halo::Glow::default())?;
    features.add(halo::Bloom::default())?;
    features.add(tone_map::Vignette)?;
    features.add(grading::Grading::default())?;
    features.add(curves::Curves)?;
    features.add(tone_map::ToneMap::default())?;
    filters::all().into_iter().try_for_each(|filter| features.add(filter))
}

fn effects<'a>(frame: &Frame<'a>) -> Option<&'a PostProcessing> {
    frame.scene.post_processing.as_ref()
}

/// The level's effects, unless the player's machine has no time for the costly ones.
fn costly_effects<'a>(frame: &Frame<'a>) -> Option<&'a PostProcessing> {
    effects(frame).filter(|_| frame.settings.costly_effects)
}
