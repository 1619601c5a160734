//! Lamps: those of a model, and an entity's `light` block.

use std::f32::consts::PI;

use glam::Vec3;
use hecs::Entity;
use serde::Deserialize;
use tickstone_data::Diagnostic;
use tickstone_sim::{Row, Sim};
use tickstone_appearance::{Light, LightKind, ShadowSettings};

use super::spawn::own_nodes;
use crate::look::color;

/// The energy of a sun that is given none: daylight.
pub(super) const DAYLIGHT: f32 = 3.0;
const MAX_SHADOW_MAP: u32 = 16_384;

#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum Kind {
    Point,
    Sun,
    Spot,
    Area,
}

/// What is left out stays as the model has it.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LightBlock {
    #[serde(rename = "type")]
    kind: Option<Kind>,
    #[serde(deserialize_with = "color")]
    color: Option<Vec3>,
    energy: Option<f32>,
    cast_shadows: Option<bool>,
    range: Option<f32>,
    sun_angle: Option<f32>,
    spot_size: Option<f32>,
    spot_blend: Option<f32>,
    cluster: Option<bool>,
    shadow: Option<ShadowSettings>,
}

pub(super) fn from_model(lamp: &tickstone_assets::Light) -> Light {
    use tickstone_assets::LightKind as Spread;
    let light = match lamp.kind {
        Spread::Directional => Light::sun(0.0),
        Spread::Point => Light::default(),
        Spread::Spot { inner_angle, outer_angle } => Light {
            kind: LightKind::Spot,
            spot_size: 2.0 * outer_angle,
            spot_blend: if outer_angle > 0.0 { (1.0 - inner_angle / outer_angle).clamp(0.0, 1.0) } else { 0.0 },
            ..Light::default()
        },
    };
    let energy = lamp.intensity / light.kind.photometric_scale();
    Light { color: lamp.color, energy, range: lamp.range.unwrap_or(0.0), ..light }
}

/// Overwrites the lamp that the model has at or below the entity, or else gives the entity one.
pub(crate) fn apply_light(sim: &mut Sim, entity: Entity, mut row: Row) {
    let Some(block) = row.parse::<LightBlock>(sim) else { return };
    let lamp = own_nodes(sim, entity).into_iter().find_map(|node| Some((node, sim.get::<Light>(node)?)));
    let kind = match block.kind {
        Some(Kind::Point) => LightKind::Point,
        Some(Kind::Sun) => LightKind::Sun,
        Some(Kind::Spot) => LightKind::Spot,
        Some(Kind::Area) => {
            let problem = Diagnostic::warning("AREA lights are not supported, so this one gives no light");
            return row.report(sim, "type", problem.help("use a SPOT or a POINT light"));
        }
        None => lamp.map_or(LightKind::Point, |(_, light)| light.kind),
    };
    let fresh = if kind == LightKind::Sun { Light::sun(DAYLIGHT) } else { Light { kind, ..Light::default() } };
    let base = lamp.map(|(_, light)| light).filter(|light| light.kind == kind).unwrap_or(fresh);
    let light = Light {
        color: block.color.unwrap_or(base.color),
        energy: block.energy.unwrap_or(base.energy),
        cast_shadows: block.cast_shadows.unwrap_or(base.cast_shadows),
        range: block.range.unwrap_or(base.range),
        sun_angle: block.sun_angle.unwrap_or(base.sun_angle),
        spot_size: block.spot_size.unwrap_or(base.spot_size),
        spot_blend: block.spot_blend.unwrap_or(base.spot_blend),
        cluster: block.cluster.unwrap_or(base.cluster),
        shadow: block.shadow.unwrap_or(base.shadow),
        ..base
    };
    match fault(&light) {
        Some((field, problem)) => row.report(sim, field, problem),
        None => _ = sim.world.insert_one(lamp.map_or(entity, |(node, _)| node), light),
    }
}

fn fault(light: &Light) -> Option<(&'static str, Diagnostic)> {
    let is_cone = light.kind != LightKind::Spot || (light.spot_size > 0.0 && light.spot_size <= PI + 0.01);
    let rules = [
        ("energy", light.energy, light.energy >= 0.0, "0 or more"),
        ("range", light.range, light.range >= 0.0, "metres above 0, or 0 to have it worked out"),
        (
            "color",
            light.color.min_element(),
            light.color.is_finite() && light.color.min_element() >= 0.0,
            "numbers from 0 to 1",
        ),
        ("spotSize", light.spot_size, is_cone, "the whole cone in radians, above 0 and up to 3.14"),
        ("spotBlend", light.spot_blend, (0.0..=1.0).contains(&light.spot_blend), "a number from 0 to 1"),
        ("shadow.mapSize", light.shadow.map_size as f32, light.shadow.map_size <= MAX_SHADOW_MAP, "up to 16384"),
    ];
    let (field, value, _, wanted) = rules.into_iter().find(|&(_, value, holds, _)| !(holds && value.is_finite()))?;
    Some((field, Diagnostic::error(format!("a light's {field} cannot be {value}")).help(format!("give {wanted}"))))
}
