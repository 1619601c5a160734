//! Plain data that says how a scene looks: cameras, lights, surfaces, visibility, the sky and post effects.
//!
//! The components and settings are simulation state, so they are saved and hashed. Views, rays and drawn poses are not:
//! the renderer and the player's side share them. Nothing here needs a device.

mod builders;
mod camera;
mod color;
mod color_field;
mod corrections;
mod curves;
mod deformation;
mod light;
mod lod;
mod material;
mod nodes;
mod player_view;
mod poses;
mod post;
mod probe;
mod quality;
mod ray;
mod settings;
mod view;
mod visibility;

use tickstone_sim::Registry;

pub use camera::{Camera, Projection, activate_camera, active_camera, lens_of, require_lens};
pub use color::Color;
pub use color_field::{ColorField, deserialize_color};
pub use curves::ColorCurves;
pub use deformation::{MorphWeights, Skeleton};
pub use light::{LUX_PER_SUN_UNIT, Light, LightKind, ShadowFilter, ShadowSettings, lamp_of, light_from_model};
pub use lod::{Lod, LodLevel};
pub use material::{ColorStep, GradientOverride, InputOverride, MaterialOverride, Rgb, Surface, TextureOverride};
pub use nodes::owned_nodes;
pub use player_view::PlayerView;
pub use poses::PoseHistory;
pub use post::{
    Bloom, ChromaticAberration, ColorGrading, DepthOfField, Glow, Grain, PostProcessing, Sharpen, Ssao, ToneMapping,
    Vignette,
};
pub use probe::{InfluenceShape, ReflectionProbe};
pub use quality::Quality;
pub use ray::{MeshHit, Ray};
pub use settings::{Air, Atmosphere, Environment, Fog, FogMode, SceneSettings};
pub use view::{CameraFinder, MAIN_VIEW, View, ViewCamera, ViewTarget, eye_pose, screen_pixels};
pub use visibility::{DEFAULT_LAYER_MASK, Drawing, Hidden, is_visible, set_visible};

/// Registers this crate's components and its resource.
pub fn register(registry: &mut Registry) {
    register_camera(registry);

    // A level's rows of these types are applied in this order, so changing it changes hashes.
    registry
        .component::<Drawing>("Drawing")
        .component::<Hidden>("Hidden")
        .component::<Light>("Light")
        .component::<MorphWeights>("MorphWeights")
        .component::<Surface>("Surface")
        .internal_component::<Lod>("Lod")
        .internal_component::<ReflectionProbe>("ReflectionProbe")
        .internal_component::<Skeleton>("Skeleton")
        .resource::<SceneSettings>("SceneSettings");
}

/// Registers only [`Camera`], which the camera rigs need. Registering it again later changes nothing.
pub fn register_camera(registry: &mut Registry) {
    registry.component::<Camera>("Camera");
}
