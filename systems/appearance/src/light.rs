//! Lights and their shadows.

use glam::Vec3;
use hecs::Entity;
use serde::{Deserialize, Serialize};
use tickstone_sim::Sim;

use crate::builders::with_fields;
use crate::color_field::deserialize_color;
use crate::nodes::find_at_or_below;

/// Lux for each unit of a sun's energy, as in Blender's glTF exporter.
pub const LUX_PER_SUN_UNIT: f32 = 683.0;
/// Candela for each watt of a point or spot light, as in Blender's glTF exporter.
const CANDELA_PER_WATT: f32 = LUX_PER_SUN_UNIT / (4.0 * std::f32::consts::PI);

/// The directions in which a light shines.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum LightKind {
    /// Shines in every direction.
    #[default]
    Point,
    /// Parallel rays down local -Z.
    Sun,
    /// A cone down local -Z.
    Spot,
}

/// A light at this entity's world transform. It is dark while the entity or an ancestor is [`Hidden`](crate::Hidden).
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct Light {
    /// Point, sun or spot.
    pub kind: LightKind,
    /// Switches the light on or off without hiding its entity.
    pub enabled: bool,
    /// Linear colour.
    #[serde(deserialize_with = "deserialize_color")]
    pub color: Vec3,
    /// Blender's strength: watts for point and spot lights. See [`Light::intensity`].
    pub energy: f32,
    /// Metres at which the light has faded to nothing; 0 leaves it to the renderer.
    pub range: f32,
    /// The sun's angular diameter, in radians.
    pub sun_angle: f32,
    /// A spot's whole cone, in radians.
    pub spot_size: f32,
    /// The share of the cone, 0 to 1, over which a spot fades.
    pub spot_blend: f32,
    /// Whether the light may be clustered when the level is over its light budget.
    pub cluster: bool,
    /// Whether the light casts shadows.
    pub cast_shadows: bool,
    /// How its shadows are drawn.
    pub shadow: ShadowSettings,
}

with_fields!(Light {
    with_kind(kind: LightKind),
    with_color(color: Vec3),
    with_energy(energy: f32),
    with_range(range: f32),
    with_spot_size(spot_size: f32),
    with_spot_blend(spot_blend: f32),
    with_cluster(cluster: bool),
    with_cast_shadows(cast_shadows: bool),
    with_shadow(shadow: ShadowSettings),
});

impl Default for Light {
    fn default() -> Self {
        Self {
            kind: LightKind::Point,
            enabled: true,
            color: Vec3::ONE,
            energy: 100.0,
            range: 0.0,
            sun_angle: 0.009,
            spot_size: std::f32::consts::FRAC_PI_4,
            spot_blend: 0.15,
            cluster: true,
            cast_shadows: false,
            shadow: ShadowSettings::default(),
        }
    }
}

impl Light {
    /// A white sun that casts shadows. An `energy` of about 3 is full daylight.
    pub fn sun(energy: f32) -> Self {
        Self { kind: LightKind::Sun, energy, cast_shadows: true, ..Self::default() }
    }

    /// A point light of `watts`.
    pub fn point(color: Vec3, watts: f32) -> Self {
        Self { color, energy: watts, ..Self::default() }
    }

    /// The strength in glTF's units: lux for a sun, candela otherwise.
    pub fn intensity(&self) -> f32 {
        self.energy * self.kind.photometric_scale()
    }

    /// The angles, in radians from the axis, at which a spot starts to fade and has faded.
    #[doc(hidden)]
    pub fn cone_half_angles(&self) -> (f32, f32) {
        let outer = self.spot_size / 2.0;
        (outer * (1.0 - self.spot_blend.clamp(0.0, 1.0)), outer)
    }

    /// The softness of PCSS shadows, 0 to 1.
    #[doc(hidden)]
    pub fn shadow_softness(&self) -> f32 {
        (self.sun_angle / std::f32::consts::FRAC_PI_4).clamp(0.0, 1.0)
    }
}

/// The entity that has the [`Light`]: `entity` itself, or else its first descendant with one.
#[doc(alias = "light_of")]
pub fn lamp_of(sim: &Sim, entity: Entity) -> Option<Entity> {
    find_at_or_below::<Light>(sim, entity)
}

/// Converts a model's light from glTF's units to Blender's.
pub fn light_from_model(source: &tickstone_assets::Light) -> Light {
    use tickstone_assets::LightKind as SourceKind;

    let light = match source.kind {
        SourceKind::Directional => Light::sun(0.0),
        SourceKind::Point => Light::default(),
        // glTF's angles are measured from the axis, and `spot_size` across the whole cone.
        SourceKind::Spot { inner_angle, outer_angle } => Light {
            kind: LightKind::Spot,
            spot_size: 2.0 * outer_angle,
            spot_blend: if outer_angle > 0.0 { (1.0 - inner_angle / outer_angle).clamp(0.0, 1.0) } else { 0.0 },
            ..Light::default()
        },
    };
    let energy = source.intensity / light.kind.photometric_scale();
    Light { color: source.color, energy, range: source.range.unwrap_or(0.0), ..light }
}

impl LightKind {
    /// glTF's units for one unit of [`Light::energy`].
    fn photometric_scale(self) -> f32 {
        if self == Self::Sun { LUX_PER_SUN_UNIT } else { CANDELA_PER_WATT }
    }
}

/// How a shadow's edge is smoothed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "SCREAMING_SNAKE_CASE")]
#[non_exhaustive]
pub enum ShadowFilter {
    /// Percentage-closer filtering.
    #[default]
    Pcf,
    /// Softer with distance from the caster.
    Pcss,
    /// Taps on a Poisson disc.
    Poisson,
    /// A wide blur.
    BlurEsm,
    /// Hard edges.
    None,
}

/// The shadow map of one light.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, rename_all = "camelCase")]
#[non_exhaustive]
pub struct ShadowSettings {
    /// Texels along a side; 0 means 1024.
    pub map_size: u32,
    /// Depth offset against self-shadowing.
    pub bias: f32,
    /// Offset along the surface normal, in metres.
    pub normal_bias: f32,
    /// The light left in shadow: 0 is black, 1 is no shadow.
    pub darkness: f32,
    /// The near plane; 0 fits the casters.
    pub min_z: f32,
    /// The far plane; 0 fits the casters.
    pub max_z: f32,
    /// How edges are smoothed.
    pub filter: ShadowFilter,
    /// Draws only back faces into the map.
    pub force_back_faces: bool,
    /// The share of the map, 0 to 1, over which shadows fade towards its edge.
    pub frustum_edge_falloff: f32,
}

with_fields!(ShadowSettings {
    with_map_size(map_size: u32),
    with_filter(filter: ShadowFilter),
});

impl Default for ShadowSettings {
    fn default() -> Self {
        Self {
            map_size: 0,
            bias: 0.00005,
            normal_bias: 0.02,
            darkness: 0.0,
            min_z: 0.0,
            max_z: 0.0,
            filter: ShadowFilter::Pcf,
            force_back_faces: false,
            frustum_edge_falloff: 0.0,
        }
    }
}

impl ShadowSettings {
    /// Texels along a side, with the default filled in.
    #[doc(hidden)]
    pub fn resolution(&self) -> u32 {
        if self.map_size == 0 { 1024 } else { self.map_size }
    }
}
