//! What the last frame did.

use std::time::Duration;

use serde::Serialize;

use crate::{LightingMode, Name, ShadowSummary};

/// Counts for one frame, over all of its views. They serialise as the `render` object of a dump.
#[derive(Clone, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct Statistics {
    /// How each pixel found its point and spot lights.
    pub lighting: LightingMode,
    /// Calls to draw, shadows and effects included.
    pub draw_calls: u32,
    /// Items outside the view.
    pub culled: u32,
    /// Items inside the view.
    pub visible: u32,
    /// Lights of any kind that were on.
    pub lights: u32,
    /// Cells of the light grid whose lists did not fit, and which visited every light.
    pub overflowed_clusters: u32,
    /// Shadow maps drawn. Each cascade and cube face is one.
    pub shadow_maps: u32,
    /// Items drawn into shadow maps, counted once for each map.
    pub shadow_casters: u32,
    /// What casts shadows, in levels whose `debug` flag allows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub shadows: Option<ShadowSummary>,
    /// Meshes, images and transient targets on the GPU.
    pub gpu_objects: u32,
    /// Programs compiled since the renderer was made.
    pub shaders_compiled: u32,
    /// Graphs compiled since the renderer was made.
    pub graphs_compiled: u32,
    /// The passes that ran, with the time that each took to submit, or to draw under
    /// [`Renderer::time_passes`](crate::Renderer::time_passes).
    #[serde(skip)]
    pub passes: Vec<(Name, Duration)>,
}
