//! A typeface with its fallbacks, and the texts that it has lately shaped.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::rc::Rc;
use std::sync::Arc;

use serde::{Deserialize, Deserializer};
use tickstone_data::ValueError;
use tickstone_data::range::field_error;

use super::shape::{Paragraph, shape_text};
use super::typeface::Typeface;

pub(crate) const MAX_FALLBACK_FONTS: usize = 16;
/// When the texts that were shaped lately have this many bytes, the ones before them are forgotten.
const CACHED_BYTES: usize = 32 << 10;

/// The files that a [`Font`] is made of. The default is the built-in font.
#[derive(Clone, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct FontFiles {
    pub path: Option<Arc<str>>,
    /// Replaces the first page that a BMFont names.
    pub texture: Option<Arc<str>>,
    pub fallbacks: Vec<Arc<str>>,
}

/// Typefaces in order of preference. Each letter comes from the first that has it.
pub(crate) struct Font {
    pub files: FontFiles,
    /// Never empty: the built-in one is the last resort.
    typefaces: Vec<Rc<Typeface>>,
    cache: RefCell<ShapeCache>,
}

/// Flexbox asks for the size of one text at several widths, and shaping is the same for all of them.
#[derive(Default)]
struct ShapeCache {
    recent: BTreeMap<Box<str>, Rc<[Paragraph]>>,
    recent_bytes: usize,
    older: BTreeMap<Box<str>, Rc<[Paragraph]>>,
}

impl Font {
    pub fn new(files: FontFiles, mut typefaces: Vec<Rc<Typeface>>) -> Self {
        let built_in = Typeface::built_in();
        if !typefaces.iter().any(|typeface| Rc::ptr_eq(typeface, &built_in)) {
            typefaces.push(built_in);
        }
        Self { files, typefaces, cache: RefCell::default() }
    }

    /// [`Typeface::built_in`] alone.
    pub fn built_in() -> Rc<Self> {
        thread_local! {
            static FONT: Rc<Font> = Rc::new(Font::new(FontFiles::default(), Vec::new()));
        }
        FONT.with(Rc::clone)
    }

    pub fn typeface(&self, index: usize) -> &Typeface {
        &self.typefaces[index]
    }

    /// The ems from one baseline to the next, where no fallback is needed.
    pub fn line_height(&self) -> f32 {
        self.typefaces[0].line_height()
    }

    /// How many of a manifest's font units make an em.
    pub fn units_per_em(&self) -> f32 {
        self.typefaces[0].units_per_em()
    }

    pub(super) fn typefaces(&self) -> &[Rc<Typeface>] {
        &self.typefaces
    }

    pub(super) fn shaped(&self, text: &str) -> Rc<[Paragraph]> {
        let cache = &mut *self.cache.borrow_mut();
        if let Some(paragraphs) = cache.recent.get(text) {
            return paragraphs.clone();
        }
        let paragraphs = cache.older.remove(text).unwrap_or_else(|| shape_text(&self.typefaces, text).into());
        if cache.recent_bytes > CACHED_BYTES {
            cache.older = std::mem::take(&mut cache.recent);
            cache.recent_bytes = 0;
        }
        cache.recent_bytes += text.len();
        cache.recent.insert(text.into(), paragraphs.clone());
        paragraphs
    }
}

/// Reads a list of fonts, and marks each item as the path of a file.
pub(crate) fn font_paths<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Vec<Arc<str>>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct FontPath(#[serde(deserialize_with = "tickstone_data::file_path")] Arc<str>);

    let paths = Vec::<FontPath>::deserialize(deserializer)?;
    Ok(paths.into_iter().map(|FontPath(path)| path).collect())
}

pub(crate) fn check_fallback_fonts(paths: &[Arc<str>]) -> Result<(), ValueError> {
    if paths.len() > MAX_FALLBACK_FONTS {
        let problem = format!("has {} fonts, and may have {MAX_FALLBACK_FONTS}", paths.len());
        return Err(field_error("fallbackFonts", &problem).help("choose fonts that each cover several scripts"));
    }
    Ok(())
}
