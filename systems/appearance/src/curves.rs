//! The post effect that adjusts shadows, midtones and highlights separately.

use serde::{Deserialize, Serialize};

/// Tints, saturation and exposure by brightness.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ColorCurves {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// The tint of the whole picture, in degrees.
    pub global_hue: f32,
    /// The strength of that tint, -100 to 100.
    pub global_density: f32,
    /// The saturation of the whole picture, -100 to 100.
    pub global_saturation: f32,
    /// The brightness of the whole picture, -100 to 100.
    pub global_exposure: f32,
    /// The tint of bright areas, in degrees.
    pub highlights_hue: f32,
    /// The strength of that tint, -100 to 100.
    pub highlights_density: f32,
    /// The saturation of bright areas, -100 to 100.
    pub highlights_saturation: f32,
    /// The brightness of bright areas, -100 to 100.
    pub highlights_exposure: f32,
    /// The tint of middle tones, in degrees.
    pub midtones_hue: f32,
    /// The strength of that tint, -100 to 100.
    pub midtones_density: f32,
    /// The saturation of middle tones, -100 to 100.
    pub midtones_saturation: f32,
    /// The brightness of middle tones, -100 to 100.
    pub midtones_exposure: f32,
    /// The tint of dark areas, in degrees.
    pub shadows_hue: f32,
    /// The strength of that tint, -100 to 100.
    pub shadows_density: f32,
    /// The saturation of dark areas, -100 to 100.
    pub shadows_saturation: f32,
    /// The brightness of dark areas, -100 to 100.
    pub shadows_exposure: f32,
}

impl Default for ColorCurves {
    fn default() -> Self {
        Self {
            enabled: false,
            global_hue: 30.0,
            global_density: 0.0,
            global_saturation: 0.0,
            global_exposure: 0.0,
            highlights_hue: 30.0,
            highlights_density: 0.0,
            highlights_saturation: 0.0,
            highlights_exposure: 0.0,
            midtones_hue: 30.0,
            midtones_density: 0.0,
            midtones_saturation: 0.0,
            midtones_exposure: 0.0,
            shadows_hue: 30.0,
            shadows_density: 0.0,
            shadows_saturation: 0.0,
            shadows_exposure: 0.0,
        }
    }
}
