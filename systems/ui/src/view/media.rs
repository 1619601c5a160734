//! Caches the fonts and image sizes that GUIs, labels and 3D buttons use.

use std::collections::BTreeMap;
use std::rc::Rc;

use glam::{Vec2, uvec2};
use tickstone_assets::Assets;
use tickstone_data::Severity;
use tickstone_sim::Sim;

use crate::gui::Media;
use crate::text::{Font, FontSource};

/// A script can name a file at any time, so one that fails to load warns here, once. It is cached as `None`.
#[derive(Default)]
pub(super) struct MediaCache {
    assets_generation: u64,
    /// By path and texture.
    fonts: BTreeMap<(String, Option<String>), Option<LoadedFont>>,
    image_sizes: BTreeMap<String, Option<Vec2>>,
}

struct LoadedFont {
    source: FontSource,
    font: Rc<Font>,
}

/// The cache, with the game whose files it reads.
pub(super) struct GameMedia<'a> {
    cache: &'a mut MediaCache,
    sim: &'a Sim,
}

impl MediaCache {
    pub fn for_game<'a>(&'a mut self, sim: &'a Sim) -> GameMedia<'a> {
        GameMedia { cache: self, sim }
    }

    /// Forgets whatever may have been reloaded. Returns whether any file has changed since the last call.
    pub fn refresh(&mut self, assets: &Assets) -> bool {
        let generation = assets.generation();
        if self.assets_generation == generation {
            return false;
        }
        self.assets_generation = generation;

        // A font's glyphs are slow to make, so one that is in use is kept unless its own file changed.
        self.fonts.retain(|(path, texture), loaded| {
            let Some(loaded) = loaded else { return false };
            let is_in_use = Rc::strong_count(&loaded.font) > 1;
            is_in_use && FontSource::load(assets, path, texture.as_deref()).is_ok_and(|now| now.is_same(&loaded.source))
        });
        self.image_sizes.clear();
        true
    }
}

impl GameMedia<'_> {
    /// The font at `path`, or the built-in one if there is no path or the font does not load.
    pub fn font_with_texture(&mut self, path: Option<&str>, texture: Option<&str>) -> Rc<Font> {
        let Some(path) = path else { return Font::built_in() };
        let key = (path.to_owned(), texture.map(str::to_owned));
        match self.cache.fonts.entry(key).or_insert_with(|| load_font(self.sim, path, texture)) {
            Some(loaded) => loaded.font.clone(),
            None => Font::built_in(),
        }
    }
}

impl Media for GameMedia<'_> {
    fn font(&mut self, path: Option<&str>) -> Rc<Font> {
        self.font_with_texture(path, None)
    }

    fn image_size(&mut self, path: &str) -> Option<Vec2> {
        *self.cache.image_sizes.entry(path.into()).or_insert_with(|| load_image_size(self.sim, path))
    }
}

fn load_font(sim: &Sim, path: &str, texture: Option<&str>) -> Option<LoadedFont> {
    match FontSource::load(&sim.service(), path, texture) {
        Ok(source) => Some(LoadedFont { font: Rc::new(source.to_font()), source }),
        Err(problem) => {
            sim.report_once(problem.with_severity(Severity::Warning));
            None
        }
    }
}

fn load_image_size(sim: &Sim, path: &str) -> Option<Vec2> {
    match sim.service::<Assets>().image(path) {
        Ok(image) => Some(uvec2(image.width, image.height).as_vec2()),
        Err(problem) => {
            sim.report_once(problem.with_severity(Severity::Warning));
            None
        }
    }
}
