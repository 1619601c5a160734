//! The numbers that describe an asset, as `tickstone inspect` prints them.

use serde_json::{Value, json};

use crate::{AnyAsset, Bounds, Model, Pixels};

impl AnyAsset {
    /// One JSON object: `kind`, and `triangles` and `bounds` for a model, `width` and `height` for an image, or `frames`,
    /// `rate` and `channels` for a sound, among others.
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
                let (glyphs, units) = (face.number_of_glyphs(), face.units_per_em());
                json!({"kind": "font", "family": font.family(), "glyphs": glyphs, "units_per_em": units})
            }
        }
    }
}

fn model_figures(model: &Model) -> Value {
    // Through text, so that 0.1 is not printed as 0.10000000149011612.
    let short = |corner: glam::Vec3| corner.to_array().map(|number| number.to_string().parse::<f64>().ok());
    let corners = |bounds: Bounds| json!({"min": short(bounds.min), "max": short(bounds.max)});
    let is_posed =
        model.nodes.iter().any(|node| node.skin.is_some() || node.weights.iter().any(|&weight| weight != 0.0));
    let mut figures = json!({
        "kind": "model",
        "triangles": model.triangle_count(),
        "bounds": model.bounds().map(corners),
        "bounds_posed": is_posed.then(|| model.posed_bounds()).flatten().map(corners),
        "nodes": model.nodes.len(),
        "meshes": model.meshes.len(),
        "materials": model.materials.len(),
        "animations": model.clips.len(),
        "skins": model.skins.len(),
        "cameras": model.cameras.len(),
        "scenes": model.scenes.len(),
        "lights": model.lights.len(),
        "images": model.images.len(),
        "clips": Vec::from_iter(model.clips.iter().map(|clip| &clip.name)),
        "extensionsRequired": model.extensions_required,
        "extensionsUsed": model.extensions_used,
    });
    if let Some(fields) = figures.as_object_mut() {
        fields.retain(|_, value| !value.is_null());
    }
    figures
}
