//! Recognising a file's format from its extension, its Content-Type or its content.

/// How much of a text file is searched for signs of its format.
const SNIFF_BYTES: usize = 4096;
/// A binary STL file starts with 80 bytes of text and a count of its triangles.
pub(crate) const STL_HEADER_BYTES: usize = 84;
/// A normal, three corners and two spare bytes.
pub(crate) const STL_TRIANGLE_BYTES: usize = 50;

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
        let text = text_start(bytes);
        let format = if bytes.starts_with(b"glTF") {
            Self::Gltf
        } else if bytes.starts_with(b"\x89PNG") {
            Self::Png
        } else if bytes.starts_with(b"\xFF\xD8\xFF") {
            Self::Jpeg
        } else if bytes.starts_with(b"OggS") {
            Self::Ogg
        } else if is_riff(bytes, b"WEBP") {
            Self::WebP
        } else if is_riff(bytes, b"WAVE") {
            Self::Wav
        } else if bytes.starts_with(b"#?RADIANCE") || bytes.starts_with(b"#?RGBE") {
            Self::Hdr
        } else if looks_like_stl(bytes) {
            // This comes before fonts, because a binary STL's header may start with any bytes, such as a font's.
            Self::Stl
        } else if bytes.starts_with(&[0, 1, 0, 0]) || bytes.starts_with(b"OTTO") || bytes.starts_with(b"ttcf") {
            Self::Font
        } else if looks_like_gltf_json(&text) {
            Self::Gltf
        } else if looks_like_obj(&text) {
            Self::Obj
        } else {
            return None;
        };
        Some(format)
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

fn is_riff(bytes: &[u8], form: &[u8]) -> bool {
    bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(form)
}

fn looks_like_gltf_json(text: &str) -> bool {
    text.starts_with('{') && (text.contains("\"asset\"") || text.contains("\"accessors\""))
}

/// OBJ has no signature, so this looks at the first statement that is not a comment.
fn looks_like_obj(text: &str) -> bool {
    for line in text.lines() {
        if let Some(keyword) = line.split_whitespace().next()
            && !keyword.starts_with('#')
        {
            return matches!(keyword, "v" | "vt" | "vn" | "o" | "g" | "s" | "mtllib" | "usemtl");
        }
    }
    false
}

fn looks_like_stl(bytes: &[u8]) -> bool {
    let first_word = bytes.trim_ascii_start().get(..5);
    if first_word.is_some_and(|word| word.eq_ignore_ascii_case(b"solid")) {
        return true;
    }
    // Binary STL has no signature, but its length follows from its count of triangles.
    bytes.len() > STL_HEADER_BYTES && binary_stl_length(bytes) == Some(bytes.len() as u64)
}

/// The length that a binary STL file with this header would have.
pub(crate) fn binary_stl_length(bytes: &[u8]) -> Option<u64> {
    let count = u32::from_le_bytes(*bytes.get(STL_HEADER_BYTES - 4..)?.first_chunk()?);
    Some(STL_HEADER_BYTES as u64 + u64::from(count) * STL_TRIANGLE_BYTES as u64)
}

/// The start of a file as text, without a byte-order mark or leading white space.
pub(crate) fn text_start(bytes: &[u8]) -> String {
    let start = String::from_utf8_lossy(&bytes[..bytes.len().min(SNIFF_BYTES)]);
    start.trim_start_matches('\u{feff}').trim_start().to_owned()
}
