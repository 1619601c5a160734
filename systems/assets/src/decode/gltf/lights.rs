//! A glTF file's lights, from `KHR_lights_punctual`.

use std::f32::consts::FRAC_PI_4;

use gltf_json::extensions::scene::khr_lights_punctual as punctual;
use tickstone_data::Diagnostic;

use super::document::{Gltf, name_or_empty};
use crate::{Light, LightKind};

impl Gltf<'_> {
    pub fn read_lights(&self) -> Result<Vec<Light>, Diagnostic> {
        let mut lights = Vec::new();
        if let Some(extensions) = &self.root.extensions
            && let Some(extension) = &extensions.khr_lights_punctual
        {
            for (index, json) in extension.lights.iter().enumerate() {
                lights.push(self.read_light(&format!("KHR_lights_punctual.lights[{index}]"), json)?);
            }
        }
        Ok(lights)
    }

    fn read_light(&self, place: &str, json: &punctual::Light) -> Result<Light, Diagnostic> {
        let (inner_angle, outer_angle) = match &json.spot {
            Some(spot) => (spot.inner_cone_angle, spot.outer_cone_angle),
            None => (0.0, FRAC_PI_4),
        };
        self.check_finite(place, &json.color)?;
        self.check_finite(place, &[json.intensity, inner_angle, outer_angle])?;

        let kind = match self.check_enum(place, "type", json.type_)? {
            punctual::Type::Directional => LightKind::Directional,
            punctual::Type::Point => LightKind::Point,
            punctual::Type::Spot => LightKind::Spot { inner_angle: inner_angle.min(outer_angle), outer_angle },
        };
        // Exporters write 0 for no limit.
        let range = json.range.filter(|&range| range > 0.0 && range.is_finite());
        Ok(Light { name: name_or_empty(&json.name), kind, color: json.color.into(), intensity: json.intensity, range })
    }
}
