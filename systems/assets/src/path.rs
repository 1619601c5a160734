//! Paths as the simulation holds them: text with `/`, relative to the game's root folder, or an `http(s)` URL.
//!
//! Nothing here touches the disk, so the results are the same on every machine.

use std::borrow::Cow;

use percent_encoding::{AsciiSet, CONTROLS, percent_decode_str, utf8_percent_encode};

/// The characters that must be escaped in a URL. `%` is not among them, so that escapes are never escaped twice.
const UNSAFE_IN_URL: &AsciiSet =
    &CONTROLS.add(b' ').add(b'"').add(b'<').add(b'>').add(b'`').add(b'^').add(b'{').add(b'}').add(b'|');

/// Whether the path starts with `http://` or `https://`, in any letter case.
pub fn is_url(path: &str) -> bool {
    has_scheme(path, "http://") || has_scheme(path, "https://")
}

/// Whether the path starts with `scheme`, in any letter case.
pub(crate) fn has_scheme(path: &str, scheme: &str) -> bool {
    path.get(..scheme.len()).is_some_and(|start| start.eq_ignore_ascii_case(scheme))
}

/// Whether the path starts at the root of a disk: `/home/a`, `C:\a`.
pub fn is_absolute(path: &str) -> bool {
    matches!(path.as_bytes(), [b'/' | b'\\', ..] | [b'A'..=b'Z' | b'a'..=b'z', b':', b'/' | b'\\', ..])
}

/// What is left of a canonical `path` after `folder`, if its text alone keeps it in that folder on every platform.
///
/// ```
/// use tickstone_assets::path::below;
/// assert_eq!(below("../keep", "../keep/props/box.glb"), Some("props/box.glb"));
/// assert_eq!(below("", "%2e%2e/box.glb"), None);
/// ```
pub fn below<'a>(folder: &str, path: &'a str) -> Option<&'a str> {
    if is_url(folder) != is_url(path) {
        return None;
    }
    let rest = match path.strip_prefix(folder.strip_suffix('/').unwrap_or(folder))? {
        rest if folder.is_empty() || rest.is_empty() => rest,
        rest => rest.strip_prefix('/')?,
    };
    // A query is a message to a server, and not the name of one of its files.
    let has_query = is_url(path) && rest.contains('?');
    // Both a server and `Assets` undo escapes, so `%2e%2e` is `..` too.
    let unescaped = percent_decode_str(rest).decode_utf8_lossy();
    if has_query || leaves_folder(rest) || leaves_folder(&unescaped) { None } else { Some(rest) }
}

fn leaves_folder(relative_path: &str) -> bool {
    let leaves = |part: &str| {
        // Windows drops the dots and spaces at the end of a name.
        let is_parent = part.starts_with("..") && part.trim_end_matches(['.', ' ']).is_empty();
        let is_drive = matches!(part.as_bytes(), [b'A'..=b'Z' | b'a'..=b'z', b':', ..]);
        let is_scheme = part.ends_with(':');
        is_parent || is_drive || is_scheme
    };
    is_absolute(relative_path) || relative_path.split(['/', '\\']).any(leaves)
}

/// Whether Windows takes a file of this name for a device, in whatever folder it is: `NUL`, `com1.txt`.
pub fn is_device_name(name: &str) -> bool {
    let stem = name.split(['.', ':']).next().unwrap_or(name).trim_end().to_ascii_uppercase();
    if let Some(port) = stem.strip_prefix("COM").or(stem.strip_prefix("LPT")) {
        return port.chars().count() == 1 && port.chars().all(char::is_numeric);
    }
    matches!(&*stem, "CON" | "PRN" | "AUX" | "NUL" | "CONIN$" | "CONOUT$")
}

/// The canonical form of a path: `/` for `\`, no `.` or empty parts, and `..` only at the start of a relative path.
///
/// A URL keeps its empty parts, loses its `#fragment`, and gets escapes for spaces and accents. Percent escapes in a local
/// path are kept: [`Assets`](crate::Assets) undoes them if no file has exactly that name.
///
/// ```
/// use tickstone_assets::path::normalise;
/// assert_eq!(normalise(r"levels\..\..\scripts/./door.rhai"), "../scripts/door.rhai");
/// ```
pub fn normalise(path: &str) -> Cow<'_, str> {
    if is_url(path) {
        return Cow::Owned(normalise_url(path));
    }
    // Most paths are canonical already, and looking an asset up during a tick must not allocate.
    if is_canonical(path) {
        return Cow::Borrowed(path);
    }

    // Two slashes start a Windows network path.
    let root = match path.as_bytes() {
        [b'\\', b'\\', ..] | [b'/', b'/', ..] => "//",
        [b'/' | b'\\', ..] => "/",
        _ => "",
    };
    Cow::Owned(format!("{root}{}", collapse_parts(path, !root.is_empty())))
}

fn normalise_url(url: &str) -> String {
    let (origin, route, query) = split_url(url);
    // Only `.` and `..` go, as RFC 3986 says. To a server, `a//b` and `a/b`, or `a/` and `a`, may be different things.
    let mut parts = Vec::new();
    let mut ends_with_dots = false;
    for part in route.split(['/', '\\']).skip(1) {
        ends_with_dots = matches!(part, "." | "..");
        if part == ".." {
            parts.pop();
        } else if part != "." {
            parts.push(part);
        }
    }
    if ends_with_dots {
        parts.push("");
    }
    utf8_percent_encode(&format!("{origin}/{}{query}", parts.join("/")), UNSAFE_IN_URL).to_string()
}

fn is_canonical(local_path: &str) -> bool {
    let rest = local_path.strip_prefix('/').unwrap_or_else(|| local_path.trim_start_matches("../"));
    !local_path.contains('\\') && rest.split('/').all(|part| !matches!(part, "" | "." | ".."))
}

/// Where `reference` leads when it is written in `file`.
///
/// If `file` is a URL the result is always a URL: a download can never name a local file.
///
/// ```
/// use tickstone_assets::path::join;
/// assert_eq!(join("levels/keep.scene.json", "../models/gate.glb"), "models/gate.glb");
/// assert_eq!(join("https://example.com/a/b.gltf", "/c.png"), "https://example.com/c.png");
/// ```
pub fn join(file: &str, reference: &str) -> String {
    let joined = if is_url(reference) {
        reference.to_owned()
    } else if is_url(file) {
        join_url(file, reference)
    } else if is_absolute(reference) {
        reference.to_owned()
    } else {
        let folder_with_slash = &file[..file.len() - file_name(file).len()];
        format!("{folder_with_slash}{reference}")
    };
    normalise(&joined).into_owned()
}

/// Like [`join`], for a reference that is written in some file in `folder`.
pub fn join_folder(folder: &str, reference: &str) -> String {
    // `join` starts from a file's folder, so a folder needs its closing slash.
    let slash = if folder.is_empty() || folder.ends_with('/') { "" } else { "/" };
    join(&format!("{folder}{slash}"), reference)
}

fn join_url(base: &str, reference: &str) -> String {
    let (origin, route, _) = split_url(base);
    if reference.starts_with("//") {
        // Another host, with the same scheme.
        let scheme = origin.split(':').next().unwrap_or(origin);
        format!("{scheme}:{reference}")
    } else if let Some(from_root) = reference.strip_prefix(['/', '\\']) {
        format!("{origin}/{from_root}")
    } else if reference.starts_with('?') {
        format!("{origin}{route}{reference}")
    } else if reference.is_empty() || reference.starts_with('#') {
        base.to_owned()
    } else {
        let (folder, _) = route.rsplit_once('/').unwrap_or_default();
        format!("{origin}{folder}/{reference}")
    }
}

/// The path without its last part; empty for a file in the root folder.
pub fn folder(path: &str) -> &str {
    match without_query(path).rsplit_once(['/', '\\']) {
        Some(("", _)) => "/",
        // A URL's empty part. With one slash, `join_folder` would take it for the folder above.
        Some((folder, name)) if !name.is_empty() && is_url(folder) && folder.ends_with('/') => &path[..=folder.len()],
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
    match name.rsplit_once('.') {
        // A leading dot, as in `.hidden`, starts no extension.
        Some((stem, _)) if !stem.is_empty() => stem,
        _ => name,
    }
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

/// Splits a URL into its origin (scheme and host), its path, and its query with the `?`. The fragment is dropped.
fn split_url(url: &str) -> (&str, &str, &str) {
    let url = url.split('#').next().unwrap_or(url);
    let query_start = url.find('?').unwrap_or(url.len());
    let (address, query) = url.split_at(query_start);

    let host_start = address.find("//").map_or(0, |slashes| slashes + 2);
    let route_start = address[host_start..].find('/').map_or(address.len(), |slash| host_start + slash);
    let (origin, route) = address.split_at(route_start);
    (origin, route, query)
}

/// Removes empty parts and `.`, applies `..`, and joins what is left with `/`.
fn collapse_parts(path: &str, is_rooted: bool) -> String {
    let mut parts = Vec::new();
    for part in path.split(['/', '\\']) {
        match part {
            "" | "." => {}
            ".." if parts.last().is_some_and(|&last| last != "..") => {
                parts.pop();
            }
            // There is nothing above the root.
            ".." if is_rooted => {}
            _ => parts.push(part),
        }
    }
    parts.join("/")
}
