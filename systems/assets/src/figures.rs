//! The numbers that describe an asset, as `tickstone inspect` prints them.

use glam::Vec3;
use serde_json::{Value, json};

use crate::{AnyAsset, Bounds, Model, Pixels};

impl AnyAsset {
    /// One JSON object: `kind`, and `triangles` and `bounds` for a model, `width` and `height` for an image, or
    /// `frames`, `rate` and `channels` for a sound, among others.
    #[doc(hidden)]
    pub fn figures(&self) -> Value {
        match self {
            Self::Model(model) => model_figures(model),
            Self::Image(image) => {
                let is_hdr = matches!(image.pixels, Pixels::RgbaF32(_));
                json!({"kind": "image", "width": image.width, "height": image.height, "hdr": is_hdr})
            }
            Self::Sound(sound) => json!({
                "kind": "audio",
                "frames": sound.frames(),
                "rate": sound.rate,
                "channels": sound.channels,
                "seconds": sound.seconds(),
            }),
            Self::Font(font) => {
                let face = font.face();
                json!({
                    "kind": "font",
                    "family": font.family(),
                    "glyphs": face.number_of_glyphs(),
                    "units_per_em": face.units_per_em(),
                })
            }
        }
    }
}

fn model_figures(model: &Model) -> Value {
    let is_posed =
        model.nodes.iter().any(|node| node.skin.is_some() || node.weights.iter().any(|&weight| weight != 0.0));
    let posed_bounds = if is_posed { model.posed_bounds() } else { None };
    let clip_names: Vec<&str> = model.clips.iter().map(|clip| clip.name.as_str()).collect();

    let mut figures = json!({
        "kind": "model",
        "triangles": model.triangle_count(),
        "bounds": model.bounds().map(bounds_json),
        "bounds_posed": posed_bounds.map(bounds_json),
        "nodes": model.nodes.len(),
        "meshes": model.meshes.len(),
        "materials": model.materials.len(),
        "animations": model.clips.len(),
        "skins": model.skins.len(),
        "cameras": model.cameras.len(),
        "scenes": model.scenes.len(),
        "lights": model.lights.len(),
        "images": model.images.len(),
        "clips": clip_names,
        "extensionsRequired": model.extensions_required,
        "extensionsUsed": model.extensions_used,
    });
    if let Some(fields) = figures.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    figures
}

fn bounds_json(bounds: Bounds) -> Value {
    json!({"min": corner_json(bounds.min), "max": corner_json(bounds.max)})
}

/// Widens each number by way of its text, so that 0.1 is not printed as 0.10000000149011612.
fn corner_json(corner: Vec3) -> [Option<f64>; 3] {
    corner.to_array().map(|number| number.to_string().parse().ok())
}
