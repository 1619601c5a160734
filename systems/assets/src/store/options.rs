//! The options for loading one asset.

use crate::{DownloadOptions, Filter, Format};

/// How to load an asset. Different decoding options give different assets; a [name](Self::named) tells them apart.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LoadOptions {
    pub(super) name: Option<String>,
    pub(crate) format: Option<Format>,
    pub(crate) resize: Option<(u32, u32, Filter)>,
    pub(super) writable: bool,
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

    /// Lets [`Assets::edit_image`](crate::Assets::edit_image) change an image. It needs a [name](Self::named).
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

    /// The cache key for the options that change what is decoded.
    pub(super) fn variant(&self) -> String {
        // Each writable image is a copy of its own, so its name is part of its key.
        let owner = if self.writable { self.name.as_ref() } else { None };
        if self.format.is_none() && self.resize.is_none() && self.texture.is_none() && owner.is_none() {
            return String::new();
        }
        format!("{:?}", (&self.format, &self.resize, &self.texture, owner))
    }
}

impl From<DownloadOptions> for LoadOptions {
    fn from(download: DownloadOptions) -> Self {
        Self { download, ..Self::default() }
    }
}
