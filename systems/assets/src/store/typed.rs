//! Loading by type, with options and under names.

use std::any::Any;
use std::sync::Arc;

use tickstone_sim::{Diagnostic, decode_text};

use super::Assets;
use crate::format::{self, AssetKind};
use crate::sync::lock;
use crate::{DownloadOptions, Filter, Font, Format, Image, Model, Music, Sound, path};

/// Something that can be decoded from a file, by [`Assets::get`] or [`Loader::load`](crate::Loader::load).
pub trait Asset: Any + Send + Sync + Sized {
    /// Reads `path`, and whatever it names, through `assets`. May run on any thread.
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic>;
}

/// How to load an asset. Different decoding options give different assets; a [`name`](Self::name) tells them apart.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct LoadOptions {
    /// A name that stands for this path with these options, wherever an asset is asked for.
    pub name: Option<String>,
    /// Overrides the extension, the Content-Type and the first bytes.
    pub format: Option<Format>,
    /// For an image: its new width and height, and how to resample it.
    pub resize: Option<(u32, u32, Filter)>,
    /// For an image: whether [`Assets::edit_image`] may change it. It needs a name.
    pub writable: bool,
    /// For a model: the path of an image to use as the colour of every surface, instead of its own materials.
    pub texture: Option<String>,
    /// For URLs, including those that the asset names.
    pub download: DownloadOptions,
}

impl LoadOptions {
    /// Options that give the asset a name.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// Sets [`format`](field@Self::format).
    pub fn format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Sets [`resize`](field@Self::resize).
    pub fn resize(self, width: u32, height: u32, filter: Filter) -> Self {
        Self { resize: Some((width, height, filter)), ..self }
    }

    /// Sets [`writable`](field@Self::writable).
    pub fn writable(self) -> Self {
        Self { writable: true, ..self }
    }

    /// Sets [`texture`](field@Self::texture).
    pub fn texture(self, path: impl Into<String>) -> Self {
        Self { texture: Some(path.into()), ..self }
    }

    /// Sets [`download`](field@Self::download).
    pub fn download(self, download: DownloadOptions) -> Self {
        Self { download, ..self }
    }

    /// The cache key for the options that change what is decoded.
    fn variant(&self) -> String {
        let Self { format, resize, texture, .. } = self;
        let owner = self.name.as_ref().filter(|_| self.writable);
        match (format, resize, texture, owner) {
            (None, None, None, None) => String::new(),
            options => format!("{options:?}"),
        }
    }
}

impl From<DownloadOptions> for LoadOptions {
    fn from(download: DownloadOptions) -> Self {
        Self { download, ..Self::default() }
    }
}

/// An asset of whichever kind its file turned out to be.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum AnyAsset {
    /// From glTF, OBJ or STL.
    Model(Arc<Model>),
    /// From PNG, JPEG, WebP or Radiance HDR.
    Image(Arc<Image>),
    /// From WAV or Ogg Vorbis.
    Sound(Arc<Sound>),
    /// From TTF or OTF.
    Font(Arc<Font>),
}

impl Assets {
    /// A model, by path or name.
    pub fn model(&self, path: &str) -> Result<Arc<Model>, Diagnostic> {
        self.get(path)
    }

    /// An image, by path or name.
    pub fn image(&self, path: &str) -> Result<Arc<Image>, Diagnostic> {
        self.get(path)
    }

    /// A wholly decoded sound, by path or name.
    pub fn sound(&self, path: &str) -> Result<Arc<Sound>, Diagnostic> {
        self.get(path)
    }

    /// A sound that is decoded while it plays, by path or name.
    pub fn music(&self, path: &str) -> Result<Arc<Music>, Diagnostic> {
        self.get(path)
    }

    /// A font, by path or name.
    pub fn font(&self, path: &str) -> Result<Arc<Font>, Diagnostic> {
        self.get(path)
    }

    /// A text file in UTF-8 or UTF-16, without its byte-order mark. It is cached, so an edit shows only after
    /// [`invalidate`](Self::invalidate).
    pub fn text(&self, path: &str) -> Result<Arc<str>, Diagnostic> {
        let text =
            self.cached(path, |assets| decode_text(&assets.display(path), &assets.read(path)?).map(Arc::<str>::from));
        text.map(Arc::unwrap_or_clone)
    }

    /// An asset of any type, by path or name.
    pub fn get<T: Asset>(&self, path: &str) -> Result<Arc<T>, Diagnostic> {
        match self.named(path) {
            Some(named) => self.decode(&named.0, &named.1),
            None => self.decode(path, &LoadOptions::default()),
        }
    }

    /// Like [`get`](Self::get), with options.
    pub fn get_with<T: Asset>(&self, path: &str, options: &LoadOptions) -> Result<Arc<T>, Diagnostic> {
        if options.writable && options.name.is_none() {
            let error = Diagnostic::error("a writable image has no name").in_file(self.display(path));
            return Err(error.help("start its options with `LoadOptions::named`, and edit it by that name"));
        }
        let asset = self.decode(path, options)?;
        if let Some(name) = &options.name {
            let named = Arc::new((path::normalise(path).into_owned(), options.clone()));
            lock(&self.shared.cache).names.insert(name.clone(), named);
            self.next_generation();
        }
        Ok(asset)
    }

    /// Loads a file as whatever [`format_of`](Self::format_of) says it is. `None` if that is no format of ours.
    pub fn any(&self, path: &str, options: &LoadOptions) -> Result<Option<AnyAsset>, Diagnostic> {
        let format = match options.format.or_else(|| Format::from_extension(&path::extension(path))) {
            Some(format) => Some(format),
            None => self.format_of(path, &self.read(path)?),
        };
        let load = |format: Format| match format.kind() {
            AssetKind::Model => self.get_with(path, options).map(AnyAsset::Model),
            AssetKind::Image => self.get_with(path, options).map(AnyAsset::Image),
            AssetKind::Sound => self.get_with(path, options).map(AnyAsset::Sound),
            AssetKind::Font => self.get_with(path, options).map(AnyAsset::Font),
        };
        format.map(load).transpose()
    }

    /// Changes an image that was loaded as [`writable`](field@LoadOptions::writable). Whatever shows it by `name` follows.
    pub fn edit_image<R>(&self, name: &str, change: impl FnOnce(&mut Image) -> R) -> Result<R, Diagnostic> {
        let named = self.named(name).filter(|named| named.1.writable);
        named.and_then(|named| self.edit(&named.0, &named.1.variant(), change)).ok_or_else(|| {
            Diagnostic::error(format!("no writable image is named \"{name}\""))
                .help(format!("load it with `LoadOptions::named(\"{name}\").writable()`"))
        })
    }

    /// Reads a file that should be of `kind`, and says which format it has.
    pub(crate) fn read_as(
        &self,
        path: &str,
        kind: AssetKind,
        options: &LoadOptions,
    ) -> Result<(super::Bytes, Format), Diagnostic> {
        let bytes = self.read(path)?;
        let is_right = |format: &Format| format.kind() == kind;
        // A label of the wrong kind cannot be what the caller means, so then the content decides.
        let labelled = || self.format_of(path, &bytes).filter(is_right).or_else(|| Format::from_bytes(&bytes));
        match options.format.or_else(labelled).filter(is_right) {
            Some(format) if format::impostor(&bytes).is_none() => Ok((bytes, format)),
            _ => Err(format::not_a(kind, &bytes).in_file(self.display(path))),
        }
    }

    fn named(&self, name: &str) -> Option<Arc<(String, LoadOptions)>> {
        lock(&self.shared.cache).names.get(name).cloned()
    }

    fn decode<T: Asset>(&self, path: &str, options: &LoadOptions) -> Result<Arc<T>, Diagnostic> {
        let asset = self.cached_variant(path, &options.variant(), |assets| {
            let asset = T::decode(assets, &path::normalise(path), options)?;
            let options = options.clone();
            assets.set_reload(|| Arc::new(move |assets, path| assets.decode::<T>(path, &options).map(drop)));
            Ok(asset)
        })?;
        if let (Some(job), None) = (&self.job, &self.decoding) {
            job.note_loaded(asset.clone());
        }
        Ok(asset)
    }
}
