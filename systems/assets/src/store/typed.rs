//! Loading by type, with options and under names.

use std::any::Any;
use std::sync::Arc;

use tickstone_data::{Diagnostic, decode_text};

use super::Assets;
use crate::format::{self, AssetKind};
use crate::sync::lock;
use crate::{DownloadOptions, Filter, Font, Format, Image, Model, Music, Sound, check_memory, path};

/// Something that can be decoded from a file, by [`Assets::load`] or [`Loader::load`](crate::Loader::load).
pub trait Asset: Any + Send + Sync + Sized {
    /// Reads `path`, and whatever it names, through `assets`. May run on any thread.
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic>;
}

/// How to load an asset. Different decoding options give different assets; a [name](Self::named) tells them apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    name: Option<String>,
    pub(crate) format: Option<Format>,
    pub(crate) resize: Option<(u32, u32, Filter)>,
    writable: bool,
    pub(crate) texture: Option<String>,
    pub(crate) download: DownloadOptions,
}

impl LoadOptions {
    /// Options with a name, which then stands for the path with these options wherever an asset is asked for.
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: Some(name.into()), ..Self::default() }
    }

    /// Overrides the extension, the Content-Type and the first bytes.
    pub fn with_format(self, format: Format) -> Self {
        Self { format: Some(format), ..self }
    }

    /// Resamples an image to this size in pixels.
    pub fn with_size(self, width: u32, height: u32, filter: Filter) -> Self {
        Self { resize: Some((width, height, filter)), ..self }
    }

    /// Lets [`Assets::edit_image`] change an image. It needs a [name](Self::named).
    pub fn writable(self) -> Self {
        Self { writable: true, ..self }
    }

    /// Colours every surface of a model with the image at `path`, instead of its own materials.
    pub fn with_texture(self, path: impl Into<String>) -> Self {
        Self { texture: Some(path.into()), ..self }
    }

    /// How URLs are fetched, including those that the asset names.
    pub fn with_download(self, download: DownloadOptions) -> Self {
        Self { download, ..self }
    }

    pub(super) fn writable_variant(&self) -> Option<String> {
        self.writable.then(|| self.variant())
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
        self.load(path)
    }

    /// An image, by path or name.
    pub fn image(&self, path: &str) -> Result<Arc<Image>, Diagnostic> {
        self.load(path)
    }

    /// A wholly decoded sound, by path or name.
    pub fn sound(&self, path: &str) -> Result<Arc<Sound>, Diagnostic> {
        self.load(path)
    }

    /// A sound that is decoded while it plays, by path or name.
    pub fn music(&self, path: &str) -> Result<Arc<Music>, Diagnostic> {
        self.load(path)
    }

    /// A font, by path or name.
    pub fn font(&self, path: &str) -> Result<Arc<Font>, Diagnostic> {
        self.load(path)
    }

    /// A text file in UTF-8 or UTF-16, without its byte-order mark. Every line ends in `\n`. It is cached.
    pub fn text(&self, path: &str) -> Result<Arc<str>, Diagnostic> {
        let text = self.cached(path, |assets| {
            let (file, bytes) = (assets.display(path), assets.read(path)?);
            check_memory(bytes.len().saturating_mul(3)).map_err(|error| error.in_file(&file))?;
            decode_text(&file, &bytes).map(Arc::<str>::from)
        });
        text.map(Arc::unwrap_or_clone)
    }

    /// An asset of any type, by path or name.
    pub fn load<T: Asset>(&self, path: &str) -> Result<Arc<T>, Diagnostic> {
        match self.named(path) {
            Some(named) => self.decode(&named.0, &named.1),
            None => self.decode(path, &LoadOptions::default()),
        }
    }

    /// Like [`load`](Self::load), with options.
    pub fn load_with<T: Asset>(&self, path: &str, options: &LoadOptions) -> Result<Arc<T>, Diagnostic> {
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
    #[doc(hidden)]
    pub fn any(&self, path: &str, options: &LoadOptions) -> Result<Option<AnyAsset>, Diagnostic> {
        let format = match options.format.or_else(|| Format::from_extension(&path::extension(path))) {
            Some(format) => Some(format),
            None => self.format_of(path, &self.read(path)?),
        };
        let load = |format: Format| match format.kind() {
            AssetKind::Model => self.load_with(path, options).map(AnyAsset::Model),
            AssetKind::Image => self.load_with(path, options).map(AnyAsset::Image),
            AssetKind::Sound => self.load_with(path, options).map(AnyAsset::Sound),
            AssetKind::Font => self.load_with(path, options).map(AnyAsset::Font),
        };
        format.map(load).transpose()
    }

    /// Changes an image that was loaded as [`writable`](LoadOptions::writable). Whatever shows it by `name` follows.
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
