//! Fonts that come as BMFont JSON with a texture of ready-made glyphs.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, uvec2, vec2};
use serde::Deserialize;
use tickstone_assets::json_file::read_document;
use tickstone_assets::{Assets, Image, Pixels, path};
use tickstone_data::range::{MAX_LENGTH, field_error, within};
use tickstone_data::{Diagnostic, ValueError};
use unicode_normalization::UnicodeNormalization;
use unicode_segmentation::UnicodeSegmentation;

use super::glyph::{AtlasPage, Glyph, ShapedGlyph};
use super::runs::{Run, is_invisible};
use crate::rect::Rect;

const MAX_MEBIBYTES: usize = 16;
const MAX_PAGES: usize = 64;
/// The most texels in all pages together, which take 256 MiB.
const MAX_TEXELS: u64 = 8192 * 8192;

/// Lengths are in ems, except for `size` and those in `characters`.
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

/// Lengths are in texels.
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
    /// Reads a font, or finds it in the cache. `texture` replaces the first page that the file names.
    pub fn load(assets: &Assets, path: &str, texture: Option<&str>) -> Result<Arc<Self>, Diagnostic> {
        assets.cached_variant(path, texture.unwrap_or_default(), |assets| Self::read(assets, path, texture))
    }

    fn read(assets: &Assets, path: &str, texture: Option<&str>) -> Result<Self, Diagnostic> {
        let document = read_document(assets, path, "BMFont", MAX_MEBIBYTES)?;
        let locate = |error: ValueError| document.locate(error.path(), error.to_diagnostic());

        // Generators write many fields that have no bearing on drawing, so unknown ones do not warn.
        let mut ignored_warnings = Vec::new();
        let file: File = document
            .read(&mut ignored_warnings)
            .map_err(|error| error.note("a JSON font must be in the BMFont format"))?;

        let mut images = Vec::new();
        let mut texels = 0;
        for index in 0..file.pages.len().max(usize::from(texture.is_some())) {
            let image = match texture {
                Some(texture) if index == 0 => assets.image(texture)?,
                _ => assets.image(&path::join(path, &file.pages[index]))?,
            };
            texels += u64::from(image.width) * u64::from(image.height);
            images.push(image);

            // The limits are checked after each page, so that a huge font is refused before it fills the memory.
            if images.len() > MAX_PAGES || texels > MAX_TEXELS {
                let problem = format!("may be at most {MAX_PAGES} images, with {MAX_TEXELS} pixels in all");
                let error = field_error("pages", &problem).help("make the font smaller, or with fewer characters");
                return Err(locate(error));
            }
        }

        file.check(&images).map_err(locate)?;
        Ok(Self::new(file, images))
    }

    fn new(file: File, images: Vec<Arc<Image>>) -> Self {
        let size = file.texels_per_em();
        let mut characters = BTreeMap::new();
        for character in &file.chars {
            // Some generators add a character with the id -1, for missing ones.
            if let Ok(code) = u32::try_from(character.id) {
                characters.insert(code, *character);
            }
        }
        let mut kerning = BTreeMap::new();
        for pair in &file.kernings {
            kerning.insert((pair.first, pair.second), pair.amount / size);
        }

        Self {
            size,
            ascent: file.common.base / size,
            line_height: file.common.line_height / size,
            field: file.distance_field,
            images,
            characters,
            kerning,
        }
    }

    /// A copy of each of its textures, for drawing.
    pub fn pages(&self) -> Vec<Rc<AtlasPage>> {
        let has_true_distance = self.field.field_type.eq_ignore_ascii_case("mtsdf");
        let mut pages = Vec::new();
        for image in &self.images {
            let Pixels::Rgba8(texels) = &image.pixels else { unreachable!("`check` refuses other images") };
            let size = uvec2(image.width, image.height);
            pages.push(AtlasPage::new(size, texels.clone(), self.field.distance_range, has_true_distance));
        }
        pages
    }

    /// The ems that its distance field covers beyond an outline.
    pub fn reach(&self) -> f32 {
        self.field.distance_range / 2.0 / self.size
    }

    pub fn has(&self, character: char) -> bool {
        self.characters.contains_key(&character.into())
    }

    /// A BMFont has one glyph for each character, and no rules but kerning. A glyph's id is its character's code.
    pub(super) fn shape(&self, paragraph: &str, run: &Run) -> Vec<ShapedGlyph> {
        let mut graphemes: Vec<_> = paragraph[run.text.clone()].grapheme_indices(true).collect();
        if run.level.is_rtl() {
            graphemes.reverse();
        }

        let mut glyphs: Vec<ShapedGlyph> = Vec::new();
        for (start, grapheme) in graphemes {
            let byte = run.text.start + start;
            // Such fonts mostly hold accents only as whole letters.
            for character in grapheme.nfc().filter(|&character| !is_invisible(character)) {
                let character = if run.level.is_rtl() { mirrored(character) } else { character };
                let code = u32::from(if character.is_whitespace() && !self.has(character) { ' ' } else { character });
                let Some(found) = self.characters.get(&code) else {
                    glyphs.push(ShapedGlyph::missing(byte));
                    continue;
                };
                if let Some(left) = glyphs.last_mut()
                    && let Some(kerning) = left.id.and_then(|left| self.kerning.get(&(left, code)))
                {
                    left.advance += kerning;
                }
                glyphs.push(ShapedGlyph {
                    id: Some(code),
                    byte,
                    advance: found.xadvance / self.size,
                    offset: Vec2::ZERO,
                });
            }
        }
        glyphs
    }

    /// `pages` must be what [`pages`](Self::pages) returned.
    pub fn glyph(&self, id: u32, pages: &[Rc<AtlasPage>]) -> Glyph {
        let Some(found) = self.characters.get(&id) else { return Glyph::Missing };
        if found.width == 0 || found.height == 0 {
            return Glyph::Blank;
        }
        let page = pages[found.page].clone();
        let size = vec2(found.width.into(), found.height.into());

        // The file's offsets are from the top of the line, and the pen is on the baseline.
        let corner = vec2(found.xoffset, found.yoffset) / self.size - vec2(0.0, self.ascent);
        let texel_to_uv = page.size().as_vec2().recip();
        Glyph::Field {
            bounds: Rect::new(corner, size / self.size),
            uv: Rect::new(vec2(found.x.into(), found.y.into()) * texel_to_uv, size * texel_to_uv),
            page,
        }
    }
}

impl File {
    fn texels_per_em(&self) -> f32 {
        match &self.info {
            // A negative size only says that it was measured on the letters and not on their cells.
            Some(info) => info.size.abs(),
            None => self.common.line_height,
        }
    }

    fn check(&self, images: &[Arc<Image>]) -> Result<(), ValueError> {
        within("size", self.texels_per_em(), 1.0..=MAX_LENGTH).map_err(|error| error.inside("info"))?;
        within("lineHeight", self.common.line_height, 1.0..=MAX_LENGTH).map_err(|error| error.inside("common"))?;
        check_offset("base", self.common.base).map_err(|error| error.inside("common"))?;
        for (index, pair) in self.kernings.iter().enumerate() {
            check_offset("amount", pair.amount).map_err(|error| error.inside(index).inside("kernings"))?;
        }
        within("distanceRange", self.distance_field.distance_range, 0.5..=1000.0)
            .map_err(|error| error.inside("distanceField"))?;

        if images.iter().any(|image| !matches!(image.pixels, Pixels::Rgba8(_))) {
            return Err(field_error("pages", "must be 8-bit images").help("save the texture as a PNG"));
        }
        for (index, character) in self.chars.iter().enumerate() {
            character.check(images).map_err(|error| error.inside(index).inside("chars"))?;
        }
        Ok(())
    }
}

impl Character {
    fn check(&self, images: &[Arc<Image>]) -> Result<(), ValueError> {
        check_offset("xoffset", self.xoffset)?;
        check_offset("yoffset", self.yoffset)?;
        check_offset("xadvance", self.xadvance)?;

        let right = u32::from(self.x) + u32::from(self.width);
        let bottom = u32::from(self.y) + u32::from(self.height);
        let is_on_page = images.get(self.page).is_some_and(|image| right <= image.width && bottom <= image.height);
        if !is_on_page {
            let error = ValueError::new(format!("character {} lies outside the font's texture", self.id));
            return Err(error.help("give the texture that was made with this file"));
        }
        Ok(())
    }
}

/// A bracket opens the other way in right-to-left text.
fn mirrored(character: char) -> char {
    for (left, right) in [('(', ')'), ('[', ']'), ('{', '}'), ('<', '>'), ('«', '»')] {
        if character == left {
            return right;
        } else if character == right {
            return left;
        }
    }
    character
}

fn check_offset(field: &str, texels: f32) -> Result<(), ValueError> {
    within(field, texels, -MAX_LENGTH..=MAX_LENGTH)
}
