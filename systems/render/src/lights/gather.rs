//! Collects a frame's lights from the simulation, and chooses the lighting mode.

use glam::Vec3;
use hecs::Entity;
use tickstone_appearance::{LUX_PER_SUN_UNIT, Light, LightKind, is_visible};
use tickstone_data::Diagnostic;

use super::list::{LightingMode, Lights, LocalLight, Sun};
use crate::{Frame, Lighting};

/// A light with no range reaches to where it has fallen to this share of a sun of strength 1.
const FAINTEST_LIGHT: f32 = 0.02;
/// Metres. No light without a range of its own reaches farther.
const MAX_AUTOMATIC_RANGE: f32 = 100.0;
const MAX_SUNS: usize = 8;

pub(crate) fn gather_lights(frame: &Frame) -> Lights {
    let mut lights = Lights::default();
    // Lights that are off count too, so that switching one does not change the mode.
    let mut count = 0;
    for (entity, &component) in frame.sim.world.query::<(Entity, &Light)>().iter() {
        count += 1;
        if component.kind != LightKind::Sun {
            let needs = &mut lights.needs;
            needs.local_lights = true;
            needs.spots |= component.kind == LightKind::Spot;
            needs.clusterable |= component.cluster;
            needs.unclusterable |= !component.cluster;
            needs.local_shadows |= component.cast_shadows;
        }
        if component.enabled && is_visible(&frame.sim.world, entity) {
            add_light(&mut lights, frame, entity, component);
        }
    }

    // Query order changes when an entity gains a component, and that would change how sums of light are rounded.
    lights.local.sort_unstable_by_key(|light| light.entity.id());
    lights.suns.sort_unstable_by_key(|sun| (!sun.component.cast_shadows, sun.entity.id()));
    if lights.suns.len() > MAX_SUNS {
        lights.suns.truncate(MAX_SUNS);
        frame.gpu.warn(Diagnostic::warning(format!("only the first {MAX_SUNS} suns are drawn")));
    }

    lights.mode = match frame.settings.lighting {
        Lighting::All => LightingMode::All,
        Lighting::Auto if count <= frame.scene.light_budget => LightingMode::Forward,
        Lighting::Auto if frame.scene.cluster_punctual_lights && lights.needs.clusterable => LightingMode::Clustered,
        Lighting::Auto => LightingMode::ForwardExpanded,
    };
    lights
}

fn add_light(lights: &mut Lights, frame: &Frame, entity: Entity, component: Light) {
    let pose = frame.pose(entity);
    let direction = -pose.z_axis.truncate().normalize_or(Vec3::Z);
    let color = component.color * (component.intensity() / LUX_PER_SUN_UNIT);
    if !(color.is_finite() && pose.is_finite()) {
        let help = "its colour, energy and transform must be finite";
        frame.gpu.warn(Diagnostic::warning("a light is left out").help(help));
        return;
    }

    let color = color.max(Vec3::ZERO);
    if component.kind == LightKind::Sun {
        lights.suns.push(Sun { entity, direction, color, component });
    } else if color != Vec3::ZERO {
        // Light falls with the square of the distance.
        let automatic = (color.max_element() / FAINTEST_LIGHT).sqrt().min(MAX_AUTOMATIC_RANGE);
        let range = if component.range > 0.0 && component.range.is_finite() { component.range } else { automatic };
        let range = range * frame.settings.lamp_reach.max(0.01);
        lights.local.push(LocalLight { entity, position: pose.w_axis.truncate(), direction, color, range, component });
    }
}
