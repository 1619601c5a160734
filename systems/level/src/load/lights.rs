//! Reading an entity's `light` block.

use std::f32::consts::PI;

use glam::Vec3;
use hecs::Entity;
use serde::Deserialize;
use tickstone_appearance::{Light, LightKind, ShadowSettings, deserialize_color, owned_nodes};
use tickstone_data::Diagnostic;
use tickstone_sim::{Row, Sim};

/// The energy of a sun that is given none.
pub(super) const DAYLIGHT: f32 = 3.0;
const MAX_SHADOW_MAP_SIZE: u32 = 16_384;

/// Blender's types of light.
#[derive(Clone, Copy, Deserialize)]
#[serde(rename_all = "UPPERCASE")]
enum LightType {
    Point,
    Sun,
    Spot,
    Area,
}

/// A field that is left out keeps the value of the model's light, or else the default.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct LightBlock {
    #[serde(rename = "type")]
    kind: Option<LightType>,
    #[serde(deserialize_with = "deserialize_color")]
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

impl LightBlock {
    fn overwrite(&self, light: &mut Light) {
        light.color = self.color.unwrap_or(light.color);
        light.energy = self.energy.unwrap_or(light.energy);
        light.cast_shadows = self.cast_shadows.unwrap_or(light.cast_shadows);
        light.range = self.range.unwrap_or(light.range);
        light.sun_angle = self.sun_angle.unwrap_or(light.sun_angle);
        light.spot_size = self.spot_size.unwrap_or(light.spot_size);
        light.spot_blend = self.spot_blend.unwrap_or(light.spot_blend);
        light.cluster = self.cluster.unwrap_or(light.cluster);
        light.shadow = self.shadow.unwrap_or(light.shadow);
    }
}

/// Applies an entity's `light` block to the light among its own nodes. If there is none, the entity gets one.
pub(crate) fn apply_light_block(sim: &mut Sim, entity: Entity, mut row: Row) {
    let Some(block) = row.parse::<LightBlock>(sim) else { return };
    let lit_node = owned_nodes(sim, entity).into_iter().find(|&node| sim.world.satisfies::<&Light>(node));
    let holder = lit_node.unwrap_or(entity);
    let existing = sim.get::<Light>(holder);

    let kind = match block.kind {
        Some(LightType::Point) => LightKind::Point,
        Some(LightType::Sun) => LightKind::Sun,
        Some(LightType::Spot) => LightKind::Spot,
        Some(LightType::Area) => {
            let problem = Diagnostic::warning("AREA lights are not supported, so this one gives no light");
            row.report(sim, "type", problem.help("use a SPOT or a POINT light"));
            return;
        }
        None => existing.map_or(LightKind::Point, |light| light.kind),
    };

    // Each kind has its own units, so a light that changes its kind starts from that kind's defaults.
    let mut light = match existing {
        Some(existing) if existing.kind == kind => existing,
        _ if kind == LightKind::Sun => Light::sun(DAYLIGHT),
        _ => Light::default().with_kind(kind),
    };
    block.overwrite(&mut light);

    if let Err((field, problem)) = check_light(&light) {
        row.report(sim, field, problem);
        return;
    }
    let _ = sim.world.insert_one(holder, light);
}

/// Refuses the first field that is out of range, and returns its name with the error.
fn check_light(light: &Light) -> Result<(), (&'static str, Diagnostic)> {
    let least_channel = light.color.min_element();
    let map_size = light.shadow.map_size;
    // The margin allows for an exporter's rounding of pi.
    let has_valid_cone = light.kind != LightKind::Spot || (light.spot_size > 0.0 && light.spot_size <= PI + 0.01);

    let rules = [
        ("energy", light.energy, light.energy >= 0.0, "0 or more"),
        ("range", light.range, light.range >= 0.0, "metres above 0, or 0 to have it worked out"),
        ("color", least_channel, light.color.is_finite() && least_channel >= 0.0, "numbers from 0 to 1"),
        ("spotSize", light.spot_size, has_valid_cone, "the whole cone in radians, above 0 and up to 3.14"),
        ("spotBlend", light.spot_blend, (0.0..=1.0).contains(&light.spot_blend), "a number from 0 to 1"),
        ("shadow.mapSize", map_size as f32, map_size <= MAX_SHADOW_MAP_SIZE, "up to 16384"),
    ];
    for (field, value, is_in_range, wanted) in rules {
        if !is_in_range || !value.is_finite() {
            let problem = Diagnostic::error(format!("a light's {field} cannot be {value}"));
            return Err((field, problem.help(format!("give {wanted}"))));
        }
    }
    Ok(())
}
