//! The lights that are on in a frame.

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;
use tickstone_appearance::{Light, LightKind};

/// How each pixel found its point and spot lights in a frame. A light has the same falloff in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LightingMode {
    /// The level is within its light budget, and every pixel visits every light.
    #[default]
    Forward,
    /// A pixel visits only the lights of its cluster.
    Clustered,
    /// The level is over budget and cannot cluster, so each item gets only its strongest lights.
    ForwardExpanded,
    /// Every pixel visits every light, whatever the budget.
    All,
}

/// A directional light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sun {
    pub entity: Entity,
    /// The unit vector along which its light travels.
    pub direction: Vec3,
    /// Linear colour times strength. A strength of pi makes white paper white.
    pub color: Vec3,
    /// The entity's component, as authored.
    pub component: Light,
}

/// A point or spot light. The shaders' names call it a lamp.
#[derive(Clone, Copy, Debug)]
pub(crate) struct LocalLight {
    pub entity: Entity,
    pub position: Vec3,
    /// The axis of a spot's cone.
    pub direction: Vec3,
    /// Linear colour times strength, a metre away.
    pub color: Vec3,
    /// Metres at which its light has faded to nothing.
    pub range: f32,
    /// The entity's component, as authored.
    pub component: Light,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sphere {
    pub center: Vec3,
    pub radius: f32,
}

impl LocalLight {
    /// The angles from a spot's axis, in radians, at which it starts to fade and has faded. A point light has none.
    pub fn cone(&self) -> Option<(f32, f32)> {
        if self.component.kind != LightKind::Spot {
            return None;
        }
        let (inner, outer) = self.component.cone_half_angles();
        Some((inner.abs(), outer.abs().min(std::f32::consts::PI)))
    }

    /// The smallest sphere around all that it lights.
    pub fn bounding_sphere(&self) -> Sphere {
        // How far ahead the centre is, and the radius, both as shares of the range.
        let (ahead, radius) = match self.cone().map(|(_, outer)| outer.sin_cos()) {
            // Under 45 degrees, the sphere passes through the cone's tip and its rim.
            Some((sin, cos)) if cos > sin => (0.5 / cos, 0.5 / cos),
            // Under 90 degrees, the rim is the sphere's equator.
            Some((sin, cos)) if cos > 0.0 => (cos, sin),
            _ => (0.0, 1.0),
        };
        Sphere { center: self.position + self.direction * ahead * self.range, radius: radius * self.range }
    }
}

/// The lights that are on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lights {
    /// There are at most eight, and those that cast shadows come first.
    pub suns: Vec<Sun>,
    pub local: Vec<LocalLight>,
    pub mode: LightingMode,
    pub needs: ShaderNeeds,
}

/// The kinds of local light that the level has. Those that are off count too, so switching one compiles no shader.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ShaderNeeds {
    pub local_lights: bool,
    pub spots: bool,
    pub clusterable: bool,
    /// Whether every pixel may have to visit some light that has no shadow map, even when the rest are clustered.
    pub unclusterable: bool,
    pub local_shadows: bool,
}
