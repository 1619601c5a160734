//! TLS with certificates, as a browser wants it.

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use rustls::crypto::CryptoProvider;
use rustls::pki_types::pem::{self, PemObject};
use rustls::pki_types::{CertificateDer, PrivateKeyDer, ServerName};
use rustls::{ClientConfig, ClientConnection, Connection, RootCertStore, ServerConfig, ServerConnection};
use tickstone_data::{Diagnostic, decode_text};

/// Far more than any chain has.
const MAX_FILE_BYTES: u64 = 1 << 20;

#[allow(deprecated, reason = "the provider that replaces `ring` takes minutes to build")]
pub(super) fn crypto() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

/// What a server proves its name with, so that browsers can join it by `wss://`.
#[derive(Clone)]
#[doc(alias("TLS", "HTTPS"))]
pub struct Certificate(Arc<ServerConfig>);

impl Certificate {
    /// Reads two PEM files: the chain, with the server's own certificate first, and that certificate's private key.
    pub fn open(chain: impl AsRef<Path>, key: impl AsRef<Path>) -> Result<Self, Diagnostic> {
        Self::open_paths(chain.as_ref(), key.as_ref())
    }

    fn open_paths(chain_file: &Path, key_file: &Path) -> Result<Self, Diagnostic> {
        let chain = read_pem(chain_file, "certificate", "fullchain.pem", |text| {
            let chain: Vec<_> = CertificateDer::pem_slice_iter(text).collect::<Result<_, _>>()?;
            if chain.is_empty() { Err(pem::Error::NoItemsFound) } else { Ok(chain) }
        })?;
        let key = read_pem(key_file, "private key with no passphrase", "privkey.pem", PrivateKeyDer::from_pem_slice)?;

        let builder = ServerConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions();
        match builder.expect("the provider has TLS 1.2 and 1.3").with_no_client_auth().with_single_cert(chain, key) {
            Ok(config) => Ok(Self(Arc::new(config))),
            Err(error) => Err(Diagnostic::error(format!("the certificate cannot be used with {}", key_file.display()))
                .in_file(chain_file.display())
                .note(error.to_string())
                .help("give the private key of the first certificate in the file")),
        }
    }

    pub(super) fn accept(&self) -> Result<Connection, rustls::Error> {
        Ok(ServerConnection::new(self.0.clone())?.into())
    }
}

fn read_pem<T>(
    path: &Path,
    noun: &str,
    usual_name: &str,
    parse: fn(&[u8]) -> Result<T, pem::Error>,
) -> Result<T, Diagnostic> {
    let problem = |message: String| {
        Diagnostic::error(message).in_file(path.display()).help(format!("give a PEM file, such as {usual_name}"))
    };
    let missing = || problem(format!("the file holds no {noun}"));
    let unreadable = |error| problem(format!("cannot read the file: {error}"));
    let metadata = path.metadata().map_err(unreadable)?;
    if !metadata.is_file() || metadata.len() > MAX_FILE_BYTES {
        return Err(missing());
    }
    let bytes = std::fs::read(path).map_err(unreadable)?;
    let text = decode_text(&path.display().to_string(), &bytes).map_err(|_| missing())?;
    parse(text.as_bytes()).map_err(|_| missing())
}

impl fmt::Debug for Certificate {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Certificate").finish_non_exhaustive()
    }
}

/// A player's end, which trusts the system's authorities, or those of `SSL_CERT_FILE`. It reads their files.
pub(super) fn connect(host: &str) -> Result<Connection, String> {
    let name = ServerName::try_from(host.trim_matches(['[', ']']).to_owned()).map_err(|error| error.to_string())?;
    let found = rustls_native_certs::load_native_certs();
    if let (true, [error, ..]) = (found.certs.is_empty(), &found.errors[..]) {
        return Err(format!("cannot read the trusted authorities: {error}"));
    }
    let mut roots = RootCertStore::empty();
    roots.add_parsable_certificates(found.certs);

    let builder = ClientConfig::builder_with_provider(crypto()).with_safe_default_protocol_versions();
    let config = builder.expect("the provider has TLS 1.2 and 1.3").with_root_certificates(roots).with_no_client_auth();
    Ok(ClientConnection::new(Arc::new(config), name).map_err(|error| error.to_string())?.into())
}
