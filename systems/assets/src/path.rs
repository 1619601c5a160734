//! Paths as the simulation holds them: text with `/`, relative to the game's root folder, or an `http(s)` URL.
//!
//! Nothing here touches the disk, so the results are the same on every machine.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// What may not stand in a URL. `%` is not among them, so that escapes are never escaped twice.
const UNSAFE_IN_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'^').add(b'{').add(b'}').add(b'|');

/// Whether the path starts with `http://` or `https://`, in any letter case.
pub fn is_url(path: &str) -> bool {
    ["http://", "https://"]
        .iter()
        .any(|scheme| path.get(..scheme.len()).is_some_and(|s| s.eq_ignore_ascii_case(scheme)))
}

/// Whether the path starts at the top of a disk: `/home/a`, `C:\a`.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// The one spelling of a path: `/` for `\`, no `.` or empty parts, and `..` only at the start of a relative path.
///
/// A URL also loses its `#fragment`, and gets escapes for spaces and accents. Percent escapes in a local path are kept:
/// [`Assets`](crate::Assets) undoes them if no file has that very name.
///
/// ```
/// use crate::path::normalise;
/// assert_eq!(normalise(r"levels\..\..\scripts/./door.rhai"), "../scripts/door.rhai");
/// ```
pub fn normalise(path: &str) -> Cow<'_, str> {
    if is_url(path) {
        let (origin, route, query) = split_url(path);
        let url = format!("{origin}/{}{query}", tidy(route, true));
        let slash = if query.is_empty() && route.len() > 1 && route.ends_with('/') { "/" } else { "" };
        return Cow::Owned(format!("{}{slash}", utf8_percent_encode(&url, UNSAFE_IN_URL)));
    }
    let below = path.strip_prefix('/').unwrap_or_else(|| path.trim_start_matches("../"));
    if !path.contains('\\') && below.split('/').all(|part| !matches!(part, "" | "." | "..")) {
        return Cow::Borrowed(path);
    }
    let top = match path.as_bytes() {
        [b'\\', b'\\', ..] | [b'/', b'/', ..] => "//",
        [b'/' | b'\\', ..] => "/",
        _ => "",
    };
    Cow::Owned(format!("{top}{}", tidy(path, !top.is_empty())))
}

/// Where `reference` leads when it is written in `file`.
///
/// If `file` is a URL the result is always a URL: a download can never name a local file.
///
/// ```
/// use crate::path::join;
/// assert_eq!(join("levels/keep.scene.json", "../models/gate.glb"), "models/gate.glb");
/// assert_eq!(join("https://example.com/a/b.gltf", "/c.png"), "https://example.com/c.png");
/// ```
pub fn join(file: &str, reference: &str) -> String {
    let joined = if is_url(reference) {
        reference.to_owned()
    } else if is_url(file) {
        let (origin, route, _) = split_url(file);
        match reference.as_bytes() {
            [b'/', b'/', ..] => format!("{}:{reference}", origin.split(':').next().unwrap_or(origin)),
            [b'/' | b'\\', ..] => format!("{origin}/{reference}"),
            _ => format!("{origin}/{}/{reference}", route.rsplit_once('/').map_or("", |(folder, _)| folder)),
        }
    } else if is_absolute(reference) {
        reference.to_owned()
    } else {
        format!("{}{reference}", &file[..file.len() - file_name(file).len()])
    };
    normalise(&joined).into_owned()
}

/// The path without its last part; empty for a file in the root folder.
pub fn folder(path: &str) -> &str {
    match without_query(path).rsplit_once(['/', '\\']) {
        Some(("", _)) => "/",
        Some((folder, _)) => folder,
        None => "",
    }
}

/// The last part of the path, without a URL's query.
pub fn file_name(path: &str) -> &str {
    let route = if is_url(path) { split_url(path).1 } else { path };
    route.rsplit(['/', '\\']).next().unwrap_or(route)
}

/// The file's name without its last extension.
pub fn stem(path: &str) -> &str {
    let name = file_name(path);
    name.rsplit_once('.').filter(|(stem, _)| !stem.is_empty()).map_or(name, |(stem, _)| stem)
}

/// The file's last extension in lower case, without the dot; empty if it has none.
pub fn extension(path: &str) -> String {
    file_name(path)[stem(path).len()..].trim_start_matches('.').to_ascii_lowercase()
}

/// Undoes percent escapes, unless the result would not be UTF-8.
pub fn unescape(path: &str) -> Cow<'_, str> {
    percent_decode_str(path).decode_utf8().unwrap_or(Cow::Borrowed(path))
}

fn without_query(path: &str) -> &str {
    if is_url(path) { path.split(['?', '#']).next().unwrap_or(path) } else { path }
}

/// Scheme and host, path, and query with its `?`.
fn split_url(url: &str) -> (&str, &str, &str) {
    let url = url.split('#').next().unwrap_or(url);
    let (address, query) = url.split_at(url.find('?').unwrap_or(url.len()));
    let host = address.find("//").map_or(0, |slashes| slashes + 2);
    let (origin, route) = address.split_at(address[host..].find('/').map_or(address.len(), |slash| host + slash));
    (origin, route, query)
}

fn tidy(path: &str, rooted: bool) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => drop(parts.pop()),
            ".." if rooted => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
