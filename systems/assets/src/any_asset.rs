//! An asset whose kind is known only at run time.

use std::sync::Arc;

use crate::{Font, Image, Model, Sound};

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
