//! What the model decoders share: limits, messages, and access to the files that a model names.

use std::sync::Arc;

use tickstone_data::{Diagnostic, Severity};

use crate::net::MAX_DOWNLOADS;
use crate::sync::{decode_threads, map_in_parallel};
use crate::{Assets, Image, Model, check_memory, path};

/// The most vertices, or indices, that one primitive may have.
pub(super) const MAX_VERTICES: usize = 1 << 26;
/// The memory that reading OBJ, STL or JSON takes, as a multiple of its length.
pub(super) const PARSING_OVERHEAD: usize = 4;

type LoadImage<'a> = &'a (dyn Fn(usize) -> Result<Arc<Image>, Diagnostic> + Sync);

/// The file that is being decoded.
pub(super) struct ModelFile<'a> {
    pub assets: &'a Assets,
    pub path: &'a str,
    /// False when a texture is given instead, so that the file's own are neither fetched nor reported missing.
    pub wants_materials: bool,
}

impl ModelFile<'_> {
    pub fn error(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::error(message.into()).in_file(self.assets.display(self.path))
    }

    pub fn warning(&self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::warning(message.into()).in_file(self.assets.display(self.path))
    }

    pub fn check_memory(&self, bytes: usize) -> Result<(), Diagnostic> {
        check_memory(bytes).map_err(|error| error.in_file(self.assets.display(self.path)))
    }

    /// The path of a file that this one names.
    pub fn resolve(&self, reference: &str) -> Result<String, Diagnostic> {
        let is_file_url = path::has_scheme(reference, "file:");
        let is_on_a_drive = path::is_absolute(reference) && !reference.starts_with('/');
        if path::is_url(self.path) {
            if is_file_url || is_on_a_drive {
                let error = self.error(format!("a downloaded file cannot name the local file \"{reference}\""));
                return Err(error.help("export it with relative paths, or as one .glb file"));
            }
            return Ok(self.assets.resolve(self.path, reference));
        }

        let local = if is_file_url { reference["file:".len()..].trim_start_matches("//") } else { reference };
        let named = self.assets.resolve(self.path, local);
        // Exporters write paths from the artist's own disk, while the file itself is shipped beside the model.
        let beside = path::join(self.path, path::file_name(local));
        // For an absolute path the shipped file wins, so that the model is the same on the artist's machine as on others.
        let has_moved = !path::is_url(&named)
            && (path::is_absolute(local) || !self.assets.exists(&named))
            && self.assets.exists(&beside);
        Ok(if has_moved { beside } else { named })
    }

    /// Loads a model's images in parallel. Where one fails, the materials do without it and the model gets a warning.
    pub fn load_images(&self, model: &mut Model, count: usize, load: LoadImage) {
        let threads = if path::is_url(self.path) { MAX_DOWNLOADS } else { decode_threads() };
        for (index, result) in map_in_parallel(count, threads, load).into_iter().enumerate() {
            match result {
                Ok(image) => model.images.push(image),
                Err(error) => {
                    model.warnings.push(self.missing_part_warning("a texture", error));
                    remove_textures_of_image(model, index);
                    // A stand-in keeps the indices of the later images right.
                    model.images.push(Arc::new(Image::solid([255; 4])));
                }
            }
        }
    }

    /// The warning for a part that the model can do without.
    pub fn missing_part_warning(&self, what: &str, error: Diagnostic) -> Diagnostic {
        let note = format!("it is {what} of {}, which is loaded without it", self.assets.display(self.path));
        error.note(note).with_severity(Severity::Warning)
    }
}

fn remove_textures_of_image(model: &mut Model, image: usize) {
    for material in &mut model.materials {
        for slot in material.textures_mut() {
            if slot.is_some_and(|texture| texture.image == image) {
                *slot = None;
            }
        }
    }
}
