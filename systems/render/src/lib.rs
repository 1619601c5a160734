//! Tickstone's renderer: OpenGL 3.3 through glium, in a window or with no display at all.
//!
//! A [`Renderer`] draws a `&Sim`. Everything that it does is a [`Feature`], which offers [`Item`]s to draw or declares
//! passes in a [`Graph`], and a game's own features are written the same way.
//!
//! ```no_run
//! # fn picture(sim: &tickstone_sim::Sim) -> tickstone_render::Result {
//! use tickstone_render::{Headless, Preset, Renderer};
//!
//! let mut renderer = Renderer::new(&Headless::new()?, Preset::Full)?;
//! renderer.draw_image(sim, 1.0, 1280, 720)?.save("picture.png")?;
//! # Ok(())
//! # }
//! ```

mod check;
mod debug_line;
mod draw_surface;
mod dynamic_resolution;
mod error;
mod executor;
mod feature;
mod features;
mod frame;
mod gpu;
mod graph;
mod instancing;
mod item;
mod lights;
mod local_scene;
mod pass;
mod probe_volume;
mod renderer;
mod settings;
mod shadow_summary;
mod statistics;
mod stereo;
mod view_items;
mod view_job;
mod viewpoint;
mod views;

pub use glium;

pub use check::check_scene;
pub use error::{Error, Result};
pub use feature::{Feature, Features};
pub use frame::Frame;
pub use gpu::{ColorSpace, Gpu, Headless, MIPMAPPED, NEAREST, SMOOTH, Shader, Texture, Uniform, UniformSet, Upload};
pub use graph::{COLOR, DEPTH, Format, Graph, Name, PassBuilder, Size, Stage, Target};
pub use item::{Item, Phase};
pub use lights::LightingMode;
pub use local_scene::LocalScene;
pub use pass::{PREMULTIPLIED, Pass};
pub use renderer::Renderer;
pub use settings::{Lighting, Preset, Settings};
pub use shadow_summary::ShadowSummary;
pub use statistics::Statistics;
pub use stereo::{EyePose, ParallelEyes, PoseSource};
pub use tickstone_appearance::{MAIN_VIEW, View, ViewCamera, ViewTarget};
pub use viewpoint::Viewpoint;
pub use views::Views;
