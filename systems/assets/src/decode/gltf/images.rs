//! The images that a glTF file's materials use, embedded or in files of their own.

use std::borrow::Cow;
use std::sync::Arc;

use gltf_json::{self as json, Index};
use tickstone_data::Diagnostic;

use super::document::Gltf;
use super::uri::{decode_data_uri, resolve_uri};
use crate::decode::image::decoded_size;
use crate::decode::model_file::ModelFile;
use crate::{Image, Model};

/// The most that the images inside a file, with those that are baked from them, may take once decoded.
const MAX_IMAGES_BYTES: u64 = 4 << 30;

/// Where an image's bytes are.
enum ImageSource<'a> {
    File(&'a str),
    Embedded(Cow<'a, [u8]>),
    /// Embedded data that cannot be decoded. It costs the model one texture, and does not fail the load.
    Damaged(Diagnostic),
}

impl Gltf<'_> {
    /// Decodes these images into `model.images`, and returns how many bytes the embedded ones take.
    pub fn read_images(&self, indices: &[Index<json::Image>], model: &mut Model) -> Result<u64, Diagnostic> {
        let mut sources = Vec::new();
        let mut embedded_bytes = 0;
        for &index in indices {
            let source = self.image_source(index)?;
            if let ImageSource::Embedded(bytes) = &source {
                embedded_bytes += decoded_size(bytes) as u64;
            }
            sources.push(source);
        }
        self.check_room_for_images(0, embedded_bytes)?;

        // The threads get only the file, since `Gltf` cannot be shared with them.
        let file = self.file;
        file.load_images(model, sources.len(), &|number| load_image(file, indices[number], &sources[number]));
        Ok(embedded_bytes)
    }

    pub fn check_room_for_images(&self, held_bytes: u64, new_bytes: u64) -> Result<(), Diagnostic> {
        if held_bytes + new_bytes > MAX_IMAGES_BYTES {
            let error = self.file.error(format!("the model's images unpack to over {} GiB", MAX_IMAGES_BYTES >> 30));
            return Err(error.help("scale its textures down, or split it into several files"));
        }
        self.file.check_memory(new_bytes.try_into().unwrap_or(usize::MAX))
    }

    fn image_source(&self, index: Index<json::Image>) -> Result<ImageSource<'_>, Diagnostic> {
        let json = &self.root.images[index.value()];
        if let Some(view) = json.buffer_view {
            let (bytes, _) = self.view(&format!("images[{index}]"), view)?;
            return Ok(ImageSource::Embedded(Cow::Borrowed(bytes)));
        }

        // An image with no source is reported later as an empty file.
        let Some(uri) = &json.uri else {
            return Ok(ImageSource::Embedded(Cow::default()));
        };
        Ok(match decode_data_uri(self.file, uri) {
            Some(Ok(bytes)) => ImageSource::Embedded(Cow::Owned(bytes)),
            Some(Err(error)) => ImageSource::Damaged(error),
            None => ImageSource::File(uri),
        })
    }
}

fn load_image(file: &ModelFile, index: Index<json::Image>, source: &ImageSource) -> Result<Arc<Image>, Diagnostic> {
    match source {
        ImageSource::File(uri) => file.assets.image(&resolve_uri(file, uri)?),
        ImageSource::Embedded(bytes) => match Image::from_bytes(bytes) {
            Ok(image) => Ok(Arc::new(image)),
            Err(error) => Err(error.in_file(file.assets.display(file.path)).context(format!("images[{index}]"))),
        },
        ImageSource::Damaged(error) => Err(error.clone()),
    }
}
