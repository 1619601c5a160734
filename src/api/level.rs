//! Levels, assemblies, scenes, cameras, animation, and the data that says how things look.
//!
//! Start with [`SimLevel`], which is in the prelude: it gives [`Sim`](crate::Sim) its methods for all of these.
//!
//! - To add to a running game, describe an [`Assembly`]. The [`Scene`] resource tells what is running and what is
//!   loading, [`Persistent`] entities outlive it, and a [`SceneQueue`] takes the work of a scene that the game names.
//! - [`Camera`], [`Light`], [`Surface`], [`Drawing`], [`MorphWeights`] and [`Hidden`] are components. Make one with a
//!   constructor or `default()` and its `with_` methods, and change its fields in place.
//! - The [`SceneSettings`] resource has the sky, the fog and the [`PostProcessing`].
//! - [`Play`] says how a clip starts, [`Animation`] how far it has got, and an [`Animator`] chooses clips by itself.
//!
//! ```
//! use tickstone::level::{Camera, Fog, SceneSettings};
//! use tickstone::prelude::*;
//!
//! let game = Game::new().on_start(|sim| {
//!     sim.spawn("Lamp", (Transform::at(Vec3::Y), Light::point(Vec3::ONE, 60.0).with_range(8.0)));
//!     let eye = sim.spawn("Eye", (Transform::at(Vec3::Z * 5.0), Camera::default().with_fov(1.1)));
//!     sim.activate_camera(eye).expect("it has a camera");
//!     sim.resource_mut::<SceneSettings>().fog = Some(Fog::default().with_density(0.05));
//! });
//! let session = game.start()?;
//! assert_eq!(session.sim().active_camera(0), session.sim().find("Eye"));
//! # Ok::<(), Diagnostic>(())
//! ```
//!
//! The manual's pages are `docs/levels.md`, `docs/cameras-and-animation.md`, `docs/loading.md` and `docs/rendering.md`.

pub use tickstone_animation::{Animation, AnimationFinished, Animator, Play};
pub use tickstone_appearance::{
    Air, Atmosphere, Bloom, Camera, ChromaticAberration, ColorCurves, ColorGrading, DepthOfField, Drawing, Environment,
    Fog, FogMode, Glow, Grain, Hidden, Light, LightKind, MorphWeights, PostProcessing, Projection, Quality,
    SceneSettings, ShadowFilter, ShadowSettings, Sharpen, Ssao, Surface, ToneMapping, Vignette,
};
pub use tickstone_level::{Assembly, Persistent, Scene, SceneQueue, SimLevel, set_assembly_resolver};
#[doc(hidden)]
pub use tickstone_level::{check_level, level_schema};
