//! Plain data that says how a scene looks. The renderer reads it; nothing here needs a device.

mod builders;
mod color;
mod curves;
mod light;
mod lod;
mod material;
mod pose;
mod post;
mod probe;
mod settings;
mod visibility;

pub(crate) use builders::with_fields;
pub(crate) use color::color;
pub use curves::ColorCurves;
pub use light::{LUX_PER_SUN_UNIT, Light, LightKind, ShadowFilter, ShadowSettings, lamp_of};
pub use lod::{Lod, LodLevel};
pub use material::{ColorStep, GradientOverride, InputOverride, MaterialOverride, Rgb, Surface, TextureOverride};
pub use pose::{MorphWeights, Skeleton};
pub use post::{
    Bloom, ChromaticAberration, ColorGrading, DepthOfField, Glow, Grain, PostProcessing, Sharpen, Ssao, ToneMapping,
    Vignette,
};
pub use probe::{InfluenceShape, Quality, ReflectionProbe};
pub use settings::{Air, Atmosphere, Environment, Fog, FogMode, SceneSettings};
pub use visibility::{DEFAULT_LAYER_MASK, Drawing, Hidden, is_visible, set_visible};
