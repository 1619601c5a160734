//! Finding and reading files, and remembering what they held.

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::time::SystemTime;
use std::{fs, io};

use tickstone_data::{Diagnostic, did_you_mean};
use unicode_normalization::UnicodeNormalization;

use super::{Assets, Bytes};
use crate::net::Download;
use crate::sync::lock;
use crate::{Format, path};

/// The hash by which [`Assets::hashes`] knows a file's content: XXH3, 64 bits.
pub fn content_hash(bytes: &[u8]) -> u64 {
    xxhash_rust::xxh3::xxh3_64(bytes)
}

/// What a file was like when it was last read.
#[derive(Clone, Copy, Default)]
pub(super) struct Read {
    /// `None` if it could not be read.
    pub hash: Option<u64>,
    pub modified: Option<SystemTime>,
}

impl Assets {
    /// The whole content of a file. It is read anew on each call.
    ///
    /// If no file has exactly this path, percent escapes are undone, and letter case and the encoding of accents are ignored.
    pub fn read(&self, path: &str) -> Result<Bytes, Diagnostic> {
        let path = &*path::normalise(path);
        let modified = self.modified(path);
        let bytes = if path::is_url(path) { self.read_url(path) } else { self.read_local(path) };
        if let Some(decoding) = &self.decoding {
            decoding.note_read(path);
        }
        let hash = bytes.as_deref().ok().map(content_hash);
        let mut reads = lock(&self.shared.reads);
        let read = reads.entry(path.to_owned()).or_default();
        *read = Read { hash: hash.or(read.hash), modified };
        bytes
    }

    /// Whether [`read`](Self::read) would find the file. On a loader's worker, a URL is downloaded to find out.
    pub fn exists(&self, path: &str) -> bool {
        let path = path::normalise(path);
        if path::is_url(&path) { self.download(&path).is_ok() } else { self.spelling(&path).is_some() }
    }

    /// The sorted names of the files and folders directly in `folder`. The root folder is `""`.
    pub fn list(&self, folder: &str) -> Vec<String> {
        let mut names =
            if path::is_url(folder) { Vec::new() } else { self.shared.files.list(&path::normalise(folder)) };
        names.sort();
        names.dedup();
        names
    }

    /// Where `reference` leads when it is written in `file`. What a download names is always a URL, and counts from
    /// where its redirects ended.
    pub fn resolve(&self, file: &str, reference: &str) -> String {
        let found = self.downloads().fetched(&path::normalise(file));
        path::join(found.as_ref().map_or(file, |download| &download.final_url), reference)
    }

    /// Where a path is on disk, if it is or could be.
    pub(crate) fn local_path(&self, path: &str) -> Option<PathBuf> {
        let path = path::normalise(path);
        if path::is_url(&path) {
            return self.downloads().fetched(&path).map(|download| download.file);
        }
        self.shared.files.local_path(self.spelling(&path).as_deref().unwrap_or(&path))
    }

    /// The name by which a message should call a file, so that its reader can open it.
    pub fn display(&self, path: &str) -> String {
        let local = if path::is_url(path) { None } else { self.shared.files.local_path(&path::normalise(path)) };
        local.map_or_else(|| path.to_owned(), |file| file.display().to_string())
    }

    /// Every file that has been read, with the [`content_hash`] that it had the last time.
    #[doc(hidden)]
    pub fn hashes(&self) -> BTreeMap<String, u64> {
        lock(&self.shared.reads).iter().filter_map(|(path, read)| Some((path.clone(), read.hash?))).collect()
    }

    /// The format of the file at `path`: by a known extension, else the Content-Type that it came with, else `bytes`.
    #[doc(hidden)]
    pub fn format_of(&self, path: &str, bytes: &[u8]) -> Option<Format> {
        let served = || Format::from_content_type(&self.downloads().fetched(&path::normalise(path))?.content_type?);
        Format::from_extension(&path::extension(path)).or_else(served).or_else(|| Format::from_bytes(bytes))
    }

    pub(crate) fn download(&self, url: &str) -> Result<Download, Diagnostic> {
        match &self.job {
            Some(job) => self.downloads().fetch(url, &job.request),
            None => self.downloads().fetched(url).ok_or_else(|| refuse_url(url)),
        }
    }

    pub(super) fn modified(&self, path: &str) -> Option<SystemTime> {
        fs::metadata(self.local_path(path)?).ok()?.modified().ok()
    }

    /// The path under which the source has the file. Files made on Windows often name each other in the wrong case.
    pub(super) fn spelling(&self, path: &str) -> Option<String> {
        let files = &self.shared.files;
        let unescaped = path::unescape(path);
        let unescaped = path::normalise(&unescaped);
        if let Some(exact) = [path, &unescaped].into_iter().find(|path| files.exists(path)) {
            return Some(exact.to_owned());
        }
        let mut found = String::new();
        for part in unescaped.split_inclusive('/') {
            let (name, slash) = part.split_at(part.trim_end_matches('/').len());
            let names = self.list(&found);
            let exact = names.iter().find(|other| *other == name);
            let alike = || names.iter().find(|other| folded(other).eq(folded(name)));
            found += exact.or_else(alike).map_or(name, String::as_str);
            found += slash;
        }
        files.exists(&found).then_some(found)
    }

    fn read_local(&self, path: &str) -> Result<Bytes, Diagnostic> {
        if path.is_empty() {
            return Err(Diagnostic::error("the path of a file is empty").help("name a file, or leave the field out"));
        }
        self.shared.files.read(self.spelling(path).as_deref().unwrap_or(path)).map_err(|error| {
            let shown = self.display(path);
            if error.kind() != io::ErrorKind::NotFound {
                let help = match error.kind() {
                    io::ErrorKind::FileTooLarge | io::ErrorKind::OutOfMemory => "make it smaller, or split it",
                    _ => "check that the path leads to a file, and that you may read it",
                };
                return Diagnostic::error(format!("cannot read the file: {error}")).in_file(shown).help(help);
            }
            let neighbours = self.list(path::folder(path));
            let help = match did_you_mean(path::file_name(path), neighbours.iter().map(String::as_str)) {
                Some(name) => format!("did you mean \"{name}\"?"),
                None => "check the spelling; a path in a level or a model is relative to that file".to_owned(),
            };
            Diagnostic::error(format!("cannot find \"{}\"", path::file_name(path))).in_file(shown).help(help)
        })
    }

    fn read_url(&self, url: &str) -> Result<Bytes, Diagnostic> {
        // The cache can be cleared between the download and the read; asking again then fetches the file again.
        let bytes =
            fs::read(self.download(url)?.file).map(Ok).or_else(|_| self.download(url).map(|it| fs::read(it.file)))?;
        bytes.map(Bytes::from).map_err(|error| {
            Diagnostic::error(format!("cannot read the downloaded copy: {error}")).in_file(url).help("load it again")
        })
    }
}

/// A name in lower case, with each accent as a character of its own, which is how macOS often stores it.
fn folded(name: &str) -> impl Iterator<Item = char> {
    name.chars().flat_map(char::to_lowercase).nfd()
}

pub(super) fn refuse_url(url: &str) -> Diagnostic {
    Diagnostic::error("a blocking call cannot download a URL")
        .in_file(url)
        .help("load it through a `Loader` first, which downloads without stopping the game")
}
