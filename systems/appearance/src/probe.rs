//! Reflection probes, which give nearby meshes a local cube map to reflect.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};

use crate::quality::Quality;

/// The shape of the volume in which a probe's reflections are used.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
pub enum InfluenceShape {
    /// A box.
    #[default]
    Box,
    /// A sphere.
    Sphere,
}

/// Captures its surroundings in a cube map, which meshes inside its volume reflect.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReflectionProbe {
    /// Texels along a side of each face.
    pub cube_size: u32,
    /// Frames between captures; 0 captures once.
    pub refresh_rate: u32,
    /// Whether the cube map has mipmaps.
    pub generate_mip_maps: bool,
    /// Whether `meshes` lists what is left out, rather than what is captured.
    pub render_all: bool,
    /// The mesh entities to capture or, with `render_all`, to leave out. Those left out include the probe's own.
    pub meshes: Vec<Entity>,
    /// The volume's shape.
    pub influence_shape: InfluenceShape,
    /// The volume's full extents; `x` is a sphere's diameter.
    pub influence_size: Vec3,
    /// The volume's centre, local to the entity.
    pub influence_offset: Vec3,
    /// Where volumes overlap the highest priority wins, then the nearest probe.
    pub priority: i32,
    /// Whether the capture is blurred for rough surfaces.
    pub real_time_filtering: bool,
    /// How well it is blurred.
    pub real_time_filtering_quality: Quality,
}

impl Default for ReflectionProbe {
    fn default() -> Self {
        Self {
            cube_size: 512,
            refresh_rate: 0,
            generate_mip_maps: true,
            render_all: true,
            meshes: Vec::new(),
            influence_shape: InfluenceShape::Box,
            influence_size: Vec3::splat(4.0),
            influence_offset: Vec3::ZERO,
            priority: 0,
            real_time_filtering: true,
            real_time_filtering_quality: Quality::Medium,
        }
    }
}

impl ReflectionProbe {
    /// Whether the mesh on `entity` appears in the capture.
    pub fn captures(&self, entity: Entity) -> bool {
        self.meshes.contains(&entity) != self.render_all
    }
}
