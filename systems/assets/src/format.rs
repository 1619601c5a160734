//! Telling what a file is.

use tickstone_data::Diagnostic;

use crate::decode::{looks_like_obj, looks_like_stl};

/// How much of a text file is searched for signs of its format.
const SNIFF_BYTES: usize = 4096;

/// A file format of a model, an image, a sound or a font.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// glTF 2.0, as `.gltf` or `.glb`.
    Gltf,
    /// Wavefront OBJ, with its MTL.
    Obj,
    /// STL, as text or binary.
    Stl,
    /// PNG.
    Png,
    /// JPEG.
    Jpeg,
    /// WebP.
    WebP,
    /// Radiance HDR.
    Hdr,
    /// WAV, with integer or float samples.
    Wav,
    /// Ogg Vorbis.
    Ogg,
    /// TrueType or OpenType.
    Font,
}

/// What a [`Format`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum AssetKind {
    /// A [`Model`](crate::Model).
    Model,
    /// An [`Image`](crate::Image).
    Image,
    /// A [`Sound`](crate::Sound) or [`Music`](crate::Music).
    Sound,
    /// A [`Font`](crate::Font).
    Font,
}

impl Format {
    /// From an extension without its dot, in any letter case.
    #[doc(hidden)]
    pub fn from_extension(extension: &str) -> Option<Self> {
        Some(match extension.to_ascii_lowercase().as_str() {
            "gltf" | "glb" | "vrm" => Self::Gltf,
            "obj" => Self::Obj,
            "stl" => Self::Stl,
            "png" => Self::Png,
            "jpg" | "jpeg" => Self::Jpeg,
            "webp" => Self::WebP,
            "hdr" => Self::Hdr,
            "wav" => Self::Wav,
            "ogg" | "oga" => Self::Ogg,
            "ttf" | "otf" | "ttc" => Self::Font,
            _ => return None,
        })
    }

    /// From the value of a Content-Type header.
    pub(crate) fn from_content_type(content_type: &str) -> Option<Self> {
        Some(match content_type.split(';').next()?.trim().to_ascii_lowercase().as_str() {
            "model/gltf+json" | "model/gltf-binary" => Self::Gltf,
            "model/obj" => Self::Obj,
            "model/stl" | "model/x.stl-ascii" | "model/x.stl-binary" | "application/sla" => Self::Stl,
            "image/png" => Self::Png,
            "image/jpeg" | "image/jpg" => Self::Jpeg,
            "image/webp" => Self::WebP,
            "image/vnd.radiance" => Self::Hdr,
            "audio/wav" | "audio/wave" | "audio/x-wav" | "audio/vnd.wave" => Self::Wav,
            "audio/ogg" | "audio/vorbis" | "application/ogg" => Self::Ogg,
            "font/ttf" | "font/otf" | "font/sfnt" | "font/collection" => Self::Font,
            _ => return None,
        })
    }

    /// From a file's content.
    #[doc(hidden)]
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let riff = |form: &[u8]| bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(form);
        let text = text_start(bytes);
        Some(match bytes {
            [b'g', b'l', b'T', b'F', ..] => Self::Gltf,
            [0x89, b'P', b'N', b'G', ..] => Self::Png,
            [0xFF, 0xD8, 0xFF, ..] => Self::Jpeg,
            [b'O', b'g', b'g', b'S', ..] => Self::Ogg,
            _ if riff(b"WEBP") => Self::WebP,
            _ if riff(b"WAVE") => Self::Wav,
            _ if bytes.starts_with(b"#?RADIANCE") || bytes.starts_with(b"#?RGBE") => Self::Hdr,
            _ if looks_like_stl(bytes) => Self::Stl,
            [0, 1, 0, 0, ..] | [b'O', b'T', b'T', b'O', ..] | [b't', b't', b'c', b'f', ..] => Self::Font,
            _ if text.starts_with('{') && ["\"asset\"", "\"accessors\""].iter().any(|key| text.contains(key)) => {
                Self::Gltf
            }
            _ if looks_like_obj(&text) => Self::Obj,
            _ => return None,
        })
    }

    /// What files of this format hold.
    #[doc(hidden)]
    pub fn kind(self) -> AssetKind {
        match self {
            Self::Gltf | Self::Obj | Self::Stl => AssetKind::Model,
            Self::Png | Self::Jpeg | Self::WebP | Self::Hdr => AssetKind::Image,
            Self::Wav | Self::Ogg => AssetKind::Sound,
            Self::Font => AssetKind::Font,
        }
    }

    /// The format's usual name.
    pub fn name(self) -> &'static str {
        match self {
            Self::Gltf => "glTF",
            Self::Obj => "OBJ",
            Self::Stl => "STL",
            Self::Png => "PNG",
            Self::Jpeg => "JPEG",
            Self::WebP => "WebP",
            Self::Hdr => "HDR",
            Self::Wav => "WAV",
            Self::Ogg => "Ogg",
            Self::Font => "font",
        }
    }
}

/// An error for the things that commonly stand where an asset should be: nothing, a web page, a Git LFS pointer.
pub fn impostor(bytes: &[u8]) -> Option<Diagnostic> {
    let text = text_start(bytes).to_ascii_lowercase();
    let is_page = ["<!doctype", "<html", "<head", "<body", "<?xml", "<!--"].iter().any(|tag| text.starts_with(tag));
    let (message, help) = if bytes.is_empty() {
        ("the file is empty", "export or download it again")
    } else if is_page {
        ("the file is a web page (HTML)", "it may be a sign-in or preview page; use the link that gives the raw file")
    } else if text.starts_with("version https://git-lfs") {
        ("the file is a Git LFS pointer", "run `git lfs pull` to fetch the real file")
    } else {
        return None;
    };
    Some(Diagnostic::error(message).help(help))
}

/// The error for content that is not of `kind`.
pub(crate) fn not_a(kind: AssetKind, bytes: &[u8]) -> Diagnostic {
    let (wanted, formats) = match kind {
        AssetKind::Model => ("a model", "glTF (.glb, .gltf), OBJ or STL"),
        AssetKind::Image => ("an image", "PNG, JPEG, WebP or Radiance HDR"),
        AssetKind::Sound => ("a sound", "WAV or Ogg Vorbis"),
        AssetKind::Font => ("a font", "TTF or OTF"),
    };
    impostor(bytes).unwrap_or_else(|| {
        let message = match Format::from_bytes(bytes).filter(|format| format.kind() != kind) {
            Some(found) => format!("expected {wanted}, but this is a {} file", found.name()),
            None => format!("the file is not {wanted} in a format that can be read"),
        };
        Diagnostic::error(message).help(format!("use {formats}"))
    })
}

fn text_start(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SNIFF_BYTES)]);
    start.trim_start_matches('\u{feff}').trim_start().to_owned()
}
