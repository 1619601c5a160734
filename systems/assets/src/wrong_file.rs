//! Errors for a file that is not the asset that was expected.

use tickstone_data::Diagnostic;

use crate::format::{AssetKind, Format, text_start};

const WEB_PAGE_STARTS: [&str; 6] = ["<!doctype", "<html", "<head", "<body", "<?xml", "<!--"];

/// An error if the content is a common placeholder for an asset: an empty file, a web page or a Git LFS pointer.
pub fn detect_placeholder_file(bytes: &[u8]) -> Option<Diagnostic> {
    if bytes.is_empty() {
        return Some(Diagnostic::error("the file is empty").help("export or download it again"));
    }

    let text = text_start(bytes).to_ascii_lowercase();
    if WEB_PAGE_STARTS.iter().any(|tag| text.starts_with(tag)) {
        let error = Diagnostic::error("the file is a web page (HTML)");
        return Some(error.help("it may be a sign-in or preview page; use the link that gives the raw file"));
    }
    if text.starts_with("version https://git-lfs") {
        let error = Diagnostic::error("the file is a Git LFS pointer");
        return Some(error.help("run `git lfs pull` to fetch the real file"));
    }
    None
}

/// The error for content that is not of the `expected` kind.
pub(crate) fn wrong_kind_error(expected: AssetKind, bytes: &[u8]) -> Diagnostic {
    if let Some(error) = detect_placeholder_file(bytes) {
        return error;
    }

    let (wanted, formats) = match expected {
        AssetKind::Model => ("a model", "glTF (.glb, .gltf), OBJ or STL"),
        AssetKind::Image => ("an image", "PNG, JPEG, WebP or Radiance HDR"),
        AssetKind::Sound => ("a sound", "WAV or Ogg Vorbis"),
        AssetKind::Font => ("a font", "TTF or OTF"),
    };
    let message = match Format::from_bytes(bytes) {
        Some(found) if found.kind() != expected => {
            format!("expected {wanted}, but this is a {} file", found.name())
        }
        _ => format!("the file is not {wanted} in a format that can be read"),
    };
    Diagnostic::error(message).help(format!("use {formats}"))
}
