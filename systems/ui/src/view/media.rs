use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Vec2, uvec2};
use tickstone_assets::Assets;
use tickstone_data::{Diagnostic, Severity};
use tickstone_sim::Sim;

use crate::Font;
use crate::gui::Media;
use crate::text::FontSource;

type LoadedFont = (FontSource, Rc<Font>);

/// The fonts and image sizes in use. A script can name a file at any time, so one that fails warns here, once.
#[derive(Default)]
pub(super) struct MediaCache {
    generation: u64,
    /// By path and texture.
    fonts: BTreeMap<(String, Option<String>), Option<LoadedFont>>,
    image_sizes: BTreeMap<String, Option<Vec2>>,
}

/// The cache, with the game whose files it reads.
pub(super) struct GameMedia<'a>(pub &'a mut MediaCache, pub &'a Sim);

impl MediaCache {
    /// Forgets whatever may have been reloaded, and says whether there was any such thing.
    pub fn refresh(&mut self, assets: &Assets) -> bool {
        if std::mem::replace(&mut self.generation, assets.generation()) == assets.generation() {
            return false;
        }
        // A font's glyphs are slow to make, so it is kept unless its own file changed.
        self.fonts.retain(|(path, texture), font| {
            font.as_ref().is_some_and(|(source, font)| {
                Rc::strong_count(font) > 1
                    && FontSource::load(assets, path, texture.as_deref()).is_ok_and(|now| now.is_same(source))
            })
        });
        self.image_sizes.clear();
        true
    }
}

impl GameMedia<'_> {
    pub fn font_with_texture(&mut self, path: Option<&str>, texture: Option<&str>) -> Rc<Font> {
        let Some(path) = path else { return Font::built_in() };
        let entry = self.0.fonts.entry((path.into(), texture.map(Into::into))).or_insert_with(|| {
            let source = or_warn(self.1, FontSource::load(&self.1.service(), path, texture))?;
            let font = Rc::new(source.to_font());
            Some((source, font))
        });
        entry.as_ref().map_or_else(Font::built_in, |(_, font)| font.clone())
    }
}

impl Media for GameMedia<'_> {
    fn font(&mut self, path: Option<&str>) -> Rc<Font> {
        self.font_with_texture(path, None)
    }

    fn image_size(&mut self, path: &str) -> Option<Vec2> {
        *self.0.image_sizes.entry(path.into()).or_insert_with(|| {
            or_warn(self.1, self.1.service::<Assets>().image(path))
                .map(|image| uvec2(image.width, image.height).as_vec2())
        })
    }
}

fn or_warn<T>(sim: &Sim, result: Result<T, Diagnostic>) -> Option<T> {
    result.map_err(|problem| sim.report_once(problem.with_severity(Severity::Warning))).ok()
}
