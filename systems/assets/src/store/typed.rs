//! Loading by type, with options and under names.

use std::any::{Any, TypeId};
use std::sync::Arc;

use tickstone_data::{Diagnostic, decode_text};

use super::assets::{AssetType, Assets};
use super::cache::{Erased, NamedAsset, downcast};
use super::options::LoadOptions;
use crate::sync::lock;
use crate::wrong_file::{detect_placeholder_file, wrong_kind_error};
use crate::{AnyAsset, AssetKind, Bytes, Font, Format, Image, Model, Music, Sound, check_memory, path};

/// Decoding text takes up to this many times the file's length in memory.
const TEXT_OVERHEAD: usize = 3;

/// Something that can be decoded from a file, by [`Assets::load`] or [`Loader::load`](crate::Loader::load).
pub trait Asset: Any + Send + Sync + Sized {
    /// Reads `path`, and whatever it names, through `assets`. May run on any thread.
    ///
    /// Read CRLF in text as LF, as `str::lines` does: peers and recordings take the two for the same file.
    fn decode(assets: &Assets, path: &str, options: &LoadOptions) -> Result<Self, Diagnostic>;
}

fn asset_type<T: Asset>() -> AssetType {
    AssetType { id: TypeId::of::<T>(), decode: |assets, path, options| Ok(Arc::new(T::decode(assets, path, options)?)) }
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
            let file = assets.display(path);
            let bytes = assets.read(path)?;
            check_memory(bytes.len().saturating_mul(TEXT_OVERHEAD)).map_err(|error| error.in_file(&file))?;
            decode_text(&file, &bytes).map(Arc::<str>::from)
        });
        text.map(Arc::unwrap_or_clone)
    }

    /// An asset of any type, by path or name.
    pub fn load<T: Asset>(&self, path: &str) -> Result<Arc<T>, Diagnostic> {
        self.load_erased(path, asset_type::<T>()).map(downcast)
    }

    /// Like [`load`](Self::load), with options.
    pub fn load_with<T: Asset>(&self, path: &str, options: &LoadOptions) -> Result<Arc<T>, Diagnostic> {
        self.load_erased_with(path, options, asset_type::<T>()).map(downcast)
    }

    /// Loads a file as whatever [`format_of`](Self::format_of) says it is. `None` if its format is unknown.
    #[doc(hidden)]
    pub fn any(&self, path: &str, options: &LoadOptions) -> Result<Option<AnyAsset>, Diagnostic> {
        let format = match options.format.or_else(|| Format::from_extension(&path::extension(path))) {
            Some(format) => Some(format),
            None => self.format_of(path, &self.read(path)?),
        };
        let Some(format) = format else {
            return Ok(None);
        };

        let asset = match format.kind() {
            AssetKind::Model => AnyAsset::Model(self.load_with(path, options)?),
            AssetKind::Image => AnyAsset::Image(self.load_with(path, options)?),
            AssetKind::Sound => AnyAsset::Sound(self.load_with(path, options)?),
            AssetKind::Font => AnyAsset::Font(self.load_with(path, options)?),
        };
        Ok(Some(asset))
    }

    /// Changes an image that was loaded as [`writable`](LoadOptions::writable). Whatever shows it by `name` is updated.
    pub fn edit_image<R>(&self, name: &str, change: impl FnOnce(&mut Image) -> R) -> Result<R, Diagnostic> {
        if let Some(named) = self.named(name)
            && named.options.writable
            && let Some(result) = self.edit(&named.path, &named.options.variant(), change)
        {
            return Ok(result);
        }
        let error = Diagnostic::error(format!("no writable image is named \"{name}\""));
        Err(error.help(format!("load it with `LoadOptions::named(\"{name}\").writable()`")))
    }

    /// Makes `path` stand for this image, in place of any file or earlier image. Whatever shows it is updated.
    ///
    /// It is for drawing only, on this machine: no snapshot, save or hash covers it.
    pub fn set_image(&self, path: &str, image: Image) {
        lock(&self.shared.cache).made_images.insert(path::normalise(path).into_owned(), Arc::new(image));
        self.next_generation();
    }

    /// Reads a file that should be of `kind`, and says which format it has.
    pub(crate) fn read_as(
        &self,
        path: &str,
        kind: AssetKind,
        options: &LoadOptions,
    ) -> Result<(Bytes, Format), Diagnostic> {
        let bytes = self.read(path)?;
        let format = if options.format.is_some() {
            options.format
        } else {
            match self.format_of(path, &bytes) {
                Some(format) if format.kind() == kind => Some(format),
                // An extension or Content-Type of another kind cannot be what the caller means, so the content decides.
                _ => Format::from_bytes(&bytes),
            }
        };

        match format {
            Some(format) if format.kind() == kind && detect_placeholder_file(&bytes).is_none() => Ok((bytes, format)),
            _ => Err(wrong_kind_error(kind, &bytes).in_file(self.display(path))),
        }
    }

    fn named(&self, name: &str) -> Option<Arc<NamedAsset>> {
        lock(&self.shared.cache).names.get(name).cloned()
    }

    fn load_erased(&self, path_or_name: &str, asset_type: AssetType) -> Result<Erased, Diagnostic> {
        match self.named(path_or_name) {
            Some(named) => self.get_or_decode(&named.path, &named.options, asset_type),
            None => self.get_or_decode(path_or_name, &LoadOptions::default(), asset_type),
        }
    }

    fn load_erased_with(&self, path: &str, options: &LoadOptions, asset_type: AssetType) -> Result<Erased, Diagnostic> {
        if options.writable && options.name.is_none() {
            let error = Diagnostic::error("a writable image has no name").in_file(self.display(path));
            return Err(error.help("start its options with `LoadOptions::named`, and edit it by that name"));
        }

        let asset = self.get_or_decode(path, options, asset_type)?;
        if let Some(name) = &options.name {
            let named = NamedAsset { path: path::normalise(path).into_owned(), options: options.clone() };
            lock(&self.shared.cache).names.insert(name.clone(), Arc::new(named));
            // The name may have stood for another asset until now.
            self.next_generation();
        }
        Ok(asset)
    }

    pub(super) fn get_or_decode(
        &self,
        path: &str,
        options: &LoadOptions,
        asset_type: AssetType,
    ) -> Result<Erased, Diagnostic> {
        if asset_type.id == TypeId::of::<Image>()
            && let Some(made) = lock(&self.shared.cache).made_images.get(&*path::normalise(path))
        {
            return Ok(made.clone());
        }

        let mut decode = |assets: &Assets| {
            let asset = (asset_type.decode)(assets, &path::normalise(path), options)?;
            assets.remember_for_reload(asset_type, options);
            Ok(asset)
        };
        let asset = self.cached_erased(path, asset_type.id, &options.variant(), &mut decode)?;

        // A worker uploads only what it asked for itself. A model's textures are uploaded as part of the model.
        if let Some(job) = &self.job
            && self.active_load.is_none()
        {
            job.note_loaded(asset.clone());
        }
        Ok(asset)
    }

    /// Records how the entry that is being decoded was made, so that `invalidate` can make it again.
    fn remember_for_reload(&self, asset_type: AssetType, options: &LoadOptions) {
        if let Some(load) = &self.active_load {
            lock(&self.shared.asset_types).insert(asset_type.id, asset_type);
            load.entry.reload_options.get_or_init(|| options.clone());
        }
    }
}
