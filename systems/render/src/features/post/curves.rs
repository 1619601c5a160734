//! Colour curves: a tint, a saturation and an exposure for shadows, middle tones and highlights.

use glam::{Vec3, Vec4, vec3};

use super::settings::effects;
use crate::{Feature, Frame, Graph, Stage};

pub(super) struct Curves;

impl Feature for Curves {
    fn name(&self) -> &str {
        "color-curves"
    }

    fn declare(&mut self, frame: &Frame, graph: &mut Graph) {
        let Some(post) = effects(frame) else { return };
        let c = post.color_curves;
        if !c.enabled {
            return;
        }

        let global = factors(c.global_hue, c.global_density, c.global_saturation, c.global_exposure);
        let ranges = [
            ("u_curve_shadows", factors(c.shadows_hue, c.shadows_density, c.shadows_saturation, c.shadows_exposure)),
            (
                "u_curve_midtones",
                factors(c.midtones_hue, c.midtones_density, c.midtones_saturation, c.midtones_exposure),
            ),
            (
                "u_curve_highlights",
                factors(c.highlights_hue, c.highlights_density, c.highlights_saturation, c.highlights_exposure),
            ),
        ];
        graph.add("color-curves", Stage::Hdr).writes("color-curves").run(move |pass| {
            pass.publish_define("COLOR_CURVES", 1);
            for (name, range) in ranges {
                pass.publish(name, range * global);
            }
            Ok(())
        });
    }
}

/// What multiplies red, green, blue and saturation. `hue` is in degrees, and the others run from -100 to 100.
fn factors(hue: f32, density: f32, saturation: f32, exposure: f32) -> Vec4 {
    let share = |slider: f32| (slider / 100.0).clamp(-1.0, 1.0);
    // A negative density tints with the opposite hue.
    let hue = if density < 0.0 { hue + 180.0 } else { hue };
    // This is HSV to RGB at full saturation and value: each channel is one trapezoid wave, shifted round the wheel.
    let sixths = hue / 60.0;
    let channel = |offset: f32| (((sixths + offset).rem_euclid(6.0) - 3.0).abs() - 1.0).clamp(0.0, 1.0);
    let pure = vec3(channel(0.0), channel(4.0), channel(2.0));

    // Density and exposure are squared, so that their sliders are fine near zero.
    let tint = Vec3::ONE.lerp(pure, 0.5 * share(density).powi(2));
    let brightness = 1.0 + 0.5 * share(exposure) * share(exposure).abs();
    (tint * brightness).extend(1.0 + share(saturation))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sliders_at_rest_change_nothing_and_a_negative_density_takes_the_opposite_hue() {
        assert_eq!(factors(30.0, 0.0, 0.0, 0.0), Vec4::ONE);
        assert_eq!(factors(120.0, 100.0, 0.0, 0.0), Vec4::new(0.5, 1.0, 0.5, 1.0));
        assert_eq!(factors(120.0, -100.0, -100.0, 100.0), Vec4::new(1.5, 0.75, 1.5, 0.0));
    }
}
