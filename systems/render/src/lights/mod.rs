//! The lights of a frame, and the geometry of clustering and shadowing them. There is no GL here.

mod atlas;
mod budget;
mod cascades;
mod clusters;
mod lamp_maps;

use glam::Vec3;
use hecs::Entity;
use serde::Serialize;
use tickstone_appearance::{LUX_PER_SUN_UNIT, Light, LightKind, is_visible};
use tickstone_data::Diagnostic;

pub(crate) use atlas::{Block, pack};
pub(crate) use budget::LampBudget;
pub(crate) use cascades::SunMaps;
pub(crate) use clusters::{Clusters, Sphere};
pub(crate) use lamp_maps::LampMaps;

use crate::{Frame, Lighting};

/// A lamp with no range reaches to where its light has fallen to this share of a sun of strength 1.
const FAINTEST_LIGHT: f32 = 0.02;
/// Metres. No lamp without a range of its own reaches farther.
const MAX_AUTOMATIC_RANGE: f32 = 100.0;
const MAX_SUNS: usize = 8;

/// How lamps reached pixels in a frame. Each lamp has the same falloff in every mode.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum LightingMode {
    /// The level is within its light budget, and every pixel visits every lamp.
    #[default]
    Forward,
    /// A pixel visits only the lamps of its cluster.
    Clustered,
    /// The level is over budget and cannot cluster, so each item gets only its strongest lamps.
    ForwardExpanded,
    /// Every pixel visits every lamp, whatever the budget.
    All,
}

/// A light from far away.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Sun {
    /// Its entity.
    pub entity: Entity,
    /// The unit vector along which its light travels.
    pub direction: Vec3,
    /// Linear colour times strength. A strength of pi makes white paper white.
    pub color: Vec3,
    /// As authored.
    pub light: Light,
}

/// A point or spot light.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Lamp {
    /// Its entity.
    pub entity: Entity,
    /// Where it is.
    pub position: Vec3,
    /// The axis of a spot's cone.
    pub direction: Vec3,
    /// Linear colour times strength, a metre away.
    pub color: Vec3,
    /// Metres at which its light has faded to nothing.
    pub range: f32,
    /// As authored.
    pub light: Light,
}

impl Lamp {
    /// Radians from the axis at which a spot starts to fade and has faded.
    pub(crate) fn cone(&self) -> Option<(f32, f32)> {
        let (inner, outer) = self.light.cone_half_angles();
        (self.light.kind == LightKind::Spot).then_some((inner.abs(), outer.abs().min(std::f32::consts::PI)))
    }

    /// The smallest sphere around all that it lights.
    pub(crate) fn reach(&self) -> Sphere {
        let (ahead, radius) = match self.cone().map(|(_, outer)| outer.sin_cos()) {
            Some((sin, cos)) if cos > sin => (0.5 / cos, 0.5 / cos),
            Some((sin, cos)) if cos > 0.0 => (cos, sin),
            _ => (0.0, 1.0),
        };
        Sphere { center: self.position + self.direction * ahead * self.range, radius: radius * self.range }
    }
}

/// The lights that are on.
#[derive(Clone, Debug, Default)]
pub(crate) struct Lights {
    /// At most eight; those that cast shadows come first.
    pub suns: Vec<Sun>,
    /// Point and spot lamps.
    pub lamps: Vec<Lamp>,
    /// How lamps reach pixels.
    pub mode: LightingMode,
    /// What the level's lamps need of a shader. Dark ones count too, so that switching one compiles nothing.
    pub needs: Needs,
}

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Needs {
    pub lamps: bool,
    pub spots: bool,
    pub clusterable: bool,
    /// Some lamp may be visited by every pixel, with no shadow map, even when the rest are clustered.
    pub unclusterable: bool,
    pub lamp_shadows: bool,
}

impl Lights {
    pub(crate) fn gather(frame: &Frame) -> Self {
        let mut lights = Self::default();
        let mut count = 0;
        for (entity, &light) in frame.sim.world.query::<(Entity, &Light)>().iter() {
            count += 1;
            if light.kind != LightKind::Sun {
                let needs = &mut lights.needs;
                needs.lamps = true;
                needs.spots |= light.kind == LightKind::Spot;
                needs.clusterable |= light.cluster;
                needs.unclusterable |= !light.cluster;
                needs.lamp_shadows |= light.cast_shadows;
            }
            if light.enabled && is_visible(&frame.sim.world, entity) {
                lights.add(frame, entity, light);
            }
        }
        // Query order changes when an entity gains a component, and sums of light should not.
        lights.lamps.sort_unstable_by_key(|lamp| lamp.entity.id());
        lights.suns.sort_unstable_by_key(|sun| (!sun.light.cast_shadows, sun.entity.id()));
        if lights.suns.len() > MAX_SUNS {
            lights.suns.truncate(MAX_SUNS);
            frame.gpu.warn(Diagnostic::warning(format!("only the first {MAX_SUNS} suns are drawn")));
        }
        lights.mode = match frame.settings.lighting {
            Lighting::All => LightingMode::All,
            Lighting::Auto if count <= frame.scene.light_budget => LightingMode::Forward,
            Lighting::Auto if frame.scene.cluster_punctual_lights && lights.needs.clusterable => {
                LightingMode::Clustered
            }
            Lighting::Auto => LightingMode::ForwardExpanded,
        };
        lights
    }

    fn add(&mut self, frame: &Frame, entity: Entity, light: Light) {
        let pose = frame.pose(entity);
        let direction = -pose.z_axis.truncate().normalize_or(Vec3::Z);
        let color = light.color * (light.intensity() / LUX_PER_SUN_UNIT);
        if !(color.is_finite() && pose.is_finite()) {
            let help = "its colour, energy and transform must be finite";
            return frame.gpu.warn(Diagnostic::warning("a light is left out").help(help));
        }
        let color = color.max(Vec3::ZERO);
        if light.kind == LightKind::Sun {
            self.suns.push(Sun { entity, direction, color, light });
        } else if color != Vec3::ZERO {
            let automatic = (color.max_element() / FAINTEST_LIGHT).sqrt().min(MAX_AUTOMATIC_RANGE);
            let range = if light.range > 0.0 && light.range.is_finite() { light.range } else { automatic };
            let range = range * frame.settings.lamp_reach.max(0.01);
            self.lamps.push(Lamp { entity, position: pose.w_axis.truncate(), direction, color, range, light });
        }
    }
}
