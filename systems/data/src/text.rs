//! Decoding a text file.

use crate::Diagnostic;

/// Text as editors save it: UTF-8 or UTF-16, with or without a byte-order mark. Every line end becomes `\n`.
pub fn decode_text(file: &str, bytes: &[u8]) -> Result<String, Diagnostic> {
    let text = match bytes {
        [0xFF, 0xFE, rest @ ..] => decode_utf16(rest, u16::from_le_bytes),
        [0xFE, 0xFF, rest @ ..] => decode_utf16(rest, u16::from_be_bytes),
        // With no mark, UTF-16 shows as a zero byte beside the first character, which is nearly always ASCII.
        [1..=0x7F, 0, ..] => decode_utf16(bytes, u16::from_le_bytes),
        [0, 1..=0x7F, ..] => decode_utf16(bytes, u16::from_be_bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => decode_utf8(rest),
        _ => decode_utf8(bytes),
    }
    .map_err(|problem| problem.in_file(file).help("if this is a text file, save it as UTF-8"))?;
    Ok(if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n") } else { text })
}

fn decode_utf8(bytes: &[u8]) -> Result<String, Diagnostic> {
    str::from_utf8(bytes).map(str::to_owned).map_err(|error| {
        let readable = String::from_utf8_lossy(bytes);
        Diagnostic::error("the file is not UTF-8 or UTF-16 text").at_offset(&readable, error.valid_up_to())
    })
}

fn decode_utf16(bytes: &[u8], unit: fn([u8; 2]) -> u16) -> Result<String, Diagnostic> {
    let (pairs, odd_byte) = bytes.as_chunks::<2>();
    match char::decode_utf16(pairs.iter().copied().map(unit)).collect() {
        Ok(text) if odd_byte.is_empty() => Ok(text),
        _ => Err(Diagnostic::error("the file starts as UTF-16 text, but is not")),
    }
}
