//! Finds the level's post-processing settings.

use tickstone_appearance::PostProcessing;

use crate::Frame;

pub(super) fn effects<'a>(frame: &Frame<'a>) -> Option<&'a PostProcessing> {
    frame.scene.post_processing.as_ref()
}

/// The level's effects, unless the player's settings leave out the costly ones.
pub(super) fn costly_effects<'a>(frame: &Frame<'a>) -> Option<&'a PostProcessing> {
    if frame.settings.costly_effects { effects(frame) } else { None }
}
