//! Tickstone's levels, assemblies, scenes, animation and cameras.
//!
//! A load has two halves. `plan` turns files into a list of entities and needs no simulation, so it runs on a worker
//! thread; `load` brings that list into the game on one tick. [`load_level`] does both at once, [`change_scene`] does
//! them behind a loading screen, and [`instantiate`] adds an assembly to a scene that is running.
//!
//! Games use the methods of [`SimLevel`]. The free functions are for the engine's other crates.

mod animation;
mod assembly;
mod camera;
mod load;
mod look;
mod plan;
mod rows;
mod scene;
mod schema;
mod sim_level;

use hecs::{Component, Entity};
use tickstone_sim::{Registry, Sim};

pub use animation::{Animation, AnimationFinished, Animator, Play, animate, play_animation};
pub use assembly::{Assembly, instantiate};
pub use camera::{Camera, Projection, active_camera, lens_of, move_cameras};
pub use load::{add_bounds, scene_bounds};
pub use look::{
    Air, Atmosphere, Bloom, ChromaticAberration, ColorCurves, ColorGrading, ColorStep, DEFAULT_LAYER_MASK,
    DepthOfField, Drawing, Environment, Fog, FogMode, Glow, GradientOverride, Grain, Hidden, InfluenceShape,
    InputOverride, LUX_PER_SUN_UNIT, Light, LightKind, Lod, LodLevel, MaterialOverride, MorphWeights, PostProcessing,
    Quality, ReflectionProbe, Rgb, SceneSettings, ShadowFilter, ShadowSettings, Sharpen, Skeleton, Ssao, Surface,
    TextureOverride, ToneMapping, Vignette, is_visible, lamp_of, set_visible,
};
pub use plan::{add_importer, set_assembly_resolver};
pub use scene::{
    LevelLoad, Persistent, Scene, SceneDriver, SceneQueue, add_check, add_scene, background_loader, change_scene,
    check_level, check_loaded, leave_scene, load_level, reload_command, restart_command, scene_loader, scene_names,
    start_scene,
};
pub use schema::level_schema;
pub use sim_level::SimLevel;

/// Registers this crate's components, resources, handlers and commands.
pub fn register(registry: &mut Registry) {
    animation::register(registry);
    camera::register(registry);
    rows::register(registry);
    scene::register(registry);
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

/// `entity` if it has a `T`, or else the first entity below it that has.
fn holder_of<T: Component>(sim: &Sim, entity: Entity) -> Option<Entity> {
    let holds = |entity: &Entity| sim.world.satisfies::<&T>(*entity);
    Some(entity).filter(holds).or_else(|| sim.descendants(entity).into_iter().find(holds))
}
