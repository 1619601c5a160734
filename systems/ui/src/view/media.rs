//! Caches the fonts and image sizes that GUIs, labels and 3D buttons use.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use glam::{Vec2, uvec2};
use tickstone_assets::Assets;
use tickstone_data::Severity;
use tickstone_sim::Sim;

use crate::gui::Media;
use crate::text::{Font, FontFiles, FontSource, MAX_FALLBACK_FONTS, Typeface};

/// A path and a texture.
type TypefaceKey = (Arc<str>, Option<Arc<str>>);

/// A script can name a file at any time, so one that fails to load warns here, once. It is cached as `None`.
#[derive(Default)]
pub(super) struct MediaCache {
    assets_generation: u64,
    typefaces: BTreeMap<TypefaceKey, Option<LoadedTypeface>>,
    fonts: BTreeMap<FontFiles, Rc<Font>>,
    image_sizes: BTreeMap<String, Option<Vec2>>,
}

struct LoadedTypeface {
    source: FontSource,
    typeface: Rc<Typeface>,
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

        self.fonts.clear();
        // A typeface's glyphs are slow to make, so one that is in use is kept unless its own file changed.
        self.typefaces.retain(|(path, texture), loaded| {
            let Some(loaded) = loaded else { return false };
            let is_in_use = Rc::strong_count(&loaded.typeface) > 1;
            is_in_use && FontSource::load(assets, path, texture.as_deref()).is_ok_and(|now| now.is_same(&loaded.source))
        });
        self.image_sizes.clear();
        true
    }
}

impl GameMedia<'_> {
    fn typeface(&mut self, path: &Arc<str>, texture: Option<&Arc<str>>) -> Option<Rc<Typeface>> {
        let entry = self.cache.typefaces.entry((path.clone(), texture.cloned()));
        let loaded = entry.or_insert_with(|| load_typeface(self.sim, path, texture.map(|texture| &**texture)));
        Some(loaded.as_ref()?.typeface.clone())
    }
}

impl Media for GameMedia<'_> {
    fn font(&mut self, files: &FontFiles) -> Rc<Font> {
        if let Some(font) = self.cache.fonts.get(files) {
            return font.clone();
        }
        let first = files.path.as_ref().and_then(|path| self.typeface(path, files.texture.as_ref()));
        let mut typefaces = vec![first.unwrap_or_else(Typeface::built_in)];
        // Nothing has checked the list of a label that a script has written.
        for path in files.fallbacks.iter().take(MAX_FALLBACK_FONTS) {
            typefaces.extend(self.typeface(path, None));
        }
        let font = Rc::new(Font::new(files.clone(), typefaces));
        self.cache.fonts.insert(files.clone(), font.clone());
        font
    }

    fn image_size(&mut self, path: &str) -> Option<Vec2> {
        *self.cache.image_sizes.entry(path.into()).or_insert_with(|| load_image_size(self.sim, path))
    }
}

fn load_typeface(sim: &Sim, path: &str, texture: Option<&str>) -> Option<LoadedTypeface> {
    match FontSource::load(&sim.service(), path, texture) {
        Ok(source) => Some(LoadedTypeface { typeface: Rc::new(source.to_typeface()), source }),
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
