//! Small files for tests to play: a level with its script and input, a picture and an animated model.

use std::io::Cursor;

use serde_json::json;

/// A floor, a character that walks and jumps, and a crate that falls.
pub const LEVEL: &str = r#"{"version": 5, "entities": [
  {"id": "floor", "name": "Floor", "transform": {"position": [0, -0.5, 0], "scale": [200, 1, 200]},
   "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}]},
  {"id": "hero", "name": "Hero", "transform": {"position": [0, 0.9, 0]},
   "components": [{"type": "TAG", "tag": "Player"}, {"type": "MODEL", "shape": "CAPSULE"}, {"type": "CHARACTER"},
                  {"type": "SCRIPT", "script": "hero"}]},
  {"id": "crate", "name": "Crate", "transform": {"position": [-4, 3, 0]},
   "components": [{"type": "MODEL", "shape": "BOX"}, {"type": "COLLIDER"}, {"type": "RIGIDBODY"}]}]}"#;

/// The character's script. It counts its jumps, prints each, and draws a random number for each.
pub const HERO: &str = r#"fn fields() { #{ speed: 3.0, jumps: 0, luck: 0.0 } }

fn on_update(dt) {
    let stick = this.input.vector("Move");
    this.entity.walk(vec3(stick.x, 0, -stick.y) * this.speed);
    if this.input.just_pressed("Jump") {
        this.jumps += 1;
        this.luck = random();
        this.entity.jump(4);
        print(`jump ${this.jumps} at ${tick()}`);
    }
}
"#;

/// An input list that walks right for a second, and jumps at ticks 30 and 100.
pub const INPUT: &str = r#"[{"tick": 0, "action": "Move", "value": [1, 0]}, {"tick": 60, "action": "Move", "value": [0, 0]},
  {"tick": 30, "action": "Jump", "value": 1}, {"tick": 31, "action": "Jump", "value": 0},
  {"tick": 100, "action": "Jump", "value": 1}, {"tick": 101, "action": "Jump", "value": 0}]"#;

/// A PNG file of one colour.
pub fn png(width: u32, height: u32, color: [u8; 3]) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    image::RgbImage::from_pixel(width, height, color.into()).write_to(&mut png, image::ImageFormat::Png).unwrap();
    png.into_inner()
}

/// A glTF file, and the buffer that it names as `slab.bin`.
///
/// Its one node, "Slab", has two clips of a second each. "Slide" moves it from x = 0 to 6, and "Rise" from y = 0 to 2.
pub fn slab_model() -> (String, Vec<u8>) {
    let times: &[f32] = &[0.0, 1.0];
    let slide_keys = &[0.0, 0.0, 0.0, 6.0, 0.0, 0.0];
    let rise_keys = &[0.0, 0.0, 0.0, 0.0, 2.0, 0.0];
    let triangle = &[-1.0, 0.0, -1.0, 0.0, 0.0, 1.0, 1.0, 0.0, -1.0];
    let numbers = [times, slide_keys, rise_keys, triangle].concat();

    let accessor = |offset: u32, shape: &str, count: u32| {
        json!({"bufferView": 0, "byteOffset": offset, "componentType": 5126,
               "type": shape, "count": count})
    };
    let clip = |name: &str, output: u32| {
        json!({"name": name, "samplers": [{"input": 0, "output": output}],
               "channels": [{"sampler": 0, "target": {"node": 0, "path": "translation"}}]})
    };
    let model = json!({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"name": "Slab", "mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 3}}]}],
        "buffers": [{"uri": "slab.bin", "byteLength": 92}], "bufferViews": [{"buffer": 0, "byteLength": 92}],
        "accessors": [accessor(0, "SCALAR", 2), accessor(8, "VEC3", 2), accessor(32, "VEC3", 2), accessor(56, "VEC3", 3)],
        "animations": [clip("Slide", 1), clip("Rise", 2)],
    });
    (model.to_string(), bytemuck::cast_slice(&numbers).to_vec())
}
