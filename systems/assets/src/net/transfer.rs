//! Talking to a server.

use std::io::{self, Read, Write};
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::thread;
use std::time::Duration;

use tickstone_data::Diagnostic;
use ureq::tls::TlsConfig;
use ureq::{Agent, ResponseExt};

use super::{Download, Downloads, Request, Url, disk};
use crate::store::MAX_FILE_BYTES;

/// The pause before the first retry; the second waits twice as long, and so on.
const RETRY_PAUSE: Duration = Duration::from_millis(100);
const MAX_REDIRECTS: u32 = 10;
const CHUNK_BYTES: usize = 64 << 10;

enum Failure {
    Status(ureq::http::StatusCode),
    Network(ureq::Error),
    TooLarge(u64),
    Disk(io::Error),
    Cancelled,
}

/// Fetches `address` into `folder`, or with none into the scratch folder, trying as often as the request allows.
pub(super) fn download(
    downloads: &Downloads,
    address: &str,
    url: &Url,
    folder: Option<&Path>,
    request: &Request,
) -> Result<Download, Diagnostic> {
    if std::env::var_os("TICKSTONE_OFFLINE").is_some_and(|value| !value.is_empty() && value != "0") {
        let error = Diagnostic::error("the file is not in the cache, and TICKSTONE_OFFLINE forbids downloads");
        return Err(error.in_file(address).help("unset that variable"));
    }
    let _permit = request.permits.take();
    let mut attempts = 1;
    loop {
        match attempt(downloads, address, url, folder, request) {
            Ok(download) => return Ok(download),
            Err(failure) if failure.may_pass() && attempts <= request.options.retries => {}
            Err(failure) => return Err(failure.explain(address, attempts, request.options.timeout)),
        }
        thread::sleep(RETRY_PAUSE * attempts);
        attempts += 1;
    }
}

fn attempt(
    downloads: &Downloads,
    address: &str,
    url: &Url,
    folder: Option<&Path>,
    request: &Request,
) -> Result<Download, Failure> {
    if request.is_cancelled() {
        return Err(Failure::Cancelled);
    }
    let mut config = downloads.agent.get_or_init(agent).get(address).config();
    if is_loopback(address) {
        config = config.proxy(None);
    }
    let mut response = config.timeout_global(Some(request.options.timeout)).build().call().map_err(Failure::Network)?;
    // Any other success (no content, partial content) is not the file.
    if !matches!(response.status().as_u16(), 200 | 203) {
        return Err(Failure::Status(response.status()));
    }
    let limit = request.options.max_bytes.min(MAX_FILE_BYTES);
    let promised = response.body().content_length().unwrap_or(0);
    if promised > limit {
        return Err(Failure::TooLarge(limit));
    }
    url.received.store(0, Ordering::Relaxed);
    url.length.store(promised, Ordering::Relaxed);

    // A cache that cannot be written is no reason to fail.
    let mut file = match folder.and_then(|folder| disk::start_file(folder).ok()) {
        Some(file) => file,
        None => downloads.scratch_folder().and_then(|folder| disk::start_file(&folder)).map_err(Failure::Disk)?,
    };
    let mut download = Download {
        file: disk::file_for(file.path().parent().unwrap_or(file.path()), address),
        final_url: response.get_uri().to_string(),
        content_type: response.body().mime_type().map(str::to_owned),
        length: 0,
    };
    let mut body = response.body_mut().as_reader();
    let mut chunk = vec![0; CHUNK_BYTES];
    loop {
        let count = body.read(&mut chunk).map_err(|error| Failure::Network(error.into()))?;
        download.length += count as u64;
        match count {
            0 => break,
            _ if download.length > limit => return Err(Failure::TooLarge(limit)),
            _ if request.is_cancelled() => return Err(Failure::Cancelled),
            _ => file.write_all(&chunk[..count]).map_err(Failure::Disk)?,
        }
        url.received.store(download.length, Ordering::Relaxed);
    }
    url.length.store(download.length, Ordering::Relaxed);
    download.keep(file).map_err(Failure::Disk)?;
    Ok(download)
}

#[allow(deprecated, reason = "the provider that replaces `ring` takes minutes to build")]
fn agent() -> Agent {
    let tls =
        TlsConfig::builder().unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    let config = Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("tickstone/", env!("CARGO_PKG_VERSION")))
        .http_status_as_error(false)
        .max_redirects(MAX_REDIRECTS)
        // A kept connection that the server has closed meanwhile would cost the next download one of its attempts.
        .max_idle_connections(0);
    config.build().new_agent()
}

/// A proxy would take such an address to mean itself.
fn is_loopback(address: &str) -> bool {
    let Ok(uri) = address.parse::<ureq::http::Uri>() else { return false };
    let host = uri.host().unwrap_or_default().trim_matches(['[', ']']);
    host == "localhost" || host.parse::<std::net::IpAddr>().is_ok_and(|ip| ip.is_loopback())
}

impl Failure {
    /// Whether trying again could help.
    fn may_pass(&self) -> bool {
        use ureq::Error::{BadUri, Http, RedirectFailed, TooManyRedirects};
        match self {
            Self::Status(status) => status.is_server_error(),
            Self::Network(error) => !matches!(error, BadUri(_) | Http(_) | RedirectFailed | TooManyRedirects),
            // The cache folder vanished during the transfer.
            Self::Disk(error) => error.kind() == io::ErrorKind::NotFound,
            Self::TooLarge(_) | Self::Cancelled => false,
        }
    }

    fn explain(&self, address: &str, attempts: u32, timeout: Duration) -> Diagnostic {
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
            Self::Network(error) => (error.to_string(), "check the address and the connection"),
            Self::TooLarge(limit) => {
                (format!("it is over the limit of {limit} bytes"), "allow more with `with_max_bytes`")
            }
            Self::Disk(error) => (format!("it cannot be stored: {error}"), "check the free space on the disk"),
            Self::Cancelled => ("it was cancelled".to_owned(), "load it again"),
        };
        let tries = if attempts > 1 { format!(" ({attempts} attempts)") } else { String::new() };
        Diagnostic::error(format!("cannot download {address}: {reason}{tries}")).in_file(address).help(help)
    }
}
