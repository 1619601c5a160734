//! Tickstone's levels, assemblies, scenes, animation and cameras.
#![allow(dead_code, unused_imports)]

mod animation;
mod camera;
mod look;
mod scene {
    pub mod state;
}

use hecs::{Component, Entity};
use tickstone_sim::{Registry, Sim};

pub use animation::{Animation, AnimationFinished, Play, animate, animation_clips, play_animation};
pub use camera::{
    Camera, Projection, activate_camera, active_camera, camera_target, lens_of, move_cameras, set_camera_controlled,
    set_camera_target,
};
pub use look::{
    Air, Atmosphere, Bloom, CANDELA_PER_WATT, ChromaticAberration, ColorCurves, ColorGrading, ColorStep,
    DEFAULT_LAYER_MASK, DepthOfField, Drawing, Environment, Fog, FogMode, Glow, GradientOverride, Grain, Hidden,
    InfluenceShape, InputOverride, LUX_PER_SUN_UNIT, Light, LightKind, Lod, LodLevel, MaterialOverride, MorphWeights,
    PostProcessing, Quality, ReflectionProbe, Rgb, SceneSettings, ShadowFilter, ShadowSettings, Sharpen, Skeleton,
    Ssao, Surface, TextureOverride, ToneMapping, Vignette, is_visible, lamp_of, set_visible,
};
pub use scene::state::{Persistent, Scene};

/// Registers this crate's components, resources, handlers and commands.
pub fn register(registry: &mut Registry) {
    animation::register(registry);
    camera::register(registry);
    registry
        .component::<Drawing>("Drawing")
        .component::<Hidden>("Hidden")
        .component::<Light>("Light")
        .component::<MorphWeights>("MorphWeights")
        .component::<Persistent>("Persistent")
        .component::<Surface>("Surface")
        .internal_component::<Lod>("Lod")
        .internal_component::<ReflectionProbe>("ReflectionProbe")
        .internal_component::<Skeleton>("Skeleton")
        .resource::<SceneSettings>("SceneSettings")
        .internal_resource::<Scene>("Scene");
}

/// `entity` if it has a `T`, or else the first entity below it that has.
fn holder_of<T: Component>(sim: &Sim, entity: Entity) -> Option<Entity> {
    let holds = |entity: &Entity| sim.world.satisfies::<&T>(*entity);
    Some(entity).filter(holds).or_else(|| sim.descendants(entity).into_iter().find(holds))
}
