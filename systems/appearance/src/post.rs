//! The settings of post-processing effects.

use serde::{Deserialize, Serialize};

use crate::builders::with_fields;
use crate::curves::ColorCurves;
use crate::quality::Quality;

/// The curve that maps light to the display's range.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ToneMapping {
    /// A plain exponential curve.
    Standard,
    /// The filmic ACES curve.
    #[default]
    Aces,
    /// Khronos's curve, which keeps base colours.
    KhrPbrNeutral,
}

/// A scene's post-processing effects.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct PostProcessing {
    /// Has no effect, because each effect has its own switch. The exporter writes it.
    #[doc(hidden)]
    pub default_pipeline: bool,
    /// Smooths edges after drawing.
    pub fxaa: bool,
    /// Samples for each pixel, 1 to 8; not always a power of two.
    pub msaa_samples: u32,
    /// Whether `tone_mapping_type` is applied.
    pub tone_mapping: bool,
    /// The tone-mapping curve.
    pub tone_mapping_type: ToneMapping,
    /// Multiplies light before the curve.
    pub exposure: f32,
    /// The picture's contrast; 1 leaves it unchanged.
    pub contrast: f32,
    /// Switches on screen-space ambient occlusion, which darkens creases.
    pub ssao: bool,
    /// The settings of that ambient occlusion.
    pub ssao_settings: Ssao,
    /// A halo around bright areas.
    pub bloom: Bloom,
    /// Stronger edges.
    pub sharpen: Sharpen,
    /// Blur away from the focus.
    pub depth_of_field: DepthOfField,
    /// Colour fringes.
    pub chromatic_aberration: ChromaticAberration,
    /// Film grain.
    pub grain: Grain,
    /// A halo around emissive surfaces.
    pub glow: Glow,
    /// Darker corners.
    pub vignette: Vignette,
    /// A colour look-up table.
    pub color_grading: ColorGrading,
    /// Tints by brightness.
    pub color_curves: ColorCurves,
}

with_fields!(PostProcessing {
    with_fxaa(fxaa: bool),
    with_tone_mapping(tone_mapping: bool),
    with_tone_mapping_type(tone_mapping_type: ToneMapping),
});

impl Default for PostProcessing {
    fn default() -> Self {
        Self {
            default_pipeline: false,
            fxaa: true,
            msaa_samples: 1,
            tone_mapping: true,
            tone_mapping_type: ToneMapping::Aces,
            exposure: 1.0,
            contrast: 1.0,
            ssao: false,
            ssao_settings: Ssao::default(),
            bloom: Bloom::default(),
            sharpen: Sharpen::default(),
            depth_of_field: DepthOfField::default(),
            chromatic_aberration: ChromaticAberration::default(),
            grain: Grain::default(),
            glow: Glow::default(),
            vignette: Vignette::default(),
            color_grading: ColorGrading::default(),
            color_curves: ColorCurves::default(),
        }
    }
}

/// Screen-space ambient occlusion.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Ssao {
    /// Metres searched around a pixel.
    pub radius: f32,
    /// Multiplies the darkening.
    pub total_strength: f32,
    /// Samples for each pixel.
    pub samples: u32,
    /// Metres from the camera beyond which nothing is darkened.
    pub max_z: f32,
}

impl Default for Ssao {
    fn default() -> Self {
        Self { radius: 2.0, total_strength: 1.0, samples: 8, max_z: 10000.0 }
    }
}

/// A halo around bright areas.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Bloom {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// A pixel blooms if its strongest channel, after exposure, is above this.
    pub threshold: f32,
    /// Multiplies the halo.
    pub intensity: f32,
    /// The blur's width, in pixels.
    pub kernel: f32,
    /// The blur's resolution, as a share of the picture's.
    pub scale: f32,
}

impl Default for Bloom {
    fn default() -> Self {
        Self { enabled: false, threshold: 0.9, intensity: 0.5, kernel: 64.0, scale: 0.5 }
    }
}

/// Stronger edges.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Sharpen {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// How much edge is added.
    pub edge_amount: f32,
    /// How much of the picture is kept.
    pub color_amount: f32,
}

impl Default for Sharpen {
    fn default() -> Self {
        Self { enabled: false, edge_amount: 0.3, color_amount: 1.0 }
    }
}

/// Blur away from the focus.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct DepthOfField {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// How wide the blur can grow.
    pub blur_level: Quality,
    /// Millimetres from the camera to the sharp plane.
    pub focus_distance: f32,
    /// The focal length of the lens, in millimetres.
    pub focal_length: f32,
    /// The focal length over the aperture.
    pub f_stop: f32,
}

impl Default for DepthOfField {
    fn default() -> Self {
        Self { enabled: false, blur_level: Quality::Low, focus_distance: 2000.0, focal_length: 50.0, f_stop: 1.4 }
    }
}

/// Colour fringes.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ChromaticAberration {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// The shift between channels, in pixels.
    pub aberration_amount: f32,
    /// How the shift grows from the centre.
    pub radial_intensity: f32,
    /// The x of the shift's direction. If x and y are both 0, the shift points away from the centre.
    pub direction_x: f32,
    /// The y of the shift's direction.
    pub direction_y: f32,
}

impl Default for ChromaticAberration {
    fn default() -> Self {
        Self { enabled: false, aberration_amount: 30.0, radial_intensity: 0.0, direction_x: 0.0, direction_y: 0.0 }
    }
}

/// Film grain.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Grain {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// Its strength, out of 255.
    pub intensity: f32,
    /// Whether it changes from frame to frame.
    pub animated: bool,
}

impl Default for Grain {
    fn default() -> Self {
        Self { enabled: false, intensity: 30.0, animated: false }
    }
}

/// A halo around emissive surfaces.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Glow {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// The blur's width, in pixels.
    pub blur_kernel_size: f32,
    /// Multiplies the halo.
    pub intensity: f32,
}

impl Default for Glow {
    fn default() -> Self {
        Self { enabled: false, blur_kernel_size: 16.0, intensity: 1.0 }
    }
}

/// Darker corners.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Vignette {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// Its strength.
    pub weight: f32,
    /// 0 is round, and 1 follows the picture's shape.
    pub stretch: f32,
    /// The x of its centre, -1 to 1.
    pub center_x: f32,
    /// The y of its centre, -1 to 1.
    pub center_y: f32,
}

impl Default for Vignette {
    fn default() -> Self {
        Self { enabled: false, weight: 1.5, stretch: 0.0, center_x: 0.0, center_y: 0.0 }
    }
}

/// A colour look-up table.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct ColorGrading {
    /// Whether the effect is applied.
    pub enabled: bool,
    /// A `.3dl`, `.cube` or `.png` table, relative to the game's root.
    #[serde(deserialize_with = "tickstone_data::file_path")]
    pub file: Option<String>,
}

with_fields!(ColorGrading {
    with_enabled(enabled: bool),
    with_file(file: String),
});
