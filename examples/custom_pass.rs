//! Adds a render pass that draws outlines wherever the depth jumps: `cargo run --example custom_pass`.

use tickstone::prelude::*;
use tickstone::render::glium::uniform;
use tickstone::render::{self, COLOR, DEPTH, Feature, Frame, Graph, Pass, Renderer, Shader, Target};

// A pass gets each target that it reads as `u_NAME`, and `<view>` describes the camera.
const INK: &str = "
#include <view>
uniform sampler2D u_color, u_depth;
uniform vec3 u_ink;
in vec2 v_uv;
out vec4 o_color;

// One over the distance to a neighbouring pixel. On a flat surface this changes linearly across the screen.
float nearness(float right, float up) {
    vec2 uv = v_uv + vec2(right, up) / u_resolution;
    return -1.0 / view_position(uv, texture(u_depth, uv).r).z;
}

void main() {
    // So on a flat surface the four neighbours add up to four times the centre. At an edge or a crease they do not.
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
        // A pass cannot write to the texture that it reads, so it creates a new COLOR for the passes after it.
        graph.add("outlines", render::Stage::Hdr).reads(COLOR).reads(DEPTH).creates(COLOR, Target::HDR);
    }

    fn execute(&mut self, pass: &mut Pass) -> render::Result {
        pass.fullscreen(&self.shader, &uniform! { u_ink: self.ink.to_array() })
    }
}

fn add_outlines(renderer: &mut Renderer) -> render::Result {
    let outlines = Outlines { shader: Shader::fullscreen("outlines", INK), ink: vec3(0.3, 0.0, 0.0) };
    renderer.features.insert_before("bloom", outlines)
}

fn main() -> ExitCode {
    Game::new().renderer(add_outlines).level("examples/gallery/gallery.scene.json").run()
}
