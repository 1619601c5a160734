//! A web server on loopback, for tests of downloads.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::TcpListener;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::{ServerConfig, ServerConnection, StreamOwned};

/// Serves its files for as long as the tests run.
pub struct WebServer {
    /// With no slash at its end.
    pub url: String,
    requests: Arc<AtomicUsize>,
}

impl WebServer {
    /// Each file is a path and its content. Any other path gets a 404.
    pub fn start(files: Vec<(&'static str, String)>) -> Self {
        Self::serve(files, None)
    }

    /// The same by HTTPS, with a certificate and its key from PEM files.
    #[allow(deprecated, reason = "the provider that replaces `ring` takes minutes to build")]
    pub fn start_with_tls(files: Vec<(&'static str, String)>, certificate: &Path, key: &Path) -> Self {
        let chain = vec![CertificateDer::from_pem_file(certificate).unwrap()];
        let config = ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(chain, PrivateKeyDer::from_pem_file(key).unwrap());
        Self::serve(files, Some(Arc::new(config.unwrap())))
    }

    fn serve(files: Vec<(&'static str, String)>, tls: Option<Arc<ServerConfig>>) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("{}://{}", if tls.is_some() { "https" } else { "http" }, listener.local_addr().unwrap());
        let requests = Arc::new(AtomicUsize::new(0));

        let counter = Arc::clone(&requests);
        std::thread::spawn(move || {
            for stream in listener.incoming().flatten() {
                counter.fetch_add(1, Ordering::SeqCst);
                // An error only means that the client has hung up.
                let _ = match &tls {
                    Some(tls) => answer(StreamOwned::new(ServerConnection::new(tls.clone()).unwrap(), stream), &files),
                    None => answer(stream, &files),
                };
            }
        });
        Self { url, requests }
    }

    pub fn request_count(&self) -> usize {
        self.requests.load(Ordering::SeqCst)
    }
}

fn answer(mut stream: impl Read + Write, files: &[(&str, String)]) -> io::Result<()> {
    // The first line is `GET /path HTTP/1.1`, and an empty line ends the headers.
    let mut reader = BufReader::new(&mut stream);
    let mut request = String::new();
    reader.read_line(&mut request)?;
    for line in reader.lines() {
        if line?.is_empty() {
            break;
        }
    }

    let wanted = request.split(' ').nth(1).unwrap_or_default();
    let (status, body) = match files.iter().find(|(path, _)| *path == wanted) {
        Some((_, body)) => ("200 OK", body.as_str()),
        None => ("404 Not Found", ""),
    };
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {}\r\nConnection: close\r\n\r\n{body}", body.len())
}
