//! Fonts that come as BMFont JSON with a texture of ready-made glyphs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{uvec2, vec2};
use serde::Deserialize;
use tickstone_assets::{Assets, Image, Pixels, path};
use tickstone_data::{Diagnostic, ValueError};
use tickstone_data::range::{MAX_LENGTH, flaw, within};

use super::{AtlasPage, Glyph};
use crate::Rect;
use crate::files::read_document;

const MAX_MEBIBYTES: usize = 16;
const MAX_PAGES: usize = 64;
/// Of all pages together: 256 MiB.
const MAX_TEXELS: u64 = 8192 * 8192;

pub(crate) struct BitmapFont {
    /// Texels in an em.
    pub size: f32,
    pub ascent: f32,
    pub line_height: f32,
    field: Field,
    images: Vec<Arc<Image>>,
    characters: BTreeMap<u32, Character>,
    kerning: BTreeMap<(u32, u32), f32>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct File {
    info: Option<Info>,
    common: Common,
    #[serde(default)]
    pages: Vec<String>,
    chars: Vec<Character>,
    #[serde(default)]
    kernings: Vec<Kerning>,
    #[serde(default)]
    distance_field: Field,
}

#[derive(Deserialize)]
struct Info {
    size: f32,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Common {
    line_height: f32,
    base: f32,
}

#[derive(Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Field {
    field_type: String,
    distance_range: f32,
}

impl Default for Field {
    fn default() -> Self {
        Self { field_type: "msdf".into(), distance_range: 4.0 }
    }
}

#[derive(Clone, Copy, Deserialize)]
struct Character {
    id: i64,
    x: u16,
    y: u16,
    width: u16,
    height: u16,
    xoffset: f32,
    yoffset: f32,
    xadvance: f32,
    #[serde(default)]
    page: usize,
}

#[derive(Deserialize)]
struct Kerning {
    first: u32,
    second: u32,
    amount: f32,
}

impl BitmapFont {
    pub fn load(assets: &Assets, path: &str, texture: Option<&str>) -> Result<Arc<Self>, Diagnostic> {
        assets.cached_variant(path, texture.unwrap_or_default(), |assets| {
            let document = read_document(assets, path, "BMFont", MAX_MEBIBYTES)?;
            // Generators write many fields that have no bearing on drawing, so unknown ones do not warn.
            let file: File = document
                .read(&mut Vec::new())
                .map_err(|error| error.note("a JSON font must be in the BMFont format"))?;
            let named = file.pages.iter().map(|page| path::join(path, page)).skip(texture.is_some().into());
            let located = |flaw: ValueError| document.locate(flaw.path(), flaw.to_diagnostic());
            let (mut images, mut texels) = (Vec::new(), 0);
            for page in texture.map(str::to_owned).into_iter().chain(named) {
                let image = assets.image(&page)?;
                texels += u64::from(image.width) * u64::from(image.height);
                images.push(image);
                if images.len() > MAX_PAGES || texels > MAX_TEXELS {
                    let problem = format!("may be at most {MAX_PAGES} images, with {MAX_TEXELS} pixels in all");
                    return Err(located(
                        flaw("pages", problem).help("make the font smaller, or with fewer characters"),
                    ));
                }
            }
            Self::new(file, images).map_err(located)
        })
    }

    fn new(file: File, images: Vec<Arc<Image>>) -> Result<Self, ValueError> {
        // A negative size only says that it was measured on the letters and not on their cells.
        let size = file.info.map_or(file.common.line_height, |info| info.size.abs());
        within("size", size, 1.0..=MAX_LENGTH).map_err(|flaw| flaw.inside("info"))?;
        within("lineHeight", file.common.line_height, 1.0..=MAX_LENGTH).map_err(|flaw| flaw.inside("common"))?;
        let signed = |field, value| within(field, value, -MAX_LENGTH..=MAX_LENGTH);
        signed("base", file.common.base).map_err(|flaw| flaw.inside("common"))?;
        for (index, pair) in file.kernings.iter().enumerate() {
            signed("amount", pair.amount).map_err(|flaw| flaw.inside(index).inside("kernings"))?;
        }
        within("distanceRange", file.distance_field.distance_range, 0.5..=1000.0)
            .map_err(|flaw| flaw.inside("distanceField"))?;
        if images.iter().any(|image| !matches!(image.pixels, Pixels::Rgba8(_))) {
            return Err(flaw("pages", "must be 8-bit images").help("save the texture as a PNG"));
        }
        for (index, character) in file.chars.iter().enumerate() {
            let Character { xoffset, yoffset, xadvance, .. } = *character;
            (signed("xoffset", xoffset).and(signed("yoffset", yoffset)).and(signed("xadvance", xadvance)))
                .map_err(|flaw| flaw.inside(index).inside("chars"))?;
            let corner =
                uvec2(character.x.into(), character.y.into()) + uvec2(character.width.into(), character.height.into());
            if !images.get(character.page).is_some_and(|image| corner.x <= image.width && corner.y <= image.height) {
                let problem = ValueError::new(format!("character {} lies outside the font's texture", character.id));
                return Err(problem
                    .help("give the texture that was made with this file")
                    .inside(index)
                    .inside("chars"));
            }
        }
        Ok(Self {
            size,
            ascent: file.common.base / size,
            line_height: file.common.line_height / size,
            field: file.distance_field,
            images,
            characters: file
                .chars
                .iter()
                .filter_map(|character| Some((character.id.try_into().ok()?, *character)))
                .collect(),
            kerning: file.kernings.iter().map(|pair| ((pair.first, pair.second), pair.amount / size)).collect(),
        })
    }

    pub fn pages(&self) -> Vec<Rc<AtlasPage>> {
        let true_distance = self.field.field_type.eq_ignore_ascii_case("mtsdf");
        let page = |image: &Arc<Image>| {
            let Pixels::Rgba8(texels) = &image.pixels else { unreachable!("`new` refuses other images") };
            AtlasPage::new(uvec2(image.width, image.height), texels.clone(), self.field.distance_range, true_distance)
        };
        self.images.iter().map(page).collect()
    }

    pub fn advance(&self, character: char) -> Option<f32> {
        self.characters.get(&character.into()).map(|character| character.xadvance / self.size)
    }

    pub fn kerning(&self, left: char, right: char) -> f32 {
        self.kerning.get(&(left.into(), right.into())).copied().unwrap_or(0.0)
    }

    pub fn glyph(&self, character: char, pages: &[Rc<AtlasPage>]) -> Glyph {
        let Some(found) = self.characters.get(&character.into()) else { return Glyph::Missing };
        if found.width == 0 || found.height == 0 {
            return Glyph::Blank;
        }
        let (page, size) = (pages[found.page].clone(), vec2(found.width.into(), found.height.into()));
        let texel = page.size().as_vec2().recip();
        Glyph::Field {
            plane: Rect::new(vec2(found.xoffset, found.yoffset) / self.size - vec2(0.0, self.ascent), size / self.size),
            uv: Rect::new(vec2(found.x.into(), found.y.into()) * texel, size * texel),
            page,
        }
    }
}
