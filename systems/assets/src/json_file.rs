//! Reads, checks and caches the JSON files that rows name, such as GUI and particle files.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Document, Severity, ValueError, ValuePath, decode_text};

use crate::{Assets, Bytes, path};

const MAX_MEBIBYTES: usize = 2;

/// A file that loaded.
pub struct Parsed<T> {
    /// Its contents.
    pub value: Arc<T>,
    /// The problems that did not stop it from loading. They are cached with it, so that every user can report them.
    pub warnings: Vec<Diagnostic>,
    /// What it was read from.
    pub text: Arc<str>,
}

/// Collects the warnings of one file, and resolves the paths that are written in it.
pub struct FileChecker<'a> {
    assets: &'a Assets,
    path: &'a str,
    document: &'a Document,
    warnings: Vec<Diagnostic>,
}

impl FileChecker<'_> {
    /// Adds a warning that points at `field`.
    pub fn warn(&mut self, field: &ValuePath, warning: Diagnostic) {
        let located = self.document.locate(field, warning);
        self.warnings.push(located.context(field.to_string()));
    }

    /// [`resolve_file`](Self::resolve_file), for an image.
    pub fn resolve_image(&mut self, field: &ValuePath, reference: Option<&str>) -> Option<Arc<str>> {
        self.resolve_file(field, reference, |assets, path| {
            assets.image(path)?;
            Ok(())
        })
    }

    /// Turns the `reference` that is written in `field` into a path from the game's root.
    ///
    /// Gives `None` if there is no reference. Gives `None` and a warning if `load` fails on the file.
    pub fn resolve_file(
        &mut self,
        field: &ValuePath,
        reference: Option<&str>,
        load: fn(&Assets, &str) -> Result<(), Diagnostic>,
    ) -> Option<Arc<str>> {
        let reference = reference?;
        if reference.is_empty() {
            return None;
        }

        let path = path::join(self.path, reference);
        if let Err(problem) = load(self.assets, &path) {
            let note = format!("named by {} ({field})", self.document.file());
            self.warnings.push(problem.with_severity(Severity::Warning).note(note));
            return None;
        }
        Some(path.into())
    }
}

/// Reads the file at `path` as a `T` and passes it to `finish`, unless the result is already in the cache.
///
/// `kind` names the format in messages. A file with any of `babylon_keys` at its top level is refused as a Babylon.js
/// file. `finish` checks the ranges and resolves the paths.
pub fn parse<T: DeserializeOwned + Send + Sync + 'static>(
    assets: &Assets,
    path: &str,
    kind: &str,
    babylon_keys: &[&str],
    finish: fn(&mut T, &mut FileChecker) -> Result<(), ValueError>,
) -> Result<Arc<Parsed<T>>, Diagnostic> {
    assets.cached(path, |assets| parse_text(assets, path, read_text(assets, path, kind)?, kind, babylon_keys, finish))
}

/// What the file at `path` holds now, whatever the cache has.
pub fn read_text(assets: &Assets, path: &str, kind: &str) -> Result<Arc<str>, Diagnostic> {
    let bytes = read_limited(assets, path, kind, MAX_MEBIBYTES)?;
    Ok(decode_text(&assets.display(path), &bytes)?.into())
}

/// Like [`parse`], as if the file held `text`. The result is not cached.
pub fn parse_text<T: DeserializeOwned>(
    assets: &Assets,
    path: &str,
    text: Arc<str>,
    kind: &str,
    babylon_keys: &[&str],
    finish: fn(&mut T, &mut FileChecker) -> Result<(), ValueError>,
) -> Result<Parsed<T>, Diagnostic> {
    let document = Document::parse(&assets.display(path), text.as_bytes())?;
    refuse_babylon_file(&document, kind, babylon_keys)?;

    let mut checker = FileChecker { assets, path, document: &document, warnings: Vec::new() };
    let mut value = document.read(&mut checker.warnings)?;
    if let Err(error) = finish(&mut value, &mut checker) {
        return Err(document.locate(error.path(), error.to_diagnostic()));
    }
    Ok(Parsed { value: Arc::new(value), warnings: checker.warnings, text })
}

/// Parses a JSON file of at most `mebibytes`. There is a limit because parsed JSON takes dozens of times the memory
/// of its text.
pub fn read_document(assets: &Assets, path: &str, kind: &str, mebibytes: usize) -> Result<Document, Diagnostic> {
    Document::parse(&assets.display(path), &read_limited(assets, path, kind, mebibytes)?)
}

fn read_limited(assets: &Assets, path: &str, kind: &str, mebibytes: usize) -> Result<Bytes, Diagnostic> {
    let file = assets.display(path);
    let bytes = assets.read(path)?;
    if bytes.len() > mebibytes << 20 {
        let problem = format!("a {kind} file may have at most {mebibytes} MiB, and this has {} bytes", bytes.len());
        return Err(Diagnostic::error(problem).in_file(file).help("check that it is the right file, or split it"));
    }
    Ok(bytes)
}

fn refuse_babylon_file(document: &Document, kind: &str, babylon_keys: &[&str]) -> Result<(), Diagnostic> {
    if babylon_keys.iter().any(|key| document.value().get(key).is_some()) {
        return Err(Diagnostic::error(format!("this is a Babylon.js {kind} file, which Tickstone does not read"))
            .in_file(document.file())
            .help(format!("write it as a Tickstone {kind} file; docs/ui.md has the format")));
    }
    Ok(())
}
