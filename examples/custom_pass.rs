//! A render feature of a game's own: ink outlines wherever depth jumps. `cargo run --example custom_pass`

use tickstone::prelude::*;
use tickstone::render::glium::uniform;
use tickstone::render::{self, COLOR, DEPTH, Feature, Frame, Graph, Pass, Shader, Target};

// A pass gets each target that it reads as `u_NAME`, and `<view>` describes the camera.
const INK: &str = "
#include <view>
uniform sampler2D u_color, u_depth;
uniform vec3 u_ink;
in vec2 v_uv;
out vec4 o_color;

// One over the distance. Across a flat surface it changes evenly, so only edges and creases bend it.
float nearness(float right, float up) {
    vec2 uv = v_uv + vec2(right, up) / u_resolution;
    return -1.0 / view_position(uv, texture(u_depth, uv).r).z;
}

void main() {
    float around = nearness(-1.0, 0.0) + nearness(1.0, 0.0) + nearness(0.0, -1.0) + nearness(0.0, 1.0);
    float bend = abs(around / nearness(0.0, 0.0) - 4.0);
    o_color = vec4(mix(texture(u_color, v_uv).rgb, u_ink, smoothstep(0.02, 0.04, bend)), 1.0);
}";

struct Outlines {
    shader: Shader,
    ink: Vec3,
}

impl Feature for Outlines {
    fn name(&self) -> &str {
        "outlines"
    }

    fn declare(&mut self, _: &Frame, graph: &mut Graph) {
        graph.add("outlines", render::Stage::Hdr).reads(COLOR).reads(DEPTH).creates(COLOR, Target::HDR);
    }

    fn execute(&mut self, pass: &mut Pass) -> render::Result {
        pass.fullscreen(&self.shader, &uniform! { u_ink: self.ink.to_array() })
    }
}

fn main() -> ExitCode {
    let outlines = || Outlines { shader: Shader::fullscreen("outlines", INK), ink: vec3(0.3, 0.0, 0.0) };
    Game::new()
        .renderer(move |renderer| renderer.features.insert_before("bloom", outlines()))
        .level("examples/gallery/gallery.scene.json")
        .run()
}
