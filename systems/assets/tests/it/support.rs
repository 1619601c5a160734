//! Files made for tests.

use std::io::Cursor;
use std::sync::Arc;
use std::time::{Duration, Instant};

use glam::Vec3;
use serde_json::{Value, json};
use tickstone_assets::{Assets, Model, Primitive};
use tickstone_data::Diagnostic;

pub const TRIANGLE_OBJ: &str = "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n";
pub const TRIANGLE: [f32; 9] = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];

pub const I8: u32 = 5120;
pub const U8: u32 = 5121;
pub const I16: u32 = 5122;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// A glTF document under construction.
pub struct Gltf {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Gltf {
    /// One node, with one primitive that has these positions as accessor 0.
    pub fn with_positions(positions: &[f32]) -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}], "accessors": [], "bufferViews": [],
        });
        let mut gltf = Self { json, buffer: Vec::new() };
        gltf.accessor(positions, F32, "VEC3", positions.len() / 3);
        gltf
    }

    pub fn triangle() -> Self {
        Self::with_positions(&TRIANGLE)
    }

    pub fn view<T: bytemuck::Pod>(&mut self, data: &[T]) -> usize {
        let view = json!({"buffer": 0, "byteOffset": self.buffer.len(), "byteLength": size_of_val(data)});
        self.buffer.extend(bytemuck::cast_slice(data));
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", view)
    }

    pub fn accessor<T: bytemuck::Pod>(&mut self, data: &[T], component: u32, shape: &str, count: usize) -> usize {
        let view = self.view(data);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "type": shape, "count": count}))
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    /// Gives the primitive a material, whose texture 0 is the image at `uri`.
    pub fn textured(mut self, uri: &str) -> Self {
        self.json["images"] = json!([{"uri": uri}]);
        self.json["textures"] = json!([{"source": 0}]);
        self.json["materials"] = json!([{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
        self.primitive()["material"] = json!(0);
        self
    }

    /// As a `.gltf` whose buffer is at `uri`.
    pub fn text(&self, uri: &str) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        serde_json::to_vec_pretty(&json).unwrap()
    }

    pub fn glb(&self) -> Vec<u8> {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len()}]);
        let mut text = json.to_string().into_bytes();
        text.resize(text.len().next_multiple_of(4), b' ');
        let word = |number: usize| (number as u32).to_le_bytes();
        let length = word(28 + text.len() + self.buffer.len());
        [
            b"glTF",
            &word(2)[..],
            &length,
            &word(text.len()),
            b"JSON",
            &text,
            &word(self.buffer.len()),
            b"BIN\0",
            &self.buffer,
        ]
        .concat()
    }

    pub fn load(&self) -> Result<Arc<Model>, Diagnostic> {
        model("model.glb", self.glb())
    }

    fn push(&mut self, list: &str, entry: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(entry);
        list.len() - 1
    }
}

pub fn model(name: &str, bytes: impl Into<Vec<u8>>) -> Result<Arc<Model>, Diagnostic> {
    Assets::memory([(name, bytes.into())]).model(name)
}

pub fn first_primitive(model: &Model) -> &Primitive {
    &model.meshes[0].primitives[0]
}

/// Each triangle's normal by its winding, as long as its area.
pub fn face_areas(primitive: &Primitive) -> Vec<Vec3> {
    let corners =
        primitive.triangles().iter().map(|triangle| triangle.map(|index| primitive.positions[index as usize]));
    corners.map(|[a, b, c]| (b - a).cross(c - a) / 2.0).collect()
}

pub fn encode(image: impl Into<image::DynamicImage>, format: image::ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    image.into().write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

/// One row of pixels.
pub fn png(pixels: &[[u8; 4]]) -> Vec<u8> {
    encode(image::RgbaImage::from_raw(pixels.len() as u32, 1, pixels.concat()).unwrap(), image::ImageFormat::Png)
}

/// An HDR image that has only its header.
pub fn hdr_header(width: u32, height: u32) -> String {
    format!("#?RADIANCE\nFORMAT=32-bit_rle_rgbe\n\n-Y {height} +X {width}\n")
}

/// 16-bit stereo at 8 kHz.
pub fn wav(samples: impl IntoIterator<Item = i16>) -> Vec<u8> {
    let spec =
        hound::WavSpec { channels: 2, sample_rate: 8000, bits_per_sample: 16, sample_format: hound::SampleFormat::Int };
    let mut bytes = Cursor::new(Vec::new());
    let mut writer = hound::WavWriter::new(&mut bytes, spec).unwrap();
    for sample in samples {
        writer.write_sample(sample).unwrap();
    }
    writer.finalize().unwrap();
    bytes.into_inner()
}

pub fn binary_stl(header: &str, triangles: &[[f32; 9]]) -> Vec<u8> {
    let mut bytes = format!("{header:80}").into_bytes();
    bytes.extend((triangles.len() as u32).to_le_bytes());
    for triangle in triangles {
        bytes.extend([&[0; 12], bytemuck::cast_slice(triangle), &[0; 2]].concat());
    }
    bytes
}

#[track_caller]
pub fn assert_says(problem: &Diagnostic, phrases: &[&str]) {
    let text = problem.to_string();
    for phrase in phrases {
        assert!(text.contains(phrase), "{phrase:?} is not in:\n{text}");
    }
}

#[track_caller]
pub fn assert_near(actual: Vec3, expected: Vec3) {
    assert!(actual.abs_diff_eq(expected, 1e-4), "{actual} is not {expected}");
}

/// Polls for something that another thread or the system brings about.
#[track_caller]
#[allow(clippy::disallowed_methods, reason = "a test's deadline")]
pub fn eventually(mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(20), "it never happened");
        std::thread::sleep(Duration::from_millis(2));
    }
}
