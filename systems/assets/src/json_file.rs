//! What GUI, particle and font files have in common: how they are read, checked and cached.

use std::sync::Arc;

use serde::de::DeserializeOwned;
use tickstone_data::{Diagnostic, Document, Severity, ValueError, ValuePath};

use crate::{Assets, path};
use crate::text::FontSource;

const MAX_MEBIBYTES: usize = 2;

/// A file's contents, and what was wrong with it that did not stop it being used.
pub(crate) struct Parsed<T> {
    pub value: Arc<T>,
    pub warnings: Vec<Diagnostic>,
}

/// A file that is being checked.
pub(crate) struct Checking<'a> {
    assets: &'a Assets,
    path: &'a str,
    document: &'a Document,
    warnings: Vec<Diagnostic>,
}

impl Checking<'_> {
    pub fn warn(&mut self, field: &ValuePath, warning: Diagnostic) {
        self.warnings.push(self.document.locate(field, warning).context(field.to_string()));
    }

    /// The path from the game's root of the image that `field` names. One that does not load warns.
    pub fn image(&mut self, field: ValuePath, reference: &str) -> Option<Arc<str>> {
        self.follow(&field, reference, |assets, path| assets.image(path).map(drop))
    }

    /// As [`image`](Self::image), for a font.
    pub fn font(&mut self, field: ValuePath, reference: &str) -> Option<Arc<str>> {
        self.follow(&field, reference, |assets, path| FontSource::load(assets, path, None).map(drop))
    }

    fn follow(
        &mut self,
        field: &ValuePath,
        reference: &str,
        load: fn(&Assets, &str) -> Result<(), Diagnostic>,
    ) -> Option<Arc<str>> {
        let path = Some(reference)
            .filter(|reference| !reference.is_empty())
            .map(|reference| path::join(self.path, reference))?;
        let Err(problem) = load(self.assets, &path) else { return Some(path.into()) };
        let note = format!("named by {} ({field})", self.document.file());
        self.warnings.push(problem.with_severity(Severity::Warning).note(note));
        None
    }
}

/// Reads the `kind` of file at `path` and lets `finish` check it, unless it is in the cache. A file with any of the
/// `babylon_keys` at its top is refused as foreign.
pub(crate) fn parse<T: DeserializeOwned + Send + Sync + 'static>(
    assets: &Assets,
    path: &str,
    kind: &str,
    babylon_keys: &[&str],
    finish: impl FnOnce(&mut T, &mut Checking) -> Result<(), ValueError>,
) -> Result<Arc<Parsed<T>>, Diagnostic> {
    assets.cached(path, |assets| {
        let document = read_document(assets, path, kind, MAX_MEBIBYTES)?;
        if babylon_keys.iter().any(|key| document.value().get(key).is_some()) {
            return Err(Diagnostic::error(format!("this is a Babylon.js {kind} file, which Tickstone does not read"))
                .in_file(document.file())
                .help(format!("write it as a Tickstone {kind} file; docs/ui.md has the format")));
        }
        let mut file = Checking { assets, path, document: &document, warnings: Vec::new() };
        let mut value = document.read(&mut file.warnings)?;
        finish(&mut value, &mut file).map_err(|flaw| document.locate(flaw.path(), flaw.to_diagnostic()))?;
        Ok(Parsed { value: Arc::new(value), warnings: file.warnings })
    })
}

/// Parses a JSON file of at most `mebibytes`. Parsed, it takes dozens of times as much memory.
pub(crate) fn read_document(assets: &Assets, path: &str, kind: &str, mebibytes: usize) -> Result<Document, Diagnostic> {
    let (file, bytes) = (assets.display(path), assets.read(path)?);
    if bytes.len() > mebibytes << 20 {
        let problem = format!("a {kind} file may have at most {mebibytes} MiB, and this has {} bytes", bytes.len());
        return Err(Diagnostic::error(problem).in_file(file).help("check that it is the right file, or split it"));
    }
    Document::parse(&file, &bytes)
}
