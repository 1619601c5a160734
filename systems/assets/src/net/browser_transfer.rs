//! Stands in for `transfer.rs` in a browser, which does the fetching and the caching itself, by its own rules.

use std::path::Path;
use std::sync::atomic::Ordering;

use tickstone_data::Diagnostic;
use tickstone_platform::{fs, page};

use super::disk::{self, Download};
use super::request::Request;
use super::url_state::UrlState;
use crate::bytes::MAX_FILE_BYTES;

/// Among the page's files in memory.
const FOLDER: &str = "/downloads";

#[derive(Default)]
pub(super) struct Client;

impl Client {
    pub fn delete_scratch_folder(&self) {
        for file in fs::read_dir(FOLDER).into_iter().flatten().flatten() {
            let _ = fs::remove_file(file.path());
        }
    }
}

/// The download of one URL.
#[expect(dead_code, reason = "it has the fields of the desktop's")]
pub(super) struct Transfer<'a> {
    pub client: &'a Client,
    pub url: &'a str,
    pub state: &'a UrlState,
    pub cache_folder: Option<&'a Path>,
    pub request: &'a Request,
}

impl Transfer<'_> {
    /// Blocks the page, as decoders ask for the files that they need one by one, and there is no other thread.
    pub fn run(&self) -> Result<Download, Diagnostic> {
        let url = self.url;
        let _permit = self.request.permits.take();
        let failed = |reason: String| Diagnostic::error(format!("cannot download {url}: {reason}")).in_file(url);
        let file = disk::file_for(Path::new(FOLDER), url);
        let response = page::download(url, &file.to_string_lossy());
        match response.status() {
            200 | 203 => {}
            0 => {
                let help = "check the address, and that its server sends Access-Control-Allow-Origin";
                return Err(failed("the connection failed".to_owned()).help(help));
            }
            status => return Err(failed(format!("HTTP status {status}")).help("check the address")),
        }

        let length = fs::metadata(&file).map_or(0, |file| file.len());
        let limit = self.request.options.max_bytes.min(MAX_FILE_BYTES);
        if length > limit {
            let _ = fs::remove_file(&file);
            return Err(
                failed(format!("it is over the limit of {limit} bytes")).help("allow more with `with_max_bytes`")
            );
        }
        self.state.length.store(length, Ordering::Relaxed);
        self.state.received.store(length, Ordering::Relaxed);
        Ok(Download { file, final_url: response.url(), content_type: response.content_type(), length })
    }
}
