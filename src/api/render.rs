//! Drawing: views of the game, the quality of the picture, and effects of a game's own.
//!
//! A game gets at its [`Renderer`] through [`Game::renderer`](crate::Game::renderer). Drawing reads the simulation and
//! never changes it, so nothing here is in any hash or save. The manual's page is `docs/rendering.md`.
//!
//! | To | Start with |
//! |---|---|
//! | Split the screen, or show a camera on a mesh | [`View`], and [`Game::view`](crate::Game::view) |
//! | Draw in stereo | [`Views::enter_stereo`] |
//! | Trade quality for speed | [`Settings`] |
//! | Add an effect to the picture | [`Feature::declare`], [`Graph`] and [`Pass::fullscreen`] |
//! | Draw geometry of your own | [`Feature::submit`], [`Item`] and [`Pass::draw`] |
//!
//! Buffers, textures and draw parameters are those of [`glium`], which is here so that its version is the engine's.

pub use tickstone_render::{
    COLOR, ColorSpace, DEPTH, Error, EyePose, Feature, Features, Format, Frame, Gpu, Graph, Item, Lighting,
    LightingMode, MAIN_VIEW, MIPMAPPED, NEAREST, Name, PREMULTIPLIED, ParallelEyes, Pass, PassBuilder, Phase,
    PoseSource, Preset, Renderer, Result, SMOOTH, Settings, Shader, ShadowSummary, Size, Stage, Statistics, Target,
    Texture, Uniform, UniformSet, View, ViewCamera, ViewTarget, Viewpoint, Views, glium,
};
#[doc(hidden)]
pub use tickstone_render::{Headless, Upload};
