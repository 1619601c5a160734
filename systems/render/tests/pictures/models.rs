//! Small glTF files and images, written for one test each.

use glam::Vec3;
use hecs::Entity;
use image::{ImageFormat, RgbaImage};
use serde_json::{Value, json};
use tickstone_assets::MeshRef;

use crate::studio::{Studio, at};

/// glTF's codes for the types of components.
const UNSIGNED_BYTE: u32 = 5121;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;

pub fn png(width: u32, height: u32, pixel: impl Fn(u32, u32) -> [u8; 4]) -> Vec<u8> {
    let mut bytes = std::io::Cursor::new(Vec::new());
    RgbaImage::from_fn(width, height, |x, y| pixel(x, y).into()).write_to(&mut bytes, ImageFormat::Png).unwrap();
    bytes.into_inner()
}

/// A square two metres across that faces +Z. Its texture 0 is `map.png`.
///
/// Its one morph target moves it two metres to the right. Joint 0 holds its bottom edge and joint 1 its top.
pub struct Card {
    pub material: Value,
    pub skinned: bool,
}

impl Card {
    pub fn with(material: Value) -> Self {
        Self { material, skinned: false }
    }

    /// Writes the model to `card.gltf` and places it at the origin.
    pub fn spawn(self, studio: &mut Studio) -> Entity {
        let mut bytes = Vec::<u8>::new();
        let mut views = Vec::new();
        let mut accessors = Vec::new();
        // Appends data to the buffer, and returns the index of a new accessor for it.
        let mut add = |kind: &str, component: u32, count: usize, data: &[u8]| {
            views.push(json!({"buffer": 0, "byteOffset": bytes.len(), "byteLength": data.len()}));
            bytes.extend(data);
            let mut accessor =
                json!({"bufferView": accessors.len(), "componentType": component, "count": count, "type": kind});
            if kind == "VEC3" {
                accessor["min"] = json!([-1, -1, 0]);
                accessor["max"] = json!([2, 1, 1]);
            }
            accessors.push(accessor);
            accessors.len() - 1
        };
        let floats = |values: &[f32]| bytemuck::cast_slice::<f32, u8>(values).to_vec();
        let mut primitive = json!({
            "material": 0,
            "indices": add("SCALAR", UNSIGNED_INT, 6, bytemuck::cast_slice(&[0u32, 1, 2, 0, 2, 3])),
            "targets": [{"POSITION": add("VEC3", FLOAT, 4, &floats(&[2., 0., 0.].repeat(4)))}],
            "attributes": {
                "POSITION": add("VEC3", FLOAT, 4, &floats(&[-1., -1., 0., 1., -1., 0., 1., 1., 0., -1., 1., 0.])),
                "NORMAL": add("VEC3", FLOAT, 4, &floats(&[0., 0., 1.].repeat(4))),
                "TEXCOORD_0": add("VEC2", FLOAT, 4, &floats(&[0., 1., 1., 1., 1., 0., 0., 0.])),
            },
        });
        let mut nodes = json!([{"mesh": 0}, {}, {}]);
        if self.skinned {
            let joints = [[0, 0, 0, 0], [0, 0, 0, 0], [1, 0, 0, 0], [1, 0, 0, 0]].concat();
            primitive["attributes"]["JOINTS_0"] = add("VEC4", UNSIGNED_BYTE, 4, &joints).into();
            primitive["attributes"]["WEIGHTS_0"] = add("VEC4", FLOAT, 4, &floats(&[1., 0., 0., 0.].repeat(4))).into();
            nodes[0]["skin"] = 0.into();
        }
        if !studio.assets.exists("map.png") {
            studio.write("map.png", png(1, 1, |_, _| [255; 4]));
        }
        let gltf = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0, 1, 2]}], "nodes": nodes, "skins": [{"joints": [1, 2]}],
            "meshes": [{"primitives": [primitive]}], "materials": [self.material],
            "textures": [{"source": 0}], "images": [{"uri": "map.png"}],
            "buffers": [{"uri": "card.bin", "byteLength": bytes.len()}], "bufferViews": views, "accessors": accessors,
        });
        studio.write("card.bin", bytes);
        studio.write("card.gltf", gltf.to_string().into_bytes());
        studio.sim.spawn("Card", (at(Vec3::ZERO), MeshRef::file("card.gltf", 0)))
    }
}

/// A rough, white, non-metallic material named `Paper`, with the fields of `more` added.
pub fn paper(more: Value) -> Value {
    let mut material = json!({"name": "Paper", "pbrMetallicRoughness": {"metallicFactor": 0}});
    for (key, value) in more.as_object().unwrap() {
        let owner = if key.starts_with("baseColor") { &mut material["pbrMetallicRoughness"] } else { &mut material };
        owner[key] = value.clone();
    }
    material
}
