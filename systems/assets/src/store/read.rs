//! Finding and reading files, and remembering what they held.

use std::collections::BTreeMap;
use std::io;
use std::path::PathBuf;

use tickstone_data::{Diagnostic, did_you_mean};
use tickstone_platform::{SystemTime, fs};
use unicode_normalization::UnicodeNormalization;

use super::assets::{Assets, LastRead};
use super::hash::file_hash;
use crate::net::Download;
use crate::sync::lock;
use crate::{Bytes, Format, path};

impl Assets {
    /// The whole content of a file. It is read anew on each call. For text, [`text`](Self::text) gives the same line ends
    /// on every machine.
    ///
    /// If no file has exactly this path, percent escapes are undone, and letter case and the encoding of accents are
    /// ignored.
    pub fn read(&self, path: &str) -> Result<Bytes, Diagnostic> {
        let path = &*path::normalise(path);
        self.admit(path)?;
        let _span = tracing::info_span!("read file", path).entered();
        // The time is taken first, so that a write during the read is noticed later.
        let modified = self.modified(path);
        let bytes = if path::is_url(path) { self.read_url(path) } else { self.read_local(path) };

        // A missing file is recorded too, so that it is loaded when it appears.
        if let Some(load) = &self.active_load {
            load.add_direct_dependency(path);
        }
        let hash = bytes.as_deref().ok().map(|bytes| file_hash(path, bytes));
        let mut reads = lock(&self.shared.reads);
        let last_read = reads.entry(path.to_owned()).or_default();
        *last_read = LastRead { hash: hash.or(last_read.hash), modified };
        bytes
    }

    /// Whether [`read`](Self::read) would find the file. On a loader's worker, a URL is downloaded to find out.
    pub fn exists(&self, path: &str) -> bool {
        let path = path::normalise(path);
        if self.admit(&path).is_err() {
            return false;
        }
        if path::is_url(&path) { self.download(&path).is_ok() } else { self.find_file(&path).is_some() }
    }

    /// The sorted names of the files and folders directly in `folder`. The root folder is `""`.
    pub fn list(&self, folder: &str) -> Vec<String> {
        if path::is_url(folder) || self.admit(folder).is_err() {
            return Vec::new();
        }
        self.names_in(folder)
    }

    /// [`list`](Self::list), for a folder on the way to a path that has been admitted.
    pub(super) fn names_in(&self, folder: &str) -> Vec<String> {
        let mut names = self.shared.files.list(&path::normalise(folder));
        names.sort();
        names.dedup();
        names
    }

    /// Where `reference` leads when it is written in `file`. In a downloaded file it always leads to a URL,
    /// relative to where the file's redirects ended.
    pub fn resolve(&self, file: &str, reference: &str) -> String {
        match self.downloads().fetched(&path::normalise(file)) {
            Some(download) => path::join(&download.final_url, reference),
            None => path::join(file, reference),
        }
    }

    /// Where a path is on disk, if it is or could be.
    pub(crate) fn local_path(&self, path: &str) -> Option<PathBuf> {
        let path = path::normalise(path);
        if path::is_url(&path) {
            return self.downloads().fetched(&path).map(|download| download.file);
        }
        self.shared.files.local_path(self.find_file(&path).as_deref().unwrap_or(&path))
    }

    /// The name by which a message should call a file, so that its reader can open it.
    pub fn display(&self, path: &str) -> String {
        if !path::is_url(path)
            && let Some(file) = self.shared.files.local_path(&path::normalise(path))
        {
            return file.display().to_string();
        }
        path.to_owned()
    }

    /// Every file that has been read, with the [`file_hash`] that it had the last time.
    #[doc(hidden)]
    pub fn hashes(&self) -> BTreeMap<String, u64> {
        let mut hashes = BTreeMap::new();
        for (path, read) in lock(&self.shared.reads).iter() {
            if let Some(hash) = read.hash {
                hashes.insert(path.clone(), hash);
            }
        }
        hashes
    }

    /// The format of the file at `path`: by a known extension, else the Content-Type that it came with, else `bytes`.
    #[doc(hidden)]
    pub fn format_of(&self, path: &str, bytes: &[u8]) -> Option<Format> {
        if let Some(format) = Format::from_extension(&path::extension(path)) {
            return Some(format);
        }
        if let Some(download) = self.downloads().fetched(&path::normalise(path))
            && let Some(content_type) = &download.content_type
            && let Some(format) = Format::from_content_type(content_type)
        {
            return Some(format);
        }
        Format::from_bytes(bytes)
    }

    pub(crate) fn download(&self, url: &str) -> Result<Download, Diagnostic> {
        self.admit(url)?;
        match &self.job {
            Some(job) => self.downloads().fetch(url, &job.request),
            None => self.downloads().fetched(url).ok_or_else(|| blocking_url_error(url)),
        }
    }

    pub(super) fn modified(&self, path: &str) -> Option<SystemTime> {
        fs::metadata(self.local_path(path)?).ok()?.modified().ok()
    }

    /// The path under which the source has the file. Files made on Windows often name each other in the wrong case.
    pub(super) fn find_file(&self, path: &str) -> Option<String> {
        let files = &self.shared.files;
        let unescaped = path::unescape(path);
        let unescaped = path::normalise(&unescaped);
        if files.exists(path) {
            return Some(path.to_owned());
        }
        if files.exists(&unescaped) {
            return Some(unescaped.into_owned());
        }

        // Walk down from the root, and match each part against the names that its folder really has.
        let mut found = String::new();
        for part in unescaped.split_inclusive('/') {
            let (name, slash) = part.split_at(part.trim_end_matches('/').len());
            let names = self.names_in(&found);
            found += matching_name(&names, name).unwrap_or(name);
            found += slash;
        }
        if files.exists(&found) { Some(found) } else { None }
    }

    fn read_local(&self, path: &str) -> Result<Bytes, Diagnostic> {
        if path.is_empty() {
            return Err(Diagnostic::error("the path of a file is empty").help("name a file, or leave the field out"));
        }
        let actual_path = self.find_file(path);
        self.shared.files.read(actual_path.as_deref().unwrap_or(path)).map_err(|error| self.read_error(path, &error))
    }

    fn read_error(&self, path: &str, error: &io::Error) -> Diagnostic {
        let help = match error.kind() {
            io::ErrorKind::NotFound => return self.not_found_error(path),
            io::ErrorKind::FileTooLarge | io::ErrorKind::OutOfMemory => "make it smaller, or split it",
            _ => "check that the path leads to a file, and that you may read it",
        };
        Diagnostic::error("cannot read the file").note(error.to_string()).in_file(self.display(path)).help(help)
    }

    fn not_found_error(&self, path: &str) -> Diagnostic {
        let name = path::file_name(path);
        let neighbours = self.names_in(path::folder(path));
        let help = match did_you_mean(name, neighbours.iter().map(String::as_str)) {
            Some(similar) => format!("did you mean \"{similar}\"?"),
            None => "check the spelling; a path in a level or a model is relative to that file".to_owned(),
        };
        Diagnostic::error(format!("cannot find \"{name}\"")).in_file(self.display(path)).help(help)
    }

    fn read_url(&self, url: &str) -> Result<Bytes, Diagnostic> {
        let mut bytes = fs::read(self.download(url)?.file);
        if bytes.is_err() {
            // The cache can be cleared between the download and the read; asking again then fetches the file again.
            bytes = fs::read(self.download(url)?.file);
        }
        bytes.map(Bytes::from).map_err(|error| {
            Diagnostic::error("cannot read the downloaded copy")
                .note(error.to_string())
                .in_file(url)
                .help("load it again")
        })
    }
}

/// The name that equals `wanted`, or else the first that differs from it only in case or in how accents are encoded.
pub(super) fn matching_name<'a>(names: &'a [String], wanted: &str) -> Option<&'a str> {
    if let Some(exact) = names.iter().find(|name| *name == wanted) {
        return Some(exact);
    }
    let wanted = fold_name(wanted);
    names.iter().find(|name| fold_name(name) == wanted).map(String::as_str)
}

/// A name in lower case, with each accent as a character of its own, which is how macOS often stores it.
fn fold_name(name: &str) -> String {
    name.chars().flat_map(char::to_lowercase).nfd().collect()
}

pub(super) fn blocking_url_error(url: &str) -> Diagnostic {
    Diagnostic::error("a blocking call cannot download a URL")
        .in_file(url)
        .help("load it through a `Loader` first, which downloads without stopping the game")
}
