//! The URIs by which a glTF file names its buffers and images.

use std::borrow::Cow;

use base64::Engine;
use base64::engine::{DecodePaddingMode, GeneralPurpose, GeneralPurposeConfig};
use tickstone_data::Diagnostic;

use crate::decode::model_file::ModelFile;
use crate::path;

/// Exporters differ in how they pad, so every form is accepted.
const LENIENT_BASE64: GeneralPurpose = GeneralPurpose::new(
    &base64::alphabet::STANDARD,
    GeneralPurposeConfig::new()
        .with_decode_allow_trailing_bits(true)
        .with_decode_padding_mode(DecodePaddingMode::Indifferent),
);

/// The path of the file that a URI names. Escapes are undone as the specification says, unless only a file with the
/// escapes in its name exists.
pub(super) fn resolve_uri(file: &ModelFile, uri: &str) -> Result<String, Diagnostic> {
    if path::is_url(file.path) || path::is_url(uri) || !uri.contains('%') {
        return file.resolve(uri);
    }

    let unescaped = file.resolve(&path::unescape(uri))?;
    let literal = file.resolve(uri)?;
    let only_literal_exists =
        !path::is_url(&unescaped) && !file.assets.exists(&unescaped) && file.assets.exists(&literal);
    Ok(if only_literal_exists { literal } else { unescaped })
}

/// The content of a `data:` URI; `None` for any other.
pub(super) fn decode_data_uri(file: &ModelFile, uri: &str) -> Option<Result<Vec<u8>, Diagnostic>> {
    let (header, content) = uri.strip_prefix("data:")?.split_once(',')?;
    let content: Cow<[u8]> = percent_encoding::percent_decode_str(content).into();
    if !header.ends_with(";base64") {
        return Some(Ok(content.into_owned()));
    }

    let decoded = LENIENT_BASE64.decode(content).map_err(|error| {
        file.error(format!("embedded data is not valid base64: {error}")).help("export the model again")
    });
    Some(decoded)
}
