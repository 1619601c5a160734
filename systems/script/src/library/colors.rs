//! Script functions for colours.

use glam::{Vec3, Vec4};

use crate::api::Api;
use crate::fault::Fault;
use crate::value::{Color, Text, color_from_hex};

pub(super) fn bind(api: &mut Api) {
    api.section("Colours");
    api.function("color(r, g, b)", "An opaque linear colour; parts above 1 glow.", |r: f32, g: f32, b: f32| {
        Color(Vec4::new(r, g, b, 1.0))
    });
    api.function("color(r, g, b, a)", "A linear colour with alpha.", |r: f32, g: f32, b: f32, a: f32| {
        Color(Vec4::new(r, g, b, a))
    });
    api.function(
        "color(hex)",
        "A colour from a paint program: sRGB, as `\"#rrggbb\"` or `\"#rrggbbaa\"`.",
        |hex: Text| {
            let help = r##"write it as "#rrggbb" or "#rrggbbaa""##;
            color_from_hex(&hex).ok_or_else(|| Fault::new(format!("{:?} is not a colour", &*hex)).help(help))
        },
    );
    api.function("hsv(hue, saturation, value)", "A colour by hue: 0 is red, and 1 is a full turn back to red.", hsv);
    for (index, part) in ["r", "g", "b", "a"].into_iter().enumerate() {
        api.property(part, "One part.", move |color: Color| color.0[index]).set(move |mut color: Color, value: f32| {
            color.0[index] = value;
            color
        });
    }
    let scaled = |color: Color, factor: f32| Color((color.0.truncate() * factor).extend(color.0.w));
    api.function("*(a, b)", "Brightens or dims; alpha stays.", scaled);
    api.function("*(a, b)", "", move |factor: f32, color: Color| scaled(color, factor));
    api.function("*(a, b)", "Tints.", |a: Color, b: Color| Color(a.0 * b.0));
    api.function("+(a, b)", "Adds light; alpha is the larger.", |a: Color, b: Color| {
        // Unlike `f32::max`, glam's picks the same of 0 and -0 in every build.
        Color((a.0 + b.0).with_w(a.0.max(b.0).w))
    });
    api.function("==(a, b)", "Whether every part is exactly equal.", |a: Color, b: Color| a == b);
    api.function("!=(a, b)", "", |a: Color, b: Color| a != b);
    api.method("lerp(other, t)", "Itself at 0, `other` at 1.", |a: Color, b: Color, t: f32| {
        Color(a.0 + (b.0 - a.0) * t)
    });
}

fn hsv(hue: f32, saturation: f32, value: f32) -> Color {
    let part = |offset: f32| {
        // The hue circle has six sectors. A channel is full for two of them, off for two, and ramps in between.
        let sector = (offset + hue * 6.0).rem_euclid(6.0);
        value * (1.0 - saturation * sector.min(4.0 - sector).clamp(0.0, 1.0))
    };
    Color(Vec3::new(part(5.0), part(3.0), part(1.0)).extend(1.0))
}
