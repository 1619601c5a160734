//! Debug lines, for scripts. They are not state, so every build has them and no hash covers them.

use glam::Vec3;
use tickstone_script::{Api, Color};
use tickstone_sim::{Pen, Sim, Work};

const YELLOW: Vec3 = Vec3::new(1.0, 1.0, 0.0);

/// Registers three overloads of a function that draws a shape: plain, with a colour, and with a colour and a duration.
/// `$draw` makes `$lines` lines, and `$first` and `$second` name the arguments that it takes after the pen.
macro_rules! shape {
    ($api:ident, $name:literal, $draw:path, $lines:literal, $first:ident, $second:ident: $type:ty, $doc:literal) => {
        let signature = concat!($name, "(", stringify!($first), ", ", stringify!($second), ")");
        $api.function(signature, $doc, |sim: &mut Sim, $first: Vec3, $second: $type| {
            sim.charge(Work::Lookup, $lines);
            $draw(sim.pen(YELLOW), $first, $second);
        })
        .either_side();

        let signature = concat!($name, "(", stringify!($first), ", ", stringify!($second), ", color)");
        let doc = "The same, in a colour.";
        $api.function(signature, doc, |sim: &mut Sim, $first: Vec3, $second: $type, color: Color| {
            sim.charge(Work::Lookup, $lines);
            $draw(sim.pen(color.0.truncate()), $first, $second);
        })
        .either_side();

        let signature = concat!($name, "(", stringify!($first), ", ", stringify!($second), ", color, seconds)");
        let lasting = |sim: &mut Sim, $first: Vec3, $second: $type, color: Color, seconds: f32| {
            sim.charge(Work::Lookup, $lines);
            $draw(sim.pen(color.0.truncate()).lasting(seconds), $first, $second);
        };
        $api.function(signature, "The same, staying for a while.", lasting).either_side();
    };
}

pub(super) fn bind(api: &mut Api) {
    api.section("Debug lines");
    shape!(api, "debug_line", Pen::line, 1, from, to: Vec3, "Draws a yellow line in the world, until the next tick.");
    shape!(api, "debug_box", Pen::cuboid, 12, center, size: Vec3, "Draws the edges of a box, until the next tick.");
    shape!(api, "debug_sphere", Pen::sphere, 72, center, radius: f32, "Draws a sphere's outline, until the next tick.");
}
