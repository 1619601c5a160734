//! Fetching one URL from its server, with retries.

use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::sync::{Mutex, OnceLock};
use std::thread;
use std::time::{Duration, Instant};

use flate2::read::MultiGzDecoder;
use tempfile::{NamedTempFile, TempDir};
use tickstone_data::Diagnostic;
use ureq::Body;
use ureq::http::header::{CONTENT_ENCODING, LOCATION};
use ureq::http::{HeaderName, Response};

use super::agent::Agent;
use super::disk::{self, Download};
use super::request::Request;
use super::url_state::UrlState;
use crate::bytes::MAX_FILE_BYTES;
use crate::path;
use crate::sync::lock;

/// The pause before the first retry; the second waits twice as long, and so on.
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const MAX_REDIRECTS: u32 = 10;
const CHUNK_BYTES: usize = 64 << 10;

/// Why one attempt failed.
enum Failure {
    Status(ureq::http::StatusCode),
    Network(ureq::Error),
    /// With why some authorities could not be read.
    Untrusted(ureq::Error, Vec<String>),
    /// The variable that names it.
    BadProxy(&'static str),
    UnknownEncoding(String),
    TooLarge(u64),
    Disk(io::Error),
    Cancelled,
}

/// What all transfers share.
#[derive(Default)]
pub(super) struct Client {
    agent: OnceLock<Agent>,
    /// Holds what is not to be cached. It is deleted when the last [`Assets`](crate::Assets) is dropped.
    scratch: Mutex<Option<TempDir>>,
}

impl Client {
    pub fn delete_scratch_folder(&self) {
        *lock(&self.scratch) = None;
    }

    /// The scratch folder, made now if there is none yet or if something has deleted it.
    fn scratch_folder(&self) -> io::Result<PathBuf> {
        let mut scratch = lock(&self.scratch);
        let folder = match scratch.take() {
            Some(folder) if folder.path().is_dir() => folder,
            _ => TempDir::with_prefix("tickstone-")?,
        };
        Ok(scratch.insert(folder).path().to_owned())
    }
}

/// The download of one URL.
pub(super) struct Transfer<'a> {
    pub client: &'a Client,
    pub url: &'a str,
    pub state: &'a UrlState,
    /// With `None`, the file goes to the scratch folder.
    pub cache_folder: Option<&'a Path>,
    pub request: &'a Request,
}

impl Transfer<'_> {
    /// Fetches the URL, with as many attempts as the request allows.
    pub fn run(&self) -> Result<Download, Diagnostic> {
        let _span = tracing::info_span!("download file", path = self.url).entered();
        if std::env::var_os("TICKSTONE_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0") {
            let error = Diagnostic::error("the file is not in the cache, and TICKSTONE_OFFLINE forbids downloads");
            return Err(error.in_file(self.url).help("unset that variable"));
        }

        let _permit = self.request.permits.take();
        let options = &self.request.options;
        let mut attempts = 1;
        loop {
            let failure = match self.attempt() {
                Ok(download) => return Ok(download),
                Err(failure) => failure,
            };
            if !failure.is_transient() || attempts > options.retries {
                return Err(failure.to_diagnostic(self.url, attempts, options.timeout));
            }
            thread::sleep(RETRY_PAUSE * attempts);
            attempts += 1;
        }
    }

    fn attempt(&self) -> Result<Download, Failure> {
        if self.request.is_cancelled() {
            return Err(Failure::Cancelled);
        }

        let (final_url, mut response) = self.follow_redirects()?;
        // Any other success (no content, partial content) is not the file.
        if !matches!(response.status().as_u16(), 200 | 203) {
            return Err(Failure::Status(response.status()));
        }

        let limit = self.request.options.max_bytes.min(MAX_FILE_BYTES);
        let stated_length = response.body().content_length().unwrap_or(0);
        if stated_length > limit {
            return Err(Failure::TooLarge(limit));
        }
        self.state.received.store(0, Ordering::Relaxed);
        self.state.length.store(stated_length, Ordering::Relaxed);

        let mut partial_file = self.create_partial_file().map_err(Failure::Disk)?;
        let encoding = header(&response, CONTENT_ENCODING).unwrap_or_default().to_ascii_lowercase();
        let content_type = response.body().mime_type().map(str::to_owned);
        let mut body = Counted(response.body_mut().as_reader(), self.state);
        let length = match &*encoding {
            "" | "identity" => self.receive(&mut body, &mut partial_file, limit)?,
            "gzip" | "x-gzip" => self.receive(&mut MultiGzDecoder::new(body), &mut partial_file, limit)?,
            _ => return Err(Failure::UnknownEncoding(encoding)),
        };
        self.state.length.store(self.state.received.load(Ordering::Relaxed), Ordering::Relaxed);

        let folder = partial_file.path().parent().unwrap_or(partial_file.path());
        let download = Download { file: disk::file_for(folder, self.url), final_url, content_type, length };
        download.commit(partial_file).map_err(Failure::Disk)?;
        Ok(download)
    }

    /// The first answer that is no redirect, with its URL.
    #[allow(clippy::disallowed_methods, reason = "the clock only decides when a download gives up")]
    fn follow_redirects(&self) -> Result<(String, Response<Body>), Failure> {
        let agent = self.client.agent.get_or_init(Agent::from_environment);
        let start = Instant::now();
        let mut url = self.url.to_owned();
        for _ in 0..=MAX_REDIRECTS {
            let mut config = agent.http.get(&url).config();
            // A proxy would take a loopback address to mean its own machine.
            if is_loopback(self.url) && is_loopback(&url) {
                config = config.proxy(None);
            } else if let Some(variable) = agent.bad_proxy_variable {
                return Err(Failure::BadProxy(variable));
            }
            let time_left = self.request.options.timeout.saturating_sub(start.elapsed());
            let response = match config.timeout_global(Some(time_left)).build().call() {
                Ok(response) => response,
                Err(error) if is_about_certificate(&error) => {
                    return Err(Failure::Untrusted(error, agent.root_errors.clone()));
                }
                Err(error) => return Err(Failure::Network(error)),
            };
            if !matches!(response.status().as_u16(), 301 | 302 | 303 | 307 | 308) {
                return Ok((url, response));
            }
            url = redirect_target(&url, &response).ok_or(Failure::Network(ureq::Error::RedirectFailed))?;
        }
        Err(Failure::Network(ureq::Error::TooManyRedirects))
    }

    fn create_partial_file(&self) -> io::Result<NamedTempFile> {
        // A cache that cannot be written is no reason to fail.
        if let Some(folder) = self.cache_folder
            && let Ok(file) = disk::create_partial_file(folder)
        {
            return Ok(file);
        }
        disk::create_partial_file(&self.client.scratch_folder()?)
    }

    /// Copies the body to `file`, and returns its length.
    fn receive(&self, body: &mut dyn Read, file: &mut NamedTempFile, limit: u64) -> Result<u64, Failure> {
        let mut chunk = vec![0; CHUNK_BYTES];
        let mut length = 0;
        loop {
            let count = body.read(&mut chunk).map_err(|error| Failure::Network(error.into()))?;
            if count == 0 {
                return Ok(length);
            }

            // A server need not state a length, and gzip can unpack to a thousand times that, so the limit is checked here.
            length += count as u64;
            if length > limit {
                return Err(Failure::TooLarge(limit));
            }
            if self.request.is_cancelled() {
                return Err(Failure::Cancelled);
            }
            file.write_all(&chunk[..count]).map_err(Failure::Disk)?;
        }
    }
}

/// A body as it comes from the network. Progress counts these bytes, since the stated length does.
struct Counted<'a, R>(R, &'a UrlState);

impl<R: Read> Read for Counted<'_, R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.received.fetch_add(count as u64, Ordering::Relaxed);
        Ok(count)
    }
}

fn header(response: &Response<Body>, name: HeaderName) -> Option<String> {
    Some(String::from_utf8_lossy(response.headers().get(name)?.as_bytes()).trim().to_owned())
}

/// Where a redirect from `url` leads.
fn redirect_target(url: &str, response: &Response<Body>) -> Option<String> {
    let location = header(response, LOCATION)?;
    let has_scheme = location.split(['/', '?', '#']).next().is_some_and(|start| start.contains(':'));
    if has_scheme && !path::is_url(&location) { None } else { Some(path::join(url, &location)) }
}

fn is_about_certificate(error: &ureq::Error) -> bool {
    let tls_error = match error {
        ureq::Error::Rustls(error) => Some(error),
        ureq::Error::Io(error) => error.get_ref().and_then(|cause| cause.downcast_ref()),
        _ => None,
    };
    matches!(tls_error, Some(rustls::Error::InvalidCertificate(_)))
}

fn is_loopback(url: &str) -> bool {
    let Ok(uri) = url.parse::<ureq::http::Uri>() else {
        return false;
    };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

impl Failure {
    /// Whether trying again could help.
    fn is_transient(&self) -> bool {
        use ureq::Error::{BadUri, Http, RedirectFailed, TooManyRedirects};
        match self {
            Self::Status(status) => status.is_server_error(),
            Self::Network(error) => !matches!(error, BadUri(_) | Http(_) | RedirectFailed | TooManyRedirects),
            // The cache folder vanished during the transfer.
            Self::Disk(error) => error.kind() == io::ErrorKind::NotFound,
            Self::Untrusted(..) | Self::BadProxy(_) | Self::UnknownEncoding(_) => false,
            Self::TooLarge(_) | Self::Cancelled => false,
        }
    }

    fn to_diagnostic(&self, url: &str, attempts: u32, timeout: Duration) -> Diagnostic {
        const CHECK_ADDRESS: &str = "check the address, and that it opens in a browser without signing in";
        let (reason, help) = match self {
            Self::Status(status) if status.is_server_error() => {
                (format!("HTTP status {status}"), "the server has a fault; try again later")
            }
            Self::Status(status) => (format!("HTTP status {status}"), CHECK_ADDRESS),
            Self::Network(ureq::Error::Timeout(_)) => {
                (format!("it timed out after {timeout:?}"), "check the connection, or allow longer with `with_timeout`")
            }
            Self::Network(ureq::Error::Io(error)) if error.kind() == io::ErrorKind::UnexpectedEof => {
                ("the connection was cut off before the end".to_owned(), "check the connection and try again")
            }
            Self::Network(_) => ("the connection failed".to_owned(), "check the address and the connection"),
            Self::Untrusted(..) => (
                "the server's certificate is not trusted".to_owned(),
                "check the address and the clock; for a private authority, name its PEM file in SSL_CERT_FILE",
            ),
            // The value may hold a password.
            Self::BadProxy(variable) => (
                format!("{variable} does not name a proxy"),
                "write one as in http://host:3128 or socks5h://host:1080, or unset that variable",
            ),
            Self::UnknownEncoding(encoding) => {
                (format!("it is encoded as \"{encoding:.40}\""), "have the server send it as it is, or with gzip")
            }
            Self::TooLarge(limit) => {
                (format!("it is over the limit of {limit} bytes"), "allow more with `with_max_bytes`")
            }
            Self::Disk(_) => ("it cannot be stored".to_owned(), "check the free space on the disk"),
            Self::Cancelled => ("it was cancelled".to_owned(), "load it again"),
        };
        let tries = if attempts > 1 { format!(" ({attempts} attempts)") } else { String::new() };
        let error = Diagnostic::error(format!("cannot download {url}: {reason}{tries}")).in_file(url).help(help);
        // The message can become part of a game's state, so the operating system's own words go in a note.
        match self {
            Self::Network(cause) => error.note(cause.to_string()),
            Self::Untrusted(cause, unread) => match unread.first() {
                Some(unread) => error.note(cause.to_string()).note(unread.clone()),
                None => error.note(cause.to_string()),
            },
            Self::Disk(cause) => error.note(cause.to_string()),
            _ => error,
        }
    }
}
